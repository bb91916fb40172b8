"""The measures, tables and figures of a recogniser's accuracy, with their settings."""

from collections.abc import Iterator
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field

from syntaxlab.measures.specs import Axes, OfEachClass, OfMembership
from syntaxlab.spec.abilities import CHART, GRID, LABELS, SAMPLE
from syntaxlab.spec.artifacts import ArtifactSpec, as_measured
from syntaxlab.spec.base import Cost, RunSpec, Task
from syntaxlab.spec.settings import (
    UNSTORED,
    Filled,
    Length,
    SampleSize,
    Swept,
    setting,
)
from syntaxlab.tasks.membership.specs import NegativesSetting

Lengths = Annotated[Length, setting("The number of tokens in a test string.")]
Shape = Annotated[
    Literal["flat", "nested"],
    setting(
        "Which members are tested: `flat` ones have the least depth that their length "
        "allows, and `nested` ones are drawn with the grammar's probabilities."
    ),
]
Shortcuts = Annotated[
    bool,
    setting("Whether an NCA's kernel may use its [inexact shortcuts](performance.md#shortcuts)."),
]


GRID_VERDICTS = "syntaxlab.measures.recognition.grid_verdicts:probabilities"


class _OfVerdicts(OfMembership):
    """The base of measures that ask a recogniser to accept or reject each of many strings."""

    def loaded_targets(self, run: RunSpec) -> list[str]:
        has_grid = run.model is not None and GRID in run.model.offers
        return [*super().loaded_targets(run), *[GRID_VERDICTS] * has_grid]


_Caps = dict[Length, Annotated[int, Field(ge=0, le=100_000)]] | None


class _InBlocks(_OfVerdicts):
    """The base of accuracy tests at one string length, which are computed in batches of strings.

    Each batch is saved separately, so an interrupted test keeps the batches that it finished.
    """

    length: Annotated[Lengths, Swept((11, 25, 51, 101))]
    strings: Annotated[OfEachClass, UNSTORED] = 50
    fewer: Annotated[
        _Caps,
        SampleSize(),
        setting(
            "A cap on `strings` for long strings. `{501: 8}` allows at most 8 of each class "
            "from length 501 on."
        ),
        UNSTORED,
    ] = None
    shortcuts: Shortcuts = True
    first: Filled = 0
    count: Filled = 0

    def _caps(self) -> list[tuple[int, int]]:
        """Return the limits on how many long strings to test, as pairs (length, limit).

        At that length or above, at most `limit` legal and `limit` illegal strings are tested.
        """
        return list((self.fewer or {}).items())

    def parts(self, axes: Axes) -> Iterator[Self]:
        """Split this test into batches of strings, and yield a copy of these settings for each.

        Batches are small enough for the default neural cellular automaton to finish one in under a
        minute. The argument `axes` is ignored.
        """
        caps = [most for start, most in self._caps() if self.length >= start]
        total, size = min([self.strings, *caps]), max(1, min(100, 2**29 // self.length**3))
        for first in range(0, total, size):
            yield self.replace(first=first, count=min(size, total - first))

    def cost(self, run: RunSpec) -> Cost:
        return Cost(run.verdict_seconds(self.count, self.length), 3e-4 * self.length**2)


class AtLength(_InBlocks):
    """Accuracy on generated strings of one length."""

    name = "length"
    target = "syntaxlab.measures.recognition.length:measure"
    needs: ClassVar = {SAMPLE}

    negatives: NegativesSetting = "hard"
    shape: Shape = "flat"
    convergence: Annotated[
        Literal["all", "legal", "none"],
        setting(
            "The strings on which an NCA's iterations to convergence are counted: `all`, "
            "`legal` or `none`. The rest get [only a verdict](performance.md#shortcuts), which "
            "is faster."
        ),
    ] = "all"


class LabelledLength(_InBlocks):
    """Accuracy on a user's labelled test strings, in one bin of lengths."""

    name = "length"
    target = "syntaxlab.measures.recognition.labelled_length:measure"
    needs: ClassVar = {LABELS}

    length: Annotated[
        Length,
        setting(
            "For labelled strings, the upper ends of the bins of length. By default they are "
            "powers of 2."
        ),
        Swept((11, 25, 51, 101)),
    ]
    above: Filled = 0  # the bin holds strings longer than this, and up to `length`

    @classmethod
    def default_axes(cls, task: Task) -> Axes:
        top = max(1, *task.source.lengths["test"])  # type: ignore[attr-defined]
        return {"length": (*(2**k for k in range(2, 13) if 2**k < top), top)}

    def parts(self, axes: Axes) -> Iterator[Self]:
        above = max((edge for edge in axes["length"] if edge < self.length), default=-1)
        return (block.replace(above=above) for block in super().parts(axes))


class NearMisses(AtLength):
    """A measure of accuracy on legal and on nearly legal strings of one length.

    The setting `shape` picks the least nested strings ("flat"), or strings drawn with the grammar's
    probabilities ("nested").
    """

    name = "near_misses"

    length: Annotated[Lengths, Swept((11, 41))]
    shape: Annotated[Shape, Swept(("flat", "nested"))]
    negatives: NegativesSetting = "near"
    strings: Annotated[OfEachClass, UNSTORED] = 100
    fewer_nested: Annotated[
        _Caps,
        SampleSize(),
        setting("A cap like `fewer` that applies only to nested strings."),
        UNSTORED,
    ] = None

    def _caps(self) -> list[tuple[int, int]]:
        own = self.fewer_nested if self.shape == "nested" else None
        return [*super()._caps(), *(own or {}).items()]


class AtDepth(_OfVerdicts):
    """A measure of a recogniser's accuracy on generated strings of one nesting depth."""

    name = "depth"
    target = "syntaxlab.measures.recognition.depth:measure"
    needs: ClassVar = {SAMPLE, CHART}

    depth: Annotated[
        int,
        setting("The [depth](own-grammar.md#depth) of a test string.", ge=0, le=60),
        Swept(tuple(range(11))),
    ]
    inputs: Annotated[
        Literal["pure", "mixed", "short", "flat"],
        setting(
            "Which strings of that depth are tested. `pure` ones are the shortest, and `mixed` "
            "ones are longer. Two controls tell depth from length: `short` ones are mixed but "
            "within the training length, and `flat` ones have the mixed ones' length and the "
            "least depth."
        ),
        Swept(("pure", "mixed")),
    ]
    extra: Annotated[
        int, setting("How many tokens longer a `mixed` string is than a `pure` one.", ge=1, le=400)
    ] = 12
    negatives: NegativesSetting = "hard"
    strings: OfEachClass = 50
    shortcuts: Shortcuts = True

    def cost(self, run: RunSpec) -> Cost:
        return Cost(run.verdict_seconds(self.strings, 2 * self.depth + self.extra))


class DrawnTest(_OfVerdicts):
    """Accuracy on one generated test set of many lengths, the same for every model and seed."""

    name = "whole_test"
    target = "syntaxlab.measures.recognition.whole_test:drawn"
    needs: ClassVar = {SAMPLE}

    up_to: Annotated[
        Length,
        setting(
            "The length of the longest test string. By default it is three times that of training."
        ),
    ] = 36
    strings: OfEachClass = 500
    negatives: NegativesSetting = "hard"

    @classmethod
    def default_axes(cls, task: Task) -> Axes:
        return {"up_to": (min(4096, 3 * task.longest),)}

    def cost(self, run: RunSpec) -> Cost:
        return Cost(
            1 + run.verdict_seconds(self.strings, self.up_to * 2 // 3), 3e-4 * self.up_to**2
        )


class GivenTest(_OfVerdicts):
    """Accuracy on the whole test split of a user's labelled strings."""

    name = "whole_test"
    target = "syntaxlab.measures.recognition.whole_test:given"
    needs: ClassVar = {LABELS}

    def cost(self, run: RunSpec) -> Cost:
        lengths = run.task.source.lengths["test"]  # type: ignore[attr-defined]
        seconds = sum(run.verdict_seconds(n, length) - 0.1 for length, n in lengths.items())
        return Cost(1 + seconds / 2, 3e-4 * max(lengths, default=0) ** 2)


TABLES = {
    "length_strings": as_measured("length"),
    "depth_strings": as_measured("depth"),
    "near_miss_strings": as_measured("near_misses"),
    "whole_test_strings": as_measured("whole_test"),
    "length": ArtifactSpec("syntaxlab.measures.recognition.tables.accuracy:length", ("length",)),
    "depth": ArtifactSpec("syntaxlab.measures.recognition.tables.accuracy:depth", ("depth",)),
    "near_misses": ArtifactSpec(
        "syntaxlab.measures.recognition.tables.accuracy:near_misses", ("near_misses",)
    ),
    "comparison": ArtifactSpec(
        "syntaxlab.measures.recognition.tables.comparison:comparison", ("whole_test",)
    ),
    "comparison_pairs": ArtifactSpec(
        "syntaxlab.measures.recognition.tables.comparison:pairs", ("whole_test",)
    ),
    "parsing": ArtifactSpec(
        "syntaxlab.measures.recognition.tables.parsing:parsing",
        ("near_misses", "depth"),
        general=False,
    ),
}
FIGURES = {
    "comparison": ArtifactSpec(
        "syntaxlab.measures.recognition.figures.comparison:comparison",
        ("whole_test",),
        least_series=2,
    ),
    "length_generalization": ArtifactSpec(
        "syntaxlab.measures.recognition.figures.generalization:length", ("length",)
    ),
    "depth_generalization": ArtifactSpec(
        "syntaxlab.measures.recognition.figures.generalization:depth", ("depth",)
    ),
    "near_misses": ArtifactSpec(
        "syntaxlab.measures.recognition.figures.near_misses:near_misses", ("near_misses",)
    ),
    "shortcuts": ArtifactSpec(
        "syntaxlab.measures.recognition.figures.near_misses:shortcuts", ("near_misses", "length")
    ),
    "parsing": ArtifactSpec(
        "syntaxlab.measures.recognition.figures.parsing:parsing",
        ("near_misses", "depth"),
        general=False,
    ),
}
