"""Get a results folder ready for the jobs of a plan."""

from collections.abc import Collection, Mapping
from pathlib import Path

from syntaxlab.plan.build import Plan
from syntaxlab.schedule import clearing, ledger
from syntaxlab.schedule.freeze import code_folder, freeze, plan_folder
from syntaxlab.schedule.packs import to_redo
from syntaxlab.schedule.records import Job, packs_among
from syntaxlab.store import Record, attempts


def prepare(
    plan: Plan,
    jobs: Mapping[str, Job],
    due: Mapping[str, Job],
    forced: Collection[str],
    config_name: str,
    config: Record | None = None,
) -> tuple[Path, list[str]]:
    """Save the planned work for its jobs to read, and clear away results that they will replace.

    `jobs` holds all the planned jobs, and `due` those about to run. `forced` lists the stages
    (data, train or measure) to compute again. `config_name` is a short name for the config, which
    `syntaxlab prune` shows when it lists earlier studies. `config` is saved so that a user's own
    Snakemake rules can read it on a cluster node.

    Return the folder of the saved plan, and notes to show to the user.
    """
    root, folder = plan.root, plan_folder(plan, jobs, config)
    ledger.enter(plan, config_name, [folder, code_folder(plan)])
    freeze(plan, jobs, folder, config)
    notes = list(clearing.clear_stable_names(plan, due.keys() & plan.publications.keys()))
    paths = [unit.path for pack in packs_among(due) for unit in pack.units]
    clearing.discard(plan, to_redo(plan, forced, [plan.units[path] for path in paths]))
    for name in due:
        attempts.forget(root, name)
        (root / attempts.manifest(name)).unlink(missing_ok=True)
    attempts.reopen(root, paths)
    return folder, notes
