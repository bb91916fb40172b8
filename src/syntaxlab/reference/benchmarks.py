"""Keep the benchmarks' results as a committed table, with a row for each benchmark."""

import json
from collections.abc import Iterable
from pathlib import Path

from syntaxlab.bench.timing import Result
from syntaxlab.report.export import markdown, number
from syntaxlab.store.parquet import read_table, write_table
from syntaxlab.store.provenance import cpu_name
from syntaxlab.store.schema import from_rows, schema

_COLUMNS = schema(
    "name:str ours_s:float baseline_s:float speedup:float details:str commit:str processor:str"
)
_INTRODUCTION = """# Benchmarks

`syntaxlab bench --record` wrote this page from `tables/benchmarks.parquet`. Times are in seconds,
and `speedup` is the baseline's time divided by ours. [The manual](../../../docs/performance.md)
says what each benchmark does and what its baseline is.

"""


def _in_words(details: str) -> str:
    return "; ".join(f"{name} = {number(value)}" for name, value in json.loads(details).items())


def record(results: Iterable[Result], folder: Path, commit: str) -> None:
    """Store the results in `folder`, replacing those of the same benchmarks, and write its page."""
    path = folder / "tables/benchmarks.parquet"
    rows = {row["name"]: row for row in read_table(path)[0].to_pylist()} if path.exists() else {}
    for result in results:
        details = {name: value for name, value in result.items() if name not in _COLUMNS.names}
        made = {"details": json.dumps(details), "commit": commit, "processor": cpu_name()}
        rows[result["name"]] = result | made
    write_table(path, table := from_rows(rows.values(), _COLUMNS), {})
    frame = table.to_pandas()
    page = _INTRODUCTION + markdown(frame.assign(details=frame["details"].map(_in_words)))
    (folder / "README.md").write_text(page, encoding="utf-8")
