"""The tables and figures of Cagnetta & Wyart 2024."""

from typing import Any

from syntaxlab.spec.artifacts import ArtifactSpec

# The training log shows which runs were still improving at their cap on steps.
_CURVES = "rhm_theory", "summary", "bayes_floor", "log"
_SENSITIVITY = "sensitivity", "rhm_theory", "log"
_TEXT = "text_correlations", "token_correlations", "summary", "log"
_TEXT_LOSSES = "text_correlations", "summary", "log"


def _spec(target: str, reads: tuple[str, ...], general: bool = False, **more: Any) -> ArtifactSpec:
    """Declare a table or figure of this package. By default, a study must name it in `makes`."""
    return ArtifactSpec(f"syntaxlab.papers.cagnetta2024.{target}", reads, general, **more)


TABLES = {
    "loss_steps": _spec("tables.steps:loss_steps", ("rhm_theory", "summary", "log")),
    "sample_complexity": _spec("tables.steps:sample_complexity", ("summary",)),
    "sensitivity_falls": _spec("tables.symbols:sensitivity_falls", _SENSITIVITY),
    "level_recovery": _spec("tables.symbols:level_recovery", ("symbol_recovery",)),
    "loss_exponent": _spec("tables.exponent:loss_exponent", _CURVES),
    "collapses": _spec("tables.collapses:collapses", _TEXT, general=True),
    "context_scaling": _spec("tables.saturation:context_scaling", _TEXT_LOSSES),
}
FIGURES = {
    "rhm_correlations": _spec("figures.correlations:correlations", ("token_correlations",)),
    "rhm_learning_curves": _spec(
        "figures.curves:steps", _CURVES, general=True, table="learning_curves", needs_runs=True
    ),
    "rhm_sensitivity": _spec("figures.sensitivity:sensitivity", _SENSITIVITY, general=True),
    "text": _spec("figures.text:text", _TEXT, general=True, each_corpus=True),
    "cnn_learning_curves": _spec("figures.curves:third_step", _CURVES, table="learning_curves"),
    "cnn_first_step": _spec("figures.steps:first_step", _CURVES, table="loss_steps"),
    "cnn_second_step": _spec("figures.steps:second_step", _CURVES, table="loss_steps"),
    "context_first_step": _spec("figures.steps:context_first_step", _CURVES, table="loss_steps"),
    "recovery_and_steps": _spec(
        "figures.recovery:recovery_and_steps", (*_CURVES, "symbol_recovery"), table="loss_steps"
    ),
    "loss_exponent": _spec("figures.power_laws:loss_exponent", _CURVES),
    "weight_sharing": _spec("figures.curves:weight_sharing", _CURVES, table="loss_steps"),
    "zipf_steps": _spec("figures.power_laws:zipf_steps", _CURVES, table="loss_steps"),
    "context_scaling": _spec("figures.context:context_scaling", _TEXT_LOSSES),
    "sample_complexity": _spec("figures.steps:sample_complexity", ("summary",)),
}
