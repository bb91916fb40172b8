"""Notices that tell a reader what is missing from the results, or not comparable within them."""

from collections import Counter
from collections.abc import Iterator

from syntaxlab.report.results import Results
from syntaxlab.store.columns import in_words
from syntaxlab.store.summary import FINISHED

_VERDICT_MEASURES = "length", "depth", "near_misses", "whole_test", "interventions"
#: What a notice says of the runs that have each status.
_FATES = {"diverged": "diverged", "failed": "failed", "pending": "are not done"}


def failures(results: Results) -> list[str]:
    """Describe each failed training run, and each failed measurement whose run did not fail."""
    missing = results.missing()
    runs = {each["run"] for each in missing if each["measure"] == "summary"}
    kept = (each for each in missing if each["measure"] == "summary" or each.get("run") not in runs)
    return list(dict.fromkeys(in_words(each) for each in kept))


def _missing_verdicts(results: Results) -> Counter[str]:
    """Count, for each measure, the strings that a model neither accepted nor rejected.

    That happens when a string is too long for the model, or the model's output is NaN.
    """
    frames = {name: results.get(name) for name in _VERDICT_MEASURES if name in results.outputs}
    counts = {
        name: rows["accepted"].isna().sum() for name, rows in frames.items() if "accepted" in rows
    }
    if "right" in (pairs := results.get("minimal_pairs")):  # it may be absent, or a user's
        counts["minimal_pairs"] = pairs["right"].isna().sum()
    if "no_verdict" in (losses := results.get("language_model")):
        counts["language_model"] = int(losses["no_verdict"].sum())
    if len(runs := results.runs):
        counts["the test set"] = int(runs["test_no_verdict"].sum())
    return +Counter(counts)


def without_verdict(results: Results) -> Iterator[str]:
    """Yield a note for each measure in which a model neither accepted nor rejected some strings."""
    for name, count in _missing_verdicts(results).items():
        yield (
            f"In {name}, {count} strings have no verdict, because they are too long for their "
            "model or it gave NaN. "
            "They count as wrong, and tables give their number as no_verdict."
        )


def differing_test_sets(results: Results) -> Iterator[str]:
    """Yield a note if runs with the same study, source and seed have different test examples."""
    if (runs := results.runs).empty:
        return
    counts = runs.groupby(["study", "source", "seed"])["test_set"].nunique()
    if studies := list(dict.fromkeys(study for study, *_ in counts[counts > 1].index)):
        yield (
            f"In {', '.join(studies)}, runs of one source and seed have different test examples, "
            "as their data settings differ. Rows with the same test_set have the same ones."
        )


def gaps(results: Results) -> Iterator[str]:
    """Yield short notices of the results that a figure lacks, to print above the figure.

    The notices count the training runs that diverged or are missing, the missing measurements, and
    the test strings that a model neither accepted nor rejected.
    """
    if len(runs := results.runs.drop_duplicates("run")):
        for status, fate in _FATES.items():
            if count := (runs["status"] == status).sum():
                yield f"{count} of {len(runs)} runs {fate}, and are not shown."
    trained = set(runs.loc[runs["status"].isin(FINISHED), "run"]) if len(runs) else set()
    fates = Counter(
        _FATES["pending" if results.is_pending(output.file) else "failed"]
        for _, output in results.missing_outputs()
        if output.coordinates.get("run") in {None, *trained}
    )
    for fate, count in fates.items():
        yield f"Measurements that {fate}, and are not shown: {count}."
    for name, count in _missing_verdicts(results).items():
        yield f"In {name}, {count} strings have no verdict, and count as wrong."
