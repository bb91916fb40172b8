"""Add new measurements to a reference run, which may be made in parts on different days."""

import logging
import shutil
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from syntaxlab.config.document import read_document
from syntaxlab.errors import InputError
from syntaxlab.plan.build import Plan, build_plan
from syntaxlab.reference.matching import match, stated_names
from syntaxlab.reference.redrawing import write_layout
from syntaxlab.reference.rows import ROWS, Measurement, read_measurements, write_measurements


class ReferenceRun:
    """A config's planned results, and the measurements of them that a reference folder holds."""

    def __init__(self, folder: Path, configs: Sequence[Path], forget: bool = False) -> None:
        """Plan the config that the files `configs` make, and match the stored measurements to it.

        Raise `InputError` if some are no longer planned, unless `forget` allows dropping them.
        """
        self.folder, self._configs = folder, configs
        document = read_document(configs, {})
        self.plan, self._stated = build_plan(document), stated_names(document.values)
        stored = read_measurements(folder / ROWS)
        #: The measurement behind each planned file of results, for those that have one.
        self.measured = match(self.plan, self._stated, stored)
        planned = {each.key for each in self.measured.values()}
        if (unplanned := [each for each in stored if each.key not in planned]) and not forget:
            first = unplanned[0]
            raise InputError(
                f"{folder} holds {len(unplanned)} measurements that {configs[-1].name} does not "
                f"plan, such as {first.measure} of {first.run or 'a source'}. If a corpus is "
                "missing here, fetch it. If the config has changed, --forget deletes them."
            )

    def _files(self, study: str) -> set[str]:
        return {each.file for listed in self.plan.outputs[study].values() for each in listed}

    def unfinished(self) -> list[str]:
        """Return the names of the studies that still lack some of their measurements."""
        return [study for study in self.plan.outputs if self._files(study) - self.measured.keys()]

    def _files_by_run(self) -> Iterable[set[str]]:
        """Return the planned files in groups: one for each run, and one for all the sources."""
        groups = defaultdict(set)
        for by_measure in self.plan.outputs.values():
            for listed in by_measure.values():
                for each in listed:
                    groups[each.coordinates.get("run")].add(each.file)
        return groups.values()

    def add(self, measurements: Sequence[Measurement]) -> None:
        """Take in those of the measurements that are planned, in place of any older ones.

        The same seed can give other weights on another processor, and the rows of one run must all
        describe one model. So a model with other weights is taken in only if it has been given
        every measure that is stored for its run.
        """
        new, refused = match(self.plan, self._stated, measurements), set()
        if unplanned := {each.key for each in measurements} - {each.key for each in new.values()}:
            logging.getLogger(__name__).warning(
                "note: %d of the new measurements are left out, because %s plans none with their "
                "settings.",
                len(unplanned),
                self._configs[-1].name,
            )
        for files in self._files_by_run():
            offered = {file: new[file] for file in files & new.keys()}
            kept = (files & self.measured.keys()) - offered.keys()
            models = [*offered.values(), *(self.measured[file] for file in kept)]
            if len({each.weights for each in models}) > 1:
                refused |= kept | offered.keys()
            else:
                self.measured |= offered
        if studies := [study for study in self.plan.outputs if self._files(study) & refused]:
            logging.getLogger(__name__).warning(
                "note: Some models have other weights than when their stored rows were measured, "
                "so their new rows are left out. Run these studies together: %s.",
                ", ".join(studies),
            )

    def _plan_of(self, studies: list[str]) -> Plan:
        return build_plan(read_document(self._configs, {"run": studies}))

    def save(self) -> None:
        """Write the measurements, and the list of tables and figures that are made from them.

        Those show only the finished studies, so that no verdict rests on a part of a study.
        """
        unfinished = self.unfinished()
        finished = [study for study in self.plan.outputs if study not in unfinished]
        rows, written = self.folder / ROWS, self.folder / f"{ROWS}.new"
        shutil.rmtree(written, ignore_errors=True)
        write_measurements(written, {each.key: each for each in self.measured.values()}.values())
        if finished:
            plan = self._plan_of(finished) if unfinished else self.plan
            write_layout(written, plan, self.measured, unfinished)
        shutil.rmtree(rows, ignore_errors=True)
        written.rename(rows)
