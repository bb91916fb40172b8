"""Group the rows of a table by their settings, so that only seeds are ever averaged.

A row's *coordinates* are the columns that say where in a sweep it lies. Its *condition* is all of
its settings other than seeds, including those that its study does not sweep and that are therefore
not columns. Rows may be averaged only if they have the same condition.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from syntaxlab.report.labels import as_text, in_legend, setting_in_words
from syntaxlab.store import Record
from syntaxlab.store.columns import OF_MEASURE, OF_MODEL, OF_RUN

#: Stands for a setting that has several values among the runs of one study, source and model.
VARIED = "varied"
#: The columns that may give a row's sample size.
_SAMPLE_SIZES = "strings", "pairs", "n"

Groups = Iterator[tuple[dict[str, Any], pd.DataFrame]]


def is_seed(name: str) -> bool:
    return name == "seed" or name.endswith("_seed")


def seed_columns(frame: pd.DataFrame) -> list[str]:
    """Return the frame's columns that hold seeds, such as `seed` and `grammar_seed`."""
    return [name for name in frame if is_seed(name)]


def _distinct_words(names: Sequence[str]) -> dict[str, str]:
    """Return the words for each setting, and say whose it is if another has the same words."""
    words = {name: in_legend(name) for name in names}
    counts = Counter(words.values())
    for prefix, whose in (OF_MODEL, "model's"), (OF_MEASURE, "test's"):
        shared = (name for name in names if name.startswith(prefix) and counts[words[name]] > 1)
        words |= {name: f"{whose} {words[name]}" for name in shared}
    return words


class _Point(NamedTuple):
    """One distinct combination of study, settings and seeds among the rows of a table."""

    study: str
    run: str  # its folder; or, for a measure of the source, the seeds that the source was given
    condition: dict[str, str]
    identity: Hashable  # the condition and the seeds together


class Sweep:
    """A helper that groups and labels rows of results by the settings that produced them.

    A row's coordinates are its columns for the study, source, model, seed and swept settings. Its
    condition is all of its settings except seeds.
    """

    def __init__(
        self,
        coordinates: Sequence[str],
        choose: Mapping[str, list[str]] | None = None,
        unswept: Mapping[tuple[Any, ...], Record] | None = None,
    ) -> None:
        """Describe a sweep whose rows are identified by the columns named in `coordinates`.

        `choose` gives, for each study, the settings that are chosen by validation loss. `unswept`
        gives the fixed settings of each (study, source, model), where the model may be None.
        """
        self.coordinates, self.choose = list(coordinates), choose or {}
        self._unswept = unswept or {}

    def keys(self, frame: pd.DataFrame, without: Iterable[str] = ()) -> list[str]:
        """Return the frame's columns for the study, source, model, seed, run and swept settings.

        Those named in `without` are left out.
        """
        excluded = set(without)
        names = (name for name in self.coordinates if name not in excluded)
        columns = (OF_RUN + name if OF_RUN + name in frame else name for name in names)
        return [name for name in columns if name in frame]

    def each(self, frame: pd.DataFrame, *also: str, without: Iterable[str] = ()) -> Groups:
        """Yield the rows in groups, by study, source, model, seed, run and swept settings.

        A group is a dict of those values and its rows. The columns in `also` are added to the
        grouping, and those in `without` are left out of it.
        """
        keys = list(dict.fromkeys([*self.keys(frame, without), *also]))
        for values, rows in frame.groupby(keys, dropna=False, sort=False):
            yield dict(zip(keys, values, strict=True)), rows

    def across(self, frame: pd.DataFrame, *pooled: str) -> Groups:
        """Yield groups of rows from one study that differ only in the columns named in `pooled`.

        Each group is a pair: a dict of the values that its rows share, and the rows. As an
        exception, the rows may also differ in their run's name and in any hyperparameter that the
        study selects by validation loss.
        """
        for study, rows in frame.groupby("study", sort=False):
            yield from self.each(rows, without=[*pooled, "run", *self.choose.get(study, [])])

    def _point(self, where: Record) -> _Point:
        """Return the full settings and seeds behind a row whose identifying columns are `where`.

        Settings that the study does not sweep, and that are therefore not columns, are filled in.
        """
        study = where["study"]
        settings = dict(self._unswept.get((study, where.get("source"), where.get("model")), {}))
        for column, value in where.items():
            if not pd.isna(value):
                settings[column.removeprefix(OF_RUN)] = value
            elif settings.get(name := column.removeprefix(OF_RUN)) == VARIED:
                del settings[name]  # it is swept, and this row's value is None
        settings |= dict.fromkeys(self.choose.get(study, []), "chosen")
        texts = {k: as_text(v) for k, v in settings.items() if k not in ("study", "run")}
        condition = {name: text for name, text in texts.items() if not is_seed(name)}
        seeds = {name: texts[name] for name in where if is_seed(name) and name in texts}
        run = where.get("run") or str(sorted(item for item in texts.items() if is_seed(item[0])))
        return _Point(study, run, condition, frozenset((condition | seeds).items()))

    def _points(self, frame: pd.DataFrame) -> tuple[list[_Point], np.ndarray]:
        """Return the distinct combinations of settings and seeds, and each row's index in them."""
        keys = self.keys(frame)
        index = frame.groupby(keys, dropna=False, sort=False).ngroup().to_numpy()
        firsts = frame[keys].iloc[np.unique(index, return_index=True)[1]]
        return [self._point(where) for where in firsts.to_dict("records")], index

    def settings(self, frame: pd.DataFrame, names: Iterable[str] | None = None) -> pd.DataFrame:
        """Return each row's value of the named settings as text, whether or not they are swept.

        By default, every setting other than the seeds is returned.
        """
        points, index = self._points(frame)
        values = pd.DataFrame([point.condition for point in points])
        values = values if names is None else values.filter(list(names))
        return values.iloc[index].set_axis(frame.index)

    def without_repeats(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Return the frame without the duplicates that arise when studies share a measurement.

        Among duplicates, keep the rows of the study that measured the largest sample.
        """
        points, index = self._points(frame)
        column = next((name for name in _SAMPLE_SIZES if name in frame), None)
        sizes = np.bincount(index, frame[column].fillna(0).to_numpy(float) if column else None)
        largest: dict[Hashable, int] = {}
        for k in np.argsort(-sizes, kind="stable"):
            largest.setdefault((frozenset(points[k].condition.items()), points[k].run), k)
        return frame[np.isin(index, list(largest.values()))]

    def labels(
        self, frame: pd.DataFrame, without: Collection[str] = (), panel: pd.Series | None = None
    ) -> pd.Series:
        """Return a legend label for each row, naming only the settings that tell rows apart.

        Rows share a label only if they differ in nothing but seeds and the settings in `without`.
        If `panel` gives each row's panel number, only rows in the same panel need be told apart.
        """
        points, index = self._points(frame)
        panels = np.zeros(len(points), int)
        if panel is not None:
            panels[index] = panel
        conditions = [point.condition for point in points]
        names = list(dict.fromkeys(["model", "source", *self.coordinates]))
        names += dict.fromkeys(k for each in conditions for k in each if k not in names)
        if len({(p.identity, p.run) for p in points}) > len({p.identity for p in points}):
            # Some runs differ in what no setting records, such as the contents of a file.
            conditions = [{**point.condition, "study": point.study} for point in points]
        names.sort(key=lambda name: (name == "study", name == "P"))
        words = _distinct_words(names)
        parts: list[tuple[str, ...]] = [()] * len(points)
        for name in (name for name in names if name not in without):
            values = defaultdict(set)
            for k, condition in enumerate(conditions):
                values[parts[k], 0 if name == "model" else panels[k]].add(condition.get(name))
            ambiguous = {label for (label, _), found in values.items() if len(found) > 1}
            parts = [
                (*label, setting_in_words(name, each.get(name), words[name]))
                if label in ambiguous
                else label
                for label, each in zip(parts, conditions, strict=True)
            ]
        subject = next((n for n in ("model", "source") if n in frame and n not in without), "")
        texts = [", ".join(p) or c.get(subject, "") for p, c in zip(parts, conditions, strict=True)]
        return pd.Series(np.array(texts, object)[index], frame.index)
