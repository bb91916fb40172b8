"""From the description of a source, as runs and plans store it, to the thing itself."""

import functools
import json
from collections.abc import Mapping
from typing import Any

from syntaxlab.grammar.language import Language
from syntaxlab.grammar.reader import parse_grammar
from syntaxlab.grammar.rhm import RHM, Shape, draw_rhm

Source = Mapping[str, Any]


def shape_of(source: Source) -> Shape:
    return Shape(*(source[name] for name in ("L", "s", "v", "m", "n_c")))


def rhm_of(source: Source) -> RHM:
    return draw_rhm(shape_of(source), source["grammar_seed"], source["zipf"], source["zipf_level"])


@functools.lru_cache(maxsize=8)
def _language(description: str) -> Language:
    source = json.loads(description)
    if source["kind"] == "rhm":
        return Language(rhm_of(source).to_grammar())
    return Language(parse_grammar(source["text"]))


def language_of(source: Source) -> Language:
    return _language(json.dumps(dict(source), sort_keys=True))
