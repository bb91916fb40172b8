"""Redraw the reference runs that keep tables, with a row for each model and test, but no `rows/`.

These are the runs of `parser.yaml` and `tradeoff.yaml`, which take hours to repeat. A file
`made.json` names the commits that wrote their tables.
"""

import json
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path

import pandas as pd

from syntaxlab.measures.grid.figures.controls import draw_controls
from syntaxlab.measures.grid.figures.mechanism import draw_mechanism
from syntaxlab.measures.recognition.figures.parsing import draw_parsing
from syntaxlab.report.figures.style import Captioned
from syntaxlab.report.figures.writer import save
from syntaxlab.report.sweep import Sweep
from syntaxlab.store.parquet import read_table
from syntaxlab.store.published import files_of

MADE = "made.json"
_SWEEP = Sweep(["study", "source", "model", "length", "depth", "channel", "sample", "seed", "run"])


def _table(folder: Path, name: str) -> pd.DataFrame:
    return read_table(folder / f"tables/{name}.parquet")[0].to_pandas()


def _parsing(folder: Path) -> Captioned:
    return draw_parsing(_table(folder, "parsing"))


def _tradeoff(folder: Path) -> Captioned:
    """Draw the accuracies, with one panel for each pair of studies that test the same models."""
    rows = _table(folder, "tradeoff")
    pairs = rows["study"].str.startswith("ablation").map({True: "ablation", False: "full recipe"})
    return draw_parsing(rows.assign(study=pairs, recipe=rows["model"]))


def _mechanism(folder: Path) -> Captioned:
    tables = (_table(folder, name) for name in ("decoding", "patching", "verdict_steps"))
    return draw_mechanism(_SWEEP, *tables)


def _controls(folder: Path) -> Captioned:
    """Draw the controls, whose table does not record that they were measured on channel 0."""
    return draw_controls(_SWEEP, _table(folder, "alignment_controls").assign(channel=0))


#: For each part, the function that draws each of its figures from the part's folder.
FIGURES: dict[str, dict[str, Callable[[Path], Captioned]]] = {
    "parser": {"parsing": _parsing, "mechanism": _mechanism},
    "tradeoff": {"parsing": _tradeoff, "alignment_controls": _controls},
}


def redraw_figures(folder: Path, output: Path, names: Collection[str]) -> list[Path]:
    """Write these figures of the reference run in `folder` into `output`, and return the files."""
    models, written = list(_table(folder, "runs")["model"].unique()), []
    for name in names:
        files = [output / file for file in files_of(f"figures/{name}")]
        save(partial(FIGURES[folder.name][name], folder), files, models=models)
        written += files
    return written


def provenance(folder: Path) -> pd.DataFrame:
    """Return a row for each commit that wrote some of the tables, with its studies."""
    made = pd.DataFrame(json.loads((folder / MADE).read_text(encoding="utf-8")))
    return made.assign(studies=made["studies"].str.join(", "))
