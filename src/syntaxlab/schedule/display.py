"""Show the workflow's progress: as a bar on a terminal, and as plain lines in a log or a pipe."""

import logging
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from syntaxlab.numerics.durations import in_words
from syntaxlab.schedule.tracking import Snapshot

MOST_SHOWN = 4  # pieces of running work
#: Plain lines start this many seconds apart. They grow sparser, to a tenth of the elapsed time.
FIRST_LINE_SECONDS, LONGEST_LINE_SECONDS = 10, 600


def is_terminal() -> bool:
    """Return whether standard error is a terminal that can redraw a line."""
    return sys.stderr.isatty() and not Console(stderr=True).is_dumb_terminal


def _headline(snapshot: Snapshot) -> str:
    done = f"{int(100 * snapshot.share_done)}% done"
    left = snapshot.seconds_left
    return done if left is None else f"{done}, about {in_words(left)} left"


def _activities(snapshot: Snapshot, most: int) -> list[str]:
    """Return lines for the progress display: up to `most` running items, and a count of others."""
    rest = [(len(snapshot.running[most:]), "more running"), (snapshot.queued, "waiting to start")]
    counts = ", ".join(f"{count} {what}" for count, what in rest if count)
    return [*snapshot.running[:most], *[counts] * bool(counts)]


def plain_line(snapshot: Snapshot) -> str:
    return "; ".join([f"progress: {_headline(snapshot)}", *_activities(snapshot, 1)])


def _bar_with_activities(snapshot: Snapshot) -> Group:
    bar = Table.grid(padding=(0, 1))
    bar.add_row(ProgressBar(1, snapshot.share_done, width=30), Text(_headline(snapshot)))
    lines = _activities(snapshot, MOST_SHOWN)
    return Group(
        bar, *(Text(f"  {line}", "dim", no_wrap=True, overflow="ellipsis") for line in lines)
    )


@contextmanager
def progress_bar(
    snapshot: Callable[[], Snapshot], screens: list[logging.StreamHandler]
) -> Iterator[None]:
    """Show a progress bar during the `with` block, calling `snapshot` for the current progress.

    Anything that is printed, or logged to the handlers in `screens`, appears above the bar.
    """
    console = Console(file=sys.stderr, soft_wrap=True)  # so that no path is broken over two lines
    live = Live(
        console=console,
        get_renderable=lambda: _bar_with_activities(snapshot()),
        refresh_per_second=1,
        transient=True,
    )
    with live:
        streams = [handler.setStream(sys.stderr) for handler in screens]
        try:
            yield
        finally:
            for handler, stream in zip(screens, streams, strict=True):
                handler.setStream(stream or handler.stream)


@contextmanager
def progress_lines(snapshot: Callable[[], Snapshot]) -> Iterator[None]:
    """Print a line of progress now and then during the `with` block, by calling `snapshot`."""
    ended, started = threading.Event(), time.monotonic()

    def print_lines() -> None:
        wait: float = FIRST_LINE_SECONDS
        while not ended.wait(wait):
            with suppress(OSError):
                print(plain_line(snapshot()), file=sys.stderr, flush=True)
            wait = min(LONGEST_LINE_SECONDS, max(wait, (time.monotonic() - started) / 10))

    (thread := threading.Thread(target=print_lines, daemon=True)).start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
