"""Work in a child process, so that a crash ends one unit and a hang can be stopped.

Nothing here imports a library that starts threads, as those do not survive a fork.
"""

import mmap
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NoReturn

GRACE_SECONDS = 5  # from a request to stop to SIGKILL: enough to write a checkpoint
WAITING, BEGUN, ENDED, UNLUCKY = range(4)  # an unlucky unit may do better in another try
_STOPS = {signal.SIGTERM, signal.SIGINT}
_MOST_UNITS = 1 << 20


@dataclass
class UnitStates:
    """What a child knows of those before it."""

    states: mmap.mmap = field(default_factory=lambda: mmap.mmap(-1, _MOST_UNITS))  # of each unit
    crash: int = 0  # how the last child ended: its exit status, or minus a signal

    def has(self, state: int) -> bool:
        return self.states.find(bytes([state]), 0) >= 0

    @property
    def cause(self) -> str:
        if self.crash >= 0:
            return f"it ended its process, with status {self.crash}"
        hint = ", perhaps for want of memory" if self.crash == -signal.SIGKILL else ""
        return f"its process was killed by {signal.Signals(-self.crash).name}{hint}"


def _be_child(work: Callable[[UnitStates], int], tally: UnitStates) -> NoReturn:
    for kind in _STOPS:
        signal.signal(kind, lambda number, _: sys.exit(128 + number))
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOPS)
    sys.exit(work(tally))


def supervise(work: Callable[[UnitStates], int]) -> int:
    """Call `work` in a child, and in a new one whenever a child ends in the middle of a unit."""
    tally, child, stopping = UnitStates(), 0, False

    def pass_on(number: int, _frame: object) -> None:
        nonlocal stopping
        if not stopping:
            signal.alarm(GRACE_SECONDS)
        stopping = True
        with suppress(ProcessLookupError):
            os.kill(child, signal.SIGKILL if number == signal.SIGALRM else signal.SIGTERM)

    while True:
        signal.pthread_sigmask(signal.SIG_BLOCK, _STOPS)
        if not (child := os.fork()):
            _be_child(work, tally)
        for kind in *_STOPS, signal.SIGALRM:
            signal.signal(kind, pass_on)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOPS)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if stopping or not tally.has(BEGUN):
            return status if status >= 0 else 128 - status
        tally.crash = status
