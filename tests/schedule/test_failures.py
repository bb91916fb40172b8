"""What follows when an executor reports that a job has failed."""

from types import SimpleNamespace

import pytest
from factory import TINY, plan_of

from syntaxlab.errors import InputError
from syntaxlab.jobs.pack import run_pack
from syntaxlab.schedule import state
from syntaxlab.schedule.failures import Failures
from syntaxlab.schedule.packs import schedule
from syntaxlab.schedule.progress import survey
from syntaxlab.schedule.records import packs_among
from syntaxlab.schedule.slurm import PREEMPTED, TIMED_OUT
from syntaxlab.store import attempts
from syntaxlab.store.parquet import read_table, write_table

REFUSAL = "SLURM sbatch failed. The error message was 'invalid partition'.\n"


@pytest.fixture
def sweep(tmp_path):
    """Return a plan whose data set is made, its training pack, and a way to make that pack fail."""
    plan = plan_of(tmp_path, **TINY | {"model": "rnn"})
    data, pack = packs_among(schedule(plan))
    plan.inputs.write(plan.root)
    run_pack(plan.root, data)
    endings = {}
    failures = Failures(plan, {"ours.log": pack}, SimpleNamespace(ending=endings.get))

    def fail(attempt, ending=None, step=0, message="", log="ours.log"):
        """Fail an attempt of two. Return whether it was forgiven, and the attempts it has used."""
        if step:
            table, _ = read_table(plan.root / data.units[0].files[0])
            checkpoint = plan.root / pack.units[0].path / "checkpoint.parquet"
            write_table(checkpoint, table, {"progress": {"step": step}})
        endings["7"], job = ending, SimpleNamespace(attempt=attempt, restart_times=1, log=[log])
        forgiven = failures.forgives(SimpleNamespace(job=job, external_jobid="7"), message)
        return forgiven, job.attempt

    return SimpleNamespace(plan=plan, pack=pack, fail=fail)


def test_an_interruption_uses_up_a_retry_only_if_there_was_no_progress(sweep, capsys):
    assert sweep.fail(2, PREEMPTED, step=5) == (False, 1)
    assert "seed 0) was pre-empted. It goes on in a new job." in capsys.readouterr().err
    assert sweep.fail(1, PREEMPTED, step=5) == (False, 1)


def test_a_time_out_uses_up_a_retry_while_that_asks_for_more_time(sweep):
    assert sweep.fail(1, TIMED_OUT, step=5) == (False, 1)
    assert sweep.fail(2, TIMED_OUT, step=9) == (False, 1)


def test_a_pack_with_no_retry_left_lets_the_rest_go_on(sweep):
    assert sweep.fail(2, "was cancelled") == (True, 2)
    assert (sweep.plan.root / attempts.manifest(sweep.pack.name)).exists()
    (failed,) = survey(sweep.plan)[1]
    assert (failed.state, failed.news) == ("failed", "its job was cancelled")


def test_a_refusal_is_shown_once_and_is_not_forgiven(sweep, capsys):
    assert [sweep.fail(attempt, message=REFUSAL)[0] for attempt in (1, 2)] == [False, False]
    assert capsys.readouterr().err == "error: SLURM refused a job. invalid partition\n"


def test_a_job_of_a_users_rule_is_left_to_snakemake(sweep, capsys):
    assert sweep.fail(2, PREEMPTED, log="theirs.log") == (False, 2)
    assert capsys.readouterr().err == ""


def test_started_work_is_running_only_while_the_workflow_holds_its_lock(sweep):
    root = sweep.plan.root
    with attempts.attempting(root, sweep.pack.units[0].path, sweep.pack.name):
        with state.lock(root):
            assert [each.state for each in survey(sweep.plan)[1]] == ["running"]
            with pytest.raises(InputError, match="another run of the workflow"):
                state.lock(root)
        assert [each.news for each in survey(sweep.plan)[1]] == ["it was stopped"]
