"""The one function that the Snakefile calls."""

import os
from pathlib import Path
from typing import Any

from syntaxlab.schedule import PLAN
from syntaxlab.schedule.wiring import NodeContext


def connect(workflow: Any, defaults: Path) -> NodeContext:
    if not workflow.is_main_process:
        return NodeContext(workflow, Path(os.environ[PLAN]).parents[1])
    from syntaxlab.schedule.planner import Planner, plainly

    with plainly():
        return Planner(workflow, defaults)
