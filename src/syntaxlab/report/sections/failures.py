"""Find the work that failed, and prepare its error and the end of its log for the page."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from syntaxlab.report.results import Results
from syntaxlab.store import attempts
from syntaxlab.store.columns import in_words

MOST_LOG_LINES = 30
_LONGEST_LOG_LINE = 300
_LOG_MESSAGE = re.compile(r"\d\d:\d\d:\d\d [A-Z]+ ")  # the start of a line that a job logged


class Failure(NamedTuple):
    """One error, with all the work that ended in it."""

    cause: str
    work: list[str]  # in words, such as "the run (source dyck1, model nca, seed 0)"
    log: str  # of the first of them, under the results folder
    excerpt: str  # the lines of that log that lead up to the error


@dataclass(frozen=True)
class Progress:
    """What became of the planned work that has no result."""

    failures: list[Failure] = field(default_factory=list)
    #: The files of results that are missing because their work, or work before it, failed.
    lost: frozenset[str] = frozenset()
    held_back: int = 0  # the runs and measurements that could not start because of a failure
    is_running: bool = False  # whether the workflow is still at work


def log_excerpt(log: Path, name: str) -> str:
    """Return the traceback and the error that a job logged for the work called `name`.

    A job does several pieces of work, so its log may hold other errors too. If it logged none for
    this work, as when it ran out of time, the end of the log is returned.
    """
    if not log.exists():
        return ""
    tail: deque[str] = deque(maxlen=MOST_LOG_LINES)
    since_message: deque[str] = deque(maxlen=MOST_LOG_LINES)
    found = ""
    with log.open(encoding="utf-8", errors="replace") as lines:
        for line in (line.rstrip()[:_LONGEST_LOG_LINE] for line in lines):
            tail.append(line)
            since_message.append(line)
            if _LOG_MESSAGE.match(line):
                if " ERROR " in line and f" {name}: " in line:
                    found = "\n".join(since_message)
                since_message.clear()
    return found or "\n".join(tail)


def _folder_of(file: str) -> str:
    return file.rpartition("/")[0]


def _missing_work(results: Results, needs: Mapping[str, list[str]]) -> dict[str, str]:
    """Return a description of each data set, run or measurement with no result, by its folder."""
    words: dict[str, str] = {}
    for measure, output in results.missing_outputs():
        folder = _folder_of(output.file)
        what = "the run" if folder.startswith("runs/") else f"the measure {measure}"
        words.setdefault(folder, f"{what} ({in_words(output.coordinates)})")
        for file in needs.get(folder, []):
            if file.startswith("data/") and not (results.root / file).exists():
                words.setdefault(_folder_of(file), f"the data set of {words[folder]}")
    return words


def _failed_attempt(root: Path, name: str, is_running: bool) -> attempts.Attempt | None:
    """Return the last attempt at the work `name`, if it failed and no retry is on its way."""
    attempt = attempts.last_attempt(root, name)
    is_queued = attempt and attempt.state == attempts.AGAIN and is_running
    return attempt if attempt and attempt.cause and not is_queued else None


def survey(
    results: Results,
    needs: Mapping[str, list[str]],
    publications: Iterable[str] = (),
    is_running: bool = False,
) -> Progress:
    """Return which of the missing results have failed, and why.

    `needs` gives the files that each data set, run and measurement waits for, by its folder and in
    the order of the work. `publications` names tables and figures whose failures count too.
    """
    root, words = results.root, _missing_work(results, needs)
    words |= {name: "the " + name.replace("s/", " ", 1) for name in publications}
    failed = {name: each for name in words if (each := _failed_attempt(root, name, is_running))}
    lost = set(failed)
    for folder, files in needs.items():
        if folder in words and not lost.isdisjoint(map(_folder_of, files)):
            lost.add(folder)
    by_cause = defaultdict(list)
    for name, attempt in failed.items():
        by_cause[attempt.cause].append(name)
    failures = []
    for cause, names in by_cause.items():
        log = failed[names[0]].log
        work = [words[name] for name in names]
        failures.append(Failure(cause, work, log, log_excerpt(root / log, names[0])))
    missing = (output.file for _, output in results.missing_outputs())
    lost_files = frozenset(file for file in missing if _folder_of(file) in lost)
    return Progress(failures, lost_files, len(lost) - len(failed), is_running)
