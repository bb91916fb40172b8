"""A process that imports pandas and seaborn once, and forks for each table, figure or report.

Those imports take longer than most such jobs do. `schedule/warm_start.py` starts this as
`python -m syntaxlab.jobs.warm_server PLAN SOCKET MODULE…`, where SOCKET is an open file descriptor.
It ends when its standard input closes.
"""

import importlib
import os
import select
import signal
import socket
import sys
from pathlib import Path

from syntaxlab.jobs.dispatch import run_job, start_logging
from syntaxlab.numerics.garbage import relax_gc
from syntaxlab.store.attempts import log_of


def _answer(folder: Path, connection: socket.socket) -> None:
    """Read a job's name from the socket, run that job, and send back its exit status.

    The job's output goes to its log file. `folder` holds the saved plan of the workflow's jobs.
    """
    name = connection.makefile(encoding="utf-8").readline().removesuffix("\n")
    with (folder.parents[1] / log_of(name)).open("a") as log:
        os.dup2(log.fileno(), sys.stdout.fileno())
        os.dup2(log.fileno(), sys.stderr.fileno())
    start_logging()
    status = run_job(folder, name)
    sys.stdout.flush()
    connection.sendall(bytes([status]))


def serve(folder: Path, listener: socket.socket) -> None:
    """Fork a child process to run each job requested on `listener`, until standard input closes.

    `folder` holds the saved plan of the workflow's jobs.
    """
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that no child needs to be waited for
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as connection:
            if not os.fork():
                try:
                    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                    listener.close()
                    _answer(folder, connection)
                finally:
                    os._exit(0)


if __name__ == "__main__":
    relax_gc()
    for module in sys.argv[3:]:
        importlib.import_module(module)
    serve(Path(sys.argv[1]), socket.socket(fileno=int(sys.argv[2])))
