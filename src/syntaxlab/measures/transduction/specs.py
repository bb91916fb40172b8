"""The measures, tables and figures of the task `transduction`, with their settings."""

from statistics import fmean
from typing import Annotated, ClassVar, Self

from syntaxlab.errors import InputError
from syntaxlab.measures.test_sets import specs as test_sets
from syntaxlab.models.specs import Lstm, Rnn
from syntaxlab.sources.languages import language_of
from syntaxlab.spec.abilities import PAIRS, QUESTIONS, TRANSDUCER
from syntaxlab.spec.artifacts import ArtifactSpec, as_measured
from syntaxlab.spec.base import Cost, Measure, RunSpec, Task
from syntaxlab.spec.settings import Length, SampleSize, setting
from syntaxlab.tasks.transduction.specs import ProgramTransduction, Transduction, output_lengths

#: The name of the test that each split of a data set serves as.
SPLIT_TESTS = {"test": "held_out", "withheld": "withheld"}
LONGER = "longer"  # the test of a program's inputs at chosen lengths
_IN_LARGE_BATCHES = 0.25  # the share of a model's estimated forward pass that decoding takes


def _decoding_seconds(run: RunSpec, pairs: int, inputs: float, outputs: float) -> float:
    """Estimate the seconds to decode this many pairs, whose strings have these mean lengths."""
    assert run.model is not None and isinstance(run.task, Transduction)
    if run.task.output_mode == "blanks" or isinstance(run.model, Lstm | Rnn):
        forward = run.model.forward_seconds(run.task.example_length(inputs, outputs))
    else:
        forward = (outputs + 1) * run.model.forward_seconds(
            run.task.example_length(inputs, outputs / 2)
        )
    return pairs * (_IN_LARGE_BATCHES * forward + 1e-6 * (inputs + outputs))


def _usual_cost(run: RunSpec, pairs: int) -> Cost:
    """Estimate the cost of scoring this many pairs that are like those of training."""
    assert isinstance(run.task, Transduction)
    seconds = _decoding_seconds(run, pairs, *run.task.usual_lengths)
    return Cost(0.2 + seconds, 300 + run.task.cost().megabytes)


class _OfTransduction(Measure):
    tasks: ClassVar = {"transduction"}


class OnTestSplit(_OfTransduction):
    """Scores on the test split of a user's pairs."""

    name = "transduction"
    target = "syntaxlab.measures.transduction.own_tests:of_splits"
    needs: ClassVar = {PAIRS}

    def cost(self, run: RunSpec) -> Cost:
        return _usual_cost(run, run.task.source.count("test", None))  # type: ignore[attr-defined]


class OnQuestions(OnTestSplit):
    """Scores on questions like those of training, and on the withheld ones."""

    name = "transduction"
    needs: ClassVar = {QUESTIONS}

    def cost(self, run: RunSpec) -> Cost:
        return _usual_cost(run, 2 * run.task.held_out)  # type: ignore[attr-defined]


class QuestionRules(OnQuestions):
    """How often a model's questions follow the hierarchical rule, and how often the linear one."""

    name = "question_formation"
    target = "syntaxlab.measures.transduction.question_rules:measure"


class AtLengths(_OfTransduction):
    """Scores on a program's held-out pairs, and on longer inputs than those of training."""

    name = "transduction"
    target = "syntaxlab.measures.transduction.own_tests:at_lengths"
    needs: ClassVar = {TRANSDUCER}

    lengths: Annotated[
        tuple[Length, ...],
        SampleSize(),
        setting(
            "The lengths of the inputs in the test `longer`. By default they are 1.25, 1.5, 2 and "
            "3 times `max_length`. The list is one value, and is not swept."
        ),
    ] = ()
    strings: Annotated[
        int, SampleSize(), setting("The number of inputs of each length.", ge=1, le=100_000)
    ] = 50

    def resolved(self, task: Task) -> Self:
        """Return these settings with each length moved to the nearest one that has inputs."""
        assert isinstance(task, ProgramTransduction)
        usual = [
            task.max_length * quarters // 4 + (task.max_length < 4) for quarters in (5, 6, 8, 12)
        ]
        nearest = {n: language_of(task.source).nearest_length(n) for n in self.lengths or usual}
        if absent := [length for length in self.lengths if nearest[length] is None]:
            raise InputError(f"{task.source.label} has no input of about {absent[0]} tokens.")
        lengths = sorted(
            {n for n in nearest.values() if n and (self.lengths or n > task.max_length)}
        )
        if self.lengths and lengths[0] <= task.max_length:
            raise InputError(
                f"the lengths of the measure transduction must be above max_length, which is "
                f"{task.max_length}. Its test held_out covers the lengths of training."
            )
        return self.replace(lengths=tuple(lengths))

    def cost(self, run: RunSpec) -> Cost:
        assert isinstance(run.task, ProgramTransduction)
        seconds, megabytes = _usual_cost(run, run.task.held_out)
        for length in self.lengths:
            outputs = fmean(output_lengths(run.task.source, length))
            seconds += _decoding_seconds(run, self.strings, length, outputs)
        return Cost(seconds, megabytes)


class NamedPairs(test_sets.NamedTest):
    """Scores on one of a study's `tests`, which holds pairs of an input and an output."""

    name = "tests"
    target = "syntaxlab.measures.transduction.named_test:measure"

    def cost(self, run: RunSpec) -> Cost:
        half = self.mean_length / 2
        return Cost(0.2 + _decoding_seconds(run, self.strings, half, half), _usual_cost(run, 0)[1])


_READS = "transduction", "tests"
TABLES = {
    "transduction": ArtifactSpec("syntaxlab.measures.transduction.tables:by_test", _READS),
    "transduction_length": ArtifactSpec("syntaxlab.measures.transduction.tables:by_length", _READS),
    "transduction_summary": ArtifactSpec("syntaxlab.measures.transduction.tables:summary", _READS),
    "transduction_items": as_measured("transduction"),
    "question_formation": ArtifactSpec(
        "syntaxlab.measures.transduction.tables:rules", ("question_formation",)
    ),
    "question_formation_summary": ArtifactSpec(
        "syntaxlab.measures.transduction.tables:rules_summary", ("question_formation",)
    ),
}
FIGURES = {
    "question_formation": ArtifactSpec(
        "syntaxlab.measures.transduction.figures:rules", ("question_formation",)
    ),
    "transduction": ArtifactSpec("syntaxlab.measures.transduction.figures:by_test", _READS),
    "transduction_length": ArtifactSpec(
        "syntaxlab.measures.transduction.figures:by_length", _READS
    ),
}
