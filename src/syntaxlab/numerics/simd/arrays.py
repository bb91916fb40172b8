"""Arrays that are aligned for SIMD vectors, and the logistic function of such a vector."""

import math

import numpy as np

from syntaxlab.numerics.jit import jit, jit_inner
from syntaxlab.numerics.simd.vector import (
    LANES,
    Vector,
    at_least,
    fma,
    nearest_integer,
    power_of_two,
    splat,
    store,
)


@jit
def aligned(size: int) -> np.ndarray:
    """Return an uninitialised float32 array that starts on a cache line.

    It has 16 floats more than `size`, so that a whole vector can be read or written at its end.
    """
    block = np.empty(size + 32, np.float32)
    skip = (-np.int64(block.ctypes.data) // 4) % 16
    return block[skip : skip + size + 16]


def padded(array: np.ndarray, width: int | None = None) -> np.ndarray:
    """Return a flat, aligned copy of `array`, with its last axis padded with zeros to `width`."""
    *rows, used = array.shape
    size = math.prod(rows) * (width or used)
    flat: np.ndarray = aligned(size)[:size]
    shaped = flat.reshape(*rows, -1)
    shaped[..., :used], shaped[..., used:] = array, 0
    return flat


@jit_inner
def clear(data: np.ndarray, start: int, size: int) -> None:
    """Set `size` floats of `data` to zero from `start` on, rounding up to whole SIMD vectors."""
    for offset in range(start, start + size, LANES):
        store(data, offset, splat(0.0))


@jit_inner
def sigmoid(x: Vector) -> Vector:
    """Return the logistic function of each lane, to the precision of float32.

    It writes exp(-x) as 2^n exp(r) with |r| <= ln(2) / 2, and uses a Taylor series for exp(r).
    """
    one = splat(1.0)
    x = at_least(splat(0.0) - at_least(x, splat(-80.0)), splat(-80.0))
    n = nearest_integer(x * splat(1.4426950408889634))
    r = fma(n, splat(2.12194440e-4), fma(n, splat(-0.693359375), x))  # ln 2, in two parts
    series = splat(1 / 5040)
    for coefficient in (1 / 720, 1 / 120, 1 / 24, 1 / 6, 1 / 2, 1.0, 1.0):
        series = fma(series, r, splat(coefficient))
    return one / fma(series, power_of_two(n), one)
