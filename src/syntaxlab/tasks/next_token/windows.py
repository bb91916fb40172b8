"""Where a language model's windows lie in a corpus.

The first eight tenths of the text are for training, the ninth for validation, and the last for
the test.
"""

PARTS = 10


def training_tokens(tokens: int) -> int:
    """Return the size of the training part (the first 80%) of a text of `tokens` tokens."""
    return tokens - 2 * (tokens // PARTS)


def held_out_starts(tokens: int) -> tuple[int, int]:
    """Return the start positions of the validation and test parts of a text of `tokens` tokens."""
    return training_tokens(tokens), tokens - tokens // PARTS


def window_starts(tokens: int, length: int) -> dict[str, range]:
    """Return, for each split, the start positions of its windows, which do not overlap.

    Each window has `length` tokens, and `tokens` is the length of the whole text.
    """
    validation, test = held_out_starts(tokens)
    parts = {"train": (0, validation), "validation": (validation, test), "test": (test, tokens)}
    return {name: range(start, end - length + 1, length) for name, (start, end) in parts.items()}
