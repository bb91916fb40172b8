"""Every place where syntaxlab changes Snakemake, or uses a name that Snakemake does not promise.

Each patch first checks the names that it relies on, and all are applied before any job starts.
So a release of Snakemake that renames one stops the workflow with a clear message.
"""

import functools
import importlib
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Iterable
from importlib.metadata import version
from types import SimpleNamespace
from typing import Any

from syntaxlab.errors import InputError
from syntaxlab.store.home import HOME

SLURM_PLUGIN = "snakemake_executor_plugin_slurm"


def _require(owner: Any, *names: str, package: str = "snakemake") -> None:
    """Check that `owner` has each of the attributes `names`, which may be dotted paths.

    If one is missing, raise an `InputError` that asks for the tested version of `package`.
    """
    for name in names:
        try:
            functools.reduce(getattr, name.split("."), owner)
        except AttributeError:
            raise InputError(
                f"syntaxlab relies on the name `{name}`, which {package} {version(package)} does "
                f"not have. Install the tested version: pip install {package} --constraint "
                f"{HOME / 'envs/requirements.lock'}"
            ) from None


def rule_name(workflow: Any, name: str) -> str:
    """Return the name that Snakemake will give to syntaxlab's rule `name`.

    The two differ if a user's Snakefile imports the rule with `use rule … as …`.
    """
    _require(workflow, "modifier.modify_rulename")
    return workflow.modifier.modify_rulename(name)


def keep_config_from_nodes(workflow: Any) -> None:
    """Stop Snakemake from passing the config files and `--config` values to cluster nodes.

    The user may edit those files between the start of the workflow and the start of a job.
    """
    _require(workflow, "config_settings.configfiles", "config_settings.config_args")
    workflow.config_settings.configfiles, workflow.config_settings.config_args = [], None


def force_files(workflow: Any, paths: Iterable[str]) -> None:
    """Make Snakemake rebuild these files, but only if one of its targets needs them.

    This differs from `--forcerun`, which would also add the files to the targets.
    """
    _require(workflow, "dag.forcefiles")
    workflow.dag.forcefiles.update(paths)


def ignore_provenance(workflow: Any, rules: Collection[str]) -> None:
    """Stop Snakemake from rerunning jobs of these rules because their inputs or commands changed.

    syntaxlab decides what to rerun from its own hashes of settings and code. Rules that are not in
    `rules`, such as a user's, behave as usual.
    """
    _require(workflow, "persistence.has_metadata")
    has_metadata = workflow.persistence.has_metadata
    workflow.persistence.has_metadata = lambda job: job.name not in rules and has_metadata(job)


def around_scheduling(workflow: Any, wrapper: Callable[[Callable[[], bool]], bool]) -> None:
    """Patch Snakemake to call `wrapper(run_jobs)` when it is about to run the workflow's jobs.

    `run_jobs()` runs them and returns whether all succeeded, and `wrapper` must return such a flag
    too. The hooks `onstart` and `onsuccess` cannot do this: Snakemake ignores those of an imported
    module, and a user's own hooks would replace syntaxlab's.
    """
    snakemake = importlib.import_module("snakemake.workflow")
    _require(snakemake, "JobScheduler.schedule")
    original = snakemake.JobScheduler.schedule

    def schedule(scheduler: Any) -> bool:
        if scheduler is not workflow.scheduler:
            return original(scheduler)
        return wrapper(lambda: original(scheduler))

    snakemake.JobScheduler.schedule = schedule


def due_jobs(workflow: Any) -> list[Any]:
    """Return Snakemake's jobs that are about to run."""
    _require(workflow, "dag.needrun_jobs")
    jobs = list(workflow.dag.needrun_jobs())
    for job in jobs[:1]:
        _require(job, "jobid", "name", "log", "attempt", "restart_times")
    return jobs


def executors(workflow: Any) -> list[Any]:
    """Return Snakemake's main executor, and then its executor of local rules if the two differ."""
    _require(workflow, "scheduler.get_executor")
    jobs = SimpleNamespace(is_local=False), SimpleNamespace(is_local=True)
    return list(dict.fromkeys(map(workflow.scheduler.get_executor, jobs)))


def forgive_errors(executor: Any, forgiven: Callable[[Any, str], bool]) -> None:
    """Patch a Snakemake executor so that it reports some failed jobs as successes.

    For each failure, `forgiven` is called with the executor's record of the job and the error
    message. The job counts as a success if that returns True.
    """
    _require(executor, "report_job_success", "report_job_error")
    report_error = executor.report_job_error

    def report_job_error(info: Any, msg: str | None = None, **details: Any) -> None:
        if forgiven(info, msg or ""):
            executor.report_job_success(info)
        else:
            report_error(info, msg, **details)

    executor.report_job_error = report_job_error


def is_last_attempt(job: Any) -> bool:
    """Return whether Snakemake's job has no retry left."""
    return job.attempt > job.restart_times


def refund_attempt(job: Any) -> None:
    """Let Snakemake retry its job without using up one of its retries."""
    job.attempt -= 1


def poll_slurm_from_the_start() -> None:
    """Cut the SLURM plugin's wait before it first checks on jobs from 40 seconds to 1.

    The plugin fixes this wait itself, so no setting in a Snakemake profile can shorten it.
    """
    if plugin := sys.modules.get(SLURM_PLUGIN):
        _require(plugin, "common_settings.init_seconds_before_status_checks", package=SLURM_PLUGIN)
        plugin.common_settings.init_seconds_before_status_checks = 1


def take_over_slurm_polls(
    executor: Any, poll: Callable[..., Awaitable[Any]], sleep: Callable[[], Awaitable[None]]
) -> None:
    """Patch Snakemake's SLURM plugin to get job states from `poll`, and to wait with `sleep`.

    At each status check it calls `poll(query, active_jobs, *arguments)`, where `query` is the
    plugin's original query function and `arguments` are what it would have passed to `query`.
    """
    plugin: Any = sys.modules[SLURM_PLUGIN]
    _require(plugin, "query_job_status", "get_min_job_age", package=SLURM_PLUGIN)
    names = "check_active_jobs", "sleep", "wait", "run_uuid", "next_seconds_between_status_checks"
    _require(executor, *names, package=SLURM_PLUGIN)
    query, check = plugin.query_job_status, executor.check_active_jobs

    def check_active_jobs(active: list[Any]) -> AsyncIterator[Any]:
        plugin.query_job_status = functools.partial(poll, query, active)
        return check(active)

    executor.check_active_jobs, executor.sleep = check_active_jobs, sleep
    plugin.get_min_job_age = lambda: sys.maxsize  # a low age makes it turn to sacct, and hang
