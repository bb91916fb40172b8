"""The tables and figures of Cagnetta & Wyart 2024."""

from syntaxlab.spec.artifacts import ArtifactSpec

_CURVES = "rhm_theory", "summary", "bayes_floor"

TABLES = {
    "loss_steps": ArtifactSpec(
        "syntaxlab.papers.cagnetta2024.tables.steps:loss_steps",
        ("rhm_theory", "summary"),
        general=False,
    ),
    "sample_complexity": ArtifactSpec(
        "syntaxlab.papers.cagnetta2024.tables.steps:sample_complexity", ("summary",), general=False
    ),
    "collapses": ArtifactSpec(
        "syntaxlab.papers.cagnetta2024.tables.collapses:collapses",
        ("text_correlations", "token_correlations", "summary"),
    ),
}
FIGURES = {
    "rhm_correlations": ArtifactSpec(
        "syntaxlab.measures.statistics.figures:token_correlations",
        ("token_correlations",),
        general=False,
    ),
    "rhm_learning_curves": ArtifactSpec(
        "syntaxlab.report.figures.curves:learning_curves",
        _CURVES,
        table="learning_curves",
        needs_runs=True,
    ),
    "text": ArtifactSpec(
        "syntaxlab.papers.cagnetta2024.figures.text:text",
        ("text_correlations", "token_correlations", "summary"),
        each_corpus=True,
    ),
    "cnn_learning_curves": ArtifactSpec(
        "syntaxlab.report.figures.curves:learning_curves",
        _CURVES,
        general=False,
        table="learning_curves",
    ),
    "cnn_first_step": ArtifactSpec(
        "syntaxlab.papers.cagnetta2024.figures.steps:first_step",
        _CURVES,
        general=False,
        table="loss_steps",
    ),
    "cnn_second_step": ArtifactSpec(
        "syntaxlab.papers.cagnetta2024.figures.steps:second_step",
        _CURVES,
        general=False,
        table="loss_steps",
    ),
    "context_first_step": ArtifactSpec(
        "syntaxlab.papers.cagnetta2024.figures.steps:context_first_step",
        _CURVES,
        general=False,
        table="loss_steps",
    ),
    "sample_complexity": ArtifactSpec(
        "syntaxlab.papers.cagnetta2024.figures.steps:sample_complexity", ("summary",), general=False
    ),
}
