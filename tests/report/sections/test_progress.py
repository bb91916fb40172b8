"""The report tells failed work from work that is still to come, and finds each error's log."""

from factory import plan_of, results_of

from syntaxlab.jobs.dispatch import run_job
from syntaxlab.report.sections.failures import log_excerpt, survey
from syntaxlab.schedule.freeze import freeze, plan_folder
from syntaxlab.schedule.packs import schedule
from syntaxlab.store import attempts

LOG = """10:00:00 INFO syntaxlab.jobs.pack: train/brief-1: 1 of 3
Traceback (most recent call last):
KeyError: 'first'
10:00:01 ERROR syntaxlab.jobs.pack: runs/a-1: KeyError: 'first'
Traceback (most recent call last):
KeyError: 'second'
10:00:02 ERROR syntaxlab.jobs.pack: runs/b-2: KeyError: 'second'
10:00:03 INFO syntaxlab.jobs.pack: train/brief-1: 3 of 3
"""


def test_each_error_gets_its_own_part_of_a_shared_log(tmp_path):
    (log := tmp_path / "job.log").write_text(LOG)
    lines = LOG.splitlines()
    assert log_excerpt(log, "runs/a-1").splitlines() == lines[1:4]
    assert log_excerpt(log, "runs/b-2").splitlines() == lines[4:7]
    assert log_excerpt(log, "runs/timed-out").splitlines() == lines
    assert log_excerpt(tmp_path / "absent.log", "runs/a-1") == ""


def test_a_failed_data_set_is_the_cause_for_all_that_waits_for_it(tmp_path):
    study = {"source": ["dyck1", "anbn"], "model": ["rnn", "lstm"], "makes": "comparison"}
    plan = plan_of(tmp_path, **study, P=8)
    needs = {path: unit.needs for path, unit in plan.units.items()}
    data = next(path for path in plan.units if path.startswith("data/anbn"))
    attempts.record_failure(plan.root, data, "data/job", "no strings")
    progress = survey(results := results_of(plan), needs)
    ((cause, (work,), log, _),) = progress.failures
    assert (cause, log) == ("no strings", "logs/data/job.log")
    assert work.startswith("the data set of the run (study mine, source anbn, model rnn")
    assert progress.held_back == 4  # two runs, and a measurement of each
    results.under_way, results.lost = True, progress.lost
    statuses = results.runs.groupby("source")["status"].agg(set).to_dict()
    assert statuses == {"anbn": {"failed"}, "dyck1": {"pending"}}

    attempts.reopen(plan.root, [data])  # as a second launch does
    assert survey(results, needs, is_running=True).failures == []
    assert len(survey(results, needs, is_running=False).failures) == 1


def test_a_figure_whose_own_job_failed_has_its_error_in_its_place(tmp_path, command):
    (tmp_path / "plots.py").write_text("def broken(runs):\n    raise ValueError('no axes')\n")
    config = """
    figures: {broken: "plots.py:broken"}
    studies: {mine: {source: rhm, v: 4, m: 2, model: ngram, P: 8, held_out: 4, makes: runs}}"""
    plan = plan_of(tmp_path, config)
    freeze(plan, jobs := schedule(plan), folder := plan_folder(plan, jobs))
    failed = [name for name in jobs if name != "report" and run_job(folder, name)]
    assert failed == ["figures/broken"]
    assert command("report", "--results", plan.root)[0] == 0
    page = (plan.root / "report.partial.html").read_text(encoding="utf-8")
    assert "This figure could not be drawn: ValueError: no axes" in page
    assert "This error ended the figure broken." in page
    assert f"{plan.root}/logs/published/figures/broken.log" in page
