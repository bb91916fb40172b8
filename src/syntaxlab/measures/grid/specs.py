"""The measures, tables and figures of an NCA's grid, with their settings."""

from typing import Annotated, ClassVar, Literal

from syntaxlab.measures.specs import Example, OfEachClass, OfMembership, Strings
from syntaxlab.spec.abilities import CHART, GRID, SAMPLE, TREE
from syntaxlab.spec.artifacts import ArtifactSpec, as_measured
from syntaxlab.spec.base import Cost, Measure, RunSpec
from syntaxlab.spec.settings import Length, SampleSize, Swept, setting
from syntaxlab.tasks.membership.specs import NegativesSetting

Sample = Annotated[
    Literal["training", "nested", "flat"],
    setting(
        "Which members are measured: those drawn as in `training`; `nested` ones, with "
        "every depth equally likely whatever the run's `max_depth`; or `flat` ones, of the "
        "least depth."
    ),
]


class _OfGrid(OfMembership):
    needs: ClassVar = {SAMPLE, CHART, GRID}


class Grids(_OfGrid):
    """Settings for recording an NCA's grid at each iteration on a string, with the CKY chart."""

    name = "grids"
    target = "syntaxlab.measures.grid.grids:measure"

    example: Example = None


class Alignment(_OfGrid):
    """Settings for measuring the correlation between an NCA's converged grid and the CKY chart."""

    name = "alignment"
    target = "syntaxlab.measures.grid.alignment:measure"

    example: Example = None
    strings: Strings = 200
    untrained: Annotated[
        int,
        SampleSize(),
        setting("The number of untrained models to measure as a control.", ge=0, le=100),
    ] = 10
    sample: Sample = "training"


class AlignmentControls(_OfGrid):
    """Settings for comparing an NCA's correlation with the CKY chart against simple baselines."""

    name = "alignment_controls"
    target = "syntaxlab.measures.grid.alignment_controls:measure"

    strings: Strings = 200
    sample: Annotated[Sample, Swept(("training", "nested"))]
    channel: Annotated[
        int, setting("The channel of the grid to correlate with the chart.", ge=0, le=255)
    ] = 0
    max_length: Annotated[
        Length | None,
        setting("The length of the longest string. By default it is the run's `max_length`."),
    ] = None


class Variance(_OfGrid):
    """Settings for measuring the variance over the cells of an NCA's converged grid."""

    name = "variance"
    target = "syntaxlab.measures.grid.variance:measure"

    strings: Strings = 100
    sample: Sample = "training"


class Interventions(_OfGrid):
    """Settings for measuring an NCA's accuracy when its grid is perturbed (Table 3 of Wei 2026)."""

    name = "interventions"
    target = "syntaxlab.measures.grid.interventions:measure"

    strings: OfEachClass = 150
    freeze_at: Annotated[
        int, setting("The iteration at which frozen cells stop changing.", ge=0, le=49)
    ] = 2
    frozen: Annotated[
        Literal["held", "zero"],
        setting(
            "Whether frozen cells are `held` at their value at `freeze_at`, or kept at `zero` "
            "from the start."
        ),
    ] = "held"
    exempt_readout: Annotated[
        bool, setting("Whether the cell that gives the verdict is exempt from freezing.")
    ] = False

    def cost(self, run: RunSpec) -> Cost:
        return Cost(30 * run.verdict_seconds(self.strings, run.task.longest))


class TreeAlignment(OfMembership):
    """Settings for correlating an NCA's grid with a sentence's true parse tree.

    The sentences come from a Random Hierarchy Model.
    """

    name = "tree_alignment"
    target = "syntaxlab.measures.grid.tree_alignment:measure"
    needs: ClassVar = {TREE, GRID}

    strings: Strings = 600


MechanismLength = Annotated[int, setting("The number of tokens in a test string.", ge=8, le=256)]
MechanismStrings = Annotated[
    int, SampleSize(), setting("The number of strings to measure on.", ge=1, le=1000)
]


class _OfMechanism(Measure):
    """The base of the costly analyses of what an NCA computes, which run only if a config asks."""

    tasks: ClassVar = {"membership"}
    needs: ClassVar = {SAMPLE, CHART, GRID}
    on_request = True


class Decoding(_OfMechanism):
    """Settings for probing an NCA's grid for the CKY chart, matching brackets and nesting depth."""

    name = "decoding"
    target = "syntaxlab.measures.grid.decoding:measure"

    length: MechanismLength = 81
    strings: MechanismStrings = 30
    fitted_on: Annotated[
        int,
        SampleSize(),
        setting(
            "The number of members, all within the training length, that the decoder is fitted on.",
            ge=20,
            le=2000,
        ),
    ] = 300

    def cost(self, run: RunSpec) -> Cost:
        verdicts = run.verdict_seconds(self.strings, self.length)
        channels = getattr(run.model, "channels", 2)
        held = channels * (2.5e-4 * self.strings * self.length**2 + 0.1 * self.fitted_on)
        return Cost(channels * self.fitted_on / 50 + verdicts, 300 + held)


class Patching(_OfMechanism):
    """Settings for activation patching of an NCA's grid, between a legal and an illegal string."""

    name = "patching"
    target = "syntaxlab.measures.grid.patching:measure"

    length: MechanismLength = 41
    strings: MechanismStrings = 30

    def cost(self, run: RunSpec) -> Cost:
        return Cost(15 * run.verdict_seconds(self.strings, self.length), 4e-5 * self.length**3)


class VerdictSteps(_OfMechanism):
    """Settings for counting the iterations that an NCA takes to reach its final classification."""

    name = "verdict_steps"
    target = "syntaxlab.measures.grid.verdict_steps:measure"

    length: Annotated[MechanismLength, Swept((21, 41, 81))]
    depth: Annotated[
        int,
        setting("The [depth](own-grammar.md#depth) of a test string.", ge=0, le=60),
        Swept((2, 8)),
    ]
    strings: MechanismStrings = 20
    negatives: NegativesSetting = "substitution + moved"

    def cost(self, run: RunSpec) -> Cost:
        return Cost(2 * run.verdict_seconds(self.strings, self.length), 2e-5 * self.length**3)


TABLES = {
    "intervention_strings": as_measured("interventions"),
}
FIGURES = {
    "proto_cky": ArtifactSpec("syntaxlab.measures.grid.figures.grids:proto_cky", ("grids",)),
    "grammar_grids": ArtifactSpec(
        "syntaxlab.measures.grid.figures.grids:grammar_grids", ("grids", "variance")
    ),
    "cky_alignment": ArtifactSpec(
        "syntaxlab.measures.grid.figures.alignment:cky_alignment", ("alignment",)
    ),
    "alignment_controls": ArtifactSpec(
        "syntaxlab.measures.grid.figures.controls:alignment_controls", ("alignment_controls",)
    ),
    "mechanism": ArtifactSpec(
        "syntaxlab.measures.grid.figures.mechanism:mechanism",
        ("decoding", "patching", "verdict_steps"),
    ),
    "tree_alignment": ArtifactSpec(
        "syntaxlab.measures.grid.figures.alignment:tree_alignment", ("tree_alignment",)
    ),
    "proto_cky_formation": ArtifactSpec(
        "syntaxlab.measures.grid.figures.grids:formation", ("grids", "alignment"), general=False
    ),
}
