"""The meanings of the columns in the tables of Cagnetta & Wyart 2024."""

from syntaxlab.measures.statistics.columns import P_LEVEL
from syntaxlab.spec.guides import TableGuide

_CAPPED = {
    "capped_runs": "The number of runs that are left out because they reached their limit on "
    "steps while they were still improving."
}
_BEHIND_NGRAM = {
    "behind_ngram": "The number of networks whose loss at the largest P is over 1% higher than "
    "that of an n-gram on the same data. Such a network is undertrained."
}
_SYMBOL_LEVEL = "The level of the hidden symbol. Level 1 holds the tokens' parents."
_P_ABOVE = (
    "The number of training examples that theory predicts (Cagnetta & Wyart's Eq. 12, for the "
    "level above the symbol)."
)


def _crossing(event: str, predicted: str) -> dict[str, str]:
    """Return the meanings of the columns that locate `event` on a curve against P.

    `predicted` is the meaning of the size that theory gives.
    """
    return {
        "P_step": f"The number of training examples at which {event}. It is empty if the curve "
        "does not cross that value.",
        "P_least": "A lower bound on `P_step`, which equals it where the curve does cross.",
        "P_most": "An upper bound on `P_step`, which equals it where the curve does cross.",
        **_CAPPED,
        "P_level": predicted,
        "ratio": "`P_step` divided by `P_level`.",
    }


GUIDES = {
    "loss_steps": TableGuide(
        "Each row is one step of one learning curve, at which the loss falls to the plateau of "
        "the next level of a Random Hierarchy Model.",
        {
            "level": "The level that is learned at this step. Level 1 holds the tokens' parents.",
            **_crossing("the test loss first falls below `halfway_loss`", P_LEVEL),
            "lowest_loss": "The lowest test loss on the curve, in nats.",
            "halfway_loss": "The loss halfway between the exact plateaus around the step.",
            "ratio_if_smooth": "The value of `ratio` for a power law that is fitted to the whole "
            "curve, and so has no steps.",
            "steepness": "The curve's least slope between this step and the next, divided by the "
            "lesser of its slopes at the two steps. It is 0 for a level plateau, and 1 for a "
            "smooth curve.",
            "power_law_error": "The root mean square error, in logarithms, of a power law that is "
            "fitted between this step and the next to the loss above its floor.",
        },
        keys=("level",),
    ),
    "sensitivity_falls": TableGuide(
        "Each row says how many examples one layer needs before it encodes the hidden symbols of "
        "one level, whichever rule expands them.",
        {
            "level": _SYMBOL_LEVEL,
            "layer": "The layer, counted from 1.",
            **_crossing("the `ratio` of the table `sensitivity` falls to a half", _P_ABOVE),
        },
        keys=("level", "layer"),
    ),
    "level_recovery": TableGuide(
        "Each row says how many examples the model `grouping` needs to recover the hidden symbols "
        "of one level.",
        {
            "level": _SYMBOL_LEVEL,
            **_crossing("its accuracy is halfway from chance to perfect", _P_ABOVE),
        },
        keys=("level",),
    ),
    "loss_exponent": TableGuide(
        "Each row fits a power law to one learning curve on a Random Hierarchy Model of five "
        "levels or more.",
        {
            "alpha": "The exponent α, where the loss above the Bayes loss falls as P to the power "
            "−α. It is empty unless the runs cover the range of the fit.",
            "predicted": "The exponent that Cagnetta & Wyart's Eq. 13 predicts.",
            "fit_from": "The least P in the fit, which is the predicted size for level 2.",
            "fit_to": "The greatest P in the fit, which is the predicted size for level L − 2.",
            **_CAPPED,
        },
    ),
    "sample_complexity": TableGuide(
        "Each row says how many examples one learning curve needs to learn the task `root`.",
        {
            "P_star": "The number of training examples at which the test error falls to a tenth "
            "of the error of guessing.",
            "predicted": "The number that theory predicts, which is the number of classes times m "
            "to the power L.",
        },
    ),
    "collapses": TableGuide(
        "Each row says how well a family of curves on a corpus falls on one curve when rescaled.",
        {
            "curves": "The family: `correlations` at several sample sizes, or `losses` at several "
            "lengths of context.",
            "seeds": "The number of seeds that the curves are averaged over.",
            "z": "The exponent of the rescaling. It is 2β, where correlations fall as distance to "
            "the power −β.",
            "alpha": "The exponent α of the loss that gives the least `Q` at `z`.",
            "Q": "The root mean square difference between the logarithms of the rescaled curves. "
            "It is 0 if they coincide.",
            "Q_unscaled": "The value of `Q` with no rescaling.",
            "Q_half_z": "The value of `Q` at half of `z`, as a control.",
            "Q_double_z": "The value of `Q` at twice `z`, as a control.",
            "against_wrong_z": "The square of `Q`, divided by the square of the lesser of those "
            "two controls. It is near 1 or above if the curves do not single out `z`.",
            "if_exponential": "The value of `against_wrong_z` that the corpus would get if its "
            "correlations fell exponentially.",
            "Q_paper": "The value of `Q` at the exponents that the paper reports.",
            "best_z": "The exponent that gives the least `Q`.",
            "best_z_low": "The smallest exponent whose `Q` is within 25% of the least.",
            "best_z_high": "The largest exponent whose `Q` is within 25% of the least.",
            **_CAPPED,
            **_BEHIND_NGRAM,
        },
        keys=("curves",),
    ),
    "context_scaling": TableGuide(
        "Each row says, for one seed, how the context that a model can use grows with its "
        "training set. A context saturates once a longer one lowers the loss by 2%.",
        {
            "contexts": "The number of lengths of context in the fit.",
            "z": "The exponent z, where a context of t tokens saturates at a size P that grows as "
            "t to the power z. It is empty if the sweep only bounds it.",
            "z_least": "A lower bound on `z`, which equals it where it is known.",
            "z_most": "An upper bound on `z`, which equals it where it is known.",
            "predicted": "The exponent that Cagnetta & Wyart predict. It is 2β, where correlations "
            "fall as distance to the power −β.",
            **_CAPPED,
            **_BEHIND_NGRAM,
        },
    ),
}
