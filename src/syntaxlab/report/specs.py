"""The tables and figures that suit any study."""

from syntaxlab.spec.artifacts import ANY_SETTING, ArtifactSpec, as_measured

TABLES = {
    "runs": ArtifactSpec("syntaxlab.report.tables.plain:runs", ("summary",)),
    "training": as_measured("log"),
    "learning_curves": ArtifactSpec(
        "syntaxlab.report.tables.curves:learning_curves", ("summary", "bayes_floor")
    ),
}
#: The measures that give a run its exact floor, and the losses that this floor bounds.
FLOORS, LOSSES = ("bayes_floor", "language_model"), ("train_loss", "validation_loss", "test_loss")
FIGURES = {
    "sweep": ArtifactSpec(
        "syntaxlab.report.figures.sweep:sweep",
        ("summary", *FLOORS),
        table="runs",
        against=ANY_SETTING,
    ),
    "fine_tuning": ArtifactSpec(
        "syntaxlab.report.figures.fine_tuning:fine_tuning",
        ("summary", "log", *FLOORS),
        against="init_from",
    ),
    "learning_curves": ArtifactSpec(
        "syntaxlab.report.figures.curves:learning_curves",
        ("summary", *FLOORS, "rhm_theory"),
        against="P",
        unless=("rhm_theory", "text_correlations"),
    ),
    "training_curves": ArtifactSpec(
        "syntaxlab.report.figures.training:training_curves", ("log", *FLOORS), table="training"
    ),
}
