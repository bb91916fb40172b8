"""Runs the commands that a page of the manual shows. Our own run in this process, to save time."""

import io
import os
import re
import shlex
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path
from unittest import mock

import pytest
from factory import TOP, publish

from syntaxlab.cli.main import main
from syntaxlab.config.document import read_document
from syntaxlab.plan.build import build_plan

#: One command: a line with its here-document, or else a single line.
COMMAND = re.compile(r"^[^\n]*<<'END'[^\n]*\n.*?^END$|^[^\n]+", re.S | re.M)


def blocks(page, language):
    """Return the text of a page's code blocks in one language."""
    text = (TOP / page).read_text(encoding="utf-8")
    return "\n".join(re.findall(rf"^ *```{language}\n(.*?)^ *```", text, re.S | re.M))


def run_syntaxlab(arguments):
    """Run `syntaxlab …`, whose arguments may end in `> file`, and check that it succeeds."""
    saved = arguments[-1] if arguments[-2:-1] == [">"] else None
    with (
        mock.patch("sys.argv", ["syntaxlab", *arguments[: -2 if saved else None]]),
        redirect_stdout(output := io.StringIO()),
        pytest.raises(SystemExit) as stop,
    ):
        main()
    assert not stop.value.code, arguments
    if saved:
        Path(saved).write_text(output.getvalue(), encoding="utf-8")


def run_page(page, last_overlay):
    """Run a page's `bash` and `python` blocks in the working folder, with one more overlay."""
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    for command in COMMAND.findall(blocks(page, "bash")):
        if command.startswith("./run "):
            _, flag, *overlays = shlex.split(command, comments=True)
            assert flag == "--configfile"
            files = [TOP / "config.yaml", *map(Path, overlays), last_overlay]
            publish(build_plan(read_document(files)), "report")
        elif command.startswith("syntaxlab "):
            run_syntaxlab(shlex.split(command, comments=True)[1:])
        elif command != "source .venv/bin/activate":
            subprocess.run(["bash", "-euc", command], env=environment, check=True)
    exec(blocks(page, "python"), {})
