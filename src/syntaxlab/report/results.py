"""What the measures wrote, as data frames in which each row carries its sweep coordinates."""

import functools
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from syntaxlab.errors import NotApplicable
from syntaxlab.store.parquet import read_table

_LEADING = ("study", "source", "model")
_TRAILING = ("seed", "run")


def _flat(record: Mapping[str, Any]) -> dict[str, Any]:
    return {name: json.dumps(v) if isinstance(v, list | dict) else v for name, v in record.items()}


def _records(records: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    """Whole numbers stay whole beside missing values, and a column of mixed types becomes text."""
    names = dict.fromkeys(name for record in records for name in record)
    columns = {name: pd.array([record.get(name) for record in records]) for name in names}
    frame = pd.DataFrame(columns, index=range(len(records)))
    return frame.astype(dict.fromkeys((n for n in frame if frame[n].dtype == object), "string"))


class Results:
    def __init__(
        self, root: Path, members: Mapping[str, list], choose: Mapping[str, list[str]]
    ) -> None:
        """`members` maps 'study/measure' to its (file, coordinates, settings)."""
        self.root, self.choose = root, choose
        self.chosen_axes = {axis for axes in choose.values() for axis in axes}
        self._members: dict[str, list] = {}
        for key, listed in members.items():
            self._members.setdefault(key.rpartition("/")[2], []).extend(listed)
        places = (where for listed in self._members.values() for _, where, _ in listed)
        names = dict.fromkeys(name for where in places for name in where)
        middle = [name for name in names if name not in _LEADING + _TRAILING]
        self.coordinates = [name for name in (*_LEADING, *middle, *_TRAILING) if name in names]
        self._read = functools.cache(self._gather)

    def _gather(self, measure: str) -> tuple[pd.DataFrame, list[dict[str, Any]]]:
        tables, places, skipped = [], [], []
        for file, where, _ in self._members.get(measure, []):
            table, metadata = read_table(self.root / file)
            if "skipped" in metadata:
                skipped.append({**where, "measure": measure, "reason": metadata["skipped"]})
            elif len(table):
                tables.append(table.replace_schema_metadata())
                places.append(_flat(where))
        if not tables:
            return pd.DataFrame(), skipped
        values = pa.concat_tables(tables, promote_options="permissive").to_pandas()
        where = _records(places).iloc[np.repeat(np.arange(len(tables)), [len(t) for t in tables])]
        shown = [name for name in self.coordinates if name in where and name not in values]
        return pd.concat([where[shown].reset_index(drop=True), values], axis=1), skipped

    def skipped(self) -> list[dict[str, Any]]:
        return [entry for measure in self._members for entry in self._read(measure)[1]]

    @functools.cached_property
    def runs(self) -> pd.DataFrame:
        """Every run with its settings. `chosen` is false where `choose` preferred a rival."""
        frame = self._read("summary")[0]
        if frame.empty:
            return frame
        members = self._members["summary"]
        settings = _records([_flat(settings | where) for _, where, settings in members])
        frame = frame.assign(**settings)  # a study that does not sweep a setting still has a value
        frame["chosen"] = True
        for study, axes in self.choose.items():
            mine = frame[frame["study"] == study].sort_values("validation_loss", kind="stable")
            rivals = [name for name in self.keys(frame) if name not in (*axes, "run")]
            frame.loc[mine.index[mine.duplicated(rivals)], "chosen"] = False
        return frame

    def get(self, measure: str) -> pd.DataFrame:
        """Empty if there is nothing. Runs that `choose` passed over are left out."""
        frame = self.runs if measure == "summary" else self._read(measure)[0]
        if self.choose and "run" in frame:
            chosen = self.runs.loc[self.runs["chosen"], ["study", "run"]].drop_duplicates()
            frame = frame.merge(chosen, on=["study", "run"])
        return frame.copy()

    def __getitem__(self, measure: str) -> pd.DataFrame:
        if (frame := self.get(measure)).empty:
            reasons = dict.fromkeys(entry["reason"] for entry in self._read(measure)[1])
            why = "; ".join(list(reasons)[:3])
            raise NotApplicable(why or f"no study has results for {measure}")
        return frame

    def keys(self, frame: pd.DataFrame, without: Iterable[str] = ()) -> list[str]:
        """The coordinates that a frame has."""
        return [name for name in self.coordinates if name in frame and name not in without]

    def each(
        self, frame: pd.DataFrame, *also: str, without: Iterable[str] = ()
    ) -> Iterator[tuple[dict[str, Any], pd.DataFrame]]:
        """The rows at each point of the sweep, with that point's coordinates."""
        keys = list(dict.fromkeys([*self.keys(frame, without), *also]))
        for values, rows in frame.groupby(keys, dropna=False, sort=False):
            yield dict(zip(keys, values, strict=True)), rows

    def replicates(self, frame: pd.DataFrame) -> list[str]:
        """The coordinates that only repeat an experiment: seeds, and the axes of `choose`."""
        repeats = {*_TRAILING, *self.chosen_axes}
        return [name for name in self.keys(frame) if name in repeats or name.endswith("_seed")]

    def labels(self, frame: pd.DataFrame, without: Iterable[str] = ()) -> pd.Series:
        """A name for each row's series, from as few coordinates as tell the series apart."""

        def distinct(names: list[str]) -> int:
            return len(frame.drop_duplicates(names)) if names else 1

        keys = self.keys(frame, {"study", *without, *self.replicates(frame)})
        used: list[str] = []
        for name in sorted(keys, key=lambda name: name == "P"):
            if distinct([*used, name]) > distinct(used):
                used.append(name)
        if distinct(self.keys(frame, ["study"])) > distinct(self.keys(frame, ["study", "run"])):
            used.insert(0, "study")  # runs differ in a setting that no study sweeps
        used = used or sorted({"model", "source"} & set(keys))[:1]

        def label(values: tuple) -> str:
            parts = [
                str(v) if n in _LEADING else f"{n} = {v}"
                for n, v in zip(used, values, strict=True)
                if not pd.isna(v)
            ]
            return ", ".join(parts)

        rows = frame[used].itertuples(index=False)
        return pd.Series(list(map(label, rows)) if used else "", frame.index)
