"""Random generators, each derived from a seed and the name of its purpose."""

import hashlib
import random

import numpy as np


def derive(seed: int, *purpose: object) -> int:
    """Derive a 63-bit seed from `seed` and labels that name its use, such as "correlations".

    Different `purpose` labels give unrelated seeds. The result is the same on every machine.
    """
    name = "/".join(map(str, (seed, *purpose)))
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:8]) >> 1


def array_rng(seed: int, *purpose: object) -> np.random.Generator:
    """Return a NumPy generator seeded from `seed` and labels (`purpose`) that name its use."""
    return np.random.default_rng(derive(seed, *purpose))


def scalar_rng(seed: int, *purpose: object) -> random.Random:
    """Return a Python generator seeded from `seed` and labels (`purpose`) that name its use.

    It is faster than NumPy's for code that draws one number at a time.
    """
    return random.Random(derive(seed, *purpose))
