"""The meanings of the columns in the tables `claims` and `findings`."""

from syntaxlab.spec.guides import TableGuide, interval

#: The columns that give the test of a claim.
TRIAL = {
    "claim": "What the paper claims.",
    "measured": "Our value of the quantity that the claim is about.",
    **interval("`measured`"),
    "n": "The size of the sample behind `measured`, such as its number of strings or of seeds.",
    "verdict": "`reproduced`, `not reproduced`, `inconclusive`, or `not run` if no study has all "
    "the results that the claim needs.",
    "reason": "Why the claim has this verdict.",
    "study": "The studies whose results test the claim.",
    "reading": "Which choice was made for the settings that the paper leaves open.",
}

GUIDES = {
    "claims": TableGuide(
        "Each row is one claim of a replicated paper, with its verdict.",
        {
            **TRIAL,
            "paper": "The paper that makes the claim.",
            "paper_value": "The value that the paper reports, if it reports one.",
            "rule": "The quantity that is measured, and the range in which it supports the claim.",
            "measure": "The measure whose results test the claim.",
            "seeds": "The number of seeds, where the seeds vote on the claim.",
            "seeds_holding": "How many of those seeds have a value in the rule's range.",
            "null_model": "The claim's null, which is something that lacks the claimed property.",
            "null_value": "The null's value of the same quantity.",
            "null_holds": "Whether the null's value lies in the rule's range. If it does, passing "
            "the rule is no evidence of the property.",
            "figure": "The figure that shows the claim, if any does.",
        },
        keys=("claim",),
    ),
    "findings": TableGuide(
        "Each row is a result of a control, or of a study that goes beyond the papers.",
        {
            "topic": "The quantity that is measured.",
            "setting": "The model and the settings that it is measured under.",
            "mean": "The mean of the quantity over seeds.",
            **interval("`mean`", "It covers the sampling of strings as well as of seeds."),
            "seeds": "The number of seeds.",
        },
        keys=("topic", "setting"),
    ),
}
