"""Results under stable names: tables, figures and the report. Each has a stamp of what it shows."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from syntaxlab.plan.config import Config
from syntaxlab.plan.descriptions import shown_settings, skipped_measures
from syntaxlab.plan.hashing import Code, digest
from syntaxlab.plan.members import Members
from syntaxlab.plan.products import FIGURES, TABLES, Product, as_measured
from syntaxlab.plan.registry import MEASURES
from syntaxlab.plan.study import Study

_ENDINGS = {"table": (".parquet",), "figure": (".png", ".pdf"), "report": (".html",)}
_CLAIMS = "syntaxlab.report.claims.table:claims"
_FINDINGS = "syntaxlab.report.tables.findings:findings"
_PAGE = "syntaxlab.report.page:page"
_OF_SOURCE = {name for name, measure in MEASURES.items() if measure.of_source}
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
    settings: Mapping[str, Any]
    stamp: str

    @property
    def files(self) -> list[str]:
        return [self.name + ending for ending in _ENDINGS[self.stage]]


class _Publisher:
    def __init__(self, members: Members, code: Code) -> None:
        self.members, self.code = members, code
        self.digests = {
            (study, measure): digest([member[1:] for member in listed])
            for study, by_measure in members.items()
            for measure, listed in by_measure.items()
        }

    def make(
        self, stage: str, name: str, product: Product, studies: list[Study], **settings: Any
    ) -> Publication:
        of_runs = not _OF_SOURCE.issuperset(product.reads)
        measures = dict.fromkeys([*product.reads, *(["summary"] if of_runs else [])])
        reads = [
            (s.name, measure)
            for s in studies
            for measure in measures
            if measure in self.members[s.name]
        ]
        settings |= {
            "measure": product.reads[0],
            "choose": {s.name: s.choose for s in studies if s.choose},
        }
        modules = (target.partition(":")[0] for target in (product.target, WRITERS[stage]))
        code = [self.code.closure_hash(module) for module in modules]
        stamp = digest([product.target, code, settings, [self.digests[read] for read in reads]])
        return Publication(stage, name, product.target, reads, settings, stamp)

    def offer(
        self, stage: str, name: str, product: Product, studies: list[Study], **settings: Any
    ) -> Iterator[Publication]:
        """For those studies that have the product's main measure, if any has."""
        if suited := [study for study in studies if product.reads[0] in self.members[study.name]]:
            yield self.make(stage, name, product, suited, **settings)

    def figures(self, folder: str, name: str, studies: list[Study]) -> Iterator[Publication]:
        if name != "text":
            yield from self.offer("figure", f"{folder}/{name}", FIGURES[name], studies)
            return
        sources = [source for study in studies for source in study.sources]
        for corpus in sorted({source.name for source in sources if source.kind == "corpus"}):
            path = f"{folder}/text_" + re.sub(r"[^\w.-]+", "_", corpus)
            yield from self.offer("figure", path, FIGURES[name], studies, corpus=corpus)


def _naming(studies: list[Study], name: str) -> list[Study]:
    return [study for study in studies if name in (study.makes or [])]


def _own_figures(study: Study, members: Members) -> list[str]:
    """For a study with no `makes`."""
    names = [name for name, product in FIGURES.items() if product.general]
    swept = "P" in study.axes and len(study.axes["P"].values) > 1
    has_curves = "rhm_theory" in members[study.name] or "text_correlations" in members[study.name]
    if "summary" not in members[study.name]:
        return [name for name in names if name != "rhm_learning_curves"]
    return [*names, "learning_curves"] if swept and not has_curves else names


def publications(
    config: Config, members: Members, code: Code, notes: list[str]
) -> dict[str, Publication]:
    publisher, studies = _Publisher(members, code), config.studies
    own = {name: as_measured(name) for name, each in sorted(config.measures.items()) if each.user}
    made: list[Publication] = []
    for name, product in {**TABLES, **own}.items():
        shown = studies if product.general else _naming(studies, name)
        made += publisher.offer("table", f"tables/{name}", product, shown)
    for name in FIGURES:
        made += publisher.figures("figures", name, _naming(studies, name))
    for study in studies:
        for name in [] if study.makes else _own_figures(study, members):
            made += publisher.figures(f"figures/{study.name}", name, [study])
    everything = ("summary", *MEASURES)
    made.append(publisher.make("table", "tables/claims", Product(_CLAIMS, everything), studies))
    made.append(publisher.make("table", "tables/findings", Product(_FINDINGS, everything), studies))
    skipped = [note for study in studies for note in skipped_measures(study, members)]
    contents = {
        "tables": {p.name: p.stamp for p in made if p.stage == "table"},
        "figures": [
            {"name": p.name, "stamp": p.stamp, "studies": sorted({study for study, _ in p.reads})}
            for p in made
            if p.stage == "figure"
        ],
        "studies": {study.name: shown_settings(study, members) for study in studies},
        "notes": [*notes, *skipped],
        "template": digest(code.files["report/page.html"].decode()),
    }
    page = Product(_PAGE, (*everything, *own))
    made.append(publisher.make("report", "report", page, studies, contents=contents))
    return {publication.name: publication for publication in made}
