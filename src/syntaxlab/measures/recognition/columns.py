"""The meanings of the columns in the tables of a recogniser's accuracy."""

from syntaxlab.spec.guides import TableGuide, interval

_LENGTH = (
    "The number of tokens in the legal test strings. For labelled strings, it is the upper end of "
    "their bin of lengths."
)
_NO_VERDICT = (
    "The number of strings that were too long for the model, or on which it gave NaN. They count "
    "as wrong."
)
_BASELINE_CHECKS = {
    "by_length": "checks only whether a legal string can have this length",
    "by_counts": "checks only the linear equations that the token counts of all legal strings obey",
    "by_bigrams": "checks only whether each pair of adjacent tokens can occur in a legal string",
}
_BASELINES = {
    **{
        f"baseline_{name}": f"The accuracy on the same strings of a baseline that {check}."
        for name, check in _BASELINE_CHECKS.items()
    },
    "baseline_together": "The accuracy on the same strings of a baseline that accepts a string "
    "only if its length, its counts of tokens and its bigrams all pass.",
}

#: The columns of a recogniser's verdict on one string.
VERDICT = {
    "string": "The test string.",
    "legal": "Whether the string is in the language.",
    "accepted": "Whether the model accepts the string. It is empty if the string was too long "
    "for the model, or the model gave NaN.",
    "iterations": "The number of iterations that an NCA ran on the string.",
    "converged": "Whether an NCA's grid stopped changing before its limit on iterations.",
    "seen_in_training": "Whether the string also occurs in training.",
}
#: The columns of a balanced accuracy on a set of strings.
ACCURACY = {
    "accuracy": "The balanced accuracy, which is the mean of the accuracies on legal and on "
    "illegal strings. Guessing gives 0.5.",
    **interval(
        "`accuracy`", "It joins Wilson's intervals of the two classes by Newcombe's method."
    ),
    "strings": "The number of test strings, legal and illegal together.",
    "seen_in_training": "The share of the test strings that also occur in training.",
    "unseen_accuracy": "The balanced accuracy on the strings that do not occur in training. It "
    "is empty if every string of one class does occur there.",
    "no_verdict": _NO_VERDICT,
}

_STRINGS = {
    "length": _LENGTH,
    **VERDICT,
    "tokens": "The number of tokens in this string.",
    "kind": "`legal`, or the way in which an illegal string was made.",
    "probability": "The model's probability that the string is legal. Above 0.5 it accepts.",
    "too_long": "Whether the string is longer than the model can read.",
    **{
        name: f"Whether the string is accepted by a baseline that {check}."
        for name, check in _BASELINE_CHECKS.items()
    },
}
_SUMMARY = {
    **ACCURACY,
    "legal_accuracy": "The share of legal strings that the model accepts.",
    "illegal_accuracy": "The share of illegal strings that the model rejects.",
    "distinct_strings": "The number of different test strings. Strings are drawn with "
    "replacement, so it may be less than `strings`.",
    "too_long": "The number of strings that are longer than the model can read.",
    "mean_iterations": "The mean number of iterations that an NCA ran on a string.",
    "converged_share": "The share of strings on which an NCA's grid stopped changing before its "
    "limit on iterations.",
    **_BASELINES,
}
_CORRECTED_P = (
    "The two-sided p-value of `difference`, which allows for the sampling of both seeds and "
    "strings. Holm's method corrects it for all pairs of models. It is empty with one seed."
)


def _of_strings(test: str, *without: str) -> TableGuide:
    columns = {name: meaning for name, meaning in _STRINGS.items() if name not in without}
    return TableGuide(f"Each row is a run's verdict on one string of {test}.", columns, ("string",))


GUIDES = {
    "length": TableGuide(
        "Each row is a recogniser's accuracy on strings of one length.",
        {"length": _LENGTH, **_SUMMARY},
        keys=("length",),
    ),
    "depth": TableGuide(
        "Each row is a recogniser's accuracy on strings of one nesting depth.",
        {"length": "The number of tokens in the legal test strings.", **_SUMMARY},
    ),
    "near_misses": TableGuide(
        "Each row is a recogniser's accuracy on one kind of string, in a test whose illegal "
        "strings are nearly legal.",
        {
            "length": "The number of tokens in the legal test strings.",
            "kind": "`legal`, the way in which the illegal strings were made, or `all` for the "
            "whole test.",
            **_SUMMARY,
            "accuracy": "The share of this kind of string that the model gets right. For the "
            "kind `all`, it is the mean of the accuracies on legal and on illegal strings.",
        },
        keys=("length", "kind"),
    ),
    "parsing": TableGuide(
        "Each row is a recogniser's accuracy on one test of nested structure.",
        {
            "test": "The shape or depth of the legal strings, and their number of tokens. In "
            "`rearranged`, the illegal strings are legal ones with their tokens reordered.",
            "negative_counts": "How many illegal strings of each kind the test has.",
            "recipe": "The model, with the settings that tell it from the study's other models.",
            **_SUMMARY,
        },
        keys=("test",),
    ),
    "comparison": TableGuide(
        "Each row is one model on one language, over all seeds. The models that are compared "
        "have the same test strings.",
        {
            "parameters": "The number of parameters in the model.",
            "seeds": "The number of seeds.",
            "mean": "The mean over seeds of the accuracy on the whole test set.",
            "sd": "The standard deviation of that accuracy over seeds.",
            "best": "The accuracy of the best seed.",
            "within_training_length": "The accuracy on strings no longer than those of training.",
            "beyond_training_length": "The accuracy on strings longer than any in training.",
            "seen_in_training": ACCURACY["seen_in_training"],
            "unseen_accuracy": "The mean over seeds of the accuracy on the strings that do not "
            "occur in training.",
            "test_strings": "The number of strings in the test set.",
            "no_verdict": _NO_VERDICT,
            **_BASELINES,
            "against": "The model with the highest `mean` on these test strings.",
            "difference": "This model's accuracy minus that of `against`, on the seeds that both "
            "have.",
            "p_value": _CORRECTED_P,
        },
    ),
    "comparison_pairs": TableGuide(
        "Each row compares two models that have the same test strings.",
        {
            "against": "The second model of the pair.",
            "difference": "The accuracy of `model` minus that of `against`, on the seeds that "
            "both have.",
            "p_value": _CORRECTED_P,
            "uncorrected_p_value": "The same p-value before Holm's correction.",
            "paired_seeds": "The number of seeds that both models have.",
        },
        keys=("against",),
    ),
    "length_strings": _of_strings("the test of length"),
    "depth_strings": _of_strings("the test of depth"),
    "near_miss_strings": _of_strings("the test of near misses"),
    "whole_test_strings": _of_strings("the whole test set", "length", "iterations", "converged"),
}
