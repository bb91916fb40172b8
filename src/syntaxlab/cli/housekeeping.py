"""Commands that compare the results folder with the config."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from syntaxlab.errors import InputError
from syntaxlab.store.home import HOME, bundled

if TYPE_CHECKING:
    from syntaxlab.plan.build import Plan

Overlays = Annotated[
    list[str] | None,
    Option("--configfile", help="A config overlay, as for `run`. Repeatable."),
]
Results = Annotated[Path | None, Option(help="The results folder, if not the config's.")]


def _plan(overlays: list[str], results: Path | None) -> "Plan":
    """Return the plan (all the jobs to run) for the default config merged with `overlays`.

    `overlays` names further config files. `results`, if given, replaces the config's results
    folder.
    """
    from syntaxlab.config.document import read_document
    from syntaxlab.plan.build import build_plan

    files = [HOME / "config.yaml", *(Path(bundled(name)) for name in overlays)]
    return build_plan(read_document(files, {"results": str(results)} if results else {}))


def _last_plan(results: Path | None) -> "Plan":
    """Print which config last ran in the working folder, and return its plan (all its jobs).

    `results`, if given, replaces the config's results folder.
    """
    from syntaxlab.plan.build import build_plan
    from syntaxlab.schedule.configuring import last_config
    from syntaxlab.schedule.ledger import config_in_words

    layers = last_config()
    if results:
        layers = layers._replace(values={**layers.values, "results": str(results)})
    plan = build_plan(layers.read(HOME / "config.yaml"))
    print(f"The config is {config_in_words(*layers)}, and its results are in {plan.root}.")
    return plan


def status(configfile: Overlays = None, results: Results = None) -> None:
    """Show the progress of each study (a named experiment), and the logs of jobs that failed.

    Data sets, training runs and measurements are counted by their state. With no --configfile, this
    shows the config that last ran in this folder.
    """
    from rich.console import Console
    from rich.table import Table

    from syntaxlab.schedule import progress, state

    plan = _plan(configfile, results) if configfile else _last_plan(results)
    counts, begun = progress.survey(plan)
    table = Table("study", *progress.STATES, box=None)
    for study, count in counts.items():
        table.add_row(study, *(str(count[name]) for name in progress.STATES))
    Console().print(table)
    current = sum(state.is_current(plan.root, each) for each in plan.publications.values())
    print(f"{current} of {len(plan.publications)} tables, figures and reports are up to date.")
    for each in begun:
        print(f"{each.state}: {each.what}: {each.news}\n   log: {each.log}")


def prune(
    configfile: Overlays = None,
    results: Results = None,
    delete: Annotated[bool, Option("--delete", help="Remove what is listed.")] = False,
    forget: Annotated[bool, Option("--forget", help="Include earlier studies.")] = False,
) -> None:
    """List stored results that no config needs any more, and remove them if --delete is given.

    A result is kept if config.yaml, a bundled preset or a --configfile needs it. The results of
    studies (named experiments) that ran here earlier are kept too, unless --forget is given.
    """
    from syntaxlab.schedule import leftovers, state

    given = configfile or []
    plans = [_plan(given, results)]
    presets = map(str, sorted((HOME / "workflow/presets").glob("*.yaml")))
    for overlays in [[], *([name] for name in presets)]:
        plans.append(_plan(overlays, plans[0].root))
    for name in given if len(given) > 1 else []:
        try:
            plans.append(_plan([name], plans[0].root))
        except InputError:  # this overlay is valid only on top of the others
            continue
    found, notes = leftovers.find(plans, forget)
    for path in found:
        print(path)
    for note in notes:
        print(f"note: {note}", file=sys.stderr)
    summary = f"{len(found)} items, {sum(map(leftovers.size, found)) / 1e6:.1f} MB"
    if delete:
        if found:
            with state.lock(plans[0].root):
                leftovers.remove(plans[0].root, found)
        print(f"Deleted {summary}.", file=sys.stderr)
    else:
        print(f"{summary}. Nothing was deleted; add --delete.", file=sys.stderr)
