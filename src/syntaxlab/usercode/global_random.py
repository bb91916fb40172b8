"""Seeding the global generators of `random` and NumPy, from which a user's code may draw."""

# ruff: noqa: NPY002

import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np


def seed_globals(seed: int) -> None:
    """Seed the generators behind `random.random()` and `np.random.random()`."""
    random.seed(seed)
    np.random.seed(seed % 2**32)


@contextmanager
def seeded_python(seed: int) -> Iterator[None]:
    """Seed the module `random` for the block, and afterwards restore the caller's state."""
    state = random.getstate()
    random.seed(seed)
    try:
        yield
    finally:
        random.setstate(state)


@contextmanager
def seeded_globals(seed: int) -> Iterator[None]:
    """Seed the global generators of `random` and NumPy for the block, and then restore them."""
    state = np.random.get_state(legacy=False)
    try:
        with seeded_python(seed):
            seed_globals(seed)
            yield
    finally:
        np.random.set_state(state)
