"""A preset's tables from runs of some of its studies at a time."""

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
from syntaxlab.store.parquet import read_table, write_table

#: Figures that are drawn again from the merged tables. Others show the last studies run.
_REDRAWN: dict[str, tuple[Callable[..., Captioned], list[str]]] = {
    "readings": (draw, ["readings"]),
    "parsing": (draw_parsing, ["parsing"]),
    "mechanism": (draw_mechanism, ["decoding", "patching", "verdict_steps"]),
}


def _read(path: Path) -> pd.DataFrame:
    return read_table(path)[0].to_pandas() if path.exists() else pd.DataFrame({"claim": []})


def _better_tested(new: Path, old: Path) -> pd.Index:
    """The claims for which the new run has at least as many readings and seeds."""
    ours, theirs = (_read(each / "readings.parquet")["claim"].value_counts() for each in (new, old))
    return ours.index[ours >= theirs.reindex(ours.index, fill_value=0)]


def merge_tables(tables: list[Path], to: Path, studies: list[str]) -> None:
    """Rows of those studies replace the ones kept. A claim comes whole from one run."""
    won = _better_tested(tables[0].parent, to)
    order = {text: k for k, text in enumerate(_read(to / "claims.parquet")["claim"])}
    for path in tables:
        table, metadata = read_table(path)
        new, old = table.to_pandas(), _read(to / path.name)
        if len(old) and "claim" in new:
            new = pd.concat([old[~old["claim"].isin(won)], new[new["claim"].isin(won)]])
            new = new.sort_values("claim", key=lambda claims: claims.map(order), kind="stable")
        elif len(old):
            new = pd.concat([old[~old["study"].isin(studies)], new[new["study"].isin(studies)]])
        write_table(to / path.name, pa.Table.from_pandas(new, preserve_index=False), metadata)
    for name, (drawing, reads) in _REDRAWN.items():
        frames = [_read(to / f"{table}.parquet") for table in reads]
        if len(frames[0]):
            save(partial(drawing, *frames), [to.parent / f"figures/{name}.png"])
