"""What the measures wrote, as data frames in which each row carries its sweep coordinates."""

import functools
import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from syntaxlab.errors import NotApplicable
from syntaxlab.store import Record
from syntaxlab.store.columns import OF_MEASURE, published_names
from syntaxlab.store.parquet import read_table
from syntaxlab.store.schema import from_rows
from syntaxlab.store.summary import SUMMARY

_LEADING = ("study", "source", "model")
_TRAILING = ("seed", "run")
_TRAITS = ["builtin_source", "builtin_model", "given"]  # by which claims find their runs


def _flat(record: Record) -> dict[str, Any]:
    return {name: json.dumps(v) if isinstance(v, list | dict) else v for name, v in record.items()}


def _records(records: Sequence[Record]) -> pd.DataFrame:
    """Whole numbers stay whole beside missing values, and a column of mixed types becomes text."""
    names = dict.fromkeys(name for record in records for name in record)
    columns = {name: pd.array([record.get(name) for record in records]) for name in names}
    frame = pd.DataFrame(columns, index=range(len(records)))
    return frame.astype(dict.fromkeys((n for n in frame if frame[n].dtype == object), "string"))


class Output(NamedTuple):
    file: str
    coordinates: Record
    settings: Record


class Results:
    def __init__(
        self,
        root: Path,
        outputs: Mapping[str, Iterable[Sequence[Any]]],
        choose: Mapping[str, list[str]],
        own: Collection[str] = (),
        published: Mapping[str, Record] | None = None,
    ) -> None:
        """`outputs` are by 'study/measure'. `own` names a user's measures."""
        self.root, self.choose, self._own, self._published = root, choose, own, published or {}
        self.under_way = False  # so what is absent has not failed, but is still to come
        self.chosen_axes = {axis for axes in choose.values() for axis in axes}
        self.outputs: dict[str, list[Output]] = {}
        for key, listed in outputs.items():
            self.outputs.setdefault(key.rpartition("/")[2], []).extend(map(Output._make, listed))
        names = dict.fromkeys(name for each in self._all() for name in each.coordinates)
        middle = [name for name in names if name not in _LEADING + _TRAILING]
        self.coordinates = [name for name in (*_LEADING, *middle, *_TRAILING) if name in names]
        self._read = functools.cache(self._gather)

    def only(self, outputs: Mapping[str, list[Output]]) -> "Results":
        """From outputs by measure."""
        studies = {each.coordinates["study"] for listed in outputs.values() for each in listed}
        choose = {study: axes for study, axes in self.choose.items() if study in studies}
        part = Results(self.root, outputs, choose, self._own, self._published)
        part.under_way = self.under_way
        return part

    def of_studies(self, studies: Collection[str]) -> "Results":
        return self.only(
            {
                measure: [each for each in listed if each.coordinates["study"] in studies]
                for measure, listed in self.outputs.items()
            }
        )

    @property
    def fate(self) -> str:
        """Of what is absent."""
        return "are not done" if self.under_way else "failed"

    def _all(self) -> Iterator[Output]:
        return (each for listed in self.outputs.values() for each in listed)

    @functools.cached_property
    def _absent(self) -> set[str]:
        return {each.file for each in self._all() if not (self.root / each.file).exists()}

    def missing(self) -> list[Record]:
        """The coordinates of each result whose job failed, with its `measure`."""
        return [
            {**each.coordinates, "measure": measure}
            for measure, listed in self.outputs.items()
            for each in listed
            if each.file in self._absent
        ]

    def _table(self, measure: str, file: str) -> tuple[pa.Table, Record]:
        if file in self._absent:
            status = {"status": "pending" if self.under_way else "failed"}
            return from_rows([status] if measure == "summary" else [], SUMMARY), {}
        table, metadata = read_table(self.root / file)
        if measure in self._own:
            table = table.rename_columns([OF_MEASURE + name for name in table.column_names])
        return table.replace_schema_metadata(), metadata

    def _gather(self, measure: str) -> tuple[pd.DataFrame, list[Record]]:
        tables, places = [], []
        skipped: list[Record] = []
        for file, where, _ in self.outputs.get(measure, []):
            table, metadata = self._table(measure, file)
            if "skipped" in metadata:
                skipped.append({**where, "measure": measure, "reason": metadata["skipped"]})
            elif len(table):
                tables.append(table)
                places.append(_flat(where))
        if not tables:
            return pd.DataFrame(), skipped
        where = _records(places).iloc[np.repeat(np.arange(len(tables)), [len(t) for t in tables])]
        if measure == "summary":
            tables.append(SUMMARY.empty_table())  # so that every column is there
        values = pa.concat_tables(tables, promote_options="permissive").to_pandas()
        shown = [name for name in self.coordinates if name in where and name not in values]
        return pd.concat([where[shown].reset_index(drop=True), values], axis=1), skipped

    def skipped(self) -> list[Record]:
        return [entry for measure in self.outputs for entry in self._read(measure)[1]]

    @functools.cached_property
    def _builtins(self) -> dict[tuple[str, str, str], str | None]:
        return {
            (part, each.coordinates["study"], each.coordinates[part]): each.settings[trait]
            for each in self._all()
            for part, trait in (("source", "builtin_source"), ("model", "builtin_model"))
            if trait in each.settings
        }

    def builtin(self, part: str, where: Record) -> str | None:
        """The built-in `source` or `model` that a row has, whatever its study calls it."""
        return self._builtins.get((part, where["study"], where[part]))

    def published(self, quantity: str, where: Record, *settings: object) -> Any:
        """A paper's value for a row's source and any model, or NaN."""
        parts = [self.builtin(part, where) for part in ("source", "model") if part in where]
        key = " ".join(map(str, [*parts, *settings]))
        return self._published.get(quantity, {}).get(key, np.nan)

    @functools.cached_property
    def runs(self) -> pd.DataFrame:
        """Every run with its settings. `chosen` is false where `choose` preferred a rival."""
        frame = self._read("summary")[0]
        if frame.empty:
            return frame
        records = [_flat({**each.settings, **each.coordinates}) for each in self.outputs["summary"]]
        settings = _records(records).drop(columns=_TRAITS)
        frame = frame.assign(**settings)  # a study that does not sweep a setting still has a value
        if (fitted := frame["budget_width"]).notna().any():
            frame["width"] = fitted.fillna(frame.get("width", np.nan)).astype("Int64")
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
            failed = any(each.file in self._absent for each in self.outputs.get(measure, []))
            cause = (
                f"the jobs for {measure} {self.fate}"
                if failed
                else f"no study has results for {measure}"
            )
            raise NotApplicable(why or cause)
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

    def unswept(self, frame: pd.DataFrame) -> list[str]:
        """The coordinates that follow from a row's study, source and model."""
        groups = frame.groupby([name for name in _LEADING if name in frame])
        return [name for name in self.keys(frame, _LEADING) if groups[name].nunique().max() < 2]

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
        names = published_names(self.coordinates)

        def label(values: tuple) -> str:
            parts = [
                str(v) if n in _LEADING else f"{names[n]} = {v}"
                for n, v in zip(used, values, strict=True)
                if not pd.isna(v)
            ]
            return ", ".join(parts)

        rows = frame[used].itertuples(index=False)
        return pd.Series(list(map(label, rows)) if used else "", frame.index)
