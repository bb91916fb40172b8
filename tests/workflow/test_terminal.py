"""What a person sees of a real launch on a terminal."""

import os
import pty
import re
from contextlib import suppress


def test_a_terminal_gets_one_bar_and_a_short_ending(counted, monkeypatch):
    """This is also the test of plain `snakemake`, and of `--forcerun train`."""
    monkeypatch.setenv("TERM", "xterm")
    (weights,) = counted.results.glob("runs/*/weights.parquet")
    written, (reader, terminal), shown = weights.stat().st_mtime_ns, pty.openpty(), b""
    arguments = "--cores", "all", "--forcerun", "train"
    with counted.start(*arguments, module="snakemake", stdout=terminal) as process:
        os.close(terminal)
        with suppress(OSError), open(reader, "rb", buffering=0) as screen:  # it ends with an error
            while chunk := screen.read(4096):
                shown += chunk
    text = re.sub(r"\x1b\[[\d;?]*[a-zA-Z]", "", shown.decode())
    assert process.returncode == 0, text
    assert weights.stat().st_mtime_ns > written
    assert re.search(r"━ \d+% done", text)
    assert "training dyck1-ngram-P32-seed0" in text
    assert not re.search(r"jobid|steps \(|\d\d:\d\d:\d\d", text)
    made, report = text.splitlines()[-2:]
    assert re.fullmatch(r"Made 1 run and \d tables in \d+ s\.", made)
    assert report == "The report is results/report.html"
