"""The config's JSON schema, for editors. Planning checks more than a schema can."""

from collections.abc import Iterable
from typing import Any

from pydantic import TypeAdapter

from syntaxlab.config.keys import OfPlot, OfRunMeasure, OfStudy, OfTest, TopLevel
from syntaxlab.measures.registry import MEASURES
from syntaxlab.measures.run_keys import RUN_SPECS
from syntaxlab.spec.settings import Spec

Schema = dict[str, Any]
_TEXT = {"type": "string"}
#: Numbers and ranges such as 2^7, 0..9, 2^7..2^9 and 1e-3, which YAML reads as text.
_NUMBERS = {"type": "string", "pattern": r"^[-+0-9][-+0-9eE_.^ ]*$"}


def _settings(specs: Iterable[type[Spec]]) -> Schema:
    """Return a JSON schema for each setting that the classes in `specs` declare, by its name.

    Each schema allows one value or a list of values.
    """
    options: dict[str, list[Schema]] = {}
    about: dict[str, str] = {}
    for spec in specs:
        for name in spec.settings():
            field = spec.model_fields[name]
            one = TypeAdapter(field.rebuild_annotation()).json_schema()
            known = options.setdefault(name, [])
            for option in one.get("anyOf", [one]):
                numeric = [_NUMBERS] * any(word in str(option) for word in ("integer", "number"))
                known += [each for each in (option, *numeric) if each not in known]
            about.setdefault(name, field.description or name)
    return {
        name: {
            "description": about[name],
            "anyOf": [*each, {"type": "array", "items": {"anyOf": each}}],
        }
        for name, each in options.items()
    }


def _mapping(known: Schema, others: Schema | bool = False) -> Schema:
    """Return the schema of a mapping with the `known` keys. `others` applies to further keys."""
    return {"type": ["object", "null"], "properties": known, "additionalProperties": others}


def config_schema() -> Schema:
    """Return the JSON schema of a config file.

    Entries under `studies` and `models` may have unknown keys, since those may be arguments of a
    user's own model.
    """
    kind = {"kind": {**_TEXT, "description": "A built-in name, or file.py:Name"}}
    measures = {
        name: _mapping(_settings([*specs, OfRunMeasure])) for name, specs in MEASURES.items()
    }
    of_measures, of_run = {"$ref": "#/definitions/measures"}, {"$ref": "#/definitions/run"}
    test = {"anyOf": [_TEXT, {"allOf": [of_run, _mapping(_settings([OfTest]), True)]}]}
    tests = {"anyOf": [_TEXT, {"type": "array", "items": _TEXT}, _mapping({}, test)]}
    study = _mapping({**_settings([OfStudy]), "measures": of_measures, "tests": tests}, True)
    plot = {  # each of these takes one value, and not a list
        name: {"description": each["description"], **each["anyOf"][0]}
        for name, each in _settings([OfPlot]).items()
    }
    sections = {
        "models": _mapping({}, {"allOf": [of_run, _mapping(kind, True)]}),
        "measures": of_measures,
        "figures": _mapping({}, {"anyOf": [_TEXT, _mapping(kind | plot, True)]}),
        "studies": _mapping({}, {"allOf": [of_run, study]}),
        "extra": {"description": "Settings that syntaxlab leaves to your own Snakemake rules"},
    }
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A syntaxlab config",
        **_mapping({**_settings([TopLevel]), **sections}),
        "definitions": {
            "run": _mapping(_settings(RUN_SPECS), True),
            "measures": _mapping(measures, _mapping(kind, True)),
        },
    }
