import pytest
import torch
from torch.nn.functional import scaled_dot_product_attention

from syntaxlab.models.attend.product import product
from syntaxlab.models.encoder import Encoder


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize("batch", [1, 15, 16, 17, 40])
@pytest.mark.parametrize("sizes", [(1, 1, 1, 1), (3, 5, 4, 7), (2, 4, 1, 2)])
@pytest.mark.parametrize("layout", ["plain", "transposed", "batch first", "broadcast", "sliced"])
def test_the_compiled_product_and_its_gradients_are_torchs(sizes, batch, layout):
    heads, rows, inner, columns = sizes
    stored = torch.randn(heads, rows, inner, batch, requires_grad=True)
    right = torch.randn(heads, inner, columns, batch, requires_grad=True)
    left = {
        "plain": stored,
        "transposed": stored.transpose(1, 2).contiguous().transpose(1, 2),
        "batch first": stored.movedim(3, 0).contiguous().movedim(0, 3),
        "broadcast": stored[:1].expand_as(stored),
        "sliced": torch.cat([stored, stored], 3)[..., 1 : batch + 1],
    }[layout]
    plain = (left.movedim(3, 0) @ right.movedim(3, 0)).movedim(0, 3)
    for weights in torch.randn_like(plain), torch.ones(()).expand_as(plain):
        ours, theirs = (
            (out, *torch.autograd.grad(out, (stored, right), weights, retain_graph=True))
            for out in (product(left, right), plain)
        )
        torch.testing.assert_close(ours, theirs)


def plain_encoder(model, tokens):
    hidden = model.embedding(tokens) + model.position
    for block in model.blocks:
        mixed = block.mix(block.norm(hidden)).unflatten(2, (3, block.heads, -1))
        attended = scaled_dot_product_attention(*mixed.permute(2, 0, 3, 1, 4))
        hidden = hidden + block.projection(attended.transpose(1, 2).flatten(2))
        hidden = hidden + block.mlp(hidden)
    return model.output(hidden[:, -1])


@pytest.mark.parametrize(("batch", "context", "layers"), [(3, 5, 2), (21, 5, 3), (16, 1, 1)])
def test_the_encoder_equals_its_plain_form(batch, context, layers):
    model = Encoder(6, 7, context, False, 12, layers, 4, 2, 1)
    tokens = torch.randint(6, (batch, context))
    ours, theirs = (
        (logits, *torch.autograd.grad(logits.square().mean(), list(model.parameters())))
        for logits in (model(tokens, None), plain_encoder(model, tokens))
    )
    torch.testing.assert_close(ours, theirs)
