"""Plans and runs made in this process, with no Snakemake."""

from pathlib import Path

import pandas as pd
import yaml

from syntaxlab.config.document import read_document
from syntaxlab.jobs import publish as publishing
from syntaxlab.jobs.pack import run_pack
from syntaxlab.plan.build import build_plan
from syntaxlab.report.results import Results
from syntaxlab.schedule.freeze import freeze, plan_folder
from syntaxlab.schedule.packs import schedule
from syntaxlab.schedule.records import packs_among
from syntaxlab.training.run import Run

TOP = Path(__file__).parents[2]
TINY = {
    "source": "arithmetic",
    "model": "nca",
    "width": 4,
    "steps": 4,
    "held_out": 8,
    "makes": ["runs"],
}


def plan_of(folder, config=None, **study):
    """Return the plan for the text of a config, or for the settings of its one study."""
    path = folder / "c.yaml"
    path.write_text(config or yaml.safe_dump({"studies": {"mine": study}}), encoding="utf-8")
    return build_plan(read_document([path], {"results": str(folder / "results")}))


def compute(plan, whole=True):
    """Compute the plan's units, and return their results. If `whole`, none may fail."""
    plan.inputs.write(plan.root)
    for pack in packs_among(schedule(plan)):
        assert run_pack(plan.root, pack) or not whole
    return results_of(plan)


def publish(plan, name):
    """Compute the plan, and return the table of that name or the text of the "report"."""
    compute(plan)
    jobs = schedule(plan)
    freeze(plan, jobs, folder := plan_folder(plan, jobs))
    for each in plan.publications if name == "report" else [f"tables/{name}"]:
        publishing.publish(folder, jobs[each])
    if name == "report":
        return (plan.root / "report.html").read_text(encoding="utf-8")
    return pd.read_parquet(plan.root / f"tables/{name}.parquet")


def results_of(plan):
    outputs = {
        f"{study}/{measure}": [output[1:] for output in listed]
        for study, each in plan.outputs.items()
        for measure, listed in each.items()
    }
    settings = plan.publications["report"].settings
    return Results(plan.root, outputs, settings["choose"], settings["own"], settings["published"])


def trained(folder, **study):
    """Return a run of `TINY` with these changes. A setting given as None is left out."""
    settings = {name: value for name, value in (TINY | study).items() if value is not None}
    results = compute(plan_of(folder, **settings))
    return Run(results.root / results.runs["run"][0])
