"""The share done, the time left and the closing lines, for planted jobs."""

import logging
from types import SimpleNamespace

import pytest

from syntaxlab.schedule.display import plain_line
from syntaxlab.schedule.job_logs import LOG_FORMAT
from syntaxlab.schedule.records import Pack, PackedUnit
from syntaxlab.schedule.resources import START_SECONDS
from syntaxlab.schedule.summary import closing_lines
from syntaxlab.schedule.tracking import Tracker
from syntaxlab.store import attempts
from syntaxlab.training import progress


def pack(name, **seconds):
    units = [PackedUnit(f"runs/{n}-0", [], [], "", {}, "", cost) for n, cost in seconds.items()]
    return Pack(f"train/{name}", [], units, 0, "cpu", 1, 0, 60)


def log(root, job, level, message, logger="syntaxlab.training"):
    record = logging.LogRecord(logger, level, "", 0, message, (), None)
    (path := root / attempts.log_of(job.name)).parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        print(logging.Formatter(LOG_FORMAT, "%H:%M:%S").format(record), file=file)


def test_progress_is_weighted_by_cost_and_follows_training_steps(tmp_path):
    short, long = pack("short", a=10 - START_SECONDS), pack("long", b=90 - START_SECONDS, c=900)
    now = [0]
    tracker = Tracker(tmp_path, {1: short, 2: long}, lambda: now[0])
    tracker.submitted |= {1, 2}
    tracker.finish(1)
    now[0] = 30
    assert plain_line(tracker.snapshot()) == "progress: 1% done; 1 waiting to start"
    with attempts.attempting(tmp_path, "runs/c-0", long.name):
        log(tmp_path, long, logging.INFO, "c-0: step 1 of 9, loss 2")
        log(tmp_path, long, logging.INFO, "c-0: step 3 of 9, loss 1")
        now[0] = 40
        snapshot = tracker.snapshot()
    assert snapshot[:2] == pytest.approx(((10 + 90 + 300) / 1000, 60))
    assert plain_line(snapshot).endswith("about 60 s left; training c: step 3 of 9, loss 1")


def test_a_slow_first_step_does_not_inflate_the_time_left(monkeypatch, caplog):
    """The first step takes 14 s to compile, and each later step takes 0.01 s."""
    state, now = SimpleNamespace(step=0, recent=[1.0]), [0.0]
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: now[0]))
    trainer = SimpleNamespace(progress=state, last_step=2000, recipe=SimpleNamespace(patience=0))
    reporter = progress.Reporter("run", trainer)
    with caplog.at_level(logging.INFO, "syntaxlab"):
        for state.step in range(1, 600):
            now[0] += 14 if state.step == 1 else 0.01
            reporter.after_step()
    assert [message.rpartition(", ")[2] for message in caplog.messages] == ["about 15 s left"]


def test_the_closing_lines_give_each_of_our_warnings_once(tmp_path):
    jobs = [pack("one", a=1), pack("two", b=1)]
    for job in jobs:
        log(tmp_path, job, logging.WARNING, "the kernel is not used")
        log(tmp_path, job, logging.WARNING, "building the font cache", logger="matplotlib")
        log(tmp_path, job, logging.INFO, "resuming")
    lines = closing_lines(SimpleNamespace(root=tmp_path, outputs={}), jobs, 12)
    assert list(lines) == ["Made 2 runs in 12 s.", "warning: the kernel is not used"]
