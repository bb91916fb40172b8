import numpy as np
import pytest
import torch
from factory import TINY, compute, plan_of

from syntaxlab.models.nca.grid import history, settle
from syntaxlab.models.nca.noise import draw_noise
from syntaxlab.models.nca.trellis import Trellis


def lively(width=12, **settings):
    torch.manual_seed(0)
    model = Trellis(5, width, **settings).eval()
    for parameter in model.parameters():
        parameter.data *= 3
    return model


def by_recursion(model, string):
    """The logits of the cell for the whole string, from the formula."""
    if not string:
        return torch.zeros(model.channels)
    left, below = (2 * by_recursion(model, s).sigmoid() - 1 for s in (string[:-1], string[1:]))
    seen = torch.cat([*model.embedding.weight[[string[0], string[-1]]], left, below])
    half = model.channels // 2
    update = model.head(model.second(model.first(seen).relu()).relu())
    return update + 2 * torch.cat([left[:half], below[half:]])


@pytest.mark.parametrize("channels", [2, 5])
def test_a_padded_batchs_logits_and_gradients_follow_the_formula(channels):
    model, lengths = lively(channels=channels).double(), torch.tensor([3, 0, 7, 1, 7, 2])
    tokens = torch.randint(5, (6, 7)).masked_fill(torch.arange(7) >= lengths[:, None], 5)
    strings = [row[: max(1, n)].tolist() for row, n in zip(tokens, lengths, strict=True)]
    swept, plain = model(tokens, lengths), torch.stack([by_recursion(model, s)[0] for s in strings])
    torch.testing.assert_close(swept, plain)
    ours, theirs = (torch.autograd.grad(z.sum(), list(model.parameters())) for z in (swept, plain))
    torch.testing.assert_close(ours, theirs)


@pytest.mark.parametrize("length", [0, 1, 2, 17])
def test_the_sweep_is_where_iteration_ends_from_any_start(length):
    model, random = lively(), np.random.default_rng(length)
    grid = model.grids()(tokens := random.integers(5, size=length))
    end = settle(grid)
    grid.write(random.random(end.state.shape))
    np.testing.assert_allclose(history(grid)[grid.length - 1], end.state, atol=1e-4)
    assert (end.steps, end.converged) == (max(1, length), True)
    logit = model(torch.tensor([[*tokens, 5]]), torch.tensor([length]))
    assert end.probability == pytest.approx(logit.sigmoid().item(), abs=1e-4)


def test_noise_reaches_every_cell_but_the_readout():
    model, batch = lively(), (torch.randint(5, (4, 6)), torch.tensor([6, 5, 2, 1]))
    noisy = model(*batch, draw_noise(1.0, 4, model.channels))
    assert (noisy != model(*batch)).tolist() == [True, True, True, False]


@pytest.mark.parametrize(
    ("width", "channels", "noise", "floor"),
    [(3, 2, 0, 0), (12, 5, 1.0, 0), (32, 32, 0.5, 0.5), (70, 35, 2.0, 0.5)],
)
def test_the_kernels_loss_and_gradients_equal_autograds(width, channels, noise, floor):
    model = lively(width, channels=channels, noise=noise, loss_floor=floor)
    lengths = torch.tensor([3, 0, 13, 1, 7, 2, 13, 4, 9, 6])
    tokens = torch.randint(5, (10, 13)).masked_fill(torch.arange(13) >= lengths[:, None], 5)
    results = []
    for model.wants_kernel in True, False:
        torch.manual_seed(1)
        loss = model.loss(tokens, lengths, torch.arange(10) % 2)
        results.append([loss, *torch.autograd.grad(3 * loss, list(model.parameters()))])
    for ours, theirs in zip(*results, strict=True):
        assert (ours - theirs).norm() < 1e-4 * theirs.norm()


@pytest.mark.parametrize(("token", "length"), [(6, 2), (-1, 2), (0, 3)])
def test_the_kernel_refuses_to_read_out_of_bounds(token, length):
    with pytest.raises(IndexError, match="tokens must lie"):
        lively().loss(torch.tensor([[0, token]]), torch.tensor([length]), torch.tensor([1]))


def test_it_gets_the_measures_of_a_grid_and_recovers_from_any_one_intervention(tmp_path):
    study = {**TINY, "source": "dyck2", "model": "trellis", "channels": 2, "max_length": 6}
    measures = {"interventions": {"strings": 2}}
    plan = plan_of(tmp_path, **study | {"makes": ["interventions"], "measures": measures})
    rows = compute(plan)["interventions"].query("intervention in ['none', 'noise', 'reset']")
    assert set(rows["intervention"]) == {"none", "noise", "reset"}
    assert (rows.groupby("string")["accepted"].nunique() == 1).all()
    assert (rows["iterations"] >= rows["string"].str.split().str.len()).all()


def test_its_states_hold_the_grid_that_gives_the_verdict():
    model, tokens = lively(), torch.randint(5, (3, 6))
    beliefs = model(tokens, torch.full((3,), 6)).sigmoid()
    torch.testing.assert_close(model.states(tokens)["grid"][:, 0, -1, 0], beliefs)
