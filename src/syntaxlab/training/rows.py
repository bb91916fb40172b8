"""Moves a model's weights to another vocabulary, matching their rows by the tokens' spelling.

Which axes of which tensors have a row for each token is found by building the model at other sizes.
So it works for a user's model too, and an axis whose size only happens to be equal is left alone.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from itertools import islice, product
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from syntaxlab.errors import InputError

#: How much a size is raised to see which axes grow. A model may round its sizes up to a power of 2.
GROWTH = 256


class Layout(NamedTuple):
    """The tokens, output logits and input positions for which a model has rows of weights.

    Each is listed in row order. For example, `tokens[k]` is the token in row k of the embedding.
    """

    tokens: Sequence[str]
    outputs: Sequence[Hashable]  # the meaning of each logit
    positions: Sequence[int]  # those of the longest training example


class Axis(NamedTuple):
    """An axis of a weight tensor with one row per token, per output logit or per input position.

    `field` is "tokens", "outputs" or "positions". The axis may have extra rows, such as one for
    padding. `blocks` is the number of times that the whole set of rows is repeated along it.
    """

    field: str
    blocks: int  # how many times those rows are repeated, as in a filter over several one-hots

    def names(self, layout: Layout, size: int) -> list[Hashable]:
        """Return a name for each of this axis's `size` rows, to match rows between two models.

        The axis consists of one or more equal blocks. Each block has a row for every token, output
        or position listed in `layout`, followed by any extra rows, such as padding. A name is the
        pair (block number, item), where the item is what the row stands for, or ("extra", k) for
        extra row k.
        """
        named = getattr(layout, self.field)
        extra = (("extra", k) for k in range(size // self.blocks - len(named)))
        block = [*named, *extra]
        return [*islice(product(range(self.blocks), block), size)]


Build = Callable[[Layout], nn.Module]
Axes = dict[tuple[str, int], Axis]  # by a tensor's name and the number of its axis


def _sizes(model: nn.Module) -> dict[tuple[str, int], int]:
    """Return the size of each axis in the model's state dict, by (tensor name, axis number)."""
    tensors = model.state_dict().items()
    return {(name, k): size for name, tensor in tensors for k, size in enumerate(tensor.shape)}


def _grown(layout: Layout, *fields: str) -> Layout:
    """Return a copy of `layout` in which each list named in `fields` is `GROWTH` entries longer.

    `layout` lists a model's "tokens", "outputs" and "positions". Building a model with a longer
    list shows which axes of its weight tensors grow with that list.
    """
    longer = {name: [*(old := getattr(layout, name)), *[old[0]] * GROWTH] for name in fields}
    return layout._replace(**longer)


def indexed_axes(build: Build, layout: Layout, with_positions: bool) -> Axes:
    """Find the axes of a model's weight tensors that are indexed by token, output or position.

    `build` makes the model for the tokens, outputs and positions in `layout`, and again for longer
    lists, to see which axes grow. Positions are tested only if `with_positions` is true.
    """
    before = _sizes(build(layout))
    grown = {"tokens": _sizes(build(_grown(layout, "tokens", "outputs")))}
    with suppress(AssertionError, ValueError):  # a model may insist on an output for each token
        grown["outputs"] = _sizes(build(_grown(layout, "outputs")))
    if with_positions:
        grown["positions"] = _sizes(build(_grown(layout, "positions")))
    return {
        place: Axis(field, blocks)
        for field, sizes in grown.items()
        for place, size in before.items()
        if (blocks := (sizes.get(place, size) - size) // GROWTH) > 0
    }


def _shared_rows(old: list[Hashable], new: list[Hashable]) -> tuple[list[int], list[int]]:
    """Return (indices in `old`, indices in `new`) of the row names that occur in both lists.

    The two results are aligned: their k-th entries point to the same name.
    """
    number = {name: k for k, name in enumerate(old)}
    kept = [k for k, name in enumerate(new) if name in number]
    return [number[new[k]] for k in kept], kept


def load_shared_rows(
    model: nn.Module, layout: Layout, weights: Mapping[str, Tensor], theirs: Layout, axes: Axes
) -> None:
    """Copy another model's `weights` into `model`, matching rows by token, output or position.

    `layout` lists the tokens, outputs and positions of `model`, and `theirs` lists the other
    model's. `axes` says which tensor axes they index. Rows that the other model lacks stay as they
    are.
    """
    merged = {name: tensor.clone() for name, tensor in model.state_dict().items()}
    if unmatched := merged.keys() ^ weights.keys():
        raise InputError(f"only one of the two models has the tensor {min(unmatched)}.")
    for name, new in merged.items():
        old = weights[name]
        fixed = (k for k in range(new.ndim) if (name, k) not in axes)
        if old.ndim != new.ndim or any(old.shape[k] != new.shape[k] for k in fixed):
            raise InputError(
                f"the tensor {name} has the shape {list(old.shape)} there, and "
                f"{list(new.shape)} here."
            )
        pairs = [
            _shared_rows(axis.names(theirs, old.shape[k]), axis.names(layout, size))
            if (axis := axes.get((name, k)))
            else (list(range(size)),) * 2
            for k, size in enumerate(new.shape)
        ]
        source, target = (
            tuple(map(torch.from_numpy, np.ix_(*(pair[side] for pair in pairs)))) for side in (0, 1)
        )
        new[target] = old[source].to(new.dtype)
    model.load_state_dict(merged)
