"""Data → training → measures → tables and figures → report.

`docs/architecture.md` explains it, and `docs/own-rules.md` shows how to add rules of your own.
"""

import os
import sys
from urllib.parse import unquote

if not workflow.is_main_process:  # on a cluster node, use the code that was frozen with the plan
    sys.path.insert(0, unquote(os.environ["SYNTAXLAB_CODE"]))

from syntaxlab.schedule.connect import connect

plan = connect(workflow, config)


# The main process sets these two itself. Declaring them passes them to jobs on any cluster.
envvars:
    "SYNTAXLAB_PLAN",
    "SYNTAXLAB_CODE",


rule all:
    input:
        lambda wildcards: plan.everything(),


include: "workflow/rules/data.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/measure.smk"
include: "workflow/rules/report.smk"
