"""The graph of units. A plan lists each unit after all the units that it waits for."""

from collections.abc import Collection, Iterable

from syntaxlab.plan.build import Plan
from syntaxlab.plan.units import Unit


def with_ancestors(units: Iterable[Unit]) -> set[Unit]:
    """Return these units of work and all that they depend on, directly or indirectly."""
    found = newest = set(units)
    while newest := {parent for unit in newest for parent in unit.after} - found:
        found = found | newest
    return found


def descendants(plan: Plan, units: Collection[Unit]) -> set[Unit]:
    """Return the plan's units of work that depend on any of these, directly or indirectly."""
    reached, found = set(units), set()
    for unit in plan.units.values() if units else ():
        if not reached.isdisjoint(unit.after):
            reached.add(unit)
            found.add(unit)
    return found


def depths(plan: Plan) -> dict[Unit, int]:
    """Return each unit of work's depth in the dependency graph, which is 0 if it needs no other."""
    depth: dict[Unit, int] = {}
    for unit in plan.units.values():
        depth[unit] = max((depth[parent] + 1 for parent in unit.after), default=0)
    return depth
