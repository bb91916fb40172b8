"""The reference tables of docs/settings.md and `syntaxlab list`, generated from the specs.

`python -m syntaxlab.config.manual docs/settings.md` rewrites the tables in that page.
"""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from syntaxlab.config.keys import TopLevel
from syntaxlab.config.training_defaults import recipe_of
from syntaxlab.measures.registry import MEASURES
from syntaxlab.measures.run_keys import MODEL_SPECS
from syntaxlab.models.specs import MODELS
from syntaxlab.sources.specs import SOURCES
from syntaxlab.spec.abilities import OF_MODELS, Ability
from syntaxlab.spec.base import Measure, Task
from syntaxlab.spec.recipe import Recipe
from syntaxlab.spec.settings import Spec, Swept
from syntaxlab.tasks.registry import TASKS

Table = list[list[str]]  # the first row is the header; cells are Markdown
Specs = Sequence[type[Spec]]


def _as_yaml(value: object) -> str:
    return json.dumps(value).replace('"', "")


def _settings_cell(values: Mapping[str, object]) -> str:
    """Return settings and their values as text, such as '`lr` 0.01, `batch` 128'."""
    return ", ".join(f"`{name}` {_as_yaml(value)}" for name, value in values.items())


def _names_cell(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _abilities_cell(abilities: Iterable[Ability]) -> str:
    return ", ".join(sorted(ability.name.lower() for ability in abilities))


def _defaults(spec: type[Spec]) -> dict[str, object]:
    """Return the default of each setting that the class `spec` declares, by the setting's name.

    For a setting that is swept over several values by default, the result lists those values.
    Where planning replaces the field's own default, the result has words in place of that value.
    """
    swept = {name: mark.values for name, mark in spec.marked(Swept).items()}
    defaults = {name: swept.get(name, spec.model_fields[name].default) for name in spec.settings()}
    for name, value in defaults.items():
        if name.endswith("_seed"):
            defaults[name] = "(the run's seed)"
        elif value and "By default" in (spec.model_fields[name].description or ""):
            defaults[name] = "(see its meaning)"
    return defaults


def _source_names(spec: type[Spec]) -> list[str]:
    """Return the kinds of data source, such as a corpus, that a task or measurement can use."""
    needs = spec.needs - OF_MODELS if issubclass(spec, Task | Measure) else set()
    return [name for name, source in SOURCES.items() if needs <= source.offers]


def _parts_cell(chosen: Specs, among: Specs) -> str:
    """Return text for a table cell that names the `chosen` tasks, measurements or the like.

    `among` lists all that could be chosen. One name may have several variants, each for different
    kinds of data source. If the chosen variants cover only some kinds, the text gives those kinds
    after the name, as in "`NAME` (on KIND)".
    """
    parts = []
    for name in dict.fromkeys(spec.name for spec in chosen):
        named = [spec for spec in chosen if spec.name == name]
        sources = dict.fromkeys(source for spec in named for source in _source_names(spec))
        is_whole = all({*_source_names(spec)} <= {*sources} for spec in among if spec.name == name)
        parts.append(f"`{name}`" if is_whole else f"`{name}` (on {' or '.join(sources)})")
    return ", ".join(parts)


def _keys_table(spec: type[Spec]) -> Table:
    """Return a table of the settings that the class `spec` declares, with defaults and meanings."""
    rows = (
        [f"`{name}`", _as_yaml(default), spec.model_fields[name].description or ""]
        for name, default in _defaults(spec).items()
    )
    return [["Key", "Default", "Meaning"], *rows]


def _meanings_table(specs: Specs) -> Table:
    """Return a table of the settings that the classes in `specs` declare, with their meanings.

    A setting has one row for each of its meanings, which names the classes that it applies to.
    """
    meanings: dict[str, dict[str, list[type[Spec]]]] = defaultdict(lambda: defaultdict(list))
    for spec in specs:
        for name in spec.settings():
            meanings[name][spec.model_fields[name].description or ""].append(spec)
    table = [["Key", "Used by", "Meaning"]]
    for name, by_meaning in meanings.items():
        for meaning, chosen in by_meaning.items():
            table.append([f"`{name}`", _parts_cell(chosen, specs), meaning])
    return table


def _parts_table(specs: Specs, abilities: str) -> Table:
    """Return a table of components, such as models or tasks, with their default settings.

    `abilities` selects the middle column: "offers" lists the capabilities that each component
    provides, and "needs" lists those that it requires of others.
    """
    rows = (
        [
            _parts_cell([spec], specs),
            _abilities_cell(getattr(spec, abilities)),
            _settings_cell(_defaults(spec)),
        ]
        for spec in specs
    )
    return [["Name", abilities.capitalize(), "Settings, with defaults"], *rows]


def _training_changes(task: type[Task]) -> dict[str, list[str]]:
    """Return the names of the networks that can learn a task, grouped by their training defaults.

    A group's key is text such as '`lr` 0.01', which lists its training settings that differ from
    the general defaults. The key is "None" if no setting differs.
    """
    usual, networks = vars(Recipe()), defaultdict(list)
    for name, model in MODELS.items():
        if model.recipe and task.needs & OF_MODELS <= model.offers:
            recipe = vars(recipe_of(task.model_construct(), model(), {}))
            changes = {key: value for key, value in recipe.items() if value != usual[key]}
            networks[_settings_cell(changes) or "None"].append(name)
    return networks


def _training_table() -> Table:
    """Return a table of how each task and network changes the default training settings."""
    tasks: dict[tuple[str, str], list[type[Task]]] = defaultdict(list)
    for task in TASKS:
        for changes, models in _training_changes(task).items():
            tasks[_names_cell(models), changes].append(task)
    rows = ([_parts_cell(chosen, TASKS), *cells] for cells, chosen in tasks.items())
    return [["Task", "Models", "Changes to the defaults"], *rows]


def tables() -> dict[str, list[Table]]:
    """Return the tables that document the config's settings, by section, such as "models"."""
    sources, models = list(SOURCES.values()), list(MODEL_SPECS)
    measures = [spec for specs in MEASURES.values() for spec in specs]
    return {
        "top": [_keys_table(TopLevel)],
        "sources": [_parts_table(sources, "offers"), _meanings_table(sources)],
        "tasks": [_parts_table(TASKS, "needs"), _meanings_table(TASKS)],
        "models": [_parts_table(models, "offers"), _meanings_table(models)],
        "training": [_keys_table(Recipe), _training_table()],
        "measures": [_parts_table(measures, "needs"), _meanings_table(measures)],
    }


def markdown(table: Table) -> str:
    rows = table[0], ["---"] * len(table[0]), *table[1:]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def refreshed(page: str) -> str:
    """Return the Markdown text `page` with its tables of config settings generated afresh.

    Each section's tables replace the text between the markers <!-- NAME --> and <!-- end -->, where
    NAME is the section's name.
    """
    text = {name: "\n\n".join(map(markdown, each)) for name, each in tables().items()}
    pattern = r"<!-- (\w+) -->.*?<!-- end -->"
    return re.sub(
        pattern, lambda m: f"<!-- {m[1]} -->\n{text[m[1]]}\n\n<!-- end -->", page, flags=re.S
    )


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.write_text(refreshed(path.read_text(encoding="utf-8")), encoding="utf-8")
