"""Plans and runs made in this process, with no Snakemake."""

from pathlib import Path

import yaml

from syntaxlab.jobs.pack import run_pack
from syntaxlab.plan.build import build_plan
from syntaxlab.plan.document import read_document
from syntaxlab.plan.schedule import schedule
from syntaxlab.report.results import Results
from syntaxlab.training.run import Run

TOP = Path(__file__).parents[1]
TINY = {
    "source": "arithmetic",
    "model": "nca",
    "width": 4,
    "steps": 4,
    "held_out": 8,
    "makes": ["runs"],
}


def plan_of(folder, config=None, **study):
    """From the text of a config, or the settings of its one study."""
    path = folder / "c.yaml"
    path.write_text(config or yaml.safe_dump({"studies": {"mine": study}}), encoding="utf-8")
    return build_plan(read_document([path], {"results": str(folder / "results")}))


def compute(plan):
    plan.inputs.write(plan.root)
    for name, job in schedule(plan).items():
        if name not in plan.publications:
            assert run_pack(plan.root, vars(job))
    members = {
        f"{study}/{measure}": [m[1:] for m in listed]
        for study, each in plan.members.items()
        for measure, listed in each.items()
    }
    return Results(plan.root, members, plan.publications["report"].settings["choose"])


def trained(folder, **study):
    results = compute(plan_of(folder, **TINY | study))
    return Run(results.root / results.runs["run"][0])
