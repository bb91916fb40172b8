"""Planning the tables, figures and report, which are published under stable names.

Each has a stamp, a hash of what it shows and of its code, which says whether it is up to date.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from syntaxlab.config.artifacts import FIGURES, TABLES
from syntaxlab.config.reading import Config, results_folder
from syntaxlab.config.study import Study
from syntaxlab.errors import suggestion
from syntaxlab.measures.registry import MEASURES
from syntaxlab.numerics.digests import digest
from syntaxlab.papers import full_run, published
from syntaxlab.plan.code import Code
from syntaxlab.plan.descriptions import data_settings, shown_settings
from syntaxlab.plan.meanings import Meanings
from syntaxlab.plan.outputs import Outputs
from syntaxlab.plan.plots import check_columns, plotted_studies
from syntaxlab.plan.sweep import column_of
from syntaxlab.report.specs import FLOORS, LOSSES
from syntaxlab.spec.abilities import PRETRAINED, TEXT
from syntaxlab.spec.artifacts import ANY_SETTING, ArtifactSpec, as_measured
from syntaxlab.store import Record
from syntaxlab.store.published import files_of
from syntaxlab.usercode.opened_files import OpenedFiles

_CLAIMS = "syntaxlab.papers.table:claims"
_FINDINGS = "syntaxlab.papers.findings:findings"
_OWN_FIGURE = "syntaxlab.report.figures.own:own_figure"
_PLOT = "syntaxlab.report.figures.plots:plot_of_table"
_FITS = "syntaxlab.report.fits:fits"
_PAGE = "syntaxlab.report.page:page"
_TEMPLATES = "report/templates/"
_OF_SOURCE = {name for name, specs in MEASURES.items() if specs[0].of_source}
WRITERS = {
    "table": "syntaxlab.report.tables.writer:write",
    "figure": "syntaxlab.report.figures.writer:write",
    "report": "syntaxlab.report.page:write",
}


@dataclass(frozen=True)
class Publication:
    """A planned table, figure or report, with the results that it reads.

    Its `stamp` is a hash of its inputs, settings and code, which tells whether it is up to date.
    """

    stage: str  # table, figure or report
    name: str  # its path under the results folder, with no ending
    target: str  # the function that makes it, as 'module:name'
    reads: list[tuple[str, str]]  # (study, measure)
    settings: Record
    stamp: str

    @property
    def files(self) -> list[str]:
        return files_of(self.name)


def _chosen_columns(study: Study) -> list[str]:
    """Return the names of the table columns that hold a study's tuned hyperparameters.

    These are the settings listed under `choose`, whose best value is picked by validation loss.
    """
    return sorted({column_of(name, model) for name in study.choose for model in study.models})


class _Publisher:
    """The planner of tables, figures and the report, which hashes the inputs and code of each."""

    def __init__(self, config: Config, outputs: Outputs, code: Code, opened: OpenedFiles) -> None:
        self.outputs, self.code, self._opened = outputs, code, opened
        #: The names of the user's measures.
        self.own = sorted(name for name, measure in config.measures.items() if measure.user)
        models = dict.fromkeys(model.name for study in config.studies for model in study.models)
        #: What every figure's writer is told, and what is therefore in every figure's stamp.
        self._appearance = {
            "width": config.figure_width,
            "style": config.style,
            "models": [*models],
        }
        self.digests = {
            (study, measure): digest([output[1:] for output in listed])
            for study, by_measure in outputs.items()
            for measure, listed in by_measure.items()
        }

    def make(
        self, stage: str, name: str, artifact: ArtifactSpec, studies: list[Study], **settings: Any
    ) -> Publication:
        """Plan one table, figure or report (as `stage` says) from the results of these studies.

        `artifact` names the function that makes it and the measures that it reads. That function is
        called with `settings`. `name` is its path in the results folder, with no ending.
        """
        of_runs = not _OF_SOURCE.difference(self.own).issuperset(artifact.reads)
        measures = dict.fromkeys([*artifact.reads, *(["summary"] if of_runs else [])])
        reads = [
            (study.name, measure)
            for study in studies
            for measure in measures
            if measure in self.outputs[study.name]
        ]
        settings |= {
            "measure": artifact.reads[0],
            "choose": {study.name: _chosen_columns(study) for study in studies if study.choose},
            "own": [measure for measure in self.own if measure in measures],
            "published": published.VALUES,
            **({"appearance": self._appearance} if stage == "figure" else {}),
        }
        code = self.code.current(artifact.target, WRITERS[stage])
        stamp = digest([code, settings, [self.digests[read] for read in reads]])
        stamp = self._opened.current_key(stamp)
        return Publication(stage, name, artifact.target, reads, settings, stamp)

    def where_measured(
        self, stage: str, name: str, artifact: ArtifactSpec, studies: list[Study]
    ) -> Iterator[Publication]:
        """Plan a table or figure from those of `studies` that take the first measurement it reads.

        `artifact` describes the table or figure, `stage` says which of the two it is, and `name` is
        its path with no ending. Yield one plan, or one for each text corpus if
        `artifact.each_corpus` is set. Yield nothing if no study takes that measurement.
        """
        suited = [study for study in studies if artifact.reads[0] in self.outputs[study.name]]
        if suited and not artifact.each_corpus:
            yield self.make(stage, name, artifact, suited)
        elif suited:
            sources = [source for study in suited for source in study.sources]
            for corpus in sorted({source.label for source in sources if TEXT in source.offers}):
                path = f"{name}_" + re.sub(r"[^\w.-]+", "_", corpus)
                yield self.make(stage, path, artifact, suited, corpus=corpus)

    def unshadowed(self, artifacts: dict[str, ArtifactSpec]) -> dict[str, ArtifactSpec]:
        """Return the built-in tables or figures that do not clash with a user's own measure.

        One clashes if it has the name of a user's measure, or reads a measure of that name.
        """
        return {name: p for name, p in artifacts.items() if {name, *p.reads}.isdisjoint(self.own)}


def _studies_asking(studies: list[Study], name: str, artifact: ArtifactSpec) -> list[Study]:
    """Return the studies whose results go into the table or figure called `name`.

    These are the studies that list `name` among their wanted outputs, under the key `makes`. If
    `artifact.whole` marks it as a summary of all studies, one such request brings in every study.
    """
    naming = [study for study in studies if name in (study.makes or [])]
    return studies if naming and artifact.whole else naming


def _sweeps_training(study: Study) -> bool:
    """Return whether a study trains models with several values of some setting.

    Seeds do not count, and nor does `init_from`, which has a figure of its own.
    """
    trained = [model for model in study.models if PRETRAINED not in model.spec.offers]
    return any(
        len(axis.values) > 1 and name != "init_from" and not name.endswith("_seed")
        for model in trained
        for name, axis in (model.axes | study.axes).items()
    )


def _default_figures(
    study: Study, measured: Collection[str], figures: dict[str, ArtifactSpec]
) -> list[str]:
    """Return the names of the figures to draw for a study whose config does not list any.

    A general-purpose figure in `figures` is chosen if the study meets its conditions, such as
    sweeping a certain setting or having enough models to compare. `measured` names the measurements
    that the study takes.
    """
    swept = {name for name, axis in study.axes.items() if len(axis.values) > 1}
    swept |= {ANY_SETTING} if _sweeps_training(study) else set()
    series = len(study.models) * len(study.sources)
    return [
        name
        for name, figure in figures.items()
        if figure.general
        and ("summary" in measured or not figure.needs_runs)
        and series >= figure.least_series
        and (figure.against is None or figure.against in swept)
        and not any(measure in measured for measure in figure.unless)
    ]


def _refuse_shadowed(config: Config, own: list[str]) -> None:
    """Refuse a request for a built-in table or figure whose measure the user has replaced.

    `own` names the user's measures. Each replaces any built-in measure of the same name.
    """
    for study in config.studies:
        for name in sorted({*(study.makes or [])} - {*own}):
            reads = (m for known in (FIGURES, TABLES) if name in known for m in known[name].reads)
            if shadowed := next((measure for measure in reads if measure in own), None):
                cause = (
                    f"{name} reads the built-in measure {shadowed}, and your own measure has "
                    "taken that name. Rename yours to have both."
                )
                config.document.refuse(("studies", study.name, "makes"), cause)


def _users_figure(
    name: str, config: Config, publisher: _Publisher, tables: dict[str, Publication]
) -> Publication:
    """Plan a figure that the user's own function draws.

    The function is given the tables that its parameters name, or every table if it has a parameter
    called `tables`.
    """
    user, arguments = config.figures[name].code, config.figures[name].arguments
    if lacking := user.required - {"tables", *arguments, *tables}:
        cause = f"{user.name} takes {min(lacking)}, and no study makes a table of that name."
        config.document.refuse(("figures", name), cause + suggestion(min(lacking), tables))
    wanted = tables if "tables" in user.parameters else user.parameters - {*arguments}
    read = {each: table for each, table in tables.items() if each in wanted}
    described = {
        each: {
            "target": table.target,
            "measure": table.settings["measure"],
            "studies": sorted({study for study, _ in table.reads}),
            "stamp": table.stamp,
        }
        for each, table in read.items()
    }
    reads = dict.fromkeys(measure for table in read.values() for _, measure in table.reads)
    studies = [s for s in config.studies if any(s.name in t["studies"] for t in described.values())]
    settings = {"function": user.target, "tables": described, "arguments": arguments}
    artifact = ArtifactSpec(_OWN_FIGURE, (*reads, "summary"))
    return publisher.make("figure", f"figures/{name}", artifact, studies, **settings)


def _plot(
    name: str, config: Config, publisher: _Publisher, tables: dict[str, Publication]
) -> Publication:
    """Plan a figure that draws one column of a table against another."""
    plot = config.plots[name]
    if not (made := tables.get(plot.table)):
        cause = f"no study makes the table {plot.table}. Name {name} in a study's `makes`."
        config.document.refuse(("figures", name, "table"), cause)
    studies = plotted_studies(config, name, {study for study, _ in made.reads})
    table = {
        "name": plot.table,
        "target": made.target,
        "measure": made.settings["measure"],
        "studies": [study.name for study in studies],
        "code": publisher.code.current(made.target),
    }
    floors = FLOORS if plot.columns["y"] in LOSSES else ()
    artifact = ArtifactSpec(_PLOT, (*(measure for _, measure in made.reads), *floors))
    settings = {"table": table, "columns": plot.columns, "fit": plot.fit}
    figure = publisher.make("figure", f"figures/{name}", artifact, studies, **settings)
    check_columns(config, name, publisher.outputs, figure.reads)
    return figure


def _fits(config: Config, publisher: _Publisher, figures: list[Publication]) -> Publication:
    """Plan the table `fits`, which has the laws that these figures fit."""
    plots = {
        each.name.removeprefix("figures/"): {
            key: each.settings[key] for key in ("table", "columns")
        }
        for each in figures
    }
    names, measures = zip(*(read for each in figures for read in each.reads), strict=True)
    studies = [study for study in config.studies if study.name in names]
    return publisher.make(
        "table", "tables/fits", ArtifactSpec(_FITS, measures), studies, plots=plots
    )


def _report_entry(figure: Publication, tables: Collection[str]) -> Record:
    """Return what the report needs to show a figure, such as the studies and tables behind it."""
    own = figure.target in (_OWN_FIGURE, _PLOT)
    stem, measure = figure.name.rpartition("/")[2], figure.settings["measure"]
    table = FIGURES[stem].table if stem in FIGURES and not own else None
    table = figure.settings["table"]["name"] if figure.target == _PLOT else table
    linked = figure.settings.get("tables", [table or (stem if stem in tables else measure)])
    return {
        "name": figure.name,
        "stamp": figure.stamp,
        "studies": sorted({study for study, _ in figure.reads}),
        "tables": [name for name in linked if name in tables] or ["runs"][: "runs" in tables],
        "own": own,
        "whole": not own and stem in FIGURES and FIGURES[stem].whole,
    }


def publications(
    config: Config, outputs: Outputs, code: Code, opened: OpenedFiles, notes: list[str]
) -> dict[str, Publication]:
    """Plan every table and figure that the config asks for, and the report. Return them by name.

    `outputs` lists the studies' files of results, and `notes` are printed in the report. `code` and
    `opened` supply hashes of the code and of the files that it reads, to detect changes.
    """
    publisher, studies = _Publisher(config, outputs, code, opened), config.studies
    _refuse_shadowed(config, publisher.own)
    tables = publisher.unshadowed(TABLES) | {name: as_measured(name) for name in publisher.own}
    replaced = {*config.figures, *config.plots}
    figures = {k: v for k, v in publisher.unshadowed(FIGURES).items() if k not in replaced}
    made: list[Publication] = []
    for name, artifact in tables.items():
        shown = studies if artifact.general else _studies_asking(studies, name, artifact)
        made += publisher.where_measured("table", f"tables/{name}", artifact, shown)
    for name, artifact in figures.items():
        shown = _studies_asking(studies, name, artifact)
        made += publisher.where_measured("figure", f"figures/{name}", artifact, shown)
    for study in studies:
        for name in [] if study.makes else _default_figures(study, outputs[study.name], figures):
            made += publisher.where_measured(
                "figure", f"figures/{study.name}/{name}", figures[name], [study]
            )
    everything = ("summary", "log", *(name for name in MEASURES if name not in publisher.own))
    made.append(
        publisher.make("table", "tables/claims", ArtifactSpec(_CLAIMS, everything), studies)
    )
    made.append(
        publisher.make("table", "tables/findings", ArtifactSpec(_FINDINGS, everything), studies)
    )
    by_name = {p.name.removeprefix("tables/"): p for p in made if p.stage == "table"}
    made[:0] = (plots := [_plot(name, config, publisher, by_name) for name in config.plots])
    if fitted := [each for each in plots if each.settings["fit"]]:
        by_name["fits"] = _fits(config, publisher, fitted)
        made.append(by_name["fits"])
    made[:0] = [_users_figure(name, config, publisher, by_name) for name in config.figures]
    as_written = config.document.mapping(("studies",))
    meanings = Meanings(studies, outputs, publisher.own)
    contents = {
        "tables": {p.name: p.stamp for p in made if p.stage == "table"},
        "figures": [_report_entry(p, by_name) for p in made if p.stage == "figure"],
        "guides": {name: meanings.of_table(name, p.reads) for name, p in by_name.items()},
        "read_as": list(config.read_as),
        "warnings": list(config.warnings),
        "studies": {name: shown_settings(outputs[name]) for name in as_written if name in outputs},
        "data_settings": data_settings(),
        "papers": published.PAPERS,
        "full_run": full_run.verdicts(),
        "notes": notes,
        "templates": digest(
            [v.decode() for k, v in code.files.items() if k.startswith(_TEMPLATES)]
        ),
    }
    page = ArtifactSpec(_PAGE, (*everything, *publisher.own))
    made.append(publisher.make("report", "report", page, studies, contents=contents))
    contents["command"] = {  # no part of the stamp, so that a project can move
        "folder": str(Path.cwd()),
        "results": str(results_folder(config.document)),
        "arguments": config.document.arguments,
    }
    return {publication.name: publication for publication in made}
