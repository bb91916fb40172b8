"""The upper-triangle cells of many strings, and correlations over them."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from syntaxlab.grammar.cfg import Tokens
from syntaxlab.grammar.language import Language
from syntaxlab.models.nca.grid import settle_all
from syntaxlab.numerics.intervals import Estimate, bootstrap

CONSTANT = 1e-12  # a variance below this is none, and leaves r undefined


@dataclass(frozen=True)
class Cells:
    """The cells (i, j) with i <= j of several strings' grids, listed one string after another."""

    strings: Sequence[Tokens]

    @functools.cached_property
    def places(self) -> np.ndarray:
        """An array [5, cell] of each cell's string number, i, j, token at i and token at j."""
        spans = [
            (n, i, j, s[i], s[j])
            for n, s in enumerate(self.strings)
            for i in range(len(s))
            for j in range(i, len(s))
        ]
        return np.array(spans).T

    def activations(self, model: Any) -> np.ndarray:
        """Return the model's converged grid values, as [channel, cell]."""
        grids = {string: end.state for string, end in settle_all(model.grids(), self.strings)}
        return np.vstack([grids[s][np.triu_indices(len(s))] for s in self.strings]).T.astype(float)

    def chart(self, language: Language) -> np.ndarray:
        """Return whether each non-terminal derives each cell's span, as [non-terminal, cell]."""
        charts = [language.chart(s)[:, *np.triu_indices(len(s))] for s in self.strings]
        return np.hstack(charts).astype(float)


def pearson(x: np.ndarray, y: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Return Pearson's r, or NaN where x or y is constant."""
    if not len(x) or (weights is not None and not weights.any()):
        return np.nan
    (of_x, joint), (_, of_y) = np.cov(x, y, aweights=weights, bias=True)
    return float(joint / np.sqrt(of_x * of_y)) if min(of_x, of_y) > CONSTANT else np.nan


def pooled_r(x: np.ndarray, y: np.ndarray, owners: np.ndarray) -> Estimate:
    """Return r over all cells, with a bootstrap interval that resamples whole strings.

    `owners` gives each cell's string. The cells of one string are not independent.
    """
    strings, owners = np.unique(owners, return_inverse=True)
    return bootstrap(lambda drawn: pearson(x, y, drawn[owners]), len(strings))
