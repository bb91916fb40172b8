"""Describes the software and hardware that made a file. This is recorded, but never hashed."""

import functools
import platform
from importlib import metadata
from pathlib import Path

_LIBRARIES = (
    "syntaxlab", "torch", "numpy", "numba", "pyarrow", "pandas", "scipy", "matplotlib",
    "transformers",
)  # fmt: skip


def cpu_name() -> str:
    """Return the processor's model name, or its architecture where no name is available."""
    listing = Path("/proc/cpuinfo")
    lines = listing.read_text().splitlines() if listing.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.processor() or platform.machine())


@functools.cache
def environment() -> dict[str, object]:
    """Return the versions of Python and of the main libraries, and the processor's name."""
    versions = {"python": platform.python_version()}
    for name in _LIBRARIES:
        try:
            versions[name] = metadata.version(name)
        except metadata.PackageNotFoundError:
            continue
    return {"versions": versions, "cpu": cpu_name()}
