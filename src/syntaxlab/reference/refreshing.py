"""Bring one part of the reference results up to date: run, keep the rows, and redraw."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from syntaxlab.models.specs import MODELS
from syntaxlab.reference.collecting import clean_commit, commit_behind, finished_measurements
from syntaxlab.reference.from_tables import MADE
from syntaxlab.reference.page import summary_page
from syntaxlab.reference.palette import copy_in_256_colours
from syntaxlab.reference.parts import DEFAULT, Part
from syntaxlab.reference.redrawing import has_layout, has_only_tables, redraw
from syntaxlab.reference.rows import ROWS
from syntaxlab.reference.updating import ReferenceRun
from syntaxlab.schedule.launch import snakemake
from syntaxlab.spec.abilities import GRID
from syntaxlab.store.home import HOME, REFERENCE

#: A preset's folder leaves out these tables, which repeat the stored rows of each string or cell.
_BULKY = "*_strings.parquet", "grids.parquet", "attention.parquet", "*_items.parquet"


def _run_studies(part: Part, studies: list[str]) -> int:
    """Run the workflow on these studies of the part's config, and return its exit status."""
    clean_commit(HOME)
    overlays = [word for path in part.configs[1:] for word in ("--configfile", str(path))]
    command, environment = snakemake([*overlays, "--config", f"run={studies}"])
    return subprocess.run(command, env=environment, check=False).returncode


def _keep_models(part: Part, reference: ReferenceRun, results: Path) -> None:
    """Copy the weights of the part's NCAs from `results`, unless they are committed already."""
    for study in part.models.keys() & reference.plan.outputs.keys():
        for _, file, where, settings in reference.plan.outputs[study]["summary"]:
            if file in reference.measured and GRID in MODELS[settings["kind"]].offers:
                trained = results / str(reference.measured[file].run) / "weights.parquet"
                kept = HOME / REFERENCE / "models" / part.models[study].format(seed=where["seed"])
                if trained.exists() and not kept.exists():
                    kept.mkdir(parents=True)
                    shutil.copyfile(trained, kept / trained.name)


def show(part: Part) -> None:
    """Replace the part's tables, PNG figures, config and page with those of its stored rows.

    A part that has only tables keeps them, and keeps the config that made them.
    """
    config = part.configs[-1]
    with tempfile.TemporaryDirectory() as scratch:
        redraw(part.folder, drawn := Path(scratch))
        tables = drawn.glob("tables/*.parquet")
        kept = [path for path in tables if part.name == DEFAULT or not any(map(path.match, _BULKY))]
        shutil.rmtree(part.folder / "figures", ignore_errors=True)
        if has_layout(part.folder):
            shutil.rmtree(part.folder / "tables", ignore_errors=True)
            (part.folder / MADE).unlink(missing_ok=True)
            shutil.copyfile(config, part.folder / config.name)
        for path in *kept, *drawn.glob("figures/**/*.png"):
            (target := part.folder / path.relative_to(drawn)).parent.mkdir(
                parents=True, exist_ok=True
            )
            (copy_in_256_colours if path.suffix == ".png" else shutil.copyfile)(path, target)
    (part.folder / "README.md").write_text(summary_page(part.folder, config.name), encoding="utf-8")


def refresh(part: Part, studies: list[str], results: Path | None, run: bool, forget: bool) -> int:
    """Add measurements to a part of the reference results, and redraw it. Return an exit status.

    The measurements come from the folder `results` if one is given. Otherwise, if `run` is true,
    the workflow runs `studies`, or else those that are unfinished. `forget` allows deleting stored
    measurements that the config no longer plans.
    """
    reference, status = ReferenceRun(part.folder, part.configs, forget), 0
    if not results and run and (studies := studies or reference.unfinished()):
        status, results = _run_studies(part, studies), reference.plan.root
    if results:
        reference.add(finished_measurements(results, commit_behind(results)))
        _keep_models(part, reference, results)
    if reference.measured or (part.folder / ROWS).exists():
        reference.save()
    if has_layout(part.folder) or has_only_tables(part.folder):
        show(part)
    unfinished = ", ".join(reference.unfinished())
    lacks = f"still lacks the rows of {unfinished}" if unfinished else "is complete"
    print(f"{part.name} {lacks}.")
    return status
