"""Commands that compare results with the committed reference results, and that refresh those."""

import json
import shutil
import subprocess
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from syntaxlab.errors import InputError
from syntaxlab.schedule.launch import snakemake
from syntaxlab.store.home import HOME, REFERENCE

DEFAULT = "default"
#: The parts of the reference results, one for config.yaml and one for each preset. Each maps the
#: studies whose NCA weights are committed to the name of their folder.
PARTS: dict[str, dict[str, str]] = {
    DEFAULT: {"main": "paper"},
    "tradeoff": {"both_nested": "seed{seed}"},
    "wei2026": {},
    "language_models": {},
    "comparison": {},
    "parser": {"arithmetic": "parser{seed}", "dyck2": "dyck2_{seed}"},
}
#: A preset's part leaves out the tables that have a row for each string or cell.
_BULKY = "*_strings.parquet", "grids.parquet", "attention.parquet"


def compare(
    results: Annotated[Path, Argument(help="A results folder.")] = Path("results"),
    reference: Annotated[Path, Option(help="The folder to compare it with.")] = REFERENCE,
) -> None:
    """Check whether your results confirm the same published claims as the reference results.

    Each claim is printed with both verdicts. The exit status is 1 if any verdicts differ.
    """
    from syntaxlab.api import load_table
    from syntaxlab.report.comparison import DIFFERS, compare_claims

    table = compare_claims(load_table("claims", results), load_table("claims", reference))
    for row in table.itertuples():
        print(f"{row.outcome:13} {row.yours:28} {row.reference:28} {row.claim}")
    counts = table["outcome"].value_counts()
    print(", ".join(f"{count} {outcome}" for outcome, count in counts.items()))
    raise typer.Exit(int((table["outcome"] == DIFFERS).any()))


def _commit() -> str:
    """Return the project's current Git commit, or "" if the project is not a Git checkout.

    The suffix "-dirty" is added if there are uncommitted changes.
    """
    command = ["git", "-C", str(HOME), "describe", "--always", "--dirty", "--abbrev=40"]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()


def _record(to: Path, studies: list[str], commit: str) -> None:
    """Record in `to/made.json` the Git commit and processor that produced the studies' results.

    `studies` names the experiments that were run. An empty list stands for all of them, and
    replaces the earlier records.
    """
    from syntaxlab.store.provenance import cpu_name

    path = to / "made.json"
    earlier = json.loads(path.read_text()) if studies and path.exists() else []
    for run in earlier:
        run["studies"] = [study for study in run["studies"] if study not in studies]
    made = {"studies": studies or ["all"], "commit": commit, "processor": cpu_name()}
    runs = [run for run in [*earlier, made] if run["studies"]]
    path.write_text(json.dumps(runs, indent=1) + "\n")


def _refresh(part: str, studies: list[str]) -> None:
    """Run the config named `part`, and copy its output into the committed reference results.

    `part` names the default config or a bundled preset. If `studies` is not empty, only those
    experiments are run. Tables, PNG figures and the config are copied. A model's weights are copied
    only if the reference lacks them.
    """
    from syntaxlab.api import load_table
    from syntaxlab.cli.merging import merge_tables
    from syntaxlab.models.specs import MODELS
    from syntaxlab.report.summary import summary_page
    from syntaxlab.spec.abilities import GRID

    folder, preset = Path("" if part == DEFAULT else part), f"workflow/presets/{part}.yaml"
    results, to, commit = "results" / folder, REFERENCE / folder, _commit()
    arguments = [] if part == DEFAULT else ["--configfile", preset]
    command, environment = snakemake(arguments + ["--config", f"run={studies}"] * bool(studies))
    if code := subprocess.run(command, env=environment, check=False).returncode:
        raise typer.Exit(code)
    for kind in [] if studies else ["tables", "figures"]:
        shutil.rmtree(to / kind, ignore_errors=True)
    config = HOME / ("config.yaml" if part == DEFAULT else preset)
    copies = {to / path.relative_to(results): path for path in results.glob("figures/**/*.png")}
    for run in load_table("runs", results).itertuples():
        if (name := PARTS[part].get(run.study)) and GRID in MODELS[run.kind].offers:
            model = REFERENCE / "models" / name.format(seed=run.seed) / "weights.parquet"
            copies |= {} if model.exists() else {model: results / run.run / model.name}
    for target, source in (copies | {to / config.name: config}).items():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
    tables = results.glob("tables/*.parquet")
    kept = [path for path in tables if part == DEFAULT or not any(map(path.match, _BULKY))]
    merge_tables(kept, to / "tables", studies)
    _record(to, studies, commit)
    (to / "README.md").write_text(summary_page(to, config.name), encoding="utf-8")


def reference(
    parts: Annotated[
        list[str] | None,
        Argument(help=f"The parts to refresh, from {', '.join(PARTS)}. By default, the first two."),
    ] = None,
    tradeoff: Annotated[bool, Option(help="With no parts named, refresh tradeoff too.")] = True,
    study: Annotated[
        list[str] | None,
        Option(help="Run only this study, and keep the others' results. May be repeated."),
    ] = None,
) -> None:
    """Run bundled configs again, and update the project's own results in results/reference.

    These reference results are kept in Git, for users to compare their results with. They are
    divided into parts, one for config.yaml and one for each of several presets (bundled configs).
    """
    if unknown := set(parts or []) - set(PARTS):
        raise InputError(f"there is no part {min(unknown)!r}. Choose from {', '.join(PARTS)}.")
    for part in parts or [DEFAULT, "tradeoff"][: 1 + tradeoff]:
        _refresh(part, study or [])
