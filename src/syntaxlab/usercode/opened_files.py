"""Tracks the data files that a user's code reads, so that editing one recomputes its results.

Nobody knows those files until the code has run, so they cannot be in a result's first key. A job
therefore lists them, with digests of their content, in `opened/<key>.jsonl`. If planning finds that
a listed file has changed, it derives a new key from the old key and the files' present content. The
earlier result stays where it is, and becomes current again if the edit is undone.
"""

import ast
import functools
import json
import os
import site
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from syntaxlab.numerics.digests import digest, file_digest

FOLDER = "opened"  # under the results folder
_MARK = "__is_user_code__"  # among the globals of each of a user's modules
#: Stands in place of a digest for a file that the code itself wrote, which is then not an input.
_WRITTEN = "written"
_SYSTEM_FOLDERS = "/proc", "/sys", "/dev", "/etc", "/usr/share/fonts", "/usr/share/zoneinfo"


def _content(path: str) -> str | None:
    """Return the digest of a file's content, or None if there is no such file to read."""
    try:
        return file_digest(Path(path)) if os.path.isfile(path) else None
    except OSError:
        return None


def _modified_at(path: str) -> int | None:
    return os.stat(path).st_mtime_ns if os.path.isfile(path) else None


def _ignored_folders(root: Path) -> tuple[str, ...]:
    """Return the folders whose files are not tracked as inputs of a user's code, ending in '/'.

    They are the folders of Python, installed libraries, the system, caches and results (`root`).
    """
    folders = [
        *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib")),
        *site.getsitepackages(),
        site.getusersitepackages(),
        Path(__file__).parents[1],
        os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache",
        *_SYSTEM_FOLDERS,
        root,
    ]
    spellings = {
        os.path.join(spell(folder), "")
        for folder in map(str, folders)
        for spell in (os.path.abspath, os.path.realpath)
    }
    working = os.path.join(os.getcwd(), "")  # the user's own files are here, wherever it is
    return tuple(folder for folder in spellings if not working.startswith(folder))


class _Recording:
    """A log of the files that a user's code reads while it computes the result with the hash `key`.

    Each entry is written to disk at once, as the job may be killed later.
    """

    def __init__(self, root: Path, key: str) -> None:
        self._root, self._working = root, os.getcwd()
        self._list = (root / FOLDER / f"{key}.jsonl").absolute()
        self._read: set[str] = set()
        self._written: set[str] = set()
        self._only_named: dict[str, int | None] = {}  # with the time of each one's last change
        self.is_busy = False  # so that the files which it opens itself are not recorded

    @functools.cached_property
    def _ignored(self) -> tuple[str, ...]:
        return _ignored_folders(self._root)

    def _listed_name(self, path: str) -> str | None:
        """Return `path` as written in the log of files read, or None if the file is not tracked.

        A path inside the working directory is made relative, so that the project's folder can be
        moved.
        """
        if (absolute := os.path.abspath(path)).startswith(self._ignored):
            return None
        is_outside = os.path.isabs(path) and not Path(absolute).is_relative_to(self._working)
        return absolute if is_outside else os.path.relpath(absolute, self._working)

    def _append(self, name: str, written: bool) -> None:
        self.is_busy = True
        try:
            content = _WRITTEN if written else _content(os.path.join(self._working, name))
            self._list.parent.mkdir(parents=True, exist_ok=True)
            with self._list.open("a", encoding="utf-8") as file:
                file.write(json.dumps([name, content]) + "\n")
        finally:
            self.is_busy = False

    def add_read(self, path: str) -> None:
        if (name := self._listed_name(path)) and name not in self._written:
            self._only_named.pop(name, None)
            if name not in self._read:
                self._read.add(name)
                self._append(name, written=False)

    def add_written(self, path: str) -> None:
        if (name := self._listed_name(path)) and name not in self._written:
            self._written.add(name)
            if name in self._read:
                self._append(name, written=True)

    def add_named(self, text: str) -> None:
        """Record the file as an input of the result, if `text` is the path of an existing file."""
        path = os.path.expanduser(text) if text.startswith("~/") else text
        if os.path.isfile(path) and (name := self._listed_name(path)) and name not in self._read:
            self.add_read(path)
            self._only_named[name] = _modified_at(path)

    def close(self) -> None:
        """Finish the log of files that a user's code read, marking those that were not inputs.

        A file is marked as an output if it was temporary and is now gone, or if the code named its
        path and the file then changed. This catches writes from compiled code, which bypass
        Python's `open`.
        """
        for name in sorted(self._read):
            path = os.path.join(self._working, name)
            now = _modified_at(path)
            was_temporary = now is None and name.startswith(tempfile.gettempdir())
            if was_temporary or self._only_named.get(name, now) != now:
                self.add_written(path)


_recording: _Recording | None = None


def _is_called_by_user(frame: FrameType | None) -> bool:
    """Return whether a user's code called `frame`, directly or not, other than via an import."""
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        if _MARK in frame.f_globals:
            return True
        frame = frame.f_back
    return False


def _on_audit_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in ("open", "os.rename") or not _recording or _recording.is_busy:
        return
    path = arguments[0 if event == "open" else 1]
    if isinstance(path, int) or not _is_called_by_user(sys._getframe()):
        return
    if event == "os.rename" or arguments[2] & (os.O_WRONLY | os.O_CREAT | os.O_TRUNC):
        _recording.add_written(os.fsdecode(path))
    else:
        _recording.add_read(os.fsdecode(path))


@functools.cache
def _install_hooks() -> None:
    """Install hooks that record which files a user's code opens.

    They are installed on first need, so jobs that run only built-in code are not slowed.
    """
    import pyarrow.parquet as pq

    sys.addaudithook(_on_audit_event)
    read_table = pq.read_table

    @functools.wraps(read_table)
    def observed(source: Any, *arguments: Any, **options: Any) -> Any:
        if isinstance(source, str | os.PathLike):
            _on_audit_event("open", (source, "r", os.O_RDONLY))
        return read_table(source, *arguments, **options)

    pq.read_table = observed  # pandas reads Parquet through it, and it raises no audit event


def note_named_files(value: object) -> None:
    """Record as an input of the current job each existing file whose path is a string in `value`.

    Lists and dicts are searched at any depth. This catches files that libraries such as PyArrow
    open from compiled code, which Python does not see.
    """
    if isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            note_named_files(item)
    elif isinstance(value, str) and _recording:
        _recording.add_named(value)


def watch(module: ModuleType, source: str) -> None:
    """Mark a module as user code before it runs, so that the files that it reads are recorded.

    `source` is its text. Files that its string literals name are recorded as well.
    """
    vars(module)[_MARK] = True
    if _recording:
        _install_hooks()
        nodes = ast.walk(ast.parse(source))
        note_named_files([node.value for node in nodes if isinstance(node, ast.Constant)])


def is_watched(function: object) -> bool:
    """Return whether a function or a class was defined in a user's module."""
    return hasattr(sys.modules.get(getattr(function, "__module__", "")), _MARK)


@contextmanager
def recording(root: Path, key: str) -> Iterator[None]:
    """Record the files that a user's code reads within the block, as inputs of one result.

    `key` is the hash that identifies the result. The list is saved in the results folder `root`.
    """
    global _recording
    _recording = current = _Recording(root, key)
    try:
        yield
    finally:
        _recording = None
        current.close()


class OpenedFiles:
    """The records of which data files users' code read for each result in the folder `root`.

    They are compared with the files' present content, to find results that must be computed again.
    """

    def __init__(self, root: Path) -> None:
        self._folder = root / FOLDER
        self._keys = {path.stem for path in self._folder.glob("*.jsonl")}
        self._content = functools.cache(_content)

    def _listed(self, key: str) -> dict[str, str | None]:
        """Return the content hash, by path, of each file that users' code read to compute a result.

        `key` is the hash that identifies the result. Each content hash dates from the first reading
        of the file. Files that the code also wrote are left out.
        """
        lines = (self._folder / f"{key}.jsonl").read_text(encoding="utf-8").split("\n")[:-1]
        entries = [json.loads(line) for line in lines]
        written = {name for name, content in entries if content == _WRITTEN}
        return {name: content for name, content in reversed(entries) if name not in written}

    def current_key(self, key: str) -> str:
        """Return the hash that identifies a result, allowing for edits to the files it read.

        It is `key` if those files are unchanged, and otherwise a new hash of `key` and their
        content.
        """
        while key in self._keys:
            then = self._listed(key)
            if (now := {name: self._content(name) for name in then}) == then:
                break
            key = digest([key, now])
        return key
