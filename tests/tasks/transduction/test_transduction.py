"""The loss and the decoding of the task `transduction`, against plain loops over single pairs."""

import numpy as np
import pytest
import torch
from factory import plan_of
from torch import nn

from syntaxlab.errors import InputError
from syntaxlab.models.gru import GRU
from syntaxlab.models.lstm import LSTM
from syntaxlab.models.rnn import RNN
from syntaxlab.models.stack_rnn import StackRNN
from syntaxlab.models.tape_rnn import TapeRNN
from syntaxlab.models.transformer import Transformer
from syntaxlab.sources.string_pairs import StringPair
from syntaxlab.tasks.registry import stored_task
from syntaxlab.tasks.transduction.decoding import decode
from syntaxlab.tasks.transduction.examples import (
    commonest_output_token,
    dataset,
    pairs_in,
    seen_inputs,
)
from syntaxlab.tasks.transduction.from_transducer import of_transducer
from syntaxlab.tasks.transduction.objective import TransductionObjective
from syntaxlab.tasks.transduction.specs import Transduction

PAIRS = [
    StringPair(tuple(string), tuple(output))
    for string, output in [("ab", "bba"), ("a", ""), ("bbab", "a"), ("ba", "abab"), ("aa", "b")]
]
DATA = dataset({"train": PAIRS}, "ab")
PAUSE, BLANK, END = 2, 3, 4
MODES = [("generate", 0), ("blanks", 0), ("generate", 1), ("blanks", 2)]
MODELS = {
    "rnn": lambda: RNN(4, 5, 8, 1),
    "gru": lambda: GRU(4, 5, 8, 2),
    "lstm": lambda: LSTM(4, 5, 8, 2),
    "stack_rnn": lambda: StackRNN(4, 5, 8, 2),
    "tape_rnn": lambda: TapeRNN(4, 5, 8, 2),
    "transformer": lambda: Transformer(4, 5, 8, 1, 2, 64, position_encoding="rotary", causal=True),
}


def task_with(**settings):
    return Transduction.model_construct(longest=8, **settings)


def built(name, seed=100):
    """Return a model whose weights are large, so that its answers vary with its input."""
    torch.manual_seed(seed)
    model = MODELS[name]().eval()
    for parameter in model.parameters():
        nn.init.normal_(parameter, std=0.8)
    return model


def next_logits(model, prefix, input_length):
    told = {"input_lengths": torch.tensor([input_length])} if isinstance(model, TapeRNN) else {}
    tokens = torch.tensor([[*prefix, 0]])  # the last token only keeps the row from being empty
    return model.position_logits(tokens, **told)[0, len(prefix)].detach()


def numbers(string):
    return ["ab".index(token) for token in string]


def prompt_of(string, pauses):
    return [*numbers(string), *[PAUSE] * (pauses * len(string)), BLANK]


@pytest.mark.parametrize("loss_on", ["output", "all"])
@pytest.mark.parametrize(("mode", "pauses"), MODES)
@pytest.mark.parametrize("name", ["lstm", "tape_rnn", "transformer"])
def test_a_padded_batchs_loss_is_that_of_each_token_alone(name, mode, pauses, loss_on):
    model, terms = built(name), []
    for string, output, _ in PAIRS:
        prompt, output = prompt_of(string, pauses), numbers(output)
        shown = [*prompt, *(output if mode == "generate" else [BLANK] * len(output))]
        for k, target in enumerate([*prompt, *output, END]):
            if (loss_on == "all" and target != PAUSE) or k >= len(prompt):
                terms.append(
                    -next_logits(model, shown[:k], len(string)).log_softmax(0)[target].item()
                )
    task = task_with(output_mode=mode, loss_on=loss_on, computation_steps=pauses)
    objective = TransductionObjective(data := dataset({"train": PAIRS}, "ab", pauses), task)
    objective.check(model)
    total, count = objective.loss(model, np.arange(len(PAIRS)), torch.device("cpu"))
    assert count == len(terms) and total.item() == pytest.approx(sum(terms), rel=1e-4)
    if loss_on == "output":
        loss = objective.score(model, data.splits["train"])["loss"]
        assert loss == pytest.approx(sum(terms) / count, rel=1e-4)


@pytest.mark.parametrize(("mode", "pauses"), MODES)
@pytest.mark.parametrize("name", MODELS)
def test_batched_decoding_is_the_plain_loop_and_teacher_forcing_finds_its_exact_match(
    name, mode, pauses
):
    task = task_with(output_mode=mode, computation_steps=pauses)
    inputs, caps = [p.tokens for p in PAIRS], [5, 3, 6, 2, 4]
    for model in built(name), built(name, 101):
        answers = decode(model, task, DATA.vocabulary, inputs, caps)
        for string, cap, answer in zip(inputs, caps, answers, strict=True):
            shown, chosen = prompt_of(string, pauses), []
            while len(chosen) < cap:
                has_ended = mode == "generate" and END in chosen
                chosen += [
                    END if has_ended else int(next_logits(model, shown, len(string)).argmax())
                ]
                shown.append(chosen[-1] if mode == "generate" else BLANK)
            assert answer == tuple([*DATA.vocabulary, None][number] for number in chosen)
            before_end = answer[: answer.index(None)] if None in answer else answer[:-1]
            own = dataset({"test": [StringPair(string, before_end)]}, "ab", pauses)
            exact = TransductionObjective(own, task).forced(model, own.splits["test"]).exact
            assert exact[0] == (None in answer)


class Spy(nn.Module):
    """A model that records what it is shown, and whose logits come from `rule`."""

    def __init__(self, rule=lambda logits: logits):
        super().__init__()
        self.bias, self.rule, self.shown = nn.Parameter(torch.zeros(5)), rule, []

    def position_logits(self, tokens):
        self.shown += tokens.tolist()
        return self.rule(self.bias.expand(len(tokens), tokens.shape[1] + 1, 5))


def test_a_model_that_fills_blanks_is_never_shown_an_output():
    objective, spy = TransductionObjective(DATA, task_with(output_mode="blanks")), Spy()
    objective.loss(spy, np.arange(len(PAIRS)), torch.device("cpu"))
    objective.score(spy, DATA.splits["train"])
    due = [(numbers(pair.tokens) + [BLANK] * 7)[:7] for pair in PAIRS]
    assert sorted(spy.shown) == sorted(2 * due)


def test_a_model_that_counts_the_blanks_is_refused():
    counting = Spy(lambda logits: logits + torch.arange(5) * logits.shape[1])
    with pytest.raises(InputError, match="how many tokens follow"):
        TransductionObjective(DATA, task_with(output_mode="blanks")).check(counting)


@pytest.mark.parametrize("mode", ["generate", "blanks"])
def test_nan_or_reaching_the_models_limit_gives_no_answer(mode):
    task, limited = task_with(output_mode=mode), Spy()
    limited.max_length = 4
    inputs = [("a",), ("a", "b"), ("a",) * 4]
    assert decode(limited, task, DATA.vocabulary, inputs, [3] * 3) == [("a",) * 3, None, None]
    assert max(map(len, limited.shown)) == 4
    assert decode(Spy(lambda x: x * np.nan), task, DATA.vocabulary, inputs, [3] * 3) == [None] * 3
    scores = TransductionObjective(DATA, task).score(limited, DATA.splits["train"])
    assert scores["no_verdict"] == 3 and np.isnan(scores["loss"])


def test_an_input_is_seen_whatever_its_output_and_outputs_alone_give_the_commonest_token():
    strings = [("ab", "a"), ("bba", "ab"), ("b", "a"), ("a", "bb"), ("", "a")]
    test = dataset({"test": [StringPair(tuple(i), tuple(o)) for i, o in strings]}, "ab", pauses=1)
    seen = seen_inputs(test.splits["test"], DATA.splits["train"], DATA.vocabulary)
    assert seen.tolist() == [True, False, False, True, False]
    assert commonest_output_token(dataset({"train": [StringPair(("a",) * 5, ("b",))]}, "ab")) == "b"


@pytest.mark.parametrize(("source", "has_end"), [("reverse_string", 0), ("stack_manipulation", 1)])
def test_a_batch_has_one_length_and_an_end_is_predicted_only_if_lengths_vary(
    tmp_path, source, has_end
):
    study = {"model": "rnn", "steps": 30, "batch": 4, "min_length": 3, "max_length": 6}
    plan = plan_of(tmp_path, source=f"deepmind_{source}", output_mode="blanks", held_out=2, **study)
    data = of_transducer(task := stored_task(next(iter(plan.units.values())).settings))
    lengths = data.splits["train"].labels.reshape(30, 4)
    assert (lengths == lengths[:, :1]).all() and set(lengths[:, 0]) == {3, 4, 5, 6}
    model = RNN(len(data.vocabulary), data.outputs, 4, 1)
    _, count = TransductionObjective(data, task).loss(model, np.arange(8), torch.device("cpu"))
    assert count == sum(len(pair.output) + has_end for pair in pairs_in(data, "train")[:8])
