import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from factory import TOP

from syntaxlab import load_run
from syntaxlab.bench import nca as bench
from syntaxlab.bench.hoisted import Hoisted
from syntaxlab.measures.recognition.verdicts import draw_tests
from syntaxlab.models.nca import model, rule
from syntaxlab.models.nca.grid import PlainGrid, decide, history, settle, settle_all
from syntaxlab.models.nca.kernel import bridge
from syntaxlab.models.nca.model import NCA
from syntaxlab.models.nca.noise import draw_noise
from syntaxlab.numerics.rng import scalar_rng


def lively(width=16, kind=NCA, **settings):
    """Weights large enough that the state matters."""
    torch.manual_seed(width)
    nca = kind(5, width, **settings)
    for parameter in nca.parameters():
        parameter.data *= 2.2
    return nca


def batch(size=24):
    lengths = torch.arange(size) % 12 + 1
    tokens = torch.randint(5, (size, 12)).masked_fill(torch.arange(12) >= lengths[:, None], 5)
    return tokens, lengths, torch.randint(1, 9, (size,)), torch.arange(size) % 2


def gradient(nca, loss):
    return torch.cat([part.flatten() for part in torch.autograd.grad(loss, list(nca.parameters()))])


@pytest.mark.parametrize(("width", "count"), [(4, 1_210), (8, 4_722), (16, 18_658), (32, 74_178)])
def test_parameter_counts(width, count):
    assert sum(parameter.numel() for parameter in NCA(5, width).parameters()) == count


@pytest.mark.parametrize(("width", "channels"), [(1, 2), (5, 4), (16, 2), (20, 2), (20, 6)])
def test_kernel_loss_and_gradients_equal_autograds(width, channels):
    nca = lively(width, channels=channels)
    inputs = [torch.cat([part, part[:5]]) for part in batch()]  # with repeats
    fast, plain = (loss(nca.rule, *inputs) for loss in (bridge.loss, rule.loss))
    assert fast.item() == pytest.approx(plain.item(), rel=1e-5)
    torch.testing.assert_close(gradient(nca, fast), gradient(nca, plain), rtol=1e-3, atol=2e-6)


def test_padding_tokens_fill_the_grid_in_the_kernel_as_in_the_rule():
    nca, inputs = lively(), batch()
    fast, plain = (loss(nca.rule, *inputs, padded=True) for loss in (bridge.loss, rule.loss))
    assert fast.item() == pytest.approx(plain.item(), rel=1e-5)
    assert fast.item() != pytest.approx(rule.loss(nca.rule, *inputs).item(), rel=1e-4)
    torch.testing.assert_close(gradient(nca, fast), gradient(nca, plain), rtol=1e-3, atol=2e-6)


@pytest.mark.parametrize(("padded", "channels"), [(False, 2), (True, 2), (False, 4), (True, 6)])
def test_the_kernel_and_the_rule_see_the_same_noise(padded, channels):
    nca, inputs = lively(channels=channels), [torch.cat([part, part[:5]]) for part in batch()]
    noise = draw_noise(1.5, *inputs[0].shape)
    fast, plain = (loss(nca.rule, *inputs, padded, noise) for loss in (bridge.loss, rule.loss))
    assert fast.item() == pytest.approx(plain.item(), rel=1e-5)
    assert fast.item() != pytest.approx(rule.loss(nca.rule, *inputs, padded).item(), rel=1e-4)
    torch.testing.assert_close(gradient(nca, fast), gradient(nca, plain), rtol=1e-3, atol=2e-6)
    cells = noise.at(3, torch.full((29,), 12), 12)
    assert cells.std().item() == pytest.approx(1.5, rel=0.03)
    assert len(cells[0].unique()) == 2 * 12 * 12


def test_strings_under_the_loss_floor_give_no_gradient():
    nca, (*strings, labels) = lively(), batch()
    each = torch.nn.functional.softplus(rule.rollout(nca.rule, *strings) * (1 - 2 * labels))
    floor = each.unique().mean().item()
    above = each > floor
    assert 0 < above.sum() < len(each)
    expected = gradient(nca, each[above].sum() / len(each))
    for loss in bridge.loss, rule.loss:
        value = loss(nca.rule, *strings, labels, floor=floor)
        assert value.item() == pytest.approx(each.clamp(min=floor).mean().item(), rel=1e-5)
        torch.testing.assert_close(gradient(nca, value), expected, rtol=1e-3, atol=2e-6)


@pytest.mark.parametrize("padded", [False, True])
def test_long_rollouts_are_right_after_a_diverged_one(padded):
    """Many chunks of tiles, on a tape that another rollout left full of NaN."""
    nca, broken = lively(), lively()
    broken.rule.first.bias.data.fill_(torch.nan)
    lengths, steps = torch.tensor([25, 18, 7]), torch.tensor([14, 20, 9])
    inputs = torch.randint(5, (3, 25)), lengths, steps, torch.tensor([0, 1, 1]), padded
    assert bridge.loss(broken.rule, *inputs[:2], torch.full((3,), 30), *inputs[3:]).isnan()
    fast, plain = (gradient(nca, loss(nca.rule, *inputs)) for loss in (bridge.loss, rule.loss))
    torch.testing.assert_close(fast, plain, rtol=1e-3, atol=2e-6)


@pytest.mark.parametrize("loss", [bridge.loss, rule.loss])
def test_a_strings_result_is_independent_of_its_batch(loss):
    nca = lively()
    tokens, lengths, steps, labels = batch(12)
    alone = [
        loss(nca.rule, tokens[[k], : lengths[k]], lengths[[k]], steps[[k]], labels[[k]])
        for k in range(12)
    ]
    together = loss(nca.rule, tokens, lengths, steps, labels)
    assert together.item() == pytest.approx(sum(alone).item() / 12, rel=1e-5)
    assert nca(tokens, lengths)[3] == nca(tokens[3:4, :4], lengths[3:4])[0]


@pytest.mark.parametrize("shortcuts", [False, True])
@pytest.mark.parametrize(
    ("width", "length", "channels"),
    [(16, 1, 2), (16, 2, 2), (16, 16, 2), (3, 17, 2), (20, 35, 2), (16, 1, 4), (20, 35, 6)],
)
def test_kernel_grid_equals_the_plain_rule(width, length, channels, shortcuts):
    nca = lively(width, channels=channels)
    tokens = np.random.default_rng(length).integers(5, size=length)
    fast, plain = nca.grids(shortcuts)(tokens), PlainGrid(nca.rule, tokens)
    for step in range(40):
        if step == 30:  # after an interference, settled blocks must wake
            for grid in fast, plain:
                grid.write(np.tile(np.linspace(0.9, 0.1, channels, dtype="f"), (length, length, 1)))
        assert fast.step() == pytest.approx(plain.step(), abs=3e-5)
        np.testing.assert_allclose(fast.read(), plain.read(), atol=3e-5)


@pytest.fixture(scope="module")
def held_out():
    """Short arithmetic strings, with the kinds of illegal string that the paper trains on."""
    task = bench.GrammarMembership(source=bench.SOURCE, P=2, sample_seed=123, negatives="paper")
    return bench.membership.build(task).splits["test"]


def accuracy(nca, examples):
    ends = dict(settle_all(nca.grids(), examples.strings()))
    return np.mean([ends[string].accepted for string in examples.strings()] == examples.labels)


def test_training_on_the_kernel_learns_arithmetic(held_out):
    assert accuracy(bench.trained(100, steps=200), held_out) >= 0.95


def test_a_trained_model_is_right_and_shortcuts_keep_its_verdicts(held_out):
    nca, random = load_run(TOP / "results/reference/models/paper").model, scalar_rng(0, "test")
    language, blank, exact = bench.language_of(bench.SOURCE), nca.grids(), nca.grids(False)
    assert accuracy(nca, held_out) >= 0.995
    probes = draw_tests(
        language, lambda: language.sample_flat(35, random), "paper", range(50), random
    )
    ends = [[settle(grids(string)) for grids in (blank, exact)] for string, _ in probes]
    same = [(a.probability > 0.5, a.steps) == (b.probability > 0.5, b.steps) for a, b in ends]
    assert np.mean(same) >= 0.99
    assert any((a.state != b.state).any() for a, b in ends)  # so the shortcuts were really taken
    assert {end.accepted for end, _ in ends} == {True, False}
    beliefs = dict(decide(blank, [string for string, _ in probes]))
    assert [beliefs[string] > 0.5 for string, _ in probes] == [end.accepted for end, _ in ends]


@pytest.mark.parametrize("length", [30, 50, 70])
def test_the_light_cone_leaves_the_readout_as_it_is(length):
    nca, tokens = lively(), np.random.default_rng(length).integers(5, size=length)
    nca.rule.project.weight.data *= 12  # so that it never settles
    whole, cone = (nca.grids(shortcuts=False)(tokens) for _ in range(2))  # so no rounding differs
    for to_go in reversed(range(40)):
        assert cone.step(2 * to_go + 1) <= whole.step()
        assert cone.readout() == whole.readout()
    assert not np.array_equal(cone.read(), whole.read())


def test_a_verdict_that_turns_on_the_step_of_convergence_is_settled_in_full():
    class Turning(Blinking):
        """Still at step 45, when only the cone is computed. After that it accepts."""

        def __init__(self, _string):
            super().__init__(50, [1.0] * 44 + [0.0])
            self.steps = 0

        def step(self, side=None):
            self.steps += 1
            return super().step()

        def readout(self):
            return float(self.steps > 45)

    assert list(decide(Turning, [(0,)])) == [((0,), 0.0)]


def test_a_verdict_that_never_changes_is_taken_from_the_light_cone_alone():
    class Accepting(Blinking):
        """Its readout accepts, but its state, which only a full run reads, would reject."""

        def step(self, side=None):
            return super().step()

        def readout(self):
            return 0.9

    assert list(decide(lambda _string: Accepting(50), [(0,)])) == [((0,), 0.9)]


def test_a_batch_on_the_plain_rule_ends_as_each_string_does_alone():
    nca, random = lively(), np.random.default_rng(0)
    nca.wants_kernel = False
    strings = [tuple(random.integers(5, size=length)) for length in (0, 1, 4, 9) * 6]
    ends = dict(settle_all(nca.grids(), strings))
    assert len({end.steps for end in ends.values()}) > 1
    for string in strings:
        alone = settle(nca.grids()(string))
        assert (ends[string].steps, ends[string].converged) == (alone.steps, alone.converged)
        np.testing.assert_allclose(ends[string].state, alone.state, atol=1e-5)


def test_the_hoisted_baseline_equals_the_reference():
    losses = []
    for nca in lively(), lively(kind=Hoisted):
        torch.manual_seed(0)
        tokens, lengths, _, labels = batch()
        losses.append(nca.loss(tokens, lengths, labels).item())
    assert losses[0] == pytest.approx(losses[1], rel=1e-5)


def test_rollouts_cover_the_papers_range():
    nca = NCA(5)
    assert set(nca.draw_steps(torch.full((2000,), 2)).tolist()) == set(range(3, 7))
    assert set(nca.draw_steps(torch.full((2000,), 12)).tolist()) == set(range(3, 25))
    long = NCA(5, rollout="long").draw_steps(torch.full((2000,), 12))
    assert set(long.tolist()) == set(range(12, 29))
    assert len(set(NCA(5, rollout_per="batch").draw_steps(torch.arange(1, 13)).tolist())) == 1


class Blinking:
    """A grid that moves by `changes`, and then by 1 for ever."""

    def __init__(self, length, changes=()):
        self.length, self.changes = length, iter(changes)

    def step(self):
        return next(self.changes, 1.0)

    def read(self):
        return np.zeros((1, 1, 2))


def test_settling_stops_at_epsilon_or_at_the_cap():
    ends = [settle(grid) for grid in (Blinking(5, [0.5, 0.01, 0.009]), Blinking(5), Blinking(70))]
    assert [(end.steps, end.converged) for end in ends] == [(3, True), (50, False), (70, False)]


def test_history_ends_where_settling_does():
    blank, tokens = lively().grids(), np.arange(5)
    states, end = history(blank(tokens)), settle(blank(tokens))
    assert len(states) == end.steps
    np.testing.assert_allclose(states[-1], end.state, atol=1e-5)


def test_the_kernel_refuses_tokens_that_it_would_read_past():
    with pytest.raises(IndexError):
        lively().grids()(np.array([9]))


def test_the_fallback_is_announced(monkeypatch, caplog):
    monkeypatch.delattr("syntaxlab.models.nca.kernel.bridge")
    monkeypatch.setitem(sys.modules, "syntaxlab.models.nca.kernel.bridge", None)
    monkeypatch.setattr(model, "_kernel", model._kernel.__wrapped__)
    assert isinstance(lively().grids()(np.arange(3)), PlainGrid)
    assert "Using plain PyTorch" in caplog.text


@pytest.mark.integration
def test_the_kernel_is_right_on_a_cpu_with_no_vector_extensions():
    tests = [
        f"{__file__}::test_kernel_loss_and_gradients_equal_autograds[20-6]",
        f"{__file__}::test_kernel_grid_equals_the_plain_rule[20-35-6-True]",
        __file__.replace("test_nca", "test_trellis")
        + "::test_the_kernels_loss_and_gradients_equal_autograds",
    ]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", *tests],
        env=os.environ | {"NUMBA_CPU_NAME": "generic"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_equals_the_cpu():
    torch.backends.cudnn.allow_tf32 = False
    nca, inputs = lively(), batch()
    on_cpu = bridge.loss(nca.rule, *inputs).item()
    on_gpu = rule.loss(nca.cuda().rule, *(part.cuda() for part in inputs)).item()
    assert on_gpu == pytest.approx(on_cpu, rel=1e-4)
