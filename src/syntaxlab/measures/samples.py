"""Legal strings on which to look inside a model, and untrained models to compare it with."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from syntaxlab.errors import NotApplicable
from syntaxlab.grammar.cfg import Tokens
from syntaxlab.models.interface import StringModel
from syntaxlab.numerics.rng import derive, scalar_rng
from syntaxlab.tasks.membership.distribution import StringDistribution
from syntaxlab.tasks.membership.positives import Positives
from syntaxlab.training.run import Run
from syntaxlab.usercode.loading import load

_NESTING = {"nested": 1.0, "flat": 0.0}


def legal_strings(
    run: Run, count: int, purpose: str, sample: str = "training", max_length: int | None = None
) -> list[Tokens]:
    """Sample `count` legal strings of the language that the model was trained on.

    `purpose` is mixed into the random seed. With `sample="training"` the strings follow the
    training distribution. With "nested" or "flat" they are freely nested or least nested, whatever
    limit training put on depth. `max_length` overrides the longest training length.
    """
    random = scalar_rng(run.seed, purpose, sample == "nested")
    draw: Callable[[], Tokens]
    if sample != "training":
        shape = StringDistribution(max_length or run.task.max_length, nesting=_NESTING[sample])
        draw = Positives(run.language, shape, random)
    elif max_length:
        shape = replace(StringDistribution.of(run.task), max_length=max_length)
        draw = Positives(run.language, shape, random)
    else:
        draw = load(run.task.members)(run.language, run.task, random)
    return [draw() for _ in range(count)]


def untrained_model(run: Run, number: int = 0) -> Any:
    """Return the run's model with fresh weights, which are the same for the same `number`."""
    return run.untrained(derive(run.seed, "untrained", number))


def untrained_control(run: Run) -> tuple[StringModel | None, str | None]:
    """Return the run's model with fresh weights, or else None and the reason why there is none."""
    try:
        return run.on_strings(untrained_model(run)), None
    except NotApplicable as reason:
        return None, str(reason)


def example_of(run: Run, text: str | None) -> Tokens:
    """Encode `text` as an example string, or if it is None, sample a long and varied legal one."""
    if text is None:
        sample = "nested" if hasattr(run.task, "nesting") else "training"
        return max(legal_strings(run, 30, "example", sample), key=lambda s: (len(s), len(set(s))))
    if not text.split() or not set(text.split()) <= set(run.vocabulary):
        raise NotApplicable(f"the example {text!r} is not a string of this grammar's tokens")
    return run.encode(text)


def nearest_length(run: Run, about: int) -> int:
    """Return the length nearest to `about` at which the model's training language has strings.

    Raise `NotApplicable` if no such length is found.
    """
    if (length := run.language.nearest_length(about)) is None:
        raise NotApplicable(f"the language has no string of about {about} tokens")
    return length
