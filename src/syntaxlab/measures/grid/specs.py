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
    setting("Legal strings as in `training`, `nested` to every depth alike, or `flat`"),
]


class _OfGrid(OfMembership):
    needs: ClassVar = {SAMPLE, CHART, GRID}


class Grids(_OfGrid):
    name = "grids"
    target = "syntaxlab.measures.grid.grids:measure"

    example: Example = None


class Alignment(_OfGrid):
    name = "alignment"
    target = "syntaxlab.measures.grid.alignment:measure"

    example: Example = None
    strings: Strings = 200
    untrained: Annotated[int, SampleSize(), setting("Models with fresh weights", ge=0, le=100)] = 10
    sample: Sample = "training"


class AlignmentControls(_OfGrid):
    name = "alignment_controls"
    target = "syntaxlab.measures.grid.alignment_controls:measure"

    strings: Strings = 200
    sample: Annotated[Sample, Swept(("training", "nested"))]
    channel: Annotated[int, setting("The channel of the grid", ge=0, le=255)] = 0
    max_length: Annotated[Length | None, setting("The longest string, if not the run's")] = None


class Variance(_OfGrid):
    name = "variance"
    target = "syntaxlab.measures.grid.variance:measure"

    strings: Strings = 100
    sample: Sample = "training"


class Interventions(_OfGrid):
    name = "interventions"
    target = "syntaxlab.measures.grid.interventions:measure"

    strings: OfEachClass = 150
    freeze_at: Annotated[
        int, setting("The iteration whose values frozen cells keep", ge=0, le=49)
    ] = 2
    frozen: Annotated[
        Literal["held", "zero"],
        setting("Frozen cells are `held` at that value, or at `zero` from the start"),
    ] = "held"
    exempt_readout: Annotated[bool, setting("Never freeze the readout cell")] = False

    def cost(self, work: RunSpec) -> Cost:
        return Cost(30 * work.verdict_seconds(self.strings, work.task.longest))


class TreeAlignment(OfMembership):
    name = "tree_alignment"
    target = "syntaxlab.measures.grid.tree_alignment:measure"
    needs: ClassVar = {TREE, GRID}

    strings: Strings = 600


MechanismLength = Annotated[int, setting("Tokens in a string", ge=8, le=256)]
MechanismStrings = Annotated[int, SampleSize(), setting("Strings to measure on", ge=1, le=1000)]


class _OfMechanism(Measure):
    tasks: ClassVar = {"membership"}
    needs: ClassVar = {SAMPLE, CHART, GRID}
    on_request = True


class Decoding(_OfMechanism):
    name = "decoding"
    target = "syntaxlab.measures.grid.decoding:measure"

    length: MechanismLength = 81
    strings: MechanismStrings = 30
    fitted_on: Annotated[
        int,
        SampleSize(),
        setting("Members, within the training length, to fit the decoder on", ge=20, le=2000),
    ] = 300

    def cost(self, work: RunSpec) -> Cost:
        verdicts = work.verdict_seconds(self.strings, self.length)
        channels = getattr(work.model, "channels", 2)
        held = channels * (2.5e-4 * self.strings * self.length**2 + 0.1 * self.fitted_on)
        return Cost(channels * self.fitted_on / 50 + verdicts, 300 + held)


class Patching(_OfMechanism):
    name = "patching"
    target = "syntaxlab.measures.grid.patching:measure"

    length: MechanismLength = 41
    strings: MechanismStrings = 30

    def cost(self, work: RunSpec) -> Cost:
        return Cost(15 * work.verdict_seconds(self.strings, self.length), 4e-5 * self.length**3)


class VerdictSteps(_OfMechanism):
    name = "verdict_steps"
    target = "syntaxlab.measures.grid.verdict_steps:measure"

    length: Annotated[MechanismLength, Swept((21, 41, 81))]
    depth: Annotated[int, setting("Levels of nesting", ge=0, le=60), Swept((2, 8))]
    strings: MechanismStrings = 20
    negatives: NegativesSetting = "substitution + moved"

    def cost(self, work: RunSpec) -> Cost:
        return Cost(2 * work.verdict_seconds(self.strings, self.length), 2e-5 * self.length**3)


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
