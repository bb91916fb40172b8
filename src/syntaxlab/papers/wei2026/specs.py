"""The tables and figures of Wei 2026."""

from syntaxlab.spec.artifacts import ArtifactSpec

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
    "interventions": ArtifactSpec(
        "syntaxlab.papers.wei2026.figures.interventions:interventions", ("interventions",)
    ),
    "transformer_length": ArtifactSpec(
        "syntaxlab.measures.recognition.figures.generalization:length_by_class",
        ("length",),
        general=False,
    ),
    "transformer_depth": ArtifactSpec(
        "syntaxlab.measures.recognition.figures.generalization:depth", ("depth",), general=False
    ),
    "regular_controls": ArtifactSpec(
        "syntaxlab.papers.wei2026.figures.regular_controls:regular_controls",
        ("variance", "alignment"),
        general=False,
        table="languages",
    ),
}
