"""Merge the tables of a preset whose studies are run a few at a time."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow as pa

from syntaxlab.measures.grid.figures.mechanism import draw_mechanism
from syntaxlab.measures.recognition.figures.parsing import draw_parsing
from syntaxlab.papers.wei2026.figures.readings import draw
from syntaxlab.report.figures.style import Captioned
from syntaxlab.report.figures.writer import save
from syntaxlab.report.sweep import Sweep
from syntaxlab.store.parquet import read_table, write_table


def _coordinates(table: pd.DataFrame) -> list[str]:
    """Return the names of the columns that identify a trained model in a results table.

    These are the columns up to and including `run`, such as the study, model and seed. A table with
    no column `run` has none.
    """
    return list(table.loc[:, :"run"]) if "run" in table else []


def _draw_mechanism(*tables: pd.DataFrame) -> Captioned:
    """Draw the figure `mechanism`, on how trained NCAs compute, from its three results tables."""
    names = dict.fromkeys(name for table in tables for name in _coordinates(table))
    return draw_mechanism(Sweep(list(names)), *tables)


#: The figures that are drawn again from the merged tables. The others show the latest studies.
_REDRAWN: dict[str, tuple[Callable[..., Captioned], list[str]]] = {
    "readings": (draw, ["readings"]),
    "parsing": (draw_parsing, ["parsing"]),
    "mechanism": (_draw_mechanism, ["decoding", "patching", "verdict_steps"]),
}


def _read(path: Path) -> pd.DataFrame:
    """Return the table at `path`, or an empty one if the file does not exist."""
    return read_table(path)[0].to_pandas() if path.exists() else pd.DataFrame({"claim": []})


def _better_tested(new: Path, old: Path) -> pd.Index:
    """Return the published claims that are tested at least as often in folder `new` as in `old`.

    A claim is a paper's finding that the project tries to reproduce. Each row of a folder's
    `readings.parquet` counts as one test: it checks a claim with one seed, under one interpretation
    of the paper's methods.
    """
    ours, theirs = (_read(each / "readings.parquet")["claim"].value_counts() for each in (new, old))
    return ours.index[ours >= theirs.reindex(ours.index, fill_value=0)]


def merge_tables(tables: list[Path], to: Path, studies: list[str]) -> None:
    """Merge new results tables into the folder `to`, and redraw the figures that span studies.

    In most tables, the new rows of `studies` (named experiments) replace those studies' old rows.
    Tables that test published claims are merged claim by claim instead. A claim's new rows replace
    its old rows, unless the old results hold more tests of that claim.
    """
    won = _better_tested(tables[0].parent, to)
    order = {text: k for k, text in enumerate(_read(to / "claims.parquet")["claim"])}
    for path in tables:
        table, metadata = read_table(path)
        new, old = table.to_pandas(), _read(to / path.name)
        if len(old) and "claim" in new:
            new = pd.concat([old[~old["claim"].isin(won)], new[new["claim"].isin(won)]])
            new = new.sort_values("claim", key=lambda claims: claims.map(order), kind="stable")
        elif len(old):
            names = [name for table in (old, new) for name in _coordinates(table) if name != "run"]
            new = pd.concat([old[~old["study"].isin(studies)], new[new["study"].isin(studies)]])
            new = new[list(dict.fromkeys([*names, *new]))]
        write_table(to / path.name, pa.Table.from_pandas(new, preserve_index=False), metadata)
    for name, (drawing, reads) in _REDRAWN.items():
        frames = [_read(to / f"{table}.parquet") for table in reads]
        if len(frames[0]):
            save(partial(drawing, *frames), [to.parent / f"figures/{name}.png"])
