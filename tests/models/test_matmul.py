import pytest
import torch

from syntaxlab.models import matmul as products
from syntaxlab.models.encoder import Encoder
from syntaxlab.training.muon import orthogonalised


@pytest.fixture(autouse=True)
def kernel_for_every_product(monkeypatch):
    """Use the kernel on any processor, and return a list that gains an item at each use."""
    torch.manual_seed(0)
    uses, by_kernel = [], products._by_kernel
    monkeypatch.setattr(products, "LARGE", 1)
    monkeypatch.setattr(products, "PREFER_KERNEL", True)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 1)
    monkeypatch.setattr(products, "_by_kernel", lambda *pair: uses.append(1) or by_kernel(*pair))
    return uses


LAYOUTS = {
    "rows": lambda m, n: torch.randn(m, n),
    "columns": lambda m, n: torch.randn(n, m).T,
    "slice": lambda m, n: torch.randn(m + 3, 2 * n + 1)[3:, 1::2],
    "broadcast": lambda m, n: torch.randn(m, 1).expand(m, n),
}


@pytest.mark.parametrize("left_layout", LAYOUTS)
@pytest.mark.parametrize("right_layout", LAYOUTS)
@pytest.mark.parametrize("shape", [(1, 1, 32), (13, 129, 33), (37, 300, 95), (256, 64, 128)])
def test_the_kernel_and_its_gradients_equal_double_precision(
    kernel_for_every_product, left_layout, right_layout, shape
):
    rows, inner, columns = shape
    pair = LAYOUTS[left_layout](rows, inner), LAYOUTS[right_layout](inner, columns)
    d_out, found = LAYOUTS[left_layout](rows, columns), []
    for multiply, kind in (products.matmul, torch.float32), (torch.matmul, torch.float64):
        inputs = [matrix.to(kind).detach().requires_grad_() for matrix in pair]
        out = multiply(*inputs)
        found.append([out, *torch.autograd.grad(out, inputs, d_out.to(kind))])
    assert kernel_for_every_product
    torch.testing.assert_close(*found, check_dtype=False, atol=2e-4, rtol=1e-4)


def test_shapes_that_do_not_match_are_refused_as_pytorch_refuses_them():
    with pytest.raises(RuntimeError, match="cannot be multiplied"):
        products.matmul(torch.ones(4, 6), torch.ones(3, 32))


def test_the_encoder_and_muon_are_the_same_with_the_kernel(kernel_for_every_product, monkeypatch):
    model, tokens = Encoder(6, 40, 5, True, 32, 2, 4, 2, 1), torch.randint(6, (19, 5))
    matrix, found = torch.randn(70, 40), []
    for prefer in True, False:
        monkeypatch.setattr(products, "PREFER_KERNEL", prefer)
        kernel_for_every_product.clear()
        out = model(tokens, None)
        gradients = torch.autograd.grad(out.square().mean(), list(model.parameters()))
        found.append([out, *gradients, orthogonalised(matrix)])
        assert bool(kernel_for_every_product) == prefer
    torch.testing.assert_close(*found, atol=1e-4, rtol=1e-4)
