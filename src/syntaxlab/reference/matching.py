"""Match stored measurements to the results that a config plans, by their settings alone.

The workflow names a result by a hash that includes its code. A reference run must outlive changes
to the code, so its measurements are identified by their settings and inputs.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from syntaxlab.numerics.digests import digest
from syntaxlab.plan.build import Plan
from syntaxlab.reference.rows import Measurement
from syntaxlab.store import Record

#: These name the code, or repeat the settings of a run's data.
_IGNORED = {"target", "objective", "examples"}
_UNIT = re.compile(r"(data|runs)/[^/]+-[0-9a-f]{12}")
_LONGEST_TEXT = 100


def _without_fitted_width(settings: Record) -> Record:
    """Leave out a width that follows from `parameter_budget`, since a plan only estimates it."""
    if not (settings.get("recipe") or {}).get("parameter_budget"):
        return settings
    model = settings["model"]
    others = {name: value for name, value in model["settings"].items() if name != "width"}
    return {**settings, "model": {**model, "settings": others}}


def flat_settings(unit: str, settings_of: Callable[[str], Record]) -> Record:
    """Return all that determines a run or a measurement apart from code, under dotted names.

    `unit` is its folder, and `settings_of` gives the stored settings of a folder. Where a setting
    names another folder, such as the run that is measured, that folder's settings take its place.
    A long text, such as a grammar, is replaced by its hash.
    """

    def identity(folder: str) -> Record:
        return _without_fitted_width(settings_of(folder))

    def flatten(name: str, value: Any) -> Iterator[tuple[str, Any]]:
        if isinstance(value, str) and (folder := _UNIT.match(value)):
            value = identity(folder[0])
        if isinstance(value, dict):
            for key in value.keys() - _IGNORED:
                yield from flatten(f"{name}.{key}".lstrip("."), value[key])
        else:
            is_long = isinstance(value, str) and len(value) > _LONGEST_TEXT
            yield name, digest(value) if is_long else value

    return dict(json.loads(json.dumps(sorted(flatten("", identity(unit))))))  # tuples as lists


def stated_names(config: Any) -> set[str]:
    """Return every key that occurs at any depth in the values of a config."""
    if isinstance(config, dict):
        return set(config).union(*map(stated_names, config.values()))
    return set().union(*map(stated_names, config)) if isinstance(config, list) else set()


def match(
    plan: Plan, stated: set[str], measurements: Iterable[Measurement]
) -> dict[str, Measurement]:
    """Map each file of results in the plan to the measurement with its settings, if there is one.

    A measurement may be older than one of the planned settings. It still matches if the config
    leaves that setting at its default, which is to say that its name is not among `stated`.
    """
    groups: dict[str, dict[frozenset[str], dict[str, Measurement]]] = defaultdict(dict)
    for each in measurements:
        groups[each.measure].setdefault(frozenset(each.settings), {})[each.key] = each
    found = {}
    for by_measure in plan.outputs.values():
        for measure, outputs in by_measure.items():
            for output in outputs:
                wanted = flat_settings(output.unit.path, lambda unit: plan.units[unit].settings)
                for names, by_key in groups[measure].items():
                    newer = {name.rpartition(".")[2] for name in wanted.keys() - names}
                    key = digest([measure, {name: wanted[name] for name in names & wanted.keys()}])
                    if key in by_key and not newer & stated:
                        found[output.file] = by_key[key]
    return found
