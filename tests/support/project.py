"""A copy of the project that a test may edit, run through real Snakemake."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
from factory import TOP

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
#: Runs that go wrong as the file `fault<size>` in the working folder says.
FRAGILE = """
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
import ctypes, pathlib, sys, time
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
            }[path.read_text().strip()]()
        return self.embedding(tokens).mean((1, 2))

    def fail(self):
        raise RuntimeError("no luck")
"""
SLURM = TOP / ".ci/one-node-slurm"


class Project:
    def __init__(self, folder):
        self.folder, self.results = folder, folder / "results"

    @classmethod
    def create(cls, folder, config=CONFIG):
        for name in "src", "workflow", "profiles":
            shutil.copytree(TOP / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
        for name in "Snakefile", "config.yaml":
            shutil.copy(TOP / name, folder)
        if config:
            (folder / "config.yaml").write_text(config)
            (folder / "g.cfg").write_text("S -> '(' S ')' S |\n")
            (folder / "text.txt").write_text(fallback_text()[:20_000], encoding="utf-8")
        return cls(folder)

    def copy(self, folder):
        """With new dates, as `cp -r` gives."""
        return Project(shutil.copytree(self.folder, folder, copy_function=shutil.copy))

    def edit(self, name, old, new):
        text = (path := self.folder / name).read_text(encoding="utf-8")
        assert old in text
        path.write_text(text.replace(old, new), encoding="utf-8")

    def start(self, *arguments, under=(), **options):
        environment = os.environ | {"PYTHONPATH": str(self.folder / "src")}
        command = [*under, sys.executable, "-m", "syntaxlab", *arguments]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, **options}
        return subprocess.Popen(command, cwd=self.folder, env=environment, **options)

    def command(self, *arguments, status=0, under=()):
        with self.start(*arguments, under=under) as process:
            output = process.communicate()[0]
        assert process.returncode == status, output
        return output

    def _files(self):
        patterns = (
            "data/*/*",
            "runs/*/*",
            "measures/*/*/*",
            "tables/*",
            "figures/**/*.png",
            "report.html",
        )
        return [path for pattern in patterns for path in self.results.glob(pattern)]

    def run(self, *arguments, **options):
        """What was written, as folder or file names by kind."""
        before = {path: path.stat().st_ctime_ns for path in self._files()}
        self.output, made = self.command("run", *arguments, **options), {}
        for path in self._files():
            if before.get(path) != path.stat().st_ctime_ns:
                kind, *rest = path.relative_to(self.results).parts
                name = "/".join(rest[:-1]) if kind in ("data", "runs", "measures") else path.stem
                made.setdefault(Path(kind).stem, set()).add(name)
        return made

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
