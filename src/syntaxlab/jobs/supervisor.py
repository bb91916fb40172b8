"""Do a job's work in a child process, so that a crash costs one unit and a hang can be stopped.

Nothing here imports a library that starts threads, because threads do not survive a fork.
"""

import mmap
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

GRACE_SECONDS = 5  # from a request to stop until SIGKILL, which is enough to write a checkpoint
WAITING, BEGUN, ENDED, WORTH_RETRYING, OUT_OF_GPU_MEMORY = range(5)
_STOP_SIGNALS = {signal.SIGTERM, signal.SIGINT}
_MOST_UNITS = 1 << 20


class UnitStates:
    """The progress of each unit of work in a job, such as waiting, begun or ended, by its index.

    It is kept in shared memory, so it survives a crash of the child process that does the work.
    """

    def __init__(self) -> None:
        self._shared = mmap.mmap(-1, _MOST_UNITS)
        self.crash = 0  # how the last child ended: its exit status, or minus a signal's number
        self.needs_whole_gpu = False

    def __getitem__(self, index: int) -> int:
        return self._shared[index]

    def __setitem__(self, index: int, state: int) -> None:
        self._shared[index] = state

    def find(self, state: int) -> int | None:
        """Return the index of the first unit of work in this state, such as `BEGUN`, or None."""
        return index if (index := self._shared.find(bytes([state]), 0)) >= 0 else None

    def retry_on_whole_gpu(self) -> bool:
        """Requeue the units of work that ran out of GPU memory, to be retried on a whole GPU.

        Return whether any were requeued. Only one such retry is allowed.
        """
        if self.needs_whole_gpu:
            return False
        while (index := self.find(OUT_OF_GPU_MEMORY)) is not None:
            self[index], self.needs_whole_gpu = WAITING, True
        return self.needs_whole_gpu

    @property
    def cause(self) -> str:
        """Describe how the child process that did the work died, for use in an error message.

        An example is "its process was killed by SIGSEGV".
        """
        if self.crash >= 0:
            return f"it ended its process, with status {self.crash}"
        hint = ", perhaps because memory ran out" if self.crash == -signal.SIGKILL else ""
        return f"its process was killed by {signal.Signals(-self.crash).name}{hint}"


def _work_and_exit(work: Callable[[UnitStates], int], states: UnitStates) -> NoReturn:
    for kind in _STOP_SIGNALS:
        signal.signal(kind, lambda number, _: sys.exit(128 + number))
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOP_SIGNALS)
    sys.exit(work(states))


def supervise(work: Callable[[UnitStates], int]) -> int:
    """Call `work` in a child process, and return its exit status.

    If the child dies in the middle of a unit, a new child takes over the remaining units. If units
    ran out of GPU memory, a new child tries them again with a GPU to itself. A unit is one piece of
    the work, such as a data set, trained model or measurement. `work` records each unit's progress
    in the `UnitStates` that it is given.
    """
    states, child, stopping = UnitStates(), 0, False

    def forward_signal(number: int, _frame: object) -> None:
        nonlocal stopping
        if not stopping:
            signal.alarm(GRACE_SECONDS)
        stopping = True
        with suppress(ProcessLookupError):
            os.kill(child, signal.SIGKILL if number == signal.SIGALRM else signal.SIGTERM)

    while True:
        signal.pthread_sigmask(signal.SIG_BLOCK, _STOP_SIGNALS)
        if not (child := os.fork()):
            _work_and_exit(work, states)
        for kind in *_STOP_SIGNALS, signal.SIGALRM:
            signal.signal(kind, forward_signal)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOP_SIGNALS)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if stopping or (states.find(BEGUN) is None and not states.retry_on_whole_gpu()):
            return status if status >= 0 else 128 - status
        states.crash = status
