"""Runs that wait for other runs, tested with planted units that only copy and extend text."""

import dataclasses
import random
import shutil

import pytest
from factory import TINY, plan_of

from syntaxlab.jobs.pack import run_pack
from syntaxlab.plan.outputs import Output
from syntaxlab.plan.units import Unit
from syntaxlab.schedule.packs import schedule
from syntaxlab.schedule.preparing import prepare
from syntaxlab.schedule.records import packs_among, read_jobs, write_jobs
from syntaxlab.schedule.state import is_done
from syntaxlab.spec.base import Cost
from syntaxlab.store.attempts import last_attempt, manifest

#: Each run with the runs that it waits for.
FAMILY_TREE = {"a": "", "b": "a", "c": "b", "d": "", "e": "d", "f": "ce"}
ONE_PACK, MANY_PACKS = 1, 100  # the seconds that a run is said to take


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return plan_of(tmp_path_factory.mktemp("base"), **TINY)


class Planted:
    """A plan of planted runs. Each writes its name after the text of the runs that it waits for."""

    def __init__(self, base, root, tree, seconds, family=lambda name: "planted"):
        self.runs, self.made, self.failing = {}, [], set()
        for name, parents in tree.items():
            after = tuple(self.runs[parent] for parent in parents)
            cost, path = Cost(seconds(name)), f"runs/{name}-0"
            self.runs[name] = Unit("train", path, "", {"name": name}, "", cost, family(name), after)
        awaited = {parent for parents in tree.values() for parent in parents}
        last = [
            Output(run, run.files[0], {}, {}) for n, run in self.runs.items() if n not in awaited
        ]
        report = dataclasses.replace(base.publications["report"], reads=[("mine", "summary")])
        self.plan = dataclasses.replace(
            base,
            root=root,
            units={run.path: run for run in self.runs.values()},
            outputs={"mine": {"summary": last}},
            publications={"report": report},
        )

    def text(self, name):
        return (self.plan.root / self.runs[name].files[0]).read_text()

    def make(self, root, folder, metadata):
        if (name := metadata["settings"]["name"]) in self.failing:
            raise RuntimeError("no luck")
        text = "".join(self.text(parent.name) for parent in self.runs[name].after) + name
        folder.mkdir(parents=True, exist_ok=True)
        for file in self.runs[name].files:
            (root / file).write_text(text)
        self.made.append(name)

    def run(self, forced=()):
        """Run the packs in the latest order that their dependencies allow. Return what was made."""
        self.made, jobs = [], schedule(self.plan, forced=forced)
        prepare(self.plan, jobs, jobs, forced, "planted")
        waiting = packs_among(jobs)
        while waiting:
            ready = [p for p in waiting if all((self.plan.root / f).exists() for f in p.after)]
            run_pack(self.plan.root, ready[-1])
            waiting.remove(ready[-1])
        return "".join(sorted(self.made))


@pytest.fixture(params=[ONE_PACK, MANY_PACKS], ids=["one pack", "many packs"])
def planted(request, base, tmp_path, monkeypatch):
    planted = Planted(base, tmp_path, FAMILY_TREE, lambda name: request.param)
    monkeypatch.setattr("syntaxlab.jobs.pack.load", lambda maker: planted.make)
    monkeypatch.setattr(base.code, "files", {})  # no job here imports a copy of the package
    assert len(packs_among(schedule(planted.plan))) == (1 if request.param == ONE_PACK else 6)
    return planted


def test_each_run_follows_the_runs_that_it_waits_for(planted):
    assert planted.run() == "abcdef"
    assert planted.text("f") == "abcdef"
    assert planted.run() == ""


def test_a_failed_run_holds_back_only_its_descendants(planted):
    planted.failing = {"b"}
    assert planted.run() == "ade"
    assert [n for n, run in planted.runs.items() if last_attempt(planted.plan.root, run.path)] == [
        "b"
    ]
    planted.failing = set()
    assert planted.run() == "bcf"  # although a run that was tried before is otherwise done last


def test_redoing_a_run_redoes_its_descendants(planted):
    planted.run()
    shutil.rmtree(planted.plan.root / planted.runs["b"].path)
    assert planted.run() == "bcf"
    assert planted.run(forced=["train"]) == "abcdef"


def test_descendants_do_not_outlive_a_run_that_fails_when_it_is_redone(planted):
    planted.run()
    shutil.rmtree(planted.plan.root / planted.runs["d"].path)
    planted.failing = {"d"}
    planted.run()
    assert [n for n, run in planted.runs.items() if is_done(planted.plan.root, run)] == [*"abc"]


@pytest.mark.parametrize("seed", range(20))
def test_the_packs_of_a_random_graph_never_wait_in_a_circle(base, tmp_path, seed):
    rng, names = random.Random(seed), [f"r{n}" for n in range(40)]
    tree = {name: rng.sample(names[:n], min(n, rng.randrange(3))) for n, name in enumerate(names)}
    costs, families = (lambda _: rng.choice([1, 60, 200])), (lambda _: rng.choice("xy"))
    plan, earlier, paths = Planted(base, tmp_path, tree, costs, families).plan, {}, []
    for pack in packs_among(schedule(plan)):
        available = {file for awaited in pack.after for file in earlier[awaited]}
        for unit in pack.units:
            assert available.issuperset(unit.needs)
            available.update(unit.files)
            paths.append(unit.path)
        earlier[manifest(pack.name)] = available
    assert sorted(paths) == sorted(plan.units)


def test_jobs_are_read_back_as_they_were_written(base, tmp_path):
    write_jobs(tmp_path, jobs := schedule(base))
    read = read_jobs(tmp_path)
    assert packs_among(read) == packs_among(jobs) != []
    assert read["tables/runs"].reads == jobs["tables/runs"].reads
