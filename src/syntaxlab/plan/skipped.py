"""Notes for the terminal about measures that found, in their jobs, that they did not apply."""

from collections import Counter
from contextlib import suppress
from pathlib import Path

from syntaxlab.measures.registry import RUN_FILES
from syntaxlab.plan.build import Plan
from syntaxlab.store.parquet import DamagedFile, read_metadata

MOST_NOTES = 8


def _reason(table: Path) -> str | None:
    """Return the reason for skipping a measurement, as recorded in its file of results, `table`.

    Return None if the measurement was not skipped, or if the file is missing or damaged.
    """
    with suppress(DamagedFile):
        return read_metadata(table).get("skipped")
    return None


def skipped_measures(plan: Plan) -> list[str]:
    """Return notes on the measurements that started but found that they did not apply.

    There is one note for each study and kind of measurement. It counts the measurements that raised
    `NotApplicable`, and gives the commonest reason. Notes beyond the first `MOST_NOTES` are
    replaced by one line that counts them.
    """
    notes = []
    for study, by_measure in plan.outputs.items():
        for measure in (name for name in by_measure if name not in RUN_FILES):
            files = dict.fromkeys(output.file for output in by_measure[measure])
            if reasons := Counter(filter(None, (_reason(plan.root / file) for file in files))):
                commonest = " ".join(reasons.most_common(1)[0][0].split()).rstrip(".")
                others = " The report gives the other reasons." if len(reasons) > 1 else ""
                notes.append(
                    f"Study {study} skipped {measure} in {reasons.total()} of {len(files)} "
                    f"measurements: {commonest}.{others}"
                )
    if more := notes[MOST_NOTES:]:
        notes[MOST_NOTES:] = [f"{len(more)} more measures were skipped. The report lists them."]
    return notes
