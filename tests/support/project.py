"""A copy of the project that a test may edit, and then plan or run."""

import io
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest import mock

import pandas as pd
import pytest
from factory import TOP

from syntaxlab.config.document import read_document
from syntaxlab.jobs.dispatch import run_job
from syntaxlab.plan.build import build_plan
from syntaxlab.schedule import launch
from syntaxlab.schedule.packs import schedule
from syntaxlab.schedule.preparing import prepare
from syntaxlab.schedule.records import Pack
from syntaxlab.schedule.state import is_current
from syntaxlab.sources.corpora import fallback_text

#: Three runs: two of a grammar file, and one of a corpus.
CONFIG = """
seeds: [0, 1]
studies:
  brackets:
    source: g.cfg
    model: nca
    width: [4]
    steps: 3
    lr: 0.001
    held_out: 8
    makes: [length_generalization, variance]
    measures: {length: {length: [4, 8], strings: 3}, variance: {strings: 5}}
  letters: {source: text.txt, model: ngram, t: 2, P: [64], held_out: 8, max_seeds: 1, makes: [runs]}
"""
#: Runs that go wrong in the way that the file `fault<size>` in the working folder names.
FRAGILE = """
seeds: [0]
studies:
  mine:
    source: dyck1
    model: fragile.py:Fragile
    size: [1, 2]
    steps: 4
    batch: 2
    held_out: 4
    makes: [length, training]
    measures: {length: {length: 4, strings: 2}}
"""
FRAGILE_MODEL = """
import ctypes, pathlib, subprocess, sys, time
import torch

class Fragile(torch.nn.Module):
    def __init__(self, vocabulary, size):
        super().__init__()
        self.size, self.embedding = size, torch.nn.Embedding(vocabulary + 1, size)

    def forward(self, tokens, lengths):
        path = pathlib.Path(f"fault{self.size}")
        if self.training and path.exists():
            pathlib.Path(f"reached{self.size}").touch()
            {
                "raise": self.fail,
                "segfault": lambda: ctypes.string_at(0),
                "exit": sys.exit,
                "hang": lambda: time.sleep(600),
                "slow": lambda: time.sleep(0.2),
            }[subprocess.getoutput(f"cat {path}")]()  # to open it would make it an input of the run
        return self.embedding(tokens).mean((1, 2))

    def fail(self):
        raise RuntimeError("no luck")
"""
#: Two studies that need no network, for tests of the workflow itself.
COUNTING = """
seeds: [0]
studies:
  first: {source: dyck1, model: ngram, task: last_token, t: 2, P: [32], held_out: 4, makes: runs}
  second: {source: anbn, model: ngram, task: last_token, t: 2, P: [32], held_out: 4, makes: runs}
run: [first]
"""
RESULT_FILES = [
    "data/*/*",
    "runs/*/*",
    "measures/*/*/*",
    "tables/*",
    "figures/**/*.png",
    "report.html",
]
SLURM = TOP / ".ci/one-node-slurm"


def job_counts(output):
    """Return the number of jobs of each rule that a dry run lists."""
    counts = {rule: int(count) for rule, count in re.findall(r"^(\w+) +(\d+)$", output, re.M)}
    return {rule: count for rule, count in counts.items() if rule not in ("all", "total")}


def commands(output, kind):
    """Return the shell commands that `-p` prints for our jobs of one kind, such as `train`."""
    return re.findall(rf"^Shell command: .* syntaxlab\.jobs \S+ {kind}/.*", output, re.M)


class Project:
    """A folder with its own copy of the package, the workflow and a config.

    `run`, `command` and `start` launch processes, which takes seconds. The other methods work in
    this process: they hash the copy's code, and so notice edits to it, but they run the original.
    """

    def __init__(self, folder, clone=None):
        """`clone` is where the package and the workflow are, if they are not in `folder`."""
        self.folder, self.results, self.clone = folder, folder / "results", clone or folder

    @classmethod
    def create(cls, folder, config=CONFIG):
        for name in "src", "workflow", "profiles", "envs":
            shutil.copytree(TOP / name, folder / name)  # with compiled files, which saves seconds
        for name in "Snakefile", "config.yaml":
            shutil.copy(TOP / name, folder)
        if config:
            (folder / "config.yaml").write_text(config)
            (folder / "g.cfg").write_text("S -> '(' S ')' S |\n")
            (folder / "text.txt").write_text(fallback_text()[:20_000], encoding="utf-8")
            (folder / "fragile.py").write_text(FRAGILE_MODEL)
        return cls(folder)

    def copy(self, folder):
        """Return a copy whose files have new dates, as `cp -r` gives."""
        options = {"copy_function": shutil.copy, "ignore": shutil.ignore_patterns("__pycache__")}
        return Project(shutil.copytree(self.folder, folder, **options))

    def edit(self, name, old, new):
        text = (path := self.folder / name).read_text(encoding="utf-8")
        assert old in text
        path.write_text(text.replace(old, new), encoding="utf-8")

    def append(self, name, line):
        with (self.folder / name).open("a", encoding="utf-8") as file:
            file.write(f"{line}\n")

    def add_model(self, name):
        """Add a model to the package as a contributor would, with one file and one spec."""
        models = self.folder / "src/syntaxlab/models"
        shutil.copy(models / "lstm.py", models / f"{name}.py")
        spec = f'class New(Lstm):\n    name = "{name}"\n    target = "syntaxlab.models.{name}:LSTM"'
        self.edit(models / "specs.py", "\nMODELS = {", f"\n{spec}\n\n\nMODELS = {{")

    def start(self, *arguments, under=(), module="syntaxlab", **options):
        """Start `python -m MODULE …` in the folder, behind the command `under` if one is given."""
        environment = os.environ | {"PYTHONPATH": str(self.clone / "src")}
        command = [*under, sys.executable, "-m", module, *arguments]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, **options}
        return subprocess.Popen(command, cwd=self.folder, env=environment, **options)

    def command(self, *arguments, status=0, **options):
        """Run `syntaxlab …` in the folder, check its exit status, and return its output."""
        with self.start(*arguments, **options) as process:
            output = process.communicate()[0]
        assert process.returncode == status, output
        return output

    def wait_for(self, name, process):
        """Wait until the named file exists, and fail if the process ends first."""
        while not (self.folder / name).exists():
            assert process.poll() is None, process.communicate()[0]
            time.sleep(0.05)

    def _files(self):
        return [path for pattern in RESULT_FILES for path in self.results.glob(pattern)]

    @contextmanager
    def _recording(self):
        """Give a dict that is filled, when the block ends, with what the block wrote, by kind."""
        before, made = {path: path.stat().st_ctime_ns for path in self._files()}, {}
        yield made
        for path in self._files():
            if before.get(path) != path.stat().st_ctime_ns:
                kind, *rest = path.relative_to(self.results).parts
                name = "/".join(rest[:-1]) if kind in ("data", "runs", "measures") else path.stem
                made.setdefault(Path(kind).stem, set()).add(name)

    def run(self, *arguments, **options):
        """Launch `syntaxlab run …`, and return the names of what it wrote, by kind."""
        with self._recording() as made:
            self.output = self.command("run", *arguments, **options)
        return made

    def snakemake(self, *arguments, **options):
        """Launch plain `snakemake …`, and return the names of what it wrote, by kind."""
        with self._recording() as made:
            self.output = self.command(*arguments, module="snakemake", **options)
        return made

    @contextmanager
    def entered(self):
        """Work in the folder, and have plans read its config.yaml and hash its copy of the code."""
        package = mock.patch("syntaxlab.plan.code.PACKAGE", self.clone / "src/syntaxlab")
        with (
            chdir(self.folder),
            package,
            mock.patch("syntaxlab.cli.housekeeping.HOME", self.clone),
        ):
            yield

    def _schedule(self, overlays, values):
        plan = build_plan(read_document(map(Path, ["config.yaml", *overlays]), values))
        jobs = schedule(plan)
        current = {name for name, each in plan.publications.items() if is_current(plan.root, each)}
        due = {name: job for name, job in jobs.items() if name not in current or job.after}
        return plan, jobs, due

    def due(self, *overlays, **values):
        """Return the names of what a run of the workflow would write, by kind."""
        with self.entered():
            due, names = self._schedule(overlays, values)[2], {}
        for name, job in due.items():
            for path in [unit.path for unit in job.units] if isinstance(job, Pack) else [name]:
                kind, _, rest = path.partition("/")
                names.setdefault(kind, set()).add(rest or kind)
        return names

    def make(self, *overlays, **values):
        """Run the due jobs in this process, and return the names of what they wrote, by kind."""
        with self.entered(), self._recording() as made:
            plan, jobs, due = self._schedule(overlays, values)
            config = " ".join(overlays) or "config.yaml"
            folder, self.notes = prepare(plan, jobs, due, (), config)
            self.failed = [name for name in due if run_job(folder, name)]
        return made

    def dry_run(self, *arguments, status=0):
        """Call Snakemake in this process, with arguments that start no job. Return its output."""
        from snakemake.cli import main

        with self.entered(), mock.patch("syntaxlab.schedule.launch.HOME", self.clone):
            command, environment = launch.snakemake(arguments)
            with (
                mock.patch.dict(os.environ, environment),
                mock.patch.multiple(sys, argv=command[2:], path=sys.path.copy()),
                mock.patch("os._exit", sys.exit),
                redirect_stdout(output := io.StringIO()),
                redirect_stderr(output),
                pytest.raises(SystemExit) as stop,
            ):
                main(command[3:])
        assert stop.value.code == status, output.getvalue()
        return output.getvalue()

    def table(self, name):
        return pd.read_parquet(self.results / f"tables/{name}.parquet")

    def assert_same_tables(self, other):
        names = [
            sorted(path.stem for path in each.results.glob("tables/*.parquet"))
            for each in (self, other)
        ]
        assert names[0] == names[1] != []
        for name in names[0]:
            tables = (
                each.table(name).drop(columns="seconds", errors="ignore") for each in (self, other)
            )
            pd.testing.assert_frame_equal(*tables, check_exact=True, obj=name)
