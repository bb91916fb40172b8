"""The graph of units. A plan lists each unit after all the units that it waits for."""

from collections.abc import Collection, Iterable

from syntaxlab.plan.build import Plan
from syntaxlab.plan.units import Unit


def with_ancestors(units: Iterable[Unit]) -> set[Unit]:
    """Return these data sets, runs and measurements, and all those that they depend on.

    Indirect dependencies are included.
    """
    found = newest = set(units)
    while newest := {parent for unit in newest for parent in unit.after} - found:
        found = found | newest
    return found


def descendants(plan: Plan, units: Collection[Unit]) -> set[Unit]:
    """Return the planned data sets, runs and measurements that depend on any of `units`.

    Those that depend on them indirectly are included.
    """
    reached, found = set(units), set()
    for unit in plan.units.values() if units else ():
        if not reached.isdisjoint(unit.after):
            reached.add(unit)
            found.add(unit)
    return found


def depths(plan: Plan) -> dict[Unit, int]:
    """Return the depth in the dependency graph of each planned data set, run and measurement.

    The depth is the length of its longest chain of prerequisites, and so is 0 if it has none.
    """
    depth: dict[Unit, int] = {}
    for unit in plan.units.values():
        depth[unit] = max((depth[parent] + 1 for parent in unit.after), default=0)
    return depth
