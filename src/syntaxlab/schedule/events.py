"""Follow jobs through Snakemake's log events, and keep its routine lines off the screen.

Snakemake's own log file, under `.snakemake/log`, still gets every line.
"""

import logging
import re
import sys
from collections.abc import Callable, Iterable
from typing import Any

from snakemake_interface_logger_plugins.common import LogEvent

_ROUTINE_EVENTS = {
    LogEvent.WORKFLOW_STARTED,
    LogEvent.RESOURCES_INFO,
    LogEvent.JOB_STARTED,
    LogEvent.JOB_FINISHED,
    LogEvent.PROGRESS,
}
_ROUTINE_LINES = re.compile(
    r"Building DAG|Assuming unrestricted shared|Using shell|Select jobs to|Trying to restart job"
    r"|Shutting down|Terminating processes on user request"
    r"|Conda environments: ignored|Activating conda|Elapsed time|Cannot restore .*weights\.parquet"
    r"|RuleException:\s+CalledProcessError.*( -m syntaxlab\.jobs |logs/weights/)",
    re.S,
)
#: These close a failed run. They are needed only if a job of a user's own rule failed.
_CLOSING_LINES = re.compile(
    r"Exiting because a job execution failed|Complete log|WorkflowError:\s+At least one job"
)
_LACKING_METADATA = re.compile(r"Rules with missing metadata: (.*)")


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print(f"note: {note}", file=sys.stderr, flush=True)


class Events(logging.Handler):
    """A log handler that reports when Snakemake's jobs start, finish or fail.

    It also keeps Snakemake's routine messages off the screen.
    """

    def __init__(self, workflow: Any, own_rules: Iterable[str]) -> None:
        super().__init__()
        self._workflow, self._own_rules = workflow, set(own_rules)
        #: Called with the event and the job's id whenever a job is submitted, succeeds or fails.
        self.on_job: Callable[[LogEvent, int], None] = lambda event, job_id: None
        self.bar_is_shown = False
        self._users_job_failed = False
        logger, settings = logging.getLogger("snakemake.logging"), workflow.output_settings
        self.screens = [
            handler
            for handler in logger.handlers
            if isinstance(handler, logging.StreamHandler)
            and not isinstance(handler, logging.FileHandler)
        ]
        self.shows_everything = settings.verbose or settings.printshellcmds
        for handler in [] if self.shows_everything else self.screens:
            handler.addFilter(self._is_worth_printing)
        logger.addHandler(self)

    def _is_of_users_rule(self, record: logging.LogRecord) -> bool:
        return getattr(record, "rule_name", None) not in self._own_rules

    def emit(self, record: logging.LogRecord) -> None:
        fields = vars(record)
        if (event := fields.get("event")) == LogEvent.JOB_FINISHED:
            self.on_job(event, fields["job_id"])
        elif event in (LogEvent.JOB_INFO, LogEvent.JOB_ERROR):
            self._users_job_failed |= event == LogEvent.JOB_ERROR and self._is_of_users_rule(record)
            self.on_job(event, fields["jobid"])

    def _is_worth_printing(self, record: logging.LogRecord) -> bool:
        event, text = getattr(record, "event", None), str(record.msg)
        if event in _ROUTINE_EVENTS or _ROUTINE_LINES.match(text):
            return False
        if self.bar_is_shown and record.levelno <= logging.INFO:
            return False
        if event in (LogEvent.JOB_INFO, LogEvent.JOB_ERROR):
            return self._is_of_users_rule(record)
        if event == LogEvent.RUN_INFO:  # the table of job counts
            return self._workflow.dryrun
        if rules := _LACKING_METADATA.search(text):
            return not self._own_rules.issuperset(rules[1].split())
        return self._users_job_failed or not _CLOSING_LINES.match(text)
