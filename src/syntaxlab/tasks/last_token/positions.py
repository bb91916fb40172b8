"""Which tokens of a corpus are the targets of training, of validation and of the test.

The text is cut into chunks, which are dealt to the three splits in the ratio 8:1:1.
"""

import numpy as np

from syntaxlab.numerics.rng import array_rng

MAX_CONTEXT = 64  # no target lies this near a chunk's start, so every t has the same targets
_SPLIT_OF = ("train",) * 8 + ("validation", "test")
_MOST_ROUNDS, _SHORT_CHUNK = 20, 256
SHORTEST_TEXT = len(_SPLIT_OF) * (MAX_CONTEXT + 1)


def _chunks(size: int, split: str) -> tuple[np.ndarray, int]:
    """Return (start positions, chunk length) for the chunks of a text that belong to `split`.

    The text has `size` tokens. It is cut into chunks of equal length, which are assigned to the
    splits "train", "validation" and "test" in the ratio 8:1:1.
    """
    rounds = min(_MOST_ROUNDS, max(1, size // (len(_SPLIT_OF) * _SHORT_CHUNK)))
    length = size // (rounds * len(_SPLIT_OF))
    return length * np.flatnonzero(np.tile(_SPLIT_OF, rounds) == split), length


def count_targets(size: int, split: str) -> int:
    """Return how many tokens of a text can serve as prediction targets in one split.

    The text has `size` tokens, and `split` is "train", "validation" or "test".
    """
    starts, length = _chunks(size, split)
    return len(starts) * max(0, length - MAX_CONTEXT)


def draw_targets(size: int, split: str, count: int, seed: int) -> np.ndarray:
    """Draw `count` distinct positions of tokens to predict, in a text of `size` tokens.

    Each position, and the context before it, lies in a part of the text that belongs to `split`
    ("train", "validation" or "test").
    """
    starts, random = _chunks(size, split)[0], array_rng(seed, "targets", split)
    drawn = random.choice(count_targets(size, split), count, replace=False)
    place, chunk = np.divmod(drawn, len(starts))
    return np.asarray(starts[chunk] + MAX_CONTEXT + place)
