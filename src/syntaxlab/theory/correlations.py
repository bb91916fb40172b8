"""The correlation of two tokens, which Eq. 6 defines as their root-mean-square covariance."""

from collections.abc import Iterable

import numpy as np


def covariance(pairs: np.ndarray) -> np.ndarray:
    """Return the covariances [v, v] of two one-hot tokens, from joint counts or probabilities."""
    joint = pairs / pairs.sum()
    joint -= np.outer(joint.sum(1), joint.sum(0))
    return np.asarray(joint)


def correlation(pairs: np.ndarray) -> float:
    """Return the root-mean-square covariance (Eq. 6) for joint counts or probabilities [v, v].

    Return NaN if there are no pairs.
    """
    return float(np.sqrt(np.mean(covariance(pairs) ** 2))) if pairs.any() else np.nan


def count_pairs(earlier: np.ndarray, later: np.ndarray, v: int) -> np.ndarray:
    """Return how often each pair of tokens (earlier[k], later[k]) occurs, as [v, v]."""
    return np.bincount(earlier.astype(np.int64) * v + later, minlength=v * v).reshape(v, v)


def stream_correlations(
    pieces: Iterable[np.ndarray], v: int, max_distance: int, min_distance: int = 1
) -> list[float]:
    """Return the correlation (Eq. 6) at each distance from `min_distance` to `max_distance`.

    `pieces` are consecutive parts of one long sequence over v tokens. All pairs of positions count,
    including those that lie in different pieces.
    """
    counts = np.zeros((max_distance + 1 - min_distance, v * v), np.int64)
    tail = np.zeros(0, np.int64)
    for piece in pieces:
        tokens = np.concatenate([tail, piece])
        for distance in range(min_distance, min(max_distance, len(tokens) - 1) + 1):
            start = max(len(tail), distance)
            pairs = tokens[start - distance : -distance] * v + tokens[start:]
            np.add.at(counts[distance - min_distance], pairs, 1)
        tail = tokens[-max_distance:]
    return [correlation(pairs.reshape(v, v)) for pairs in counts]
