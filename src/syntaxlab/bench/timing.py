"""Two ways to do one thing, timed in turn so that a busy machine slows both alike."""

import statistics
import time
from collections.abc import Callable
from typing import Any

Result = dict[str, Any]
Clock = Callable[[], float]


def seconds(work: Callable[[], object], clock: Clock = time.process_time) -> float:
    """By default processor time, which leaves out waiting for other programs."""
    started = clock()
    work()
    return clock() - started


def in_turn(
    *works: Callable[[], object], rounds: int, clock: Clock = time.process_time
) -> list[float]:
    """The median time of each, after a round that warms caches and compilers."""
    times = [[seconds(work, clock) for work in works] for _ in range(rounds + 1)][1:]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def compare(ours: float, baseline: float, **more: Any) -> Result:
    return {"ours_s": ours, "baseline_s": baseline, "speedup": baseline / ours, **more}


def require_agreement(gap: float, tolerance: float) -> float:
    if not gap <= tolerance:
        raise AssertionError(
            f"the two results differ by {gap:.3g}, over the tolerance {tolerance:g}"
        )
    return gap
