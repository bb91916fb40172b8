"""The report tells failed work from work that is still to come, and finds each error's log."""

from factory import plan_of, results_of

from syntaxlab.report.sections.failures import log_excerpt, survey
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
