"""Random streams, each derived from a seed and the name of its purpose."""

import hashlib
import random

import numpy as np


def derive(seed: int, *purpose: object) -> int:
    """A 63-bit seed for one purpose, the same on every machine."""
    name = "/".join(map(str, (seed, *purpose)))
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:8]) >> 1


def array_rng(seed: int, *purpose: object) -> np.random.Generator:
    return np.random.default_rng(derive(seed, *purpose))


def scalar_rng(seed: int, *purpose: object) -> random.Random:
    """For code that draws one number at a time, where NumPy's calls cost too much."""
    return random.Random(derive(seed, *purpose))
