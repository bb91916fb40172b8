"""What the report says of each study: its settings, and the measures that it had to skip."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from syntaxlab.plan.members import Member, Members
from syntaxlab.plan.registry import MEASURES
from syntaxlab.plan.study import Study

_COORDINATES = "source", "model", "seed", "L", "s", "v", "m"
_OF_BLOCKS = "first", "count", "above", "seed"  # these only cut a measure into units
_INTERNAL = "in_order", "kind"


def skipped_measures(study: Study, members: Members) -> Iterator[str]:
    """Measures that fit a study's sources, but none of its models."""
    kinds = {source.kind for source in study.sources}
    for name, measure in MEASURES.items():
        if study.makes is None and name not in members[study.name]:
            cases = set(measure.targets)
            if "strings" in kinds and ("grammar", "membership") in cases:
                yield f"Study {study.name} skips {name}: it needs a grammar."
            elif measure.models and "grammar" in kinds and ("grammar", "membership") in cases:
                models = " or ".join(measure.models)
                yield f"Study {study.name} skips {name}: it is for {models} on membership."


def _settings(measure: str, member: Member) -> dict[str, Any]:
    own = member.unit.settings.get("measure", {})
    return {
        **{name: value for name, value in member.coordinates.items() if name in _COORDINATES},
        **(member.settings or {}),
        **{f"{measure}.{name}": value for name, value in own.items() if name not in _OF_BLOCKS},
    }


def shown_settings(study: Study, members: Members) -> dict[str, list[str]]:
    """Each setting's distinct values, in the order in which they are first used."""
    values: dict[str, dict[str, None]] = defaultdict(dict)
    for measure, listed in members[study.name].items():
        for member in listed:
            for name, value in _settings(measure, member).items():
                if not (name.endswith("_seed") or name in _INTERNAL or value in (None, [])):
                    values[name][str(value)] = None
    return {name: list(seen) for name, seen in values.items()}
