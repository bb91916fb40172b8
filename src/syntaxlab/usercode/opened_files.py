"""Which data files a user's code reads, so that an edit to one of them makes its results again.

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
    """Return the folders of Python, libraries, the system, caches and results, each with a '/'."""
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
    """The list of files for one result. Each is added at once, as a job may be killed later."""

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
        """Return the path to list, or None if it is ignored. A project's folder is free to move."""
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
        """List the file that a string names, if there is one."""
        path = os.path.expanduser(text) if text.startswith("~/") else text
        if os.path.isfile(path) and (name := self._listed_name(path)) and name not in self._read:
            self.add_read(path)
            self._only_named[name] = _modified_at(path)

    def close(self) -> None:
        """Strike off the outputs and temporary files that were written without Python's `open`."""
        for name in sorted(self._read):
            path = os.path.join(self._working, name)
            now = _modified_at(path)
            was_temporary = now is None and name.startswith(tempfile.gettempdir())
            if was_temporary or self._only_named.get(name, now) != now:
                self.add_written(path)


_recording: _Recording | None = None


def _is_called_by_user(frame: FrameType | None) -> bool:
    """Return whether a user's code led to this frame, other than by importing a library."""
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
    """Start to observe the opening of files. Work with no user's code never pays for this."""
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
    """Record each existing file that a string in `value` names, at any depth of lists and dicts.

    Libraries such as PyArrow open files from compiled code, which Python does not see.
    """
    if isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            note_named_files(item)
    elif isinstance(value, str) and _recording:
        _recording.add_named(value)


def watch(module: ModuleType, source: str) -> None:
    """Mark a module that is about to run as a user's, so that the files it reads are recorded."""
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
    """List the files that users' code reads in the block, as inputs of the result with this key."""
    global _recording
    _recording = current = _Recording(root, key)
    try:
        yield
    finally:
        _recording = None
        current.close()


class OpenedFiles:
    """The lists of files in a results folder, as planning compares them with the files today."""

    def __init__(self, root: Path) -> None:
        self._folder = root / FOLDER
        self._keys = {path.stem for path in self._folder.glob("*.jsonl")}
        self._content = functools.cache(_content)

    def _listed(self, key: str) -> dict[str, str | None]:
        """Return the digest that each input had when the result first read it."""
        lines = (self._folder / f"{key}.jsonl").read_text(encoding="utf-8").split("\n")[:-1]
        entries = [json.loads(line) for line in lines]
        written = {name for name, content in entries if content == _WRITTEN}
        return {name: content for name, content in reversed(entries) if name not in written}

    def current_key(self, key: str) -> str:
        """Return `key` if the files that its result read are unchanged, and else a new key."""
        while key in self._keys:
            then = self._listed(key)
            if (now := {name: self._content(name) for name in then}) == then:
                break
            key = digest([key, now])
        return key
