"""A user's labelled strings: a table, or a folder in the layout of FLaRe."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from syntaxlab.errors import InputError
from syntaxlab.numerics.rng import scalar_rng
from syntaxlab.readers.sheets import header_separator, read_sheet, readings
from syntaxlab.readers.textfile import read_text, split_lines, stream_text
from syntaxlab.readers.tokenising import tokenised

MAX_LENGTH = 4096
_LABELS = dict.fromkeys(("true", "yes", "legal"), 1)
_LABELS |= dict.fromkeys(("false", "no", "illegal"), 0)
_SPLITS = {name: name for name in ("train", "validation", "test")}
_SPLITS |= {"training": "train", "val": "validation", "valid": "validation", "dev": "validation"}
_HEADERS = {
    "string": ("string", "strings", "tokens", "text", "sentence"),
    "label": ("label", "labels"),
    "split": ("split",),
}
_FLARE = {
    "train": ["."],
    "validation": ["datasets/validation-short", "datasets/validation-long"],
    "test": ["datasets/test"],
}


class Labelled(NamedTuple):
    tokens: tuple[str, ...]
    label: int
    split: str | None


def _label(cell: object) -> int | None:
    text = str(cell).strip().lower()
    try:
        return {1.0: 1, 0.0: 0}.get(float(text.replace(",", ".")))
    except ValueError:
        return _LABELS.get(text)


def _split(cell: object) -> str | None:
    return _SPLITS.get(str(cell).strip().lower())


def _entry(place: str, tokens: tuple[str, ...], label: object, split: object = None) -> Labelled:
    if len(tokens) > MAX_LENGTH:
        raise InputError(f"{place}: {len(tokens)} tokens; the limit is {MAX_LENGTH}.")
    if (value := _label(label)) is None:
        raise InputError(f"{place}: the label {label!r:.40} is not 1 or 0 (or true or false).")
    if split is not None and not _split(split):
        raise InputError(f"{place}: the split {split!r:.40} is not train, validation or test.")
    return Labelled(tokens, value, _split(split))


def _splits_among(columns: pd.DataFrame) -> list[int]:
    return [k for k, (_, cells) in enumerate(columns.items()) if cells.map(_split).notna().all()]


def _without_header(path: Path) -> pd.DataFrame:
    """A column of labels, one of strings, and perhaps one of splits, in any order."""
    for cells in readings(path):
        splits = _splits_among(cells)
        rest = [k for k in range(cells.shape[1]) if k not in splits]
        labels = [k for k in rest if cells.iloc[:, k].map(_label).notna().all()]
        if len(rest) == 2 and labels:
            names = dict.fromkeys(rest, "string") | {labels[-1]: "label"}
            return cells.set_axis([names.get(k, "") for k in range(cells.shape[1])], axis=1)
    raise InputError(
        f"{path}, line 1: expected a header with the columns string and label, or just those two "
        "columns with a label of 1 or 0 on every line."
    )


def _table(path: Path) -> Iterator[Labelled]:
    """Any column that holds only the names of splits gives the split."""
    rows = read_sheet(path, _HEADERS, ["string", "label"])
    rows = _without_header(path) if rows is None else rows
    others = rows.drop(columns=["string", "label"])
    found = (
        [others["split"]]
        if "split" in others
        else [others.iloc[:, k] for k in _splits_among(others)]
    )
    splits = found[0] if found else [None] * len(rows)
    strings = tokenised(rows["string"].tolist(), str(path))
    for number, string, tokens, label, split in zip(
        rows.index, rows["string"], strings, rows["label"], splits, strict=True
    ):
        if path.suffix in (".csv", ".tsv") and re.match(r"[^[].*\n\s*\S", string):
            raise InputError(f"{path}, line {number}: a quote is not closed on this line.")
        yield _entry(f"{path}, line {number}", tokens, label, split)


def is_labelled_text(path: Path) -> bool:
    """Whether a file of any other name holds them, as a spreadsheet's Unicode text does."""
    head = next(stream_text(path, 1 << 16), "")
    if path.suffix.lower() == ".json":
        return '"label"' in head
    lines = list(filter(str.strip, head.split("\n")[:-1]))
    bare = bool(lines) and all(re.fullmatch(r"[^\t]*\t[01]|[01]\t[^\t]*", line) for line in lines)
    return bare or header_separator(head, _HEADERS, ["string", "label"]) is not None


def _flare(folder: Path) -> Iterator[Labelled]:
    found: dict[str, Path] = {}
    for split, names in _FLARE.items():
        for name in names:
            if (folder / name / "main.tok").exists():
                found.setdefault(split, folder / name)
    if "train" not in found:
        raise InputError(f"{folder}: a folder of strings needs main.tok and labels.txt.")
    for split, part in found.items():
        strings = split_lines(read_text(part / "main.tok"))
        labels = split_lines(read_text(part / "labels.txt").rstrip())
        if len(strings) < len(labels) or any(line.strip() for line in strings[len(labels) :]):
            raise InputError(
                f"{part}: main.tok has {len(strings)} lines, and labels.txt has {len(labels)}."
            )
        for number, (string, label) in enumerate(zip(strings, labels, strict=False), 1):
            tokens = tuple(unicodedata.normalize("NFC", string).split())
            yield _entry(f"{part / 'labels.txt'}, line {number}", tokens, label, split)


def read_labelled(path: Path) -> list[Labelled]:
    """Every entry, with its split. A missing split takes a tenth of the training strings."""
    reader = _flare if path.is_dir() else _table
    entries = [entry._replace(split=entry.split or "train") for entry in reader(path)]
    pool = sorted({entry.tokens for entry in entries if entry.split == "train"})
    scalar_rng(0, "split").shuffle(pool)
    tenth = -(-len(pool) // 10)
    moved: dict[tuple[str, ...], str] = {}
    for split in ("validation", "test"):
        if all(entry.split != split for entry in entries):
            moved |= dict.fromkeys(pool[:tenth], split)
            pool = pool[tenth:]
    entries = [
        e._replace(split=moved.get(e.tokens, "train")) if e.split == "train" else e for e in entries
    ]
    if {entry.label for entry in entries if entry.split == "train"} != {0, 1}:
        raise InputError(
            f"{path}: training needs both legal and illegal strings, "
            "after a tenth each is held out for validation and test."
        )
    return entries


def to_table(entries: list[Labelled]) -> pa.Table:
    """The form in which a plan keeps the strings, for its jobs."""
    columns = [("tokens", pa.list_(pa.string())), ("label", pa.int8()), ("split", pa.string())]
    return pa.Table.from_pylist([entry._asdict() for entry in entries], pa.schema(columns))
