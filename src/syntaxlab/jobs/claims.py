"""Make sure that no two processes compute one unit at once, on one machine or on several.

A second job for a unit arises if the workflow is killed and started again while its jobs live on,
or if a job that was given up for lost is not. That second job waits for the first.

A claim is a file that its holder locks, and touches every few seconds. On the holder's machine the
lock shows whether it is alive. Elsewhere the file's date does, since locks may not reach that far.
"""

import fcntl
import itertools
import logging
import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

TOUCH_SECONDS = 10
STALE_SECONDS = 120  # without a touch, after which a claim from another machine is ignored
POLL_SECONDS = 0.5

_log = logging.getLogger(__name__)


def _is_held(claim: Path) -> bool:
    """Return whether the process that created the lock file `claim` is still alive."""
    with claim.open(encoding="utf-8") as file:
        if file.read() == socket.gethostname():
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                return False
            except BlockingIOError:
                return True
            except OSError:  # this file system has no locks
                pass
        return time.time() - os.fstat(file.fileno()).st_mtime < STALE_SECONDS


def _try_to_claim(stem: Path) -> IO[str] | None:
    """Take a lock by creating a file, and return the open file, or None if the lock is taken.

    The files are named `stem`.0, `stem`.1 and so on. If a file's owner has died, the file is left
    in place and the next number is tried. Only one process can create that next file, so two
    processes cannot both take over the lock.
    """
    for number in itertools.count():
        claim = stem.with_name(f"{stem.name}.{number}")
        with suppress(FileExistsError):
            return claim.open("x", encoding="utf-8")
        try:
            if _is_held(claim):
                break
        except FileNotFoundError:  # it was released just now
            break
    return None


def _keep_touching(claim: str, released: threading.Event) -> None:
    while not released.wait(TOUCH_SECONDS):
        with suppress(OSError):
            os.utime(claim)


@contextmanager
def claiming(root: Path, unit: str) -> Iterator[None]:
    """Lock a unit of work (a data set, trained model or measurement) for the `with` block.

    This first waits for any other process that holds the lock. `root` is the results folder.
    """
    stem = root / "logs/claims" / unit.replace("/", ".")
    stem.parent.mkdir(parents=True, exist_ok=True)
    if not (file := _try_to_claim(stem)):
        _log.info("%s: waiting for another job that is computing it", unit)
    while not file:
        time.sleep(POLL_SECONDS)
        file = _try_to_claim(stem)
    released = threading.Event()
    with file:
        try:
            with suppress(OSError):
                fcntl.flock(file, fcntl.LOCK_EX)
            print(socket.gethostname(), end="", file=file, flush=True)
            threading.Thread(target=_keep_touching, args=(file.name, released), daemon=True).start()
            yield
        finally:
            released.set()
            Path(file.name).unlink(missing_ok=True)
