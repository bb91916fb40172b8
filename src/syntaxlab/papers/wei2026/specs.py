"""The tables and figures of Wei 2026."""

from dataclasses import replace

from syntaxlab.measures.grid import specs as grid
from syntaxlab.measures.probing import specs as probing
from syntaxlab.measures.recognition import specs as recognition
from syntaxlab.spec.artifacts import ArtifactSpec

_JUDGED = "syntaxlab.papers.wei2026.figures.verdicts:"
_READINGS = "summary", "length", "depth", "alignment", "variance", "interventions", "attention"

TABLES = {
    "interventions": ArtifactSpec(
        "syntaxlab.papers.wei2026.tables:interventions", ("interventions",)
    ),
    "languages": ArtifactSpec(
        "syntaxlab.papers.wei2026.tables:languages", ("variance", "alignment"), general=False
    ),
    "robustness": ArtifactSpec(
        "syntaxlab.papers.wei2026.tables:robustness", ("length", "alignment"), general=False
    ),
    "readings": ArtifactSpec(
        "syntaxlab.papers.wei2026.readings:readings", _READINGS, general=False, whole=True
    ),
}
FIGURES = {
    "readings": ArtifactSpec(
        "syntaxlab.papers.wei2026.figures.readings:readings", _READINGS, general=False, whole=True
    ),
    "interventions": ArtifactSpec(_JUDGED + "interventions", ("interventions",)),
    "transformer_length": ArtifactSpec(_JUDGED + "transformer_length", ("length",), general=False),
    "transformer_depth": ArtifactSpec(_JUDGED + "transformer_depth", ("depth",), general=False),
    "regular_controls": ArtifactSpec(
        _JUDGED + "regular_controls", ("variance", "alignment"), general=False, table="languages"
    ),
}
#: General figures that match one of the paper's. These versions take their place, and add to the
#: caption whether the paper's effect shows.
JUDGED_FIGURES = {
    name: replace(family.FIGURES[name], target=_JUDGED + name)
    for family, names in (
        (recognition, ("length_generalization", "depth_generalization")),
        (grid, ("proto_cky", "grammar_grids", "cky_alignment")),
        (probing, ("attention",)),
    )
    for name in names
}
