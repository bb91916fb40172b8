"""Examples of any task, in memory and in Parquet."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from syntaxlab.numerics.digests import bytes_digest
from syntaxlab.store import Record
from syntaxlab.store.parquet import read_table, write_table

SCHEMA = pa.schema(
    [
        ("split", pa.dictionary(pa.int8(), pa.string())),
        ("tokens", pa.large_list(pa.int32())),
        ("label", pa.int32()),
        ("kind", pa.dictionary(pa.int8(), pa.string())),
    ]
)


@dataclass(frozen=True)
class Examples:
    """Labelled strings of token numbers, stored end to end so that none needs padding.

    String k is `flat[offsets[k] : offsets[k + 1]]`.
    """

    flat: np.ndarray
    offsets: np.ndarray  # [n + 1]
    labels: np.ndarray
    kinds: np.ndarray | None = None  # how each string was made

    @classmethod
    def from_strings(
        cls,
        strings: Sequence[Sequence[int]],
        labels: Sequence[int],
        kinds: Sequence[str] | None = None,
    ) -> Self:
        flat = np.array([token for string in strings for token in string], np.int32)
        offsets = np.cumsum([0, *map(len, strings)])
        named = None if kinds is None else np.array(kinds)
        return cls(flat, offsets, np.array(labels, np.int32), named)

    @classmethod
    def from_matrix(cls, tokens: np.ndarray, labels: np.ndarray) -> Self:
        """Return examples of one length, from tokens [n, length] and labels [n]."""
        return cls(tokens.ravel(), np.arange(len(tokens) + 1) * tokens.shape[1], labels)

    def __len__(self) -> int:
        return len(self.labels)

    def strings(self) -> list[tuple[int, ...]]:
        return [tuple(part.tolist()) for part in np.split(self.flat, self.offsets[1:])[:-1]]

    def among(self, strings: Iterable[Sequence[int]]) -> set[tuple[int, ...]]:
        """Return those of the given strings that are among these examples."""
        listed = [tuple(string) for string in strings]
        found = self.from_strings(listed, [0] * len(listed)).occur_in(self)
        return {string for string, occurs in zip(listed, found, strict=True) if occurs}

    def _keys(self, rows: np.ndarray, length: int, with_labels: bool) -> Iterator[bytes]:
        """Yield a hashable key for each example at indices `rows`, all of `length` tokens.

        Two keys are equal only if the tokens are equal, and with `with_labels` the labels too.
        """
        at_once = 1 + (1 << 20) // (length + 1)
        for part in np.split(rows, range(at_once, len(rows), at_once)):
            tokens = self.flat[self.offsets[part, None] + np.arange(length)]
            keys = np.column_stack([tokens, self.labels[part] * with_labels]).astype(np.int32)
            yield from keys.view(f"V{4 * (length + 1)}").ravel().tolist()

    def occur_in(self, others: "Examples", with_labels: bool = False) -> np.ndarray:
        """Return a mask [n] of the strings that `others` has too, with the same label if asked."""
        lengths, other_lengths = np.diff(self.offsets), np.diff(others.offsets)
        found = np.zeros(len(self), bool)
        for length in np.unique(lengths):
            rows, theirs = (
                np.flatnonzero(lengths == length),
                np.flatnonzero(other_lengths == length),
            )
            keys = list(self._keys(rows, length, with_labels))
            shared = set(keys).intersection(others._keys(theirs, length, with_labels))
            found[rows] = [key in shared for key in keys]
        return found

    def digest(self) -> str:
        """Return a hash of the strings and labels, in their order."""
        parts = self.flat, self.offsets, self.labels
        return bytes_digest(np.concatenate(parts, dtype="<i8").tobytes())

    def up_to(self, length: int) -> Self:
        """Return the examples that have at most `length` tokens."""
        return self._only(np.diff(self.offsets) <= length)

    def first(self, count: int) -> Self:
        """Return the first `count` examples."""
        return self._only(np.arange(len(self)) < count)

    def _only(self, kept: np.ndarray) -> Self:
        """Return the examples for which the mask `kept` [n] is true."""
        lengths = np.diff(self.offsets)
        offsets = np.concatenate([[0], lengths[kept].cumsum()])
        kinds = None if self.kinds is None else self.kinds[kept]
        return type(self)(self.flat[kept.repeat(lengths)], offsets, self.labels[kept], kinds)

    def by_size(self, rows: np.ndarray) -> list[np.ndarray]:
        """Split the example indices `rows` into a batch of short strings and a batch of long ones.

        The cut is made where it saves the most padding tokens. If it would save 400 or fewer, the
        returned list holds `rows` as a single batch.
        """
        lengths = self.offsets[rows + 1] - self.offsets[rows]
        order = np.argsort(lengths, kind="stable")
        saved = np.arange(1, len(rows) + 1) * (lengths.max() - lengths[order])
        return np.split(rows[order], [saved.argmax() + 1]) if saved.max() > 400 else [rows]

    def batch(self, rows: np.ndarray, padding: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return tokens [batch, longest], lengths [batch] and labels [batch] at indices `rows`.

        Shorter strings are filled out with the token id `padding`.
        """
        starts = self.offsets[rows]
        lengths = self.offsets[rows + 1] - starts
        places = np.arange(max(1, lengths.max()))
        real = places < lengths[:, None]
        tokens = np.full(real.shape, padding, np.int64)
        tokens[real] = self.flat[(starts[:, None] + places)[real]]
        return tokens, lengths, self.labels[rows].astype(np.int64)


@dataclass(frozen=True)
class Dataset:
    """The training, validation and test examples of a task, with their vocabulary."""

    splits: Mapping[str, Examples]  # train, validation and test
    vocabulary: Sequence[str]
    outputs: int  # logits that a model gives: 1 for membership
    unknown_words: int = 0  # how many distinct words the token `<unk>` stands for, if there is one

    def write(self, path: Path, metadata: Record) -> None:
        """Write the examples of all splits to one Parquet file.

        The file's metadata holds `metadata`, the vocabulary, the splits' names, the number of
        logits that a model needs, and the number of words that the token `<unk>` stands for.
        """
        parts = []
        for name, split in self.splits.items():
            columns = {
                "split": pa.repeat(name, len(split)),
                "tokens": pa.LargeListArray.from_arrays(split.offsets, split.flat.astype(np.int32)),
                "label": split.labels,
                "kind": pa.nulls(len(split), pa.string()) if split.kinds is None else split.kinds,
            }
            parts.append(pa.table(columns).cast(SCHEMA))
        about = {
            "vocabulary": list(self.vocabulary),
            "outputs": self.outputs,
            "unknown_words": self.unknown_words,
            "splits": list(self.splits),
        }
        write_table(path, pa.concat_tables(parts), {**metadata, **about})

    @classmethod
    def read(cls, path: Path) -> Self:
        table, metadata = read_table(path)
        splits = {}
        for name in metadata["splits"]:
            part = table.filter(pc.field("split") == name)
            tokens, kinds = part["tokens"].combine_chunks(), part["kind"].cast(pa.string())
            named = None if kinds.null_count else kinds.to_numpy()
            splits[name] = Examples(
                tokens.values.to_numpy(), tokens.offsets.to_numpy(), part["label"].to_numpy(), named
            )
        return cls(splits, metadata["vocabulary"], metadata["outputs"], metadata["unknown_words"])
