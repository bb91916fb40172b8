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
    """The upper-triangle cells of an NCA's grids for several strings, one string after another.

    Cell (i, j), with i <= j, stands for the span from token i to token j.
    """

    strings: Sequence[Tokens]

    @functools.cached_property
    def places(self) -> np.ndarray:
        """Return an array [5, cells] that describes the span of tokens for which each cell stands.

        Its rows are the string's index, the span's first and last positions, and the tokens at
        those positions.
        """
        spans = [
            (n, i, j, s[i], s[j])
            for n, s in enumerate(self.strings)
            for i in range(len(s))
            for j in range(i, len(s))
        ]
        return np.array(spans).T

    @property
    def stripes(self) -> np.ndarray:
        """Return a grid that ignores the strings, as [cell]: 1 in even rows and 0 in odd ones."""
        return np.asarray(self.places[1] % 2 == 0, float)

    def activations(self, model: Any) -> np.ndarray:
        """Run an NCA to convergence on each string, and return its values as [channel, cell]."""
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
    """Return Pearson's r of x and y, with a bootstrap interval that resamples whole strings.

    `owners` gives the string that each value comes from. Values from one string are not
    independent.
    """
    strings, owners = np.unique(owners, return_inverse=True)
    return bootstrap(lambda drawn: pearson(x, y, drawn[owners]), len(strings))
