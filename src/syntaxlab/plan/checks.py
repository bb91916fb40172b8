"""Settings that depend on others: resolve `fresh`, `all` and `auto`, and refuse the impossible."""

import functools
import math
from random import Random
from typing import Any

from syntaxlab.data import corpus
from syntaxlab.data.continuation import member_length
from syntaxlab.data.hierarchy import held_out_size
from syntaxlab.data.membership import draw_examples
from syntaxlab.data.positives import Mix
from syntaxlab.data.sources import language_of, shape_of
from syntaxlab.errors import InputError
from syntaxlab.plan.sources import Source
from syntaxlab.plan.study import Named

Settings = dict[str, Any]
MAX_TOKENS = 1 << 30  # in one data set
MAX_NCA_LENGTH = 128  # in training, whose memory grows as the cube of the length
MAX_GRAMMAR_LENGTH = 128


@functools.cache
def _try_membership(text: str, mix: Mix) -> None:
    draw_examples(language_of({"kind": "grammar", "text": text}), mix, 8, Random(0))


def _context(data: Settings, most: int) -> None:
    data["t"] = data["t"] or most
    if data["t"] > most:
        raise InputError(f"t = {data['t']} is too long: the context has at most {most} tokens.")


def _grammar(source: Source, task: str, described: Settings, data: Settings) -> None:
    if task == "last_token":
        length = member_length(language_of(described), data["sentence_length"])
        if length < 2:
            raise InputError("its strings are too short to have a context.")
        _context(data, length - 1)
    elif not data["max_length"] or data["max_length"] > MAX_GRAMMAR_LENGTH:
        raise InputError(f"max_length must be from 1 to {MAX_GRAMMAR_LENGTH} for a grammar.")
    else:
        _try_membership(described["text"], Mix.among(data))


def _rhm(source: Source, task: str, described: Settings, data: Settings) -> None:
    shape = shape_of(described)
    if described["zipf_level"] > shape.L:
        raise InputError(f"zipf_level = {described['zipf_level']} is above L = {shape.L}.")
    if task == "last_token":
        _context(data, shape.length - 1)
    if task == "membership" and shape.roots * shape.m == shape.v**shape.s:
        raise InputError("with m = v^(s-1) every string is legal, so membership has no negatives.")
    if not described["zipf"]:
        held_out_size(shape, data["P"], data["held_out"])


def _corpus(source: Source, task: str, described: Settings, data: Settings) -> None:
    _context(data, corpus.MAX_CONTEXT)
    if data["P"] > (most := corpus.room(source.size, "train")):
        raise InputError(f"P = {data['P']} is too large: it has room for {most} training windows.")


def _strings(source: Source, task: str, described: Settings, data: Settings) -> None:
    limit = data["max_length"] or math.inf
    train = sum(n <= limit for n in source.lengths["train"])
    if not (train and any(n <= limit for n in source.lengths["validation"])):
        raise InputError(
            f"no training or no validation string has at most {limit} tokens. Raise max_length."
        )
    if data["P"] == "all":
        data["P"] = train
    if data["P"] > train:
        raise InputError(f"P = {data['P']} is too large: there are {train} training strings.")


_BY_KIND = {"grammar": _grammar, "rhm": _rhm, "corpus": _corpus, "strings": _strings}


def longest(source: Source, described: Settings, data: Settings) -> int:
    """The most tokens in a training example."""
    if source.kind == "strings":
        most = max(source.lengths["train"] + source.lengths["validation"])
        return int(min(most, data["max_length"] or most))
    return int(data.get("t") or data.get("max_length") or described["s"] ** described["L"])


def settle_data(
    source: Source, task: str, described: Settings, data: Settings, recipe: Settings, trained: bool
) -> None:
    fresh = data["P"] == "fresh"
    if not trained:
        data["P"] = 0
    elif fresh:
        if not recipe or recipe["batch"] == "auto":
            raise InputError("P: fresh means steps × batch, so it needs a number for each.")
        data["P"] = recipe["steps"] * recipe["batch"]
    elif data.get("curriculum"):
        raise InputError("curriculum needs P: fresh, as other examples are shuffled.")
    elif data["P"] == "all" and source.kind != "strings":
        raise InputError("P: all is only for labelled strings. Give a number.")
    try:
        _BY_KIND[source.kind](source, task, described, data)
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from None
    if data["P"] * longest(source, described, data) > MAX_TOKENS:
        raise InputError(f"P = {data['P']} is too large: a data set holds at most 2^30 tokens.")
    if recipe:
        batch = min(512, max(32, data["P"] // 32)) if recipe["batch"] == "auto" else recipe["batch"]
        recipe.update(batch=min(batch, data["P"]), in_order=fresh)
        if recipe["snapshots"] and recipe["snapshots"][-1] > recipe["steps"]:
            raise InputError(
                f"snapshots has {recipe['snapshots'][-1]}, but there are {recipe['steps']} steps."
            )


def settle_model(
    source: Source, model: Named, described: Settings, data: Settings, architecture: Settings
) -> None:
    if model.user:
        return
    if "heads" in architecture and architecture["width"] % architecture["heads"]:
        raise InputError(
            f"width = {architecture['width']} is not a multiple of heads = {architecture['heads']}."
        )
    limit = MAX_NCA_LENGTH if model.kind == "nca" else architecture.get("positions", MAX_TOKENS)
    if (length := longest(source, described, data)) > limit:
        raise InputError(
            f"{source.name} has training strings of {length} tokens, "
            f"and {model.name} trains on at most {limit}. Set max_length."
        )
