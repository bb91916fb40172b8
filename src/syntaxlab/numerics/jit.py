"""Numba compilation, with a cache that is safe to share between checkouts and CPU types.

Numba's own cache goes by a file's path and date, misses edits to the functions that it calls, and
lets two CPU types race for one index. This one has a folder for each CPU type and source text.
"""

import functools
import hashlib
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numba
from llvmlite import binding
from numba.core import caching, codegen, config

_settings: Any = config
#: The folder of the vector operations and the matrix product, which every kernel may call.
_SHARED = Path(__file__).parent / "simd"
CPU_FEATURES: str = (
    codegen.get_host_cpu_features() if _settings.CPU_FEATURES is None else _settings.CPU_FEATURES
)


@functools.cache
def _cache_folder(package: Path) -> Path:
    """Create and return the cache folder for the source files in `package`, on this type of CPU."""
    cpu = _settings.CPU_NAME or binding.get_host_cpu_name()
    digest = hashlib.sha256(f"{numba.__version__} {cpu} {CPU_FEATURES}".encode())
    for path in [Path(__file__), *sorted({*package.glob("*.py"), *_SHARED.glob("*.py")})]:
        digest.update(path.read_bytes())
    home = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
    folder = home / "syntaxlab" / f"{cpu}-{digest.hexdigest()[:16]}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:  # a read-only home: compile afresh
        return Path(tempfile.mkdtemp(prefix="syntaxlab-"))
    return folder


class ContentLocator(caching.UserWideCacheLocator):
    """A rule that tells Numba where to cache compiled code.

    The folder is named by a hash of the source files and the type of CPU.
    """

    def get_cache_path(self) -> str:
        return str(_cache_folder(Path(self._py_file).parent))

    def get_source_stamp(self) -> int:
        return 0  # the folder's name already stands for the source


def _compiler(**options: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Return a decorator that compiles a function with these Numba options, and caches the code."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        before = _settings.CACHE_LOCATOR_CLASSES
        _settings.CACHE_LOCATOR_CLASSES = f"{__name__}.ContentLocator"
        try:
            compiler = numba.njit(cache=True, error_model="numpy", **options)
            return cast("Callable[..., Any]", compiler(function))
        finally:
            _settings.CACHE_LOCATOR_CLASSES = before

    return decorate


jit = _compiler()
#: For inner loops that only compiled code calls. They count no references, so cannot allocate.
jit_inner = _compiler(_nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True)
