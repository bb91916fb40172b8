"""Token correlations in the Random Hierarchy Model: Fig. 1 of Cagnetta & Wyart."""

import numpy as np
import pandas as pd

from syntaxlab.measures.statistics.figures import token_correlations
from syntaxlab.numerics.intervals import Estimate, exact
from syntaxlab.papers.cagnetta2024.figures.captions import caption, conditions, finding
from syntaxlab.papers.cagnetta2024.rules import Rule
from syntaxlab.papers.rules import Band
from syntaxlab.report.figures.style import Captioned
from syntaxlab.report.results import Results


def _worst_factor(rows: pd.DataFrame) -> Estimate:
    """Return the largest factor between a drawn point and Eq. 8 with its noise in quadrature."""
    ratios = rows["correlation"] / np.hypot(rows["predicted"], rows["noise_floor"])
    means = ratios.groupby([rows["samples"], rows["distance"]]).mean()
    return exact(np.exp(np.log(means).abs().max()))


#: Neighbouring levels differ by a factor of m ≥ 4, so a point cannot pass for two of them.
FOLLOWS_THEORY = Rule(
    "the largest factor between a point and that prediction", Band(high=2), _worst_factor
)


def correlations(results: Results) -> Captioned:
    """Draw sampled correlations against distance, and say whether they follow Eq. 8."""
    figure, description = token_correlations(results)
    rows = results["token_correlations"].dropna(subset="predicted")
    effect = "each estimate follows the plateaus of Eq. 8 down to its noise floor"
    found = finding(effect, FOLLOWS_THEORY, conditions(results, rows, "samples"))
    return Captioned(figure, caption(description, found))
