"""Scores of a model's outputs, and of two baselines, against the right outputs."""

from collections.abc import Sequence
from typing import Any

from syntaxlab.sources.string_pairs import StringPair
from syntaxlab.tasks.transduction.decoding import Answer, before_end, decode
from syntaxlab.tasks.transduction.examples import commonest_output_token, encoded, seen_inputs
from syntaxlab.training.run import Run

Row = dict[str, Any]
_COMPARISON = "{0}exact_match:bool {0}first_token:bool {0}right_tokens:int {0}scored_tokens:int"
#: The columns of `score_pairs`, as `store.schema` declares them.
COLUMNS = "item:int input_length:int seen_in_training:bool no_verdict:bool " + " ".join(
    map(_COMPARISON.format, ("", "copy_", "commonest_"))
)


def compare(given: Answer | None, expected: Answer, prefix: str = "") -> Row:
    """Compare two outputs place by place. A token that is missing or in excess is wrong."""
    scores = {
        "exact_match": given == expected,
        "first_token": given is not None and given[:1] == expected[:1],
        "right_tokens": sum(a == b for a, b in zip(given or (), expected, strict=False)),
        "scored_tokens": max(len(given or ()), len(expected)),
    }
    return {prefix + name: value for name, value in scores.items()}


def _end_mark(run: Run) -> Answer:
    """Return what follows an output when it is scored.

    That is the end, if the model must write it in a blank, as in DeepMind's benchmark. Otherwise
    the end is no token, and only decides the output's length.
    """
    return (None,) if run.task.output_mode == "blanks" and not run.task.fixed_length else ()


def expected(run: Run, output: tuple[str, ...]) -> Answer:
    """Return a right output in the form in which `answers` gives the model's."""
    return *output, *_end_mark(run)


def answers(run: Run, pairs: Sequence[StringPair]) -> list[Answer | None]:
    """Return the model's answer to each pair's input.

    Generation is capped at twice the right output's length plus 2, so an output that is cut off is
    never right. A cap cannot change the tokens before it.
    """
    is_generated = run.task.output_mode == "generate"
    caps = [(len(pair.output) + 1) * (2 if is_generated else 1) for pair in pairs]
    found = decode(run.model, run.task, run.vocabulary, [pair.tokens for pair in pairs], caps)
    return [before_end(each) if each and is_generated else each for each in found]


def score_pairs(run: Run, pairs: Sequence[StringPair], given: Sequence[Answer | None]) -> list[Row]:
    """Return a row for each pair, which scores the model's answer in `given` and two baselines.

    One baseline copies the input. The other is told the output's length, and fills it with the
    commonest token of the training outputs.
    """
    seen = seen_inputs(encoded(pairs, run.vocabulary), run.seen, run.vocabulary)
    commonest, rows = commonest_output_token(run.data), []
    for item, (pair, answer) in enumerate(zip(pairs, given, strict=True)):
        right, copied = expected(run, pair.output), expected(run, pair.tokens)
        if run.task.output_mode == "blanks":  # only the output's places are scored
            copied = copied[: len(right)]
        rows.append(
            {
                "item": item,
                "input_length": len(pair.tokens),
                "seen_in_training": bool(seen[item]),
                "no_verdict": answer is None,
                **compare(answer, right),
                **compare(copied, right, "copy_"),
                **compare(expected(run, (commonest,) * len(pair.output)), right, "commonest_"),
            }
        )
    return rows
