"""The specs as tables. `python -m syntaxlab.config.manual docs/config.md` rewrites that page's."""

import json
import re
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from syntaxlab.config.keys import TopLevel
from syntaxlab.measures.registry import MEASURES
from syntaxlab.models.specs import MODELS
from syntaxlab.sources.specs import SOURCES
from syntaxlab.spec.abilities import Ability
from syntaxlab.spec.recipe import Recipe
from syntaxlab.spec.settings import Spec, Swept
from syntaxlab.tasks.registry import TASKS

Table = list[list[str]]  # the first row is the header; cells are Markdown


def _shown(value: object) -> str:
    return json.dumps(value).replace('"', "")


def _values(values: Mapping[str, object]) -> str:
    return ", ".join(f"`{name}` {_shown(value)}" for name, value in values.items())


def _defaults(spec: type[Spec]) -> dict[str, object]:
    swept = {name: mark.values for name, mark in spec.marked(Swept).items()}
    return {name: swept.get(name, spec.model_fields[name].default) for name in spec.settings()}


def _abilities(abilities: Iterable[Ability]) -> str:
    return ", ".join(sorted(ability.name.lower() for ability in abilities))


def _keys(spec: type[Spec]) -> Table:
    rows = (
        [f"`{name}`", _shown(default), spec.model_fields[name].description or ""]
        for name, default in _defaults(spec).items()
    )
    return [["Key", "Default", "Meaning"], *rows]


def _meanings(specs: Iterable[type[Spec]]) -> Table:
    found: dict[str, dict[str, None]] = {}
    for spec in specs:
        for name in spec.settings():
            found.setdefault(name, {})[spec.model_fields[name].description or ""] = None
    rows = ([f"`{name}`", ". Or: ".join(each).replace("..", ".")] for name, each in found.items())
    return [["Key", "Meaning"], *rows]


def _parts(specs: Iterable[type[Spec]], abilities: str, trained: bool = False) -> Table:
    table = [["Name", abilities.capitalize(), "Settings, with defaults"]]
    table[0] += ["Changes to training's defaults"] * trained
    for spec in specs:
        row = [f"`{spec.name}`", _abilities(getattr(spec, abilities)), _values(_defaults(spec))]
        if trained:
            recipe = getattr(spec, "recipe", None)
            row.append(_values(recipe.changes()) if recipe else "It counts, and takes no steps")
        table.append(row)
    return table


def tables() -> dict[str, list[Table]]:
    measures = [spec for specs in MEASURES.values() for spec in specs]
    return {
        "top": [_keys(TopLevel)],
        "sources": [_parts(SOURCES.values(), "offers"), _meanings(SOURCES.values())],
        "tasks": [_parts(TASKS, "needs", trained=True), _meanings(TASKS)],
        "models": [_parts(MODELS.values(), "offers", trained=True), _meanings(MODELS.values())],
        "training": [_keys(Recipe)],
        "measures": [_parts(measures, "needs"), _meanings(measures)],
    }


def markdown(table: Table) -> str:
    rows = table[0], ["---"] * len(table[0]), *table[1:]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def refreshed(page: str) -> str:
    """With the tables of each `name` between <!-- name --> and <!-- end -->."""
    text = {name: "\n\n".join(map(markdown, each)) for name, each in tables().items()}
    pattern = r"<!-- (\w+) -->.*?<!-- end -->"
    return re.sub(
        pattern, lambda m: f"<!-- {m[1]} -->\n{text[m[1]]}\n\n<!-- end -->", page, flags=re.S
    )


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.write_text(refreshed(path.read_text(encoding="utf-8")), encoding="utf-8")
