"""The ledger records which folders the workflow has made, and which of them each study needs."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from syntaxlab.plan.build import Plan
from syntaxlab.store import Record
from syntaxlab.store.frozen import read_records, write_records

LEDGER = "plans/ledger.parquet"
_FOLDER = re.compile(r'"((?:data|runs|inputs|measures/[^/"]+)/[\w-]*[0-9a-f]{12})[/"]')


@dataclass
class Ledger:
    """A record of the result folders that the workflow has made, used to find unneeded ones.

    It also lists, for each study, the folders that the study needed when it was last run.
    """

    made: set[str] = field(default_factory=set)
    studies: dict[str, set[str]] = field(default_factory=dict)  # keyed as "study (config)"


def folders_in(record: object) -> set[str]:
    """Return the folders of results and inputs that are named anywhere in a JSON value."""
    return set(_FOLDER.findall(json.dumps(record, ensure_ascii=False)))


def config_in_words(overlays: Iterable[Path], values: Record) -> str:
    """Return a short name for a config, from its file paths and the values of `--config`."""
    given = [
        f"{k}={v}" for k, v in sorted(values.items()) if k not in ("results", "run", "pin_code")
    ]
    return " ".join([*map(str, overlays), *given]) or "config.yaml"


def read(root: Path) -> Ledger:
    """Return the record, possibly empty, of the folders that the workflow made under `root`."""
    if not (root / LEDGER).exists():
        return Ledger()
    records = {name: set(folders) for name, folders in read_records(root / LEDGER).items()}
    return Ledger(records.pop(""), records)


def write(root: Path, ledger: Ledger) -> None:
    records = {"": ledger.made, **ledger.studies}
    write_records(root / LEDGER, {name: sorted(folders) for name, folders in records.items()})


def enter(plan: Plan, config: str, frozen: Iterable[Path]) -> None:
    """Record the result folders that the planned work will make, and which ones each study needs.

    `syntaxlab prune` reads this record to decide what it may delete. `config` is a short name for
    the config, stored with each study's name. `frozen` lists further folders to record as made:
    those that hold the jobs' saved descriptions and the copy of the code.
    """
    ledger = read(plan.root)
    ledger.made |= {*plan.needs(), *(f"plans/{path.name}" for path in frozen)}
    for study, by_measure in plan.outputs.items():
        units = (output.unit for outputs in by_measure.values() for output in outputs)
        ledger.studies[f"{study} ({config})"] = {unit.path for unit in units}
    write(plan.root, ledger)
