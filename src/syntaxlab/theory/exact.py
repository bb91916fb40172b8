"""The exact correlations and Bayes-optimal losses of one grammar of the Random Hierarchy Model."""

import numpy as np
from scipy.special import entr

from syntaxlab.grammar.rhm import RHM

MAX_CONTEXTS = 5_000_000


def _transition(rhm: RHM, level: int, child: int) -> np.ndarray:
    """Return the probabilities [parent symbol, child symbol] of a node's child, given the node.

    The node is at `level` of the tree, and `child` is the child's index among its siblings.
    """
    children = rhm.rules[level][:, :, child]
    matrix = np.zeros((len(children), rhm.shape.v))
    np.add.at(matrix, (np.arange(len(children))[:, None], children), rhm.probabilities[level])
    return matrix


def _last_symbol(rhm: RHM, level: int) -> np.ndarray:
    """Return the probability distribution of the rightmost symbol at this level of the tree."""
    marginal = np.full(rhm.shape.roots, 1 / rhm.shape.roots)
    for above in range(rhm.shape.L, level, -1):
        marginal = marginal @ _transition(rhm, above, -1)
    return marginal


def joint(rhm: RHM, distance: int) -> np.ndarray:
    """Return the joint distribution of a sentence's last token and the token `distance` before it.

    The shape is [vocabulary, vocabulary], and rows are for the earlier token.
    """
    s, v, position = rhm.shape.s, rhm.shape.v, rhm.shape.length - 1 - distance
    top = next(level for level in range(1, rhm.shape.L + 1) if distance < s**level)
    rules, pairs = rhm.rules[top], np.zeros((v, v))
    weights = np.outer(_last_symbol(rhm, top), rhm.probabilities[top])
    np.add.at(pairs, (rules[:, :, position // s ** (top - 1) % s], rules[:, :, -1]), weights)
    for level in range(top - 1, 0, -1):
        earlier = _transition(rhm, level, position // s ** (level - 1) % s)
        pairs = earlier.T @ pairs @ _transition(rhm, level, -1)
    return pairs


def _entropy(rows: np.ndarray, weights: np.ndarray) -> float:
    """Return the entropy in nats of `rows` with probabilities `weights`, where rows may repeat."""
    if not rows.shape[1]:
        return 0.0
    return float(entr(_merged(rows, weights)[1]).sum())


def _merged(rows: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct rows, and the total weight of each."""
    keys = np.ascontiguousarray(rows).view(f"V{rows.shape[1] * rows.itemsize}").ravel()
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return rows[first], np.bincount(inverse, weights)


def bayes_loss(rhm: RHM, context: int) -> float:
    """Return the entropy in nats of a sentence's last token, given the `context` tokens before it.

    This is the lowest cross-entropy that any predictor can reach on the Random Hierarchy Model
    `rhm`. It is computed by enumerating partial derivations, and is NaN if that would take more
    than `MAX_CONTEXTS` of them.

    A subtree that lies wholly within the context is not expanded. The rules are unambiguous, so its
    tokens determine its root symbol and say nothing more about the last token.
    """
    shape = rhm.shape
    first, last = shape.length - 1 - context, shape.length - 1
    nodes = [(shape.L, 0)]  # (level, first position) for each column of `rows`
    rows = np.arange(shape.roots, dtype=rhm.rules[1].dtype)[:, None]
    weights = np.full(shape.roots, 1 / shape.roots)

    def on_edge(level: int, start: int) -> bool:
        return level > 0 and (start < first or start + shape.s**level > last)

    while edges := [k for k, node in enumerate(nodes) if on_edge(*node)]:
        if len(rows) * shape.m > MAX_CONTEXTS:
            return np.nan
        level, start = nodes[k := edges[0]]
        size = shape.s ** (level - 1)
        kept = [child for child in range(shape.s) if start + (child + 1) * size > first]
        children = rhm.rules[level][rows[:, k]][:, :, kept].reshape(-1, len(kept))
        rows = rows.repeat(shape.m, axis=0)
        rows = np.hstack([rows[:, :k], children, rows[:, k + 1 :]])
        rows, weights = _merged(rows, np.outer(weights, rhm.probabilities[level]).ravel())
        nodes[k : k + 1] = [(level - 1, start + child * size) for child in kept]
    return max(0.0, _entropy(rows, weights) - _entropy(rows[:, :-1], weights))
