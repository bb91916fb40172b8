"""The measure `tests` for the task `transduction`: a model's output for each pair of a test."""

from pathlib import Path

import pyarrow as pa

from syntaxlab.measures.transduction.scoring import COLUMNS, answers, score_pairs
from syntaxlab.measures.transduction.specs import NamedPairs
from syntaxlab.sources.string_pairs import stored_pairs
from syntaxlab.store.schema import from_rows, schema
from syntaxlab.tasks.examples import Dataset
from syntaxlab.tasks.transduction.decoding import before_end
from syntaxlab.tasks.transduction.examples import encoded, pairs_in
from syntaxlab.tasks.transduction.objective import TransductionObjective
from syntaxlab.training.run import Run

#: The tables of `tests` read the columns from `correct` on, though some are null for this task.
SCHEMA = schema(
    f"text:str output:str prediction:str {COLUMNS} correct:bool loss:float tokens:int words:int "
    "unknown_words:int phenomenon:str label:int all_predictions:bool tie:bool chance:float "
    "oracle_loss:float kl:float"
)


def measure(run: Run, spec: NamedPairs, root: Path) -> pa.Table:
    """Return a row for each pair of a test, in the file's order. `correct` is the exact match."""
    path, known = root / spec.path, set(run.vocabulary)
    pairs = pairs_in(Dataset.read(path), "test") if spec.is_drawn else stored_pairs(path)
    objective = TransductionObjective(run.data, run.task)
    examples = encoded(pairs, run.vocabulary, run.task.computation_steps)
    losses, targets, _ = objective.forced(run.model, examples)
    rows = score_pairs(run, pairs, given := answers(run, pairs))
    for row, pair, answer, loss, count in zip(rows, pairs, given, losses, targets, strict=True):
        words = pair.tokens + pair.output
        row |= {
            "text": " ".join(pair.tokens),
            "output": " ".join(pair.output),
            "prediction": None if answer is None else " ".join(before_end(answer)),
            "correct": row["exact_match"],
            "loss": loss / max(1, count),
            "tokens": count,
            "words": len(words),
            "unknown_words": sum(word not in known for word in words),
        }
    return from_rows(rows, SCHEMA)
