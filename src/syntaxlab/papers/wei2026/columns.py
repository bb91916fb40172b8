"""The meanings of the columns in the tables of Wei 2026."""

from syntaxlab.measures.grid.columns import INTERVENTION, VARIANCE
from syntaxlab.measures.recognition.columns import ACCURACY
from syntaxlab.papers.columns import TRIAL
from syntaxlab.spec.guides import BOOTSTRAP, TableGuide, interval

_ALIGNMENT = {
    "r": "Pearson's r between channel 0 of the final grid and the start symbol's CKY chart.",
    **{f"r_{end}": meaning for end, meaning in interval("`r`", BOOTSTRAP).items()},
}
_PAPER_ACCURACY = "The value of `accuracy` that the paper reports."

GUIDES = {
    "languages": TableGuide(
        "Each row is an NCA that is trained on one language, as in Table 1 of Wei 2026.",
        {
            **VARIANCE,
            **{f"variance_{end}": meaning for end, meaning in interval("`variance`").items()},
            "strings": "The number of strings that `variance` is averaged over.",
            **_ALIGNMENT,
            "paper_variance": "The value of `variance` that the paper reports.",
            "paper_r": "The value of `r` that the paper reports.",
        },
    ),
    "robustness": TableGuide(
        "Each row is one run's accuracy on long strings, as in Table 2 of Wei 2026.",
        {
            "length": "The number of tokens in the test strings. It is the tested length that is "
            "nearest to 500.",
            **ACCURACY,
            "parameters": "The number of parameters in the model.",
            "in_distribution": "The accuracy on test strings that are drawn as in training.",
            **_ALIGNMENT,
            "paper_in_distribution": "The value of `in_distribution` that the paper reports.",
            "paper_accuracy": _PAPER_ACCURACY,
        },
    ),
    "interventions": TableGuide(
        "Each row is an NCA's accuracy under one perturbation of its grid, as in Table 3 of Wei "
        "2026.",
        {
            **INTERVENTION,
            **ACCURACY,
            "extra_iterations": "How many more iterations the NCA runs than with no perturbation, "
            "on average.",
            "not_converged": "The share of strings on which the grid was still changing at the "
            "limit on iterations.",
            "paper_accuracy": _PAPER_ACCURACY,
        },
        keys=tuple(INTERVENTION),
    ),
    "readings": TableGuide(
        "Each row tests one claim of Wei 2026 on one seed, under one reading of what the paper "
        "leaves open.",
        {
            **TRIAL,
            "measured": "This seed's value of the quantity that the claim is about.",
            "holds": "Whether this seed's value lies in the range that supports the claim.",
            "verdict": "The claim's verdict under this reading, from all of its seeds.",
            "decides": "Whether this reading gives the verdict in the table `claims`.",
        },
        keys=("claim", "reading"),
    ),
}
