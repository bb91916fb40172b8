"""How a table or a figure declares itself."""

from dataclasses import dataclass

#: The value of `against` for a figure that suits a sweep of whatever setting.
ANY_SETTING = "*"


@dataclass(frozen=True)
class ArtifactSpec:
    """The declaration of a table or figure: the function that makes it and the results it reads."""

    target: str  # the function, as 'module:name'. It takes a `Results`.
    reads: tuple[str, ...]  # names of measures. It is made only where the first one has results.
    general: bool = True  # if false, it is made only for studies that name it in `makes`
    each_corpus: bool = False  # it is made once for each corpus, as `<name>_<corpus>`
    whole: bool = False  # once any study names it, it reads every study, and it adds no measure
    table: str | None = None  # a figure's table, if that has neither its name nor its measure's

    # A study with no `makes` gets a general figure only if it also meets these conditions.
    needs_runs: bool = False  # the study trains a model
    least_series: int = 0  # it has at least this many pairs of a model and a source
    against: str | None = None  # it gives several values to this setting
    unless: tuple[str, ...] = ()  # it has none of these measures, whose figures show the same


def as_measured(measure: str) -> ArtifactSpec:
    """Return the declaration of a table that lists the named measure's result rows unchanged.

    Each row also says which study, data source, model, seed and swept settings it comes from.
    """
    return ArtifactSpec("syntaxlab.report.tables.plain:as_measured", (measure,))
