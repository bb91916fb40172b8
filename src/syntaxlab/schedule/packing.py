"""Group short units of work into packs, each run as one job, to share the cost of starting it."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from syntaxlab.plan.units import Unit

PACK_SECONDS = 180
LONGEST_PACK_SECONDS = 3600
JOBS_PER_STAGE = 500  # packs grow with the sweep, so that the scheduler's work does not
SLOW_MEASURE_SECONDS = 10  # measures that take longer are packed after the others


def total_seconds(units: Iterable[Unit]) -> float:
    """Return the estimated seconds needed for all of these data sets, runs and measurements."""
    return math.fsum(unit.cost.seconds for unit in units)


def _kind(unit: Unit) -> tuple[str, str, str, int]:
    """Return the properties that must be equal for two units of work to be put into one job."""
    return unit.stage, unit.family, unit.device, unit.threads


def _budgets(units: Collection[Unit]) -> dict[str, float]:
    """Return the most estimated seconds of work for one job, by stage (data, train or measure)."""
    seconds: dict[str, float] = defaultdict(float)
    for unit in units:
        seconds[unit.stage] += unit.cost.seconds
    return {
        stage: min(LONGEST_PACK_SECONDS, max(PACK_SECONDS, total / JOBS_PER_STAGE))
        for stage, total in seconds.items()
    }


@dataclass
class Packer:
    """A builder of packs, which are groups of data sets, runs or measurements that run as one job.

    A pack depends only on earlier packs, so their dependencies never form a cycle.
    """

    depth: Mapping[Unit, int]
    packs: list[list[Unit]] = field(default_factory=list)
    pack_of: dict[Unit, int] = field(default_factory=dict)  # an index into `packs`
    _seconds: list[float] = field(default_factory=list)  # of each pack

    def _order(self, unit: Unit) -> tuple[int, bool]:
        slow = unit.stage == "measure" and unit.cost.seconds > SLOW_MEASURE_SECONDS
        return self.depth[unit], slow

    def _fits(self, unit: Unit, pack: int, budget: float) -> bool:
        has_room = self._seconds[pack] + unit.cost.seconds <= budget
        return has_room and _kind(self.packs[pack][0]) == _kind(unit)

    def add(self, units: Sequence[Unit]) -> range:
        """Group the units of work into new packs (jobs), and return the indices of those packs.

        A unit joins the pack of a unit that it depends on, if that has room. Otherwise it is
        grouped with units that depend on the same training jobs, so that no unrelated run can delay
        it.
        """
        budgets, first_new = _budgets(units), len(self.packs)
        newest_of_group: dict[object, int] = {}
        for unit in sorted(units, key=self._order):
            parents = {p: self.pack_of[p] for p in unit.after if p in self.pack_of}
            earliest = max([first_new, *parents.values()])
            awaited = frozenset(pack for p, pack in parents.items() if p.stage != "data")
            group = _kind(unit), awaited
            for pack in *awaited, newest_of_group.get(group, -1):
                if pack >= earliest and self._fits(unit, pack, budgets[unit.stage]):
                    break
            else:
                pack = newest_of_group[group] = len(self.packs)
                self.packs.append([])
                self._seconds.append(0.0)
            self.packs[pack].append(unit)
            self._seconds[pack] += unit.cost.seconds
            self.pack_of[unit] = pack
        return range(first_new, len(self.packs))
