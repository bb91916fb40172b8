"""The meanings of the columns in the tables of a source's statistics."""

from syntaxlab.report.columns import BAYES_LOSS
from syntaxlab.spec.guides import TableGuide, interval

_CORRELATION = {
    "distance": "How many positions apart the two tokens are.",
    "correlation": "The root mean square of the covariances between the two tokens' one-hot "
    "vectors (Cagnetta & Wyart's Eq. 6).",
}
P_LEVEL = (
    "The number of training examples at which theory expects this level to be learned (Cagnetta "
    "& Wyart's Eq. 12)."
)

GUIDES = {
    "token_correlations": TableGuide(
        "Each row is the correlation between the last token and an earlier one, estimated from a "
        "sample of the source.",
        {
            **_CORRELATION,
            "noise_floor": "The correlation that two independent tokens would show in a sample "
            "of this size.",
            "level": "The level of the two tokens' lowest common ancestor in the Random Hierarchy "
            "Model. Level 1 holds the tokens' parents.",
            "exact": "The exact correlation in this Random Hierarchy Model.",
            "predicted": "The correlation that Cagnetta & Wyart's Eq. 8 predicts.",
            "error": "The root mean square error of the estimated covariances.",
            "effective_context": "The greatest distance at which theory expects the correlation "
            "to exceed the noise (t* in Cagnetta & Wyart's Eq. 9).",
        },
        keys=("distance",),
    ),
    "text_correlations": TableGuide(
        "Each row is the correlation between tokens at one distance, over a whole corpus.",
        _CORRELATION,
        keys=("distance",),
    ),
    "correlation_decay": TableGuide(
        "Each row is a power law that is fitted to the decay of correlations with distance.",
        {
            "fit_to": "The greatest distance in the fit, which starts at distance 1.",
            "beta": "The exponent β, where the correlation falls as distance to the power −β.",
            **interval("`beta`", "It is Student's t interval of a least-squares slope."),
            "against_exponential": "The squared error of the power law, divided by that of an "
            "exponential that is fitted in the same way. Below 1, the power law fits better.",
            "paper_beta": "The exponent that Cagnetta & Wyart report for this corpus.",
        },
        keys=("fit_to",),
    ),
    "rhm_theory": TableGuide(
        "Each row gives the theory of one level of one Random Hierarchy Model.",
        {
            "level": "The level of the tree. Level 0 holds the tokens, and level 1 their parents.",
            "context": "The number of tokens before the last one in its subtree at this level.",
            "P_level": P_LEVEL,
            "loss_bound": "The closed-form upper bound on the least loss with this context, in "
            "nats.",
            "bayes_loss": BAYES_LOSS,
            "alpha": "The exponent α with which theory expects the loss to fall, as P to the "
            "power −α (Cagnetta & Wyart's Eq. 13).",
            "beta": "The exponent β with which theory expects correlations to fall, as distance "
            "to the power −β.",
        },
        keys=("level",),
    ),
    "bayes_floor": TableGuide(
        "Each row gives the least loss on the last token, for one Random Hierarchy Model and one "
        "length of context.",
        {"bayes_loss": BAYES_LOSS},
    ),
    "symbol_recovery": TableGuide(
        "Each row says how well the model `grouping` recovers the hidden symbols at one level of "
        "a Random Hierarchy Model. It shows whether correlations suffice to recover them, and not "
        "that networks use correlations.",
        {
            "level": "The level of the hidden symbols. Level 1 holds the tokens' parents.",
            "accuracy": "The share of examples whose group is their true symbol, under the best "
            "one-to-one matching of groups to symbols.",
            "chance": "The accuracy that a random grouping of the same tuples would have.",
            "ungrouped_share": "The share of examples that the model puts in no group. They "
            "count as wrong.",
            "P_predicted": "The number of training examples at which theory expects these symbols "
            "to be recovered (Cagnetta & Wyart's Eq. 12, for the level above).",
        },
        keys=("level",),
    ),
}
