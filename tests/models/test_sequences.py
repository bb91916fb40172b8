"""Models that predict at every position, and ways to make models comparable."""

import pytest
import torch
from factory import TINY, compute, plan_of, trained

from syntaxlab import InputError
from syntaxlab.models.gru import GRU
from syntaxlab.models.lstm import LSTM
from syntaxlab.models.positions import rotated
from syntaxlab.models.rnn import RNN
from syntaxlab.models.stack_rnn import StackRNN, stack_step
from syntaxlab.models.tape_rnn import TapeRNN
from syntaxlab.models.transformer import Transformer
from syntaxlab.tasks.membership.side_losses import WithSideLosses
from syntaxlab.tasks.next_token.objective import require_causal

ENCODINGS = "none", "sinusoidal", "learned", "rotary", "alibi"


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def transformer(encoding, causal, pooling="last", norm="before"):
    torch.manual_seed(0)
    return Transformer(4, 5, 12, 2, 2, 32, pooling, 0, encoding, causal, norm).eval()


def recurrent():
    return [kind(4, 5, 8, 2) for kind in (LSTM, GRU, RNN, StackRNN, TapeRNN)]


@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("pooling", ["mean", "max", "last"])
def test_a_transformers_result_is_independent_of_its_batch(encoding, causal, pooling):
    model, lengths = transformer(encoding, causal, pooling), torch.tensor([7, 3, 1])
    tokens = torch.randint(4, (3, 7)).masked_fill(torch.arange(7) >= lengths[:, None], 4)
    alone = [model(tokens[[k], :n], lengths[[k]]) for k, n in enumerate(lengths)]
    torch.testing.assert_close(model(tokens, lengths), torch.cat(alone))


@pytest.mark.parametrize("norm", ["before", "after"])
def test_our_causal_layer_is_torchs(norm):
    layer, hidden = transformer("none", True, norm=norm).layers[0], torch.randn(2, 6, 12)
    mask = torch.nn.Transformer.generate_square_subsequent_mask(6)
    torch.testing.assert_close(layer.advance(hidden, None), layer(hidden, mask))
    read = layer.norm1(hidden) if norm == "before" else hidden
    theirs = layer.self_attn(read, read, read, attn_mask=mask)[1]
    torch.testing.assert_close(layer.attention(hidden), theirs)


def test_only_a_position_encoding_shows_the_order():
    tokens, length = torch.tensor([[0, 1, 2, 3], [2, 0, 3, 1]]), torch.tensor([4, 4])
    for encoding in ENCODINGS:
        first, second = transformer(encoding, False, "mean")(tokens, length)
        assert torch.allclose(first, second, atol=1e-6) == (encoding == "none")


def test_rotary_scores_depend_on_distance_alone():
    query, key = (rotated(torch.randn(7).expand(9, 7)) for _ in range(2))
    scores = query @ key.T
    torch.testing.assert_close(scores[1:, 1:], scores[:-1, :-1])
    assert scores[0].std() > 0.1


def test_a_stack_with_certain_actions_is_a_list():
    stack, plain = torch.zeros(1, 1, 1), []
    for value, action in enumerate([0, 0, 2, 1, 0, 0, 1, 1], 1):
        stack = stack_step(stack, torch.eye(3)[[action]], torch.tensor([[float(value)]]))
        plain = [[value, *plain], plain[1:], plain][action]
        assert stack.flatten().tolist() == plain + [0] * (stack.numel() - len(plain))


def test_causal_models_pass_the_check_and_one_that_sees_ahead_does_not():
    tokens, lengths = torch.randint(4, (3, 6)), torch.tensor([6, 6, 6])
    for model in *recurrent(), *(transformer(encoding, True) for encoding in ENCODINGS):
        require_causal(model, 4, 8, 5)
        torch.testing.assert_close(model.position_logits(tokens)[:, -1], model(tokens, lengths))
    for layer in model.layers:
        layer.causal = False
    with pytest.raises(InputError, match="not causal"):
        require_causal(model, 4, 8, 5)


def test_the_last_of_a_recurrent_models_states_feeds_its_output():
    tokens = torch.randint(4, (3, 6))
    for model in recurrent():
        *_, top = model.states(tokens).values()
        torch.testing.assert_close(model.output(top), model.position_logits(tokens))


def test_a_budget_gives_each_model_the_greatest_width_that_fits(tmp_path):
    models = ["nca", "transformer", "lstm", "rnn", "stack_rnn"]
    study = {**TINY, "model": models, "parameter_budget": 20_000, "steps": 1, "positions": 16}
    del study["width"]
    runs = compute(plan_of(tmp_path, **study)).runs.set_index("model")
    assert runs["parameters"].between(14_000, 20_000).all()
    assert tuple(runs.loc["nca", ["width", "parameters"]]) == (16, 18_658)
    for name, kind, setting in ("lstm", LSTM, 1), ("rnn", RNN, 1), ("stack_rnn", StackRNN, 8):
        width = int(runs.loc[name, "width"])
        fits, wider = (kind(5, 1, w, setting).parameters() for w in (width, width + 1))
        assert sum(map(torch.numel, fits)) == runs.loc[name, "parameters"]
        assert sum(map(torch.numel, wider)) > 20_000
    with pytest.raises(InputError, match="both a width and a parameter_budget"):
        plan_of(tmp_path, **study, width=4)


@pytest.mark.parametrize("source", ["dyck1", "marked_copy"])
def test_side_losses_add_their_closed_forms_for_a_model_that_knows_nothing(tmp_path, source):
    weights = {"language_model_loss": 0.5, "next_symbol_loss": 2}
    run = trained(tmp_path, source=source, model="transformer", **weights)
    assert run.logits([(0, 1)]).shape == (1, 1)
    for parameter in run.model.output.parameters():
        parameter.data.zero_()
    rows = torch.arange(8).numpy()
    total, count = WithSideLosses(run.data, run.task).loss(run.model, rows, torch.device("cpu"))
    two, size = torch.tensor(2.0).log(), torch.tensor(len(run.vocabulary) + 1.0).log()
    torch.testing.assert_close(total / count, two + (0.5 * size + 2 * two) / 2)
