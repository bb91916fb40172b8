"""Read what a job says in its log: how far a run has trained, and any warnings."""

import os
import re
from pathlib import Path
from typing import NamedTuple

#: The format of a job's log lines, which the patterns below rely on.
LOG_FORMAT = "%(asctime)s %(levelname)s %(name)s: %(message)s"
_WARNING = re.compile(r"\S+ WARNING syntaxlab\S*: (?:note: )?(.+)")
_TAIL_BYTES = 1 << 16


class Step(NamedTuple):
    """The latest progress that a training run has logged: the share of steps done, and the text."""

    share: float  # of its training steps
    text: str  # such as "step 40 of 100, loss 0.31, about 2 min left"


def last_step(log: Path, run: str) -> Step | None:
    """Return the latest progress near the end of the log, for the run in the folder `run`."""
    try:
        with log.open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
            tail = file.read().decode(errors="replace")
    except FileNotFoundError:
        return None
    if not (lines := re.findall(rf"{re.escape(Path(run).name)}: (step (\d+) of (\d+).*)\n", tail)):
        return None
    text, step, steps = lines[-1]
    return Step(int(step) / int(steps), text)


def warnings_in(log: Path) -> list[str]:
    """Return the warnings that syntaxlab wrote to a job's log."""
    if not log.exists():
        return []
    with log.open(encoding="utf-8", errors="replace") as lines:
        return [found[1] for found in map(_WARNING.match, lines) if found]
