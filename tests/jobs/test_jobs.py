"""What jobs ask for, and what they say while they run."""

import logging
import random
import re
import tracemalloc

import numpy as np
import pytest
from factory import TINY, TOP, compute, plan_of

from syntaxlab.config.document import read_document
from syntaxlab.grammar import depth
from syntaxlab.jobs.pack import run_pack
from syntaxlab.plan.build import build_plan
from syntaxlab.schedule.packs import schedule
from syntaxlab.schedule.resources import estimate
from syntaxlab.training import progress


def packs(plan):
    return [job for name, job in schedule(plan).items() if name not in plan.publications]


@pytest.mark.parametrize(("settings", "hours"), [({}, 24), ({"max_hours": 3}, 3)])
def test_no_try_of_any_job_asks_for_more_than_the_limit(tmp_path, settings, hours):
    files = TOP / "config.yaml", TOP / "workflow/presets/paper.yaml"
    jobs = packs(
        build_plan(read_document(files, {"results": str(tmp_path), "run": "steps", **settings}))
    )
    assert max(job.minutes(attempt) for job in jobs for attempt in (1, 3)) == 60 * hours
    assert re.search(rf"[\d,]+ core-hours .* asks for {hours} h.* [\d.]+ GB", estimate(jobs))


def test_auto_keeps_the_kernel_and_measures_follow_their_run(tmp_path):
    def devices(**study):
        study = TINY | {"makes": ["length"]} | study
        return {job.device for job in packs(plan_of(tmp_path, **study)) if "data/" not in job.name}

    assert devices() == {"cpu"}
    assert devices(kernel=False) == devices(model="lstm") == {"auto"}
    assert devices(device="cuda") == {"cuda"}


def test_progress_gives_the_loss_and_the_time_left(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(progress, "FIRST_SECONDS", 0)
    with caplog.at_level(logging.INFO, "syntaxlab"):
        loss = compute(plan_of(tmp_path, **TINY | {"steps": 2}))["log"]["train_loss"].iloc[-1]
    assert f"step 2 of 2, loss {loss:.4g}, about 0 s left" in caplog.text


def test_requests_cover_the_correlations_of_a_large_alphabet(tmp_path):
    points = 0x4E00 + np.random.default_rng(0).integers(2500, size=40_000)
    (tmp_path / "wide.txt").write_text("".join(map(chr, points)), encoding="utf-8")
    measures = {"token_correlations": {"samples": 256}, "text_correlations": {"max_distance": 8}}
    plan = plan_of(tmp_path, source="wide.txt", makes=[*measures], measures=measures)
    plan.inputs.write(plan.root)
    (job,) = packs(plan)
    tracemalloc.start()
    assert run_pack(plan.root, job)
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    assert peak < 2.5 * job.megabytes < 600


def test_a_grammar_too_large_to_bound_is_given_up_while_its_marks_are_short(tmp_path, monkeypatch):
    rng, marks, enter = random.Random(0), [], depth.Nesting._enter

    def counting(self, parent, *rest):
        marks.append(len(parent.counts))
        return enter(self, parent, *rest)

    def name():
        return f"N{rng.randrange(400)}"

    lines = (f"N{k} -> {name()} {name()} | {name()} {name()} {name()} | 'w{k}'" for k in range(400))
    (tmp_path / "large.cfg").write_text("\n".join(lines))
    monkeypatch.setattr(depth.Nesting, "_enter", counting)
    plan_of(tmp_path, source="large.cfg", model="lstm")
    assert 0 < max(marks) < 20


def test_long_tests_take_fewer_strings_and_nested_ones_fewer_still(tmp_path):
    near = {"length": [7, 11], "strings": 4, "fewer": {11: 3}, "fewer_nested": {7: 2, 11: 1}}
    study = TINY | {"makes": ["near_misses"], "measures": {"near_misses": near}}
    strings = compute(plan_of(tmp_path, **study))["near_misses"]
    assert strings.groupby(["shape", "length"])["legal"].sum().tolist() == [4, 3, 2, 1]
