"""Start the server that spares each table and figure its imports, and send jobs to it."""

import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

#: The environment variable that holds the address of the server's socket.
ADDRESS = "SYNTAXLAB_WARM_SERVER"
_THREAD_LIMITS = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"


@contextmanager
def warm_server(folder: Path, code: Path, modules: Collection[str]) -> Iterator[None]:
    """Run a server during the block that imports `modules` once and forks for each job sent to it.

    This spares table and figure jobs their import time. `folder` holds the jobs' saved
    descriptions, and `code` is the folder from which the server imports syntaxlab.
    """
    environment = {**os.environ, "PYTHONPATH": str(code), **dict.fromkeys(_THREAD_LIMITS, "1")}
    with tempfile.TemporaryDirectory(dir="/tmp") as private:  # a socket's path must be short
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(address := f"{private}/socket")
            listener.listen(socket.SOMAXCONN)
            arguments = [str(folder), str(listener.fileno()), *modules]
            server = subprocess.Popen(
                [sys.executable, "-P", "-m", "syntaxlab.jobs.warm_server", *arguments],
                env=environment,
                pass_fds=[listener.fileno()],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
        os.environ[ADDRESS] = address
        with server:
            try:
                yield
            finally:
                del os.environ[ADDRESS]
                server.terminate()


def run_in_warm_server(job: str) -> int | None:
    """Run the named job in the server that has its libraries imported, and return its exit status.

    Return None if there is no server or it gave no answer, so that the caller runs the job itself.
    """
    with suppress(KeyError, OSError), socket.socket(socket.AF_UNIX) as connection:
        connection.connect(os.environ[ADDRESS])
        connection.sendall(f"{job}\n".encode())
        return next(iter(connection.recv(1)), None)
    return None
