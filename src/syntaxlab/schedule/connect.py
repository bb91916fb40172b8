"""The one function that the Snakefile calls."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from syntaxlab.errors import InputError
from syntaxlab.schedule import PLAN
from syntaxlab.schedule.wiring import NodeContext

#: Snakemake reads a module's Snakefile once for each `use rule` statement, but one plan serves all.
_connected: dict[int, tuple[NodeContext, dict[str, Any]]] = {}


def _plan_for(workflow: Any, config: dict[str, Any], home: Path) -> NodeContext:
    if not workflow.is_main_process:
        folder = Path(unquote(os.environ[PLAN]))
        return NodeContext(workflow, folder.parents[1], folder)
    from syntaxlab.schedule.planner import Planner, short_errors

    with short_errors():
        return Planner(workflow, config, home)


def connect(workflow: Any, config: dict[str, Any]) -> NodeContext:
    """Plan the jobs for Snakemake's `workflow`, and return the object that the rules read.

    On a cluster node, the stored plan is loaded instead. `config` is updated in place with the full
    config, including defaults.
    """
    if id(workflow) not in _connected:
        home = Path(str(workflow.current_basedir))
        _connected[id(workflow)] = _plan_for(workflow, config, home), config
    plan, first_config = _connected[id(workflow)]
    if config and config is not first_config:
        raise InputError("a workflow can use syntaxlab with one config only. Add studies to it.")
    config.update(plan.context.config)
    return plan
