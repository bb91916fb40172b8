"""The reader of SyntaxGym's test suites (Gauthier et al. 2020; Hu et al. 2020)."""

import json
import re
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from syntaxlab.errors import InputError
from syntaxlab.readers.textfile import read_text
from syntaxlab.sources.suites.contents import Regions, Suite, sentence_of
from syntaxlab.sources.suites.formulas import parse_formula, regions_in
from syntaxlab.sources.suites.pairs import tidied

#: The six "circuits" of Hu et al. 2020, by the first word of a suite's name.
_PHENOMENA = {
    "number": "agreement",
    "center": "center_embedding",
    **dict.fromkeys(("npz", "mvrr"), "garden_path_effects"),
    "subordination": "gross_syntactic_state",
    **dict.fromkeys(("npi", "reflexive"), "licensing"),
    **dict.fromkeys(("fgd", "cleft"), "long_distance_dependencies"),
}


class _Region(BaseModel):
    region_number: int
    content: str


class _Condition(BaseModel):
    condition_name: str
    regions: list[_Region]


class _Item(BaseModel):
    conditions: list[_Condition] = Field(min_length=1)


class _Meta(BaseModel):
    name: str = ""
    metric: Literal["sum"] = "sum"


class _Prediction(BaseModel):
    formula: str


class _File(BaseModel):
    """The parts of a SyntaxGym test suite's JSON file that are needed to score a model on it."""

    meta: _Meta = _Meta()
    predictions: list[_Prediction | str] = Field(min_length=1)
    items: list[_Item] = Field(min_length=1)


def is_suite(text: str) -> bool:
    """Return whether JSON text looks like a SyntaxGym test suite, and not a table of records."""
    return bool(re.search(r'"(predictions|conditions|region_meta)"\s*:\s*[\[{]', text))


def _parsed(path: Path) -> _File:
    try:
        return _File.model_validate(json.loads(read_text(path)))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: not valid JSON ({error.msg}).") from None
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(part) for part in first["loc"] if not str(part).startswith("_"))
        cause = "Input should be an object" if first["type"] == "model_type" else first["msg"]
        raise InputError(f"{path}: not a SyntaxGym suite: {place}: {cause}.") from None


def _sentences(item: _Item, place: str) -> dict[str, Regions]:
    """Return a SyntaxGym item's sentence for each condition, as a map from region number to text.

    `place` is the item's location in its file, for error messages.
    """
    sentences: dict[str, Regions] = {}
    for condition in item.conditions:
        name, ordered = condition.condition_name, sorted(condition.regions, key=_number)
        regions = {region.region_number: tidied(region.content) for region in ordered}
        if name in sentences or len(regions) < len(ordered):
            raise InputError(f"{place}: the condition {name} or one of its regions appears twice.")
        if not sentence_of(regions):
            raise InputError(f"{place}: the condition {name} has no text.")
        sentences[name] = regions
    return sentences


def _number(region: _Region) -> int:
    return region.region_number


def _check_prediction(text: str, items: list[dict[str, Regions]]) -> None:
    """Refuse a formula that cannot be parsed, or that names a region which some item lacks."""
    for condition, number in regions_in(parse_formula(text)):
        for k, item in enumerate(items):
            if condition not in item:
                raise InputError(f"item {k} has no condition {condition}.")
            if number is not None and number not in item[condition]:
                raise InputError(f"item {k} has no region {number} in the condition {condition}.")


def read_suite(path: Path) -> Suite:
    """Read and validate a SyntaxGym test suite in JSON. Error messages number its items from 0."""
    file = _parsed(path)
    items = [_sentences(item, f"{path}, item {k}") for k, item in enumerate(file.items)]
    formulas = [tidied(p if isinstance(p, str) else p.formula) for p in file.predictions]
    for number, formula in enumerate(formulas, 1):
        try:
            _check_prediction(formula, items)
        except InputError as error:
            raise InputError(f"{path}, prediction {number}: {error}") from None
    phenomenon = _PHENOMENA.get(re.split("[_-]", file.meta.name)[0])
    return Suite(phenomenon=phenomenon, predictions=formulas, items=items)
