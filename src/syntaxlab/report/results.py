"""Read the measures' files as data frames in which each row has its coordinates in the sweep."""

import functools
import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from syntaxlab.errors import NotApplicable
from syntaxlab.report.sweep import VARIED, Sweep
from syntaxlab.store import Record
from syntaxlab.store.columns import OF_MEASURE, OF_RUN
from syntaxlab.store.parquet import read_table
from syntaxlab.store.schema import from_rows
from syntaxlab.store.summary import SUMMARY

_LEADING = ("study", "source", "model")
_TRAILING = ("seed", "run")
_TRAITS = ["builtin_source", "builtin_model", "given"]  # claims find their runs by these


def _flat(record: Record) -> dict[str, Any]:
    """Return the record with its lists and dicts written as JSON, so that each fits in a cell."""
    return {name: json.dumps(v) if isinstance(v, list | dict) else v for name, v in record.items()}


def _records(records: Sequence[Record]) -> pd.DataFrame:
    """Return the dicts as a data frame, with a row for each.

    A column of integers stays integer even if values are missing. One of mixed types becomes text.
    """
    names = dict.fromkeys(name for record in records for name in record)
    columns = {name: pd.array([record.get(name) for record in records]) for name in names}
    frame = pd.DataFrame(columns, index=range(len(records)))
    return frame.astype(dict.fromkeys((n for n in frame if frame[n].dtype == object), "string"))


class Output(NamedTuple):
    """One file of results, with the settings that made it.

    Its `coordinates` (study, source, model, seed and swept settings) become columns of its rows.
    """

    file: str
    coordinates: Record
    settings: Record


def _unswept_settings(outputs: Mapping[str, list[Output]]) -> dict[tuple[Any, ...], Record]:
    """Map each (study, data source, model) to the settings that produced its results.

    `outputs` lists the result files of each measure. A setting that takes several values in a sweep
    has the placeholder `VARIED`. The model is None for measures of a grammar or corpus that use no
    model. The settings that the user's config gives come before those left at their defaults.
    """
    groups = defaultdict(list)
    for measure, listed in outputs.items():
        for _, where, settings in listed:
            if measure == "summary" or "run" not in where:
                groups[where["study"], where.get("source"), where.get("model")].append(settings)
    return {
        place: _flat(
            {
                name: first[name] if all(s.get(name) == first[name] for s in rest) else VARIED
                for name in (*first.get("given", {}), *first)
                if name not in _TRAITS and first.get(name) is not None
            }
        )
        for place, (first, *rest) in groups.items()
    }


class Results(Sweep):
    """The results of some studies. Every table, figure and claim reads them through this class."""

    def __init__(
        self,
        root: Path,
        outputs: Mapping[str, Iterable[Sequence[Any]]],
        choose: Mapping[str, list[str]],
        own: Collection[str] = (),
        published: Mapping[str, Record] | None = None,
    ) -> None:
        """Describe the results in the folder `root`, without reading them yet.

        `outputs` lists the files of each 'study/measure'. `choose` gives the hyperparameters that
        each study selects by validation loss, `own` names the user's own measures, and `published`
        holds the values that the replicated papers report.
        """
        self.root, self._own, self._published = root, own, published or {}
        self.under_way = False  # if true, a missing result is still to come, unless it is lost
        self.lost: Collection[str] = ()  # the missing files whose work is known to have failed
        self.outputs: dict[str, list[Output]] = {}
        for key, listed in outputs.items():
            self.outputs.setdefault(key.rpartition("/")[2], []).extend(map(Output._make, listed))
        names = dict.fromkeys(name for each in self._all() for name in each.coordinates)
        middle = [name for name in names if name not in _LEADING + _TRAILING]
        coordinates = [name for name in (*_LEADING, *middle, *_TRAILING) if name in names]
        super().__init__(coordinates, choose, _unswept_settings(self.outputs))
        self._read = functools.cache(self._gather)

    def only(self, outputs: Mapping[str, list[Output]]) -> "Results":
        """Return the results of only these files, which are listed by measure."""
        studies = {each.coordinates["study"] for listed in outputs.values() for each in listed}
        choose = {study: axes for study, axes in self.choose.items() if study in studies}
        part = type(self)(self.root, outputs, choose, self._own, self._published)
        part.under_way, part.lost = self.under_way, self.lost
        return part

    def of_studies(self, studies: Collection[str]) -> "Results":
        """Return the results of only these studies."""
        return self.only(
            {
                measure: [each for each in listed if each.coordinates["study"] in studies]
                for measure, listed in self.outputs.items()
            }
        )

    def of_measures(self, *measures: str) -> "Results":
        """Return the results of only these measures, together with the training runs' summaries."""
        return self.only({name: self.outputs.get(name, []) for name in (*measures, "summary")})

    def is_pending(self, file: str) -> bool:
        """Return whether a missing file of results is still to come, and has not failed."""
        return self.under_way and file not in self.lost

    @property
    def fate(self) -> str:
        """Return the phrase that notices use for the missing results, such as 'are not done'."""
        fates = {"are not done" if self.is_pending(file) else "failed" for file in self._absent}
        return " or ".join(sorted(fates, reverse=True))

    def _all(self) -> Iterator[Output]:
        """Yield the files of every measure."""
        return (each for listed in self.outputs.values() for each in listed)

    @functools.cached_property
    def _absent(self) -> set[str]:
        """Return the names of the planned files that do not exist."""
        return {each.file for each in self._all() if not (self.root / each.file).exists()}

    def missing_outputs(self) -> Iterator[tuple[str, Output]]:
        """Yield each planned result whose file does not exist, after the name of its measure."""
        for measure, listed in self.outputs.items():
            yield from ((measure, each) for each in listed if each.file in self._absent)

    def missing(self) -> list[Record]:
        """Return a record for each planned result whose file does not exist.

        A record gives the result's `measure`, study, data source, model, seed and swept settings.
        """
        return [{**each.coordinates, "measure": name} for name, each in self.missing_outputs()]

    def _table(self, measure: str, file: str) -> tuple[pa.Table, Record]:
        """Return the rows and metadata of one file of results.

        A missing file gives no rows, except that a missing summary of a run gives one with its
        status.
        """
        if file in self._absent:
            status = {"status": "pending" if self.is_pending(file) else "failed"}
            return from_rows([status] if measure == "summary" else [], SUMMARY), {}
        table, metadata = read_table(self.root / file)
        if measure in self._own:
            table = table.rename_columns([OF_MEASURE + name for name in table.column_names])
        return table.replace_schema_metadata(), metadata

    def _gather(self, measure: str) -> tuple[pd.DataFrame, list[Record]]:
        """Read a measure's files into one frame, with columns for the study, model and so on.

        Also return a record, with the reason, of each measurement that was skipped as not
        applicable.
        """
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
            tables.append(SUMMARY.empty_table())  # adds any column that no run has
        values = pa.concat_tables(tables, promote_options="permissive").to_pandas()
        of_runs = {name for each in self.outputs.get("summary", []) for name in each.coordinates}
        clashing = {name for name in of_runs if name in values and measure != "summary"}
        shown = [n for n in self.coordinates if n in clashing or (n in where and n not in values)]
        where = where.reindex(columns=shown).rename(columns={n: OF_RUN + n for n in clashing})
        return pd.concat([where.reset_index(drop=True), values], axis=1), skipped

    def skipped(self) -> list[Record]:
        """Return a record of each measurement that was skipped because it did not apply.

        It gives the `measure`, the `reason`, and the study, source, model, seed and swept settings.
        """
        return [entry for measure in self.outputs for entry in self._read(measure)[1]]

    @functools.cached_property
    def _builtins(self) -> dict[tuple[str, str, str], str | None]:
        """Map each study's data sources and models to the built-in ones that they are based on.

        A key is (kind, study, name), where kind is 'source' or 'model' and name is what the study
        calls it. The value is the built-in's name, or None if the user wrote the source or model.
        """
        return {
            (part, each.coordinates["study"], each.coordinates[part]): each.settings[trait]
            for each in self._all()
            for part, trait in (("source", "builtin_source"), ("model", "builtin_model"))
            if trait in each.settings
        }

    def builtin(self, part: str, where: Record) -> str | None:
        """Return the name of the built-in data source or model behind `where`, a row of results.

        `part` is 'source' or 'model', and says which to look up. Return None if the user wrote that
        source or model, so that it is not built in.
        """
        return self._builtins.get((part, where["study"], where[part]))

    def published(self, quantity: str, where: Record, *settings: object) -> Any:
        """Return the value that a paper reports for a quantity, or NaN if it reports none.

        It is looked up by the source and model of the row `where`, and by any further `settings`.
        """
        parts = [self.builtin(part, where) for part in ("source", "model") if part in where]
        key = " ".join(map(str, [*parts, *settings]))
        return self._published.get(quantity, {}).get(key, np.nan)

    @functools.cached_property
    def runs(self) -> pd.DataFrame:
        """Return a row for each training run, with its settings and final scores.

        The column `chosen` is false for a run that lost a selection of hyperparameters by
        validation loss.
        """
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

    @property
    def training_lengths(self) -> pd.Series:
        """Return the length of each run's longest training string, or NaN if it is unknown.

        This is normally the setting `max_length`. For a model trained to accept or reject strings,
        it is the length of the longest labelled string in its data, if that is less.
        """
        runs = self.runs.reindex(columns=["task", "max_length", "longest"])
        longest = runs["longest"].astype(float).where(runs["task"] == "membership")
        return pd.concat([runs["max_length"].astype(float), longest], axis=1).min(axis=1)

    def get(self, measure: str) -> pd.DataFrame:
        """Return a measure's rows, or an empty frame if there are none.

        If a study selects hyperparameters by validation loss, only its winning runs are included.
        """
        frame = self.runs if measure == "summary" else self._read(measure)[0]
        if self.choose and "run" in frame:
            chosen = self.runs.loc[self.runs["chosen"], ["study", "run"]].drop_duplicates()
            frame = frame.merge(chosen, on=["study", "run"])
        return frame.copy()

    def __getitem__(self, measure: str) -> pd.DataFrame:
        """Return a measure's rows as `get` does, but raise `NotApplicable` if there are none."""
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
