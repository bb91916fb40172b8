"""Where a language model's windows lie in a corpus.

The first eight tenths of the text are for training, the ninth for validation, and the last for
the test.
"""

PARTS = 10


def training_tokens(tokens: int) -> int:
    """Return how many of a text's tokens come before the two held-out tenths."""
    return tokens - 2 * (tokens // PARTS)


def held_out_starts(tokens: int) -> tuple[int, int]:
    """Return where the validation text and the test text start in a text of `tokens`."""
    return training_tokens(tokens), tokens - tokens // PARTS


def window_starts(tokens: int, length: int) -> dict[str, range]:
    """Return, for each split, where its windows of `length` tokens start in a text of `tokens`."""
    validation, test = held_out_starts(tokens)
    parts = {"train": (0, validation), "validation": (validation, test), "test": (test, tokens)}
    return {name: range(start, end - length + 1, length) for name, (start, end) in parts.items()}
