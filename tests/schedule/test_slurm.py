"""Polls of SLURM's queue, through the plugin's own query and mock programs."""

import asyncio
import logging
from types import SimpleNamespace

import pytest
import snakemake_executor_plugin_slurm as plugin

from syntaxlab.schedule.slurm import POLLS_IN_DOUBT, VANISHED, Queue

HIDDEN_PARTITION = 'case " $* " in *" --all "*) echo "7|PENDING" ;; esac'
USERS_DEFAULT = '[ -n "${SQUEUE_PARTITION:-}" ] || echo "7|PENDING"'


@pytest.fixture
def poll(tmp_path, programs, monkeypatch):
    """Return a function that polls for job 7, and gives its states, its ending and any scancel."""
    for name in "query_job_status", "get_min_job_age":
        monkeypatch.setattr(plugin, name, getattr(plugin, name))  # so that the patches are undone
    monkeypatch.setenv("SQUEUE_PARTITION", "other")
    (cancelled := tmp_path / "cancelled").touch()

    def run(squeue, **resources):
        programs(squeue=squeue, scancel=f'echo "$@" >> "{cancelled}"')
        job = SimpleNamespace(output=[tmp_path / "manifest"], resources=resources)
        command, logger = plugin.query_job_status_squeue("ours"), logging.getLogger()
        executor = SimpleNamespace(
            check_active_jobs=lambda active: asyncio.run(plugin.query_job_status(command, logger)),
            run_uuid="ours",
            **dict.fromkeys(["sleep", "wait", "next_seconds_between_status_checks"]),
        )
        queue, active = Queue(executor), [SimpleNamespace(external_jobid="7", job=job)]
        states = [executor.check_active_jobs(active)[0].get("7") for _ in range(POLLS_IN_DOUBT)]
        return states, queue.ending("7"), cancelled.read_text().strip()

    return run


@pytest.mark.parametrize("squeue", [HIDDEN_PARTITION, USERS_DEFAULT])
def test_a_job_that_squeue_would_hide_is_still_seen(poll, squeue):
    assert poll(squeue) == (["PENDING", "PENDING"], None, "")


def test_a_job_that_cannot_be_seen_is_cancelled_before_it_is_tried_again(poll):
    assert poll("true") == (["PENDING", "FAILED"], VANISHED, "--name ours 7")


def test_a_job_that_left_the_queue_with_its_output_has_completed(poll, tmp_path):
    (tmp_path / "manifest").touch()
    states, _, cancelled = poll("true")
    assert (states[-1], cancelled) == ("COMPLETED", "")


@pytest.mark.parametrize(("squeue", "resources"), [("exit 1", {}), ("true", {"clusters": "far"})])
def test_no_job_is_given_up_if_squeue_fails_or_cannot_know(poll, squeue, resources):
    assert poll(squeue, **resources) == ([None, None], None, "")
