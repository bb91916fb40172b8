"""Starts a run from the weights of another run, its parent, as the study key `init_from` asks."""

from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from syntaxlab.errors import InputError
from syntaxlab.models.interface import END
from syntaxlab.store import Record
from syntaxlab.store.parquet import read_table
from syntaxlab.training.rows import Axes, Build, Layout, indexed_axes, load_shared_rows
from syntaxlab.training.weights import build_model, read_tensors
from syntaxlab.usercode.loading import is_users


def output_names(settings: Record, tokens: Sequence[str], outputs: int) -> list[Hashable]:
    """Return a name for each of a model's logits, such as ("next", token) or ("class", 3).

    The names let two models' output layers be matched even if their tasks or vocabularies differ.
    """
    following: list[Hashable] = [("next", token) for token in (*tokens, END)]
    if settings["task"] in ("next_token", "last_token", "transduction"):
        return following[:outputs]
    if settings["task"] != "membership":
        return [("class", number) for number in range(outputs)]
    legal = [("legal", token) for token in (*tokens, END)]
    return [
        "verdict",
        *(following if settings["data"].get("language_model_loss") else []),
        *(legal if settings["data"].get("next_symbol_loss") else []),
    ]


def _layout(settings: Record, tokens: Sequence[str], shape: Record) -> Layout:
    outputs = output_names(settings, tokens, shape["outputs"])
    return Layout(list(tokens), outputs, range(shape["context"]))


@torch.no_grad()
def _logits(model: Any, layout: Layout, strings: list[list[str]], by_position: bool) -> Tensor:
    """Return the model's logits [strings, positions, outputs] for strings of one length.

    With `by_position` there are logits after every prefix. Otherwise the model gives one prediction
    for each whole string, and the positions axis has size 1. `layout` lists the model's tokens and
    outputs in the order of their ids.
    """
    number = {token: k for k, token in enumerate(layout.tokens)}
    tokens = torch.tensor([[number[token] for token in string] for string in strings])
    model.eval()
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        if by_position:
            logits = model.position_logits(tokens)
        else:
            logits = model(tokens, torch.full((len(tokens),), tokens.shape[1]))
    return logits.reshape(len(tokens), -1, len(layout.outputs))


def _check_rows(
    build: Build, settings: Record, shape: Record, weights: Mapping[str, Tensor], axes: Axes
) -> None:
    """Raise `InputError` unless the model's weights can be transferred to another vocabulary.

    The test renumbers the tokens, moves the rows of the weights to match, and checks that the
    logits stay the same. A model passes if each tensor indexed by token, such as an embedding,
    holds token k in row k and keeps any extra rows, such as padding, at the end.
    """
    tokens = shape["tokens"]
    usual, rotated = (_layout(settings, each, shape) for each in (tokens, tokens[1:] + tokens[:1]))
    strings = [[tokens[(k + n) % len(tokens)] for k in range(shape["context"])] for n in range(4)]
    found = []
    for layout in usual, rotated:
        load_shared_rows(model := build(layout), layout, weights, usual, axes)
        by_position = settings["task"] in ("next_token", "transduction")
        logits = _logits(model, layout, strings, by_position)
        column = {name: k for k, name in enumerate(layout.outputs)}
        found.append(logits[..., [column[name] for name in usual.outputs]])
    if not torch.allclose(found[0], found[1], rtol=1e-3, atol=1e-3):
        raise InputError(
            "the model's rows cannot be matched to tokens. Size its tables by `vocabulary` or "
            "`outputs`, give token k the row k, and put rows such as padding after the tokens."
        )


def _require_trained(summary: Path) -> None:
    """Raise `InputError` unless the summary file says that its model finished training."""
    if (status := read_table(summary)[0]["status"][0].as_py()) != "trained":
        raise InputError(f"that run {status}, so it has no weights to start from.")


def _load_parent(model: nn.Module, settings: Record, shape: Record, root: Path) -> None:
    def build(layout: Layout) -> nn.Module:
        sizes = {
            "tokens": list(layout.tokens),
            "vocabulary": len(layout.tokens),
            "outputs": len(layout.outputs),
            "context": len(layout.positions),
        }
        return build_model(settings["model"], {**shape, **sizes}, 0, root)

    parent = settings["init_from"]
    if parent["summary"]:
        _require_trained(root / parent["summary"])
    weights, stored = read_tensors(root / parent["weights"])
    theirs = _layout(stored["settings"], stored["vocabulary"], stored["shape"])
    ours = _layout(settings, shape["tokens"], shape)
    axes = {} if ours == theirs else indexed_axes(build, ours, ours.positions != theirs.positions)
    load_shared_rows(model, ours, weights, theirs, axes)
    if is_users(settings["model"]["target"]) and ours.tokens != theirs.tokens:
        _check_rows(build, settings, shape, model.state_dict(), axes)


def start_from_parent(model: nn.Module, settings: Record, shape: Record, root: Path) -> None:
    """Load into `model` the weights of the pre-trained model that `settings["init_from"]` names.

    Tokens and outputs that the pre-trained model lacks keep their random initial weights. `shape`
    holds the sizes with which `model` was built, and `root` is the results folder.
    """
    try:
        if hasattr(model, "fit"):
            raise InputError("a model with fit() takes no steps, so it cannot be fine-tuned.")
        _load_parent(model, settings, shape, root)
    except InputError as error:
        raise InputError(f"cannot start from the run in init_from: {error}") from None
