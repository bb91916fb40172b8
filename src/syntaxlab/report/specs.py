"""The tables and figures that suit any study."""

from syntaxlab.spec.artifacts import ArtifactSpec, as_measured

TABLES = {
    "runs": ArtifactSpec("syntaxlab.report.tables.plain:runs", ("summary",)),
    "training": as_measured("log"),
    "learning_curves": ArtifactSpec(
        "syntaxlab.report.tables.curves:learning_curves", ("summary", "bayes_floor")
    ),
}
FIGURES = {
    "fine_tuning": ArtifactSpec(
        "syntaxlab.report.figures.fine_tuning:fine_tuning", ("summary", "log"), against="init_from"
    ),
    "learning_curves": ArtifactSpec(
        "syntaxlab.report.figures.curves:learning_curves",
        ("summary", "bayes_floor", "rhm_theory"),
        against="P",
        unless=("rhm_theory", "text_correlations"),
    ),
    "training_curves": ArtifactSpec(
        "syntaxlab.report.figures.training:training_curves", ("log",), table="training"
    ),
}
