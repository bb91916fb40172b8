from collections import Counter

import numpy as np
import pytest
import torch
from factory import compute, plan_of, trained

from syntaxlab.bench.direct import DirectAttention, DirectCNN
from syntaxlab.models import matmul
from syntaxlab.models.attention import AttentionOnly
from syntaxlab.models.encoder import Encoder
from syntaxlab.models.lstm import LSTM
from syntaxlab.models.ngram import NGram
from syntaxlab.models.transformer import Transformer
from syntaxlab.models.tree import LocallyConnected, TreeCNN
from syntaxlab.tasks.examples import Examples
from syntaxlab.training.run import Run


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize(
    ("layers", "width", "count"),
    [(1, 8, 9_121), (2, 16, 23_057), (2, 32, 58_401), (2, 64, 165_953)],
)
def test_transformer_parameter_counts(layers, width, count):
    assert sum(p.numel() for p in Transformer(5, 1, width, layers, 2, 1024).parameters()) == count


@pytest.mark.parametrize(
    "build", [lambda: Transformer(5, 1, 8, 2, 2, 16), lambda: LSTM(5, 1, 8, 2)]
)
def test_padding_changes_nothing(build):
    model, lengths = build(), torch.tensor([4, 2, 0])
    tokens = torch.tensor([[0, 1, 2, 3], [4, 1, 5, 5], [5, 5, 5, 5]])
    alone = [model(tokens[[k], : max(1, lengths[k])], lengths[[k]]) for k in range(3)]
    torch.testing.assert_close(model(tokens, lengths), torch.cat(alone))


@pytest.mark.parametrize("kernel", [False, True])
@pytest.mark.parametrize(("s", "context", "batch"), [(2, 7, 19), (3, 5, 9), (2, 3, 2)])
def test_fast_rhm_networks_equal_their_direct_forms(monkeypatch, s, context, batch, kernel):
    monkeypatch.setattr(matmul, "LARGE", 0)
    monkeypatch.setattr(matmul, "PREFER_KERNEL", kernel)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 1)
    tokens, cnn = torch.randint(6, (batch, context)), TreeCNN(6, 6, context, True, s, 32, True)
    fast, direct = (
        kind(6, 6, context, True, 16, 3, 4, True) for kind in (AttentionOnly, DirectAttention)
    )
    direct.load_state_dict(fast.state_dict())
    for ours, theirs in (cnn, plain_cnn := DirectCNN(cnn, s)), (fast, direct):
        outputs = [model(tokens, None) for model in (ours, theirs)]
        torch.testing.assert_close(*outputs, atol=1e-5, rtol=1e-4)
        sum(output.square().sum() for output in outputs).backward()
    torch.testing.assert_close(
        [p.grad for p in fast.parameters()],
        [p.grad for p in direct.parameters()],
        atol=1e-4,
        rtol=1e-3,
    )
    torch.testing.assert_close(
        cnn.filters[0].grad, plain_cnn.filters[0].grad.permute(2, 1, 0).flatten(0, 1)
    )


def test_the_locally_connected_network_with_tied_weights_is_the_cnn():
    cnn, local = (kind(4, 3, 8, False, 2, 8, False) for kind in (TreeCNN, LocallyConnected))
    for shared, own in zip(cnn.parameters(), local.parameters(), strict=True):
        own.data[:] = shared
    tokens = torch.randint(4, (5, 8))
    torch.testing.assert_close(local(tokens, None), cnn(tokens, None))


@pytest.mark.parametrize("task", ["last_token", "root"])
@pytest.mark.parametrize("model", ["cnn", "attention", "encoder"])
def test_only_the_last_token_task_appends_a_mask(tmp_path, model, task):
    run = trained(tmp_path, source="rhm", L=2, task=task, model=model, width=8, P=16, steps=1)
    assert run.model.mask_last == (task == "last_token")
    positions = run.model.length if model == "cnn" else len(run.model.position)
    assert positions == 4  # a whole sentence, or its first three tokens and the mask


@pytest.mark.parametrize(("task", "columns"), [("next_token", 2), ("last_token", 4)])
def test_an_ngram_counts_at_every_position_only_as_a_language_model(tmp_path, task, columns):
    """A language model stores windows of `order` tokens, and a classifier whole examples."""
    study = {"source": "rhm", "L": 2, "task": task, "model": "ngram", "order": 2, "P": 16}
    results = compute(plan_of(tmp_path, **study, held_out=8, makes="runs"))
    assert Run(results.root / results.runs["run"][0]).model.examples.shape[1] == columns


def kneser_ney(rows, context, token, discount, top=True):
    n = len(context)
    seen = rows if top else {row[-n - 2 :] for row in rows}
    counts = Counter(row[-1] for row in seen if row[len(row) - 1 - n : -1] == context)
    lower = kneser_ney(rows, context[1:], token, discount, top=False) if context else 1 / 4
    if not counts:
        return lower
    return (max(counts[token] - discount, 0) + discount * len(counts) * lower) / counts.total()


@pytest.mark.parametrize("order", [0, 2, 3])
def test_the_ngram_equals_the_textbook_recursion(order):
    rows, asked = np.random.default_rng(0).integers(4, size=(40, 4)), torch.randint(4, (30, 3))
    examples, model = Examples.from_matrix(rows[:, :-1], rows[:, -1]), NGram(4, 4, 3)
    model.fit(examples, examples)
    assert model.chosen.tolist() == [3, 0.1]  # validated on its own training set, it memorises
    state = {**model.state_dict(), "chosen": torch.tensor([order, 0.75])}
    (loaded := NGram(4, 4, 3)).load_state_dict(state)
    expected = [
        [kneser_ney(list(map(tuple, rows)), tuple(c[3 - order :]), y, 0.75) for y in range(4)]
        for c in asked.tolist()
    ]
    np.testing.assert_allclose(loaded(asked, None).exp(), expected, rtol=1e-5)


def test_embedding_scale_changes_only_the_size_of_the_encoders_initial_embeddings():
    weights = []
    for scale in 1.0, 0.125:
        torch.manual_seed(100)
        weights.append(Encoder(6, 6, 5, True, 32, 2, 4, 2, scale).state_dict())
    for name, unscaled in weights[0].items():
        factor = 0.125 if name in ("embedding.weight", "position") else 1
        assert torch.equal(weights[1][name], factor * unscaled)
