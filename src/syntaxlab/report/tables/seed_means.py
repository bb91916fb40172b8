"""Summarise a published table as each score's mean and standard deviation over seeds."""

import math
from collections.abc import Collection, Mapping, Sequence

import pandas as pd

from syntaxlab.errors import InputError
from syntaxlab.report.export import number
from syntaxlab.report.row_keys import distinguishing_columns
from syntaxlab.report.sweep import seed_columns

#: A run's folder and the ends of its own interval say nothing about a mean over runs.
_OF_ONE_RUN = r"run|(.+_)?(low|high)"


def _conditions(
    frame: pd.DataFrame, choose: Mapping[str, Collection[str]]
) -> tuple[pd.DataFrame, list[str]]:
    """Return the table, and the columns in which rows must agree for their seeds to be averaged.

    A table gives a row's study, source, model and swept settings before its seed. A setting that a
    study picks with `choose` may differ between seeds, and its value becomes "chosen".
    """
    for study, names in choose.items() if "chosen" not in frame else ():
        for name in frame.columns.intersection(list(names)):
            frame[name] = frame[name].astype(object).mask(frame["study"] == study, "chosen")
    seeds = seed_columns(frame)
    settings = [name for name in frame.loc[:, :"seed"] if name not in seeds]
    return frame, [*settings, *distinguishing_columns(frame, [*settings, *seeds], ["run"])]


def seed_means(
    frame: pd.DataFrame, choose: Mapping[str, Collection[str]], wanted: Sequence[str] = ()
) -> tuple[pd.DataFrame, list[str]]:
    """Return a row for each group of rows that differ only in their seeds, and the scores' names.

    A score `x` gets its mean in `x` and its sample standard deviation in `x_sd`. If some seeds lack
    it, `x_seeds` counts those that have it. `wanted` limits the columns, but those that tell the
    groups apart are always kept. `choose` gives the settings that each study selects.
    """
    if "seed" not in frame:
        raise InputError("the table has no column `seed`, so there is nothing to average over.")
    frame, keys = _conditions(frame.copy(), choose)
    groups = frame.groupby(keys, dropna=False, sort=False)
    group = groups.ngroup()
    table = frame.groupby(group).head(1)[keys].set_axis(range(groups.ngroups))
    columns, scores = {"seeds": (seeds := group.value_counts().sort_index())}, []
    usual = frame.columns[~frame.columns.str.fullmatch(_OF_ONE_RUN) & frame.notna().any()]
    for name in (n for n in wanted or usual if n not in (*keys, *seed_columns(frame))):
        values = frame[name].infer_objects().convert_dtypes()
        differs = values.dropna().astype(str).groupby(group).nunique().max() > 1
        is_number = values.dtype.kind in "iufb"
        if is_number and (differs or wanted or frame[name].dtype.kind == "f"):
            by_group = values.astype("Float64").astype(float).groupby(group)
            columns[name], columns[f"{name}_sd"] = by_group.mean(), by_group.std()
            if ((counts := by_group.count()) % seeds).any():
                columns[f"{name}_seeds"] = counts
            scores.append(name)
        elif not differs:
            columns[name] = frame[name].groupby(group).first()
        elif wanted:
            raise InputError(f"the column {name} holds text that differs between seeds.")
    table = pd.concat([table, pd.DataFrame(columns)], axis=1)
    shown = [name for name in keys if name in (wanted or keys)]
    needed = distinguishing_columns(table[keys], shown)
    return table.drop(columns=[name for name in keys if name not in (*shown, *needed)]), scores


def _decimals(means: pd.Series, sds: pd.Series) -> int:
    """Return how many decimals show two digits of the smallest mean and of the median SD.

    An SD that is negligible beside its mean, as one that comes from rounding is, does not count.
    """
    sizes = means.abs()
    shown = sizes[sizes > 0].min(), sds[sds > 1e-6 * sizes].median()
    return max([0, *(1 - math.floor(math.log10(x)) for x in shown if math.isfinite(x))])


def with_plus_minus(table: pd.DataFrame, scores: Collection[str]) -> pd.DataFrame:
    """Return the result of `seed_means` with each score as text, such as '0.52 ± 0.03'."""
    texts = {}
    for name in scores:
        counts = table.get(f"{name}_seeds", table["seeds"])
        rows = zip(table[name], table[f"{name}_sd"], counts, table["seeds"], strict=True)
        places = _decimals(table[name], table[f"{name}_sd"])
        texts[name] = [
            (f"{mean:.{places}f}" if math.isfinite(mean) else number(mean))
            + ("" if pd.isna(sd) else f" ± {sd:.{places}f}")
            + (f" ({count} of {seeds} seeds)" if 0 < count < seeds else "")
            for mean, sd, count, seeds in rows
        ]
    parts = [f"{name}_{part}" for name in scores for part in ("sd", "seeds")]
    return table.assign(**texts).drop(columns=parts, errors="ignore")
