"""Results under stable names: tables, figures and the report. Each has a stamp of what it shows."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from syntaxlab.config.artifacts import FIGURES, TABLES
from syntaxlab.config.reading import Config, results_folder
from syntaxlab.config.study import Study
from syntaxlab.errors import suggestion
from syntaxlab.measures.registry import MEASURES
from syntaxlab.numerics.digests import digest
from syntaxlab.papers import full_run, published
from syntaxlab.plan.code import Code
from syntaxlab.plan.descriptions import shown_settings
from syntaxlab.plan.outputs import Outputs
from syntaxlab.plan.sweep import column_of
from syntaxlab.spec.abilities import TEXT
from syntaxlab.spec.artifacts import ArtifactSpec, as_measured
from syntaxlab.store import Record
from syntaxlab.store.published import files_of

_CLAIMS = "syntaxlab.papers.table:claims"
_FINDINGS = "syntaxlab.papers.findings:findings"
_OWN_FIGURE = "syntaxlab.report.figures.own:own_figure"
_PAGE = "syntaxlab.report.page:page"
_OF_SOURCE = {name for name, specs in MEASURES.items() if specs[0].of_source}
WRITERS = {
    "table": "syntaxlab.report.tables.writer:write",
    "figure": "syntaxlab.report.figures.writer:write",
    "report": "syntaxlab.report.page:write",
}


@dataclass(frozen=True)
class Publication:
    stage: str  # table, figure or report
    name: str  # its path under the results folder, with no ending
    target: str
    reads: list[tuple[str, str]]  # (study, measure)
    settings: Record
    stamp: str

    @property
    def files(self) -> list[str]:
        return files_of(self.name)


def _chosen_columns(study: Study) -> list[str]:
    return sorted({column_of(name, model) for name in study.choose for model in study.models})


class _Publisher:
    def __init__(self, config: Config, outputs: Outputs, code: Code) -> None:
        self.outputs, self.code = outputs, code
        #: A user's measures, which win over newer products of the same name.
        self.own = sorted(name for name, measure in config.measures.items() if measure.user)
        self.digests = {
            (study, measure): digest([output[1:] for output in listed])
            for study, by_measure in outputs.items()
            for measure, listed in by_measure.items()
        }

    def make(
        self, stage: str, name: str, product: ArtifactSpec, studies: list[Study], **settings: Any
    ) -> Publication:
        of_runs = not _OF_SOURCE.issuperset(product.reads)
        measures = dict.fromkeys([*product.reads, *(["summary"] if of_runs else [])])
        reads = [
            (study.name, measure)
            for study in studies
            for measure in measures
            if measure in self.outputs[study.name]
        ]
        settings |= {
            "measure": product.reads[0],
            "choose": {study.name: _chosen_columns(study) for study in studies if study.choose},
            "own": [measure for measure in self.own if measure in measures],
            "published": published.VALUES,
        }
        code = self.code.current(product.target, WRITERS[stage])
        stamp = digest([code, settings, [self.digests[read] for read in reads]])
        return Publication(stage, name, product.target, reads, settings, stamp)

    def offer(
        self, stage: str, name: str, product: ArtifactSpec, studies: list[Study]
    ) -> Iterator[Publication]:
        """For those studies that have the product's main measure, if any has."""
        suited = [study for study in studies if product.reads[0] in self.outputs[study.name]]
        if suited and not product.each_corpus:
            yield self.make(stage, name, product, suited)
        elif suited:
            sources = [source for study in suited for source in study.sources]
            for corpus in sorted({source.label for source in sources if TEXT in source.offers}):
                path = f"{name}_" + re.sub(r"[^\w.-]+", "_", corpus)
                yield self.make(stage, path, product, suited, corpus=corpus)

    def unhidden(self, products: dict[str, ArtifactSpec]) -> dict[str, ArtifactSpec]:
        return {name: p for name, p in products.items() if {name, *p.reads}.isdisjoint(self.own)}


def _naming(studies: list[Study], name: str, product: ArtifactSpec) -> list[Study]:
    naming = [study for study in studies if name in (study.makes or [])]
    return studies if naming and product.whole else naming


def _own_figures(
    study: Study, measured: Collection[str], figures: dict[str, ArtifactSpec]
) -> list[str]:
    """For a study with no `makes`."""
    names = [name for name, product in figures.items() if product.general]
    if len(study.models) * len(study.sources) < 2:
        names = [name for name in names if name != "comparison"]
    swept = "P" in study.axes and len(study.axes["P"].values) > 1
    has_curves = "rhm_theory" in measured or "text_correlations" in measured
    if "summary" not in measured:
        return [name for name in names if name != "rhm_learning_curves"]
    return [*names, "learning_curves"] if swept and not has_curves else names


def _users_figure(
    name: str, config: Config, publisher: _Publisher, tables: dict[str, Publication]
) -> Publication:
    """It reads the tables that its arguments name, or all of them as `tables`."""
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
    product = ArtifactSpec(_OWN_FIGURE, (*reads, "summary"))
    return publisher.make("figure", f"figures/{name}", product, studies, **settings)


def _about(figure: Publication, tables: Collection[str]) -> Record:
    """For the report."""
    own = figure.target == _OWN_FIGURE
    stem, measure = figure.name.rpartition("/")[2], figure.settings["measure"]
    table = FIGURES[stem].table if stem in FIGURES and not own else None
    linked = figure.settings["tables"] if own else [table or (stem if stem in tables else measure)]
    return {
        "name": figure.name,
        "stamp": figure.stamp,
        "studies": sorted({study for study, _ in figure.reads}),
        "reads": sorted({measure for _, measure in figure.reads} - {"summary"}) or ["summary"],
        "tables": [name for name in linked if name in tables] or ["runs"][: "runs" in tables],
        "own": own,
        "whole": not own and stem in FIGURES and FIGURES[stem].whole,
    }


def publications(
    config: Config, outputs: Outputs, code: Code, notes: list[str]
) -> dict[str, Publication]:
    publisher, studies = _Publisher(config, outputs, code), config.studies
    tables = publisher.unhidden(TABLES) | {name: as_measured(name) for name in publisher.own}
    figures = {k: v for k, v in publisher.unhidden(FIGURES).items() if k not in config.figures}
    made: list[Publication] = []
    for name, product in tables.items():
        shown = studies if product.general else _naming(studies, name, product)
        made += publisher.offer("table", f"tables/{name}", product, shown)
    for name, product in figures.items():
        shown = _naming(studies, name, product)
        made += publisher.offer("figure", f"figures/{name}", product, shown)
    for study in studies:
        for name in [] if study.makes else _own_figures(study, outputs[study.name], figures):
            made += publisher.offer(
                "figure", f"figures/{study.name}/{name}", figures[name], [study]
            )
    everything = ("summary", *(name for name in MEASURES if name not in publisher.own))
    made.append(
        publisher.make("table", "tables/claims", ArtifactSpec(_CLAIMS, everything), studies)
    )
    made.append(
        publisher.make("table", "tables/findings", ArtifactSpec(_FINDINGS, everything), studies)
    )
    by_name = {p.name.removeprefix("tables/"): p for p in made if p.stage == "table"}
    made[:0] = [_users_figure(name, config, publisher, by_name) for name in config.figures]
    contents = {
        "tables": {p.name: p.stamp for p in made if p.stage == "table"},
        "figures": [_about(p, by_name) for p in made if p.stage == "figure"],
        "read_as": list(config.read_as),
        "warnings": list(config.warnings),
        "studies": {study.name: shown_settings(outputs[study.name]) for study in studies},
        "papers": published.PAPERS,
        "full_run": full_run.verdicts(),
        "notes": notes,
        "template": digest(code.files["report/page.html"].decode()),
    }
    page = ArtifactSpec(_PAGE, (*everything, *publisher.own))
    made.append(publisher.make("report", "report", page, studies, contents=contents))
    folder, arguments = str(results_folder(config.document)), config.document.arguments
    contents["command"] = {"results": folder, "arguments": arguments}  # no part of the stamp
    return {publication.name: publication for publication in made}
