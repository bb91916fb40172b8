"""The stack RNN and the tape RNN, in plain PyTorch and in compiled code."""

import copy
import itertools
import math

import pytest
import torch
from factory import TINY, compute, plan_of
from torch.testing import assert_close

from syntaxlab.models.stack_rnn import StackRNN
from syntaxlab.models.tape_rnn import TapeRNN, tape_step

BOTH = pytest.mark.parametrize("kind", [StackRNN, TapeRNN])
PADDING = 4


def both_forms(kind, width=12, cell_width=3):
    """Return a compiled model and a plain one, whose actions are sharp and whose memory matters."""
    torch.manual_seed(0)
    model = kind(PADDING, 5, width, cell_width)
    model.core.get_submodule(model.core.control_name).weight.data *= 4
    model.core.of_state.weight.data[:, width:] *= 3
    plain = copy.deepcopy(model)
    plain.wants_kernel = False
    return model, plain


def logits_of(model, tokens, input_lengths):
    told = [input_lengths] if isinstance(model, TapeRNN) else []
    return model.position_logits(tokens, *told)


@BOTH
@pytest.mark.parametrize(
    ("width", "cell_width", "count", "length"),
    [(64, 8, 9, 21), (12, 3, 4, 14), (33, 17, 1, 6), (1, 1, 5, 1), (16, 32, 2, 0)]
    + [(30, cell_width, 2, 4) for cell_width in (2, 9, 11, 12, 13, 14, 16, 27, 28, 29, 30)],
)
def test_compiled_logits_and_gradients_equal_autograds(kind, width, cell_width, count, length):
    """The sizes fall on both sides of whole numbers of SIMD vectors."""
    models = both_forms(kind, width, cell_width)
    lengths, input_lengths = torch.randint(length + 1, (2, count))
    tokens = torch.randint(PADDING, (count, length))
    tokens[torch.arange(length) >= lengths[:, None]] = PADDING
    weights, results = torch.randn(count, length + 1, 5), []
    for model in models:
        logits, last = logits_of(model, tokens, input_lengths), model(tokens, lengths)
        loss = (logits * weights).sum() + last.square().sum()
        gradients = torch.autograd.grad(loss, list(model.parameters()), materialize_grads=True)
        results.append([logits, last, *gradients])
    assert_close(*results, atol=1e-4, rtol=1e-4)


@BOTH
def test_only_float32_runs_compiled_code(kind):
    (model, plain), tokens = both_forms(kind), torch.randint(PADDING, (2, 5))
    single, double = (each.states(tokens)["layer 1"] for each in (model, plain.double()))
    assert "_Controller" in single.grad_fn.name()
    assert torch.equal(model.double().states(tokens)["layer 1"], double)


def test_the_stack_rnn_computes_its_equations_from_weights_of_these_names():
    model, tokens = both_forms(StackRNN)[0], torch.randint(PADDING, (1, 9))
    w = model.state_dict()
    hidden, stack, expected = torch.zeros(12), [torch.zeros(3)] * 30, []
    for token in [PADDING, *tokens[0]]:
        drive = w["core.of_input.weight"] @ w["embedding.weight"][token] + w["core.of_input.bias"]
        hidden = (drive + w["core.of_state.weight"] @ torch.cat([hidden, stack[0]])).tanh()
        controls = w["core.to_stack.weight"] @ hidden + w["core.to_stack.bias"]
        push, pop, rest = controls[:3].softmax(0)
        cells = zip([controls[3:].tanh(), *stack], stack[1:], stack, strict=False)
        stack = [push * above + pop * below + rest * same for above, below, same in cells]
        expected.append(w["output.weight"] @ hidden + w["output.bias"])
    assert_close(model.position_logits(tokens)[0], torch.stack(expected))


def test_the_tape_is_the_mean_over_every_sequence_of_hard_moves():
    torch.manual_seed(0)
    jumps, actions = [0, 1, 2, 2, 2], torch.rand(5, 5).softmax(1)
    tape, expected = torch.zeros(1, 1, 1), [0.0] * 21
    for t, jump in enumerate(jumps):
        tape = tape_step(tape, actions[[t]], torch.tensor([[t + 1.0]]), torch.tensor([jump]))
    chances = actions.tolist()
    for path in itertools.product(range(5), repeat=5):
        head, cells = 0, {}
        for t, (action, jump) in enumerate(zip(path, jumps, strict=True)):
            cells[head] = t + 1
            head += [-1, 1, 0, -jump, jump][action]
            cells = {at: value for at, value in cells.items() if abs(at - head) <= t + 1 + jump}
        for at, value in cells.items():
            expected[10 + at - head] += value * math.prod(chances[t][a] for t, a in enumerate(path))
    assert_close(tape.flatten(), torch.tensor(expected))


@pytest.mark.parametrize("length", [3, 500])
def test_a_jump_returns_to_the_start_of_the_input(length):
    """Set the weights by hand: bits are written from left to right, and token 2 jumps back."""
    model = TapeRNN(4, 1, 5, 1).requires_grad_(False)
    for parameter in model.parameters():
        parameter.zero_()
    # Hidden unit 0 holds the bit, 1 says "move right", 2 says "jump left", and 3 holds the cell.
    model.embedding.weight[:4, :3] = 20 * torch.tensor(
        [[-1, 1, 0], [1, 1, 0], [0, 0, 1], [0, 1, 0]]
    )
    model.core.of_input.weight.copy_(torch.eye(5))
    model.core.of_state.weight[3, 5] = model.core.to_tape.weight[5, 0] = 20
    model.core.to_tape.weight[1, 1] = model.core.to_tape.weight[3, 2] = 40
    model.output.weight[0, 3] = 1
    bits = torch.randint(2, (1, length), generator=torch.Generator().manual_seed(0))
    tokens = torch.cat([bits, torch.tensor([[2] + [3] * length])], 1)
    copied = model.position_logits(tokens, torch.tensor([length]))[:, -length:, 0]
    assert_close(copied, 2.0 * bits - 1)


@BOTH
def test_a_position_depends_on_no_later_token_and_no_other_string(kind):
    for model in both_forms(kind):
        tokens, input_lengths = torch.randint(PADDING, (5, 12)), torch.tensor([12, 7, 4, 1, 0])
        whole, told = model.position_logits(tokens), logits_of(model, tokens, input_lengths)
        for k, n in enumerate(input_lengths.tolist()):
            alone = model.position_logits(tokens[[k], :n])[0]
            assert_close(whole[k, : n + 1], alone)
            assert_close(told[k, : n + 1], alone)  # the input's length does not leak into it
            assert_close(told[k], logits_of(model, tokens[[k]], input_lengths[[k]])[0])


@BOTH
def test_the_plain_form_goes_on_from_its_state(kind):
    core, inputs = both_forms(kind)[1].core, torch.randn(2, 7, 12)
    start, state = core(inputs[:, :3])
    assert_close(torch.cat([start, core(inputs[:, 3:], state)[0]], 1), core(inputs)[0])


@BOTH
def test_an_empty_batch_gives_no_logits(kind):
    assert both_forms(kind)[0].position_logits(torch.zeros(0, 3).long()).shape == (0, 4, 5)


@BOTH
def test_a_diverged_model_gives_nan(kind):
    model = both_forms(kind)[0]
    model.core.get_submodule(model.core.control_name).bias.data[0] = math.nan
    assert model.position_logits(torch.zeros(1, 3, dtype=torch.long))[0, 1:].isnan().all()


@pytest.mark.parametrize("task", ["membership", "next_token", "last_token", "root"])
def test_the_tape_rnn_trains_on_each_task(tmp_path, task):
    study = {"source": "rhm", "task": task, "model": "tape_rnn", "P": 32, "held_out": 8}
    plan = plan_of(tmp_path, **study, width=TINY["width"], steps=2, makes="runs")
    assert plan.outputs["mine"]["summary"][0].unit.settings["recipe"]["lr"] == 0.001
    assert compute(plan).runs["test_loss"].between(0, 10).all()
