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
    """Return a key that data sets, runs or measurements must share to be computed in one job."""
    return unit.stage, unit.family, unit.device, unit.threads


def _budgets(units: Collection[Unit]) -> dict[str, float]:
    """Return, for each stage (data, train or measure), the limit on one job's estimated seconds.

    Within fixed bounds, a stage's limit is proportional to the total time of its work in `units`.
    """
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
        """Group data sets, runs and measurements into new jobs, and return those jobs' indices.

        Where possible, an item joins the job that computes a run or measurement that it depends on.
        Otherwise it is grouped with items that wait for the same jobs, not counting jobs that make
        data. That way no unrelated training run can delay it.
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
