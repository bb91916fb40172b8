"""Reading a study's `tests`. Every file is parsed and checked here, before any job starts."""

import functools
import glob
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from syntaxlab.config import sources
from syntaxlab.config.document import Document, Key
from syntaxlab.config.inputs import Inputs
from syntaxlab.config.keys import OfTest
from syntaxlab.config.study import Axes, TestChoice, TestFile
from syntaxlab.config.test_files import plain_text, read_test_file
from syntaxlab.config.values import Specs, parse_value
from syntaxlab.errors import InputError
from syntaxlab.numerics.digests import digest
from syntaxlab.readers.textfile import read_text, unzipped_name
from syntaxlab.sources.corpora import (
    COLLECTIONS,
    collection_files,
    corpora_folder,
    fallback_text,
)
from syntaxlab.sources.specs import SOURCES, Corpus
from syntaxlab.sources.string_pairs import StringPairs
from syntaxlab.sources.suites.contents import Contents, Suite
from syntaxlab.spec.base import Source
from syntaxlab.tasks.registry import TASKS

_SETTINGS: Specs = OfTest, *SOURCES.values(), *TASKS


def _stem(path: Path) -> str:
    return unzipped_name(path).stem


def _listed_name(written: str) -> str:
    """Return a default name for a test set, from the path or glob pattern in the config.

    A path gives the file's stem. A pattern such as data/*.txt gives the name of its folder, or
    "tests" if it names no folder.
    """
    path = Path(written)
    return path.parent.name or "tests" if glob.has_magic(path.name) else _stem(path)


class TestReader:
    """A reader of the test sets that the config lists under `tests`. It parses each file once."""

    def __init__(
        self,
        document: Document,
        inputs: Inputs,
        read_axes: Callable[[Key, Specs, Collection[str]], Axes],
        warnings: dict[str, None],
    ) -> None:
        """Prepare to read the test sets in the config `document`.

        Parsed files are registered in `inputs`, for workflow jobs to read. `read_axes` parses the
        settings at a config key, and warnings about files are added as keys of `warnings`.
        """
        self._document, self._inputs = document, inputs
        self._read_axes, self._warnings = read_axes, warnings
        self._origin = functools.cache(self._resolve)

    def _stored(self, contents: Contents | StringPairs) -> TestFile:
        """Register parsed test data to be stored for workflow jobs, named by its content hash."""
        text = contents.model_dump_json()
        return TestFile(contents, self._inputs.add_text(digest(text), "test.json", text))

    def _resolve(self, name: str, path: Path, read_as: str | None) -> TestFile | Source:
        """Return the parsed test data at `path`, or else a language to draw test strings from.

        `name` is the path or built-in name that the config gives. `read_as` says what the file
        holds, whatever its ending.
        """
        if path.exists() and (contents := read_test_file(path, read_as)):
            if isinstance(contents, Suite) and len(contents.predictions) > 1:
                note = (
                    f"{path.name} has {len(contents.predictions)} predictions. Its accuracy is "
                    "that of the first, and the column all_predictions is for all together."
                )
                self._warnings[note] = None
            return self._stored(contents)
        # A corpus is stored as a test file, so the copy that a source would have is not needed.
        if not (source := sources.resolve(name, path, Inputs(), read_as)):
            raise InputError(f"{name} is not in the folder of corpora (SYNTAXLAB_CORPORA).")
        if isinstance(source, Corpus):
            text = read_text(source.original) if source.original else fallback_text()
            return self._stored(plain_text(text))
        self._warnings |= dict.fromkeys(source.warnings())
        return source

    def _files_of(self, key: Key, written: str) -> list[Path] | None:
        """Return the files that `written` names, if it is a glob pattern or a downloaded suite.

        Return None for any other name. `key` is where the config gives it, since a pattern may be
        relative to the config file.
        """
        if written in COLLECTIONS:
            if not all(path.is_file() for path in collection_files(written)):
                folder = corpora_folder() / written
                raise InputError(
                    f"{folder} does not hold all of {written}. Run `syntaxlab fetch {written}`, "
                    f"or name your own files with a pattern such as {written}/*.json*."
                )
            return list(collection_files(written))
        if not glob.has_magic(written) or self._document.locate(key, written).exists():
            return None
        pattern = str(Path(written).expanduser())
        for folder in Path(), self._document.folders.get(key, Path()):
            matches = sorted(glob.glob(pattern, root_dir=folder, recursive=True))
            if files := [folder / match for match in matches if (folder / match).is_file()]:
                return files
        raise InputError(f"no file matches {written}.")

    def _from(
        self, test: TestChoice, key: Key, written: Any, read_as: str | None = None
    ) -> list[TestChoice]:
        """Return copies of the test set `test` that take their strings from `written`.

        `written` is the config's value at `key`: a file, a built-in name or a glob pattern. If it
        stands for several files, there is one copy for each file, and otherwise just one copy.
        `read_as` says what the files hold, such as "sentences".
        """
        with self._document.blaming(key):
            name = parse_value("source", written, [OfTest])
            if (files := self._files_of(key, name)) is None:
                path = self._document.locate(key, name)
                if not path.exists() and (corpora_folder() / name).is_file():
                    path = corpora_folder() / name
                return [replace(test, origin=self._origin(name, path, read_as))]
            origins = [self._origin(str(path), path, read_as) for path in files]
        return [
            replace(test, name=_stem(path), collection=test.name, origin=origin)
            for path, origin in zip(files, origins, strict=True)
        ]

    def _entry(self, key: Key, value: Any, usual: str | None) -> list[TestChoice]:
        """Return the test sets that one named entry under the config's `tests` defines.

        Its `value` is a file name, a glob pattern, a built-in name or a mapping of settings.
        """
        if not re.fullmatch(r"\w[\w.-]{0,63}", key[-1]):
            cause = "a name has up to 64 characters, which are letters, digits, _, . or -."
            self._document.refuse(key, cause)
        if not isinstance(value, dict):
            return self._from(TestChoice(key[-1], key), key, value, usual)
        test = TestChoice(key[-1], key, axes=self._read_axes(key, _SETTINGS, ["source", "read_as"]))
        with self._document.blaming((*key, "read_as")):
            read_as = value.get("read_as") and parse_value("read_as", value["read_as"], [OfTest])
            if read_as and not value.get("source"):
                raise InputError("read_as needs the test's own source.")
        if not value.get("source"):
            return [test]
        return self._from(test, (*key, "source"), value["source"], read_as or usual)

    def _tests(self, key: Key, usual: str | None) -> Iterator[TestChoice]:
        value = self._document.mapping(key[:-1]).get(key[-1])
        if isinstance(value, dict):
            for name in (name for name in value if value[name] is not None):
                yield from self._entry((*key, name), value[name], usual)
        elif value is not None:
            for written in value if isinstance(value, list) else [value]:
                test = TestChoice(_listed_name(str(written)), key)
                yield from self._from(test, key, written, usual)

    def read(self, key: Key, usual: str | None = None) -> list[TestChoice]:
        """Return the test sets that the config lists at `key`, each with a distinct name.

        A config entry that matches several files gives one test set per file, named after the file.
        If that name clashes with another, it becomes ENTRY/FILE, where ENTRY is the entry's name.
        Any clash that remains raises `InputError`. `usual` is the `read_as` of a test with none.
        """
        tests = list(self._tests(key, usual))
        counts = Counter(test.name for test in tests)
        tests = [
            replace(test, name=f"{test.collection}/{test.name}")
            if test.collection and counts[test.name] > 1
            else test
            for test in tests
        ]
        for name, count in Counter(test.name for test in tests).items():
            if count > 1:
                cause = f"{count} tests are called {name}. Name each, as in {{first: a.txt}}."
                self._document.refuse(key, cause)
        return tests
