"""From a config to a plan: every unit of work, and the tables and figures that show them."""

from dataclasses import dataclass
from pathlib import Path

from syntaxlab.config.document import Document
from syntaxlab.config.inputs import Inputs
from syntaxlab.config.reading import Config, results_folder, top_level
from syntaxlab.plan import sweep
from syntaxlab.plan.code import Code
from syntaxlab.plan.outputs import Outputs, StudyOutputs
from syntaxlab.plan.parents import Parents
from syntaxlab.plan.publications import Publication, publications
from syntaxlab.plan.units import Unit, Units
from syntaxlab.store.frozen import LAST_PLAN, is_of_older_format
from syntaxlab.store.parquet import read_metadata


@dataclass(frozen=True)
class Plan:
    """The work that a config file asks for: data sets, training runs, measurements and reports.

    It gives the path of each result, whether or not that result has been computed yet.
    """

    root: Path  # the results folder
    code: Code
    inputs: Inputs
    units: dict[str, Unit]  # by path
    outputs: Outputs
    publications: dict[str, Publication]  # by name, such as figures/proto_cky
    notes: list[str]  # to print before the work starts
    max_hours: float

    def needs(self) -> list[str]:
        """Return the folders that this plan uses, as paths relative to the results folder.

        There is one for each data set, training run and measurement, and for each stored input
        file.
        """
        return [*self.units, *("/".join(path.split("/")[:2]) for path in self.inputs.writers)]


def _older_results(root: Path) -> list[str]:
    """Return a one-item list with a warning if the results in `root` use an older storage format.

    Otherwise the list is empty.
    """
    if not is_of_older_format(root):
        return []
    return [
        f"{root} holds results of an earlier release. This release names results differently, so "
        "their runs will be trained again. No stored run is deleted, and load_run still opens each."
    ]


def _study_outputs(config: Config, units: Units, inputs: Inputs) -> list[StudyOutputs]:
    """Plan the result files of each study in the config, and return them in the config's order.

    The work needed is added to `units`, and the input files to `inputs`. A study that starts from
    another study's trained weights (`init_from`) is planned after that study.
    """
    studies = {study.name: study for study in config.studies}
    planned: dict[str, StudyOutputs] = {}

    def plan(name: str) -> StudyOutputs:
        if name not in planned:
            starts = studies[name].axes.get("init_from")
            for parent in filter(studies.__contains__, starts.values if starts else ()):
                plan(parent)
            planned[name] = StudyOutputs(studies[name], config.document, units, inputs)
        return planned[name]

    return list(map(plan, studies))


def build_plan(document: Document) -> Plan:
    """Work out all the data sets, training runs, measurements and reports that a config asks for.

    `document` is the parsed config file. Raise `InputError` if it has a mistake. Nothing is
    written.
    """
    root, inputs = results_folder(document), Inputs()
    pinned = top_level(document, "pin_code") and (root / LAST_PLAN).exists()
    config = Config(document, inputs)
    hashes = read_metadata(root / LAST_PLAN)["hashes"] if pinned else {}
    code = Code(hashes)
    if (total := sum(map(sweep.size, config.studies))) > sweep.MAX_RUNS:
        largest = max(config.studies, key=sweep.size)
        cause = f"the sweep has {total:,} runs, and the limit is {sweep.MAX_RUNS:,}."
        document.refuse(("studies", largest.name), cause)
    units = Units(root, code, parents := Parents(document, inputs))
    found = _study_outputs(config, units, inputs)
    outputs = {each.study.name: dict(each.by_measure) for each in found}
    notes = [*config.notes, *parents.notes]
    if pinned:
        edited = f" Edited since: {', '.join(sorted(code.drifted))}." if code.drifted else ""
        notes.append(
            "pin_code is on, so results keep the code hashes of the last plan and may come from "
            f"earlier code.{edited}"
        )
    notes += [note for each in found for note in each.requested_but_skipped()]
    unsuited = [note for each in found for note in each.unsuited()]
    published = publications(config, outputs, code, units.opened, [*notes, *unsuited])
    return Plan(
        root,
        code,
        inputs,
        units.all,
        outputs,
        published,
        [*config.warnings, *notes, *document.notices, *config.read_as, *_older_results(root)],
        top_level(document, "max_hours"),
    )
