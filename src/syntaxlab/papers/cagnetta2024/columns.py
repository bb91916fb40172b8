"""The meanings of the columns in the tables of Cagnetta & Wyart 2024."""

from syntaxlab.measures.statistics.columns import P_LEVEL
from syntaxlab.spec.guides import TableGuide

GUIDES = {
    "loss_steps": TableGuide(
        "Each row is one step of one learning curve, at which the loss falls to the plateau of "
        "the next level of a Random Hierarchy Model.",
        {
            "level": "The level that is learned at this step. Level 1 holds the tokens' parents.",
            "P_step": "The number of training examples at which the test loss first falls below "
            "`halfway_loss`. It is empty if the curve does not cross that loss.",
            "P_level": P_LEVEL,
            "ratio": "`P_step` divided by `P_level`.",
            "lowest_loss": "The lowest test loss on the curve, in nats.",
            "halfway_loss": "The loss halfway between the exact plateaus around the step.",
        },
        keys=("level",),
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
            "Q_paper": "The value of `Q` at the exponents that the paper reports.",
            "best_z": "The exponent that gives the least `Q`.",
            "best_z_low": "The smallest exponent whose `Q` is within 25% of the least.",
            "best_z_high": "The largest exponent whose `Q` is within 25% of the least.",
        },
        keys=("curves",),
    ),
}
