"""Times several functions in alternation, so that a busy machine slows them all alike."""

import statistics
import time
from collections.abc import Callable
from typing import Any

Result = dict[str, Any]
Clock = Callable[[], float]


def seconds(work: Callable[[], object], clock: Clock = time.process_time) -> float:
    """Return the time that one call of `work` takes, which is CPU time by default."""
    started = clock()
    work()
    return clock() - started


def in_turn(
    *works: Callable[[], object], rounds: int, clock: Clock = time.process_time
) -> list[float]:
    """Call the functions in alternation for `rounds` rounds, and return each one's median time.

    One more round comes first and is not counted, since it warms caches and compiles code.
    """
    times = [[seconds(work, clock) for work in works] for _ in range(rounds + 1)][1:]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def compare(ours: float, baseline: float, **more: Any) -> Result:
    """Return a benchmark's result: our time and the baseline's in seconds, and the speed-up.

    Any further keyword arguments are added to the result as fields.
    """
    return {"ours_s": ours, "baseline_s": baseline, "speedup": baseline / ours, **more}


def require_agreement(gap: float, tolerance: float) -> float:
    """Return `gap`, the difference of two results, or raise `AssertionError` if it is too large."""
    if not gap <= tolerance:
        raise AssertionError(
            f"the two results differ by {gap:.3g}, over the tolerance {tolerance:g}"
        )
    return gap
