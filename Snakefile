"""Data → training → measures → tables and figures → report. `docs/architecture.md` explains it."""

import os
import sys
from pathlib import Path

if not workflow.is_main_process:  # on a cluster node, use the code that was frozen with the plan
    sys.path.insert(0, os.environ["SYNTAXLAB_CODE"])

from syntaxlab.schedule.connect import connect

plan = connect(workflow, Path(workflow.basedir, "config.yaml"))


rule all:
    input:
        lambda wildcards: plan.everything(),


include: "workflow/rules/data.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/measure.smk"
include: "workflow/rules/report.smk"


onstart:
    plan.start()


onsuccess:
    plan.finish()


onerror:
    plan.finish()
