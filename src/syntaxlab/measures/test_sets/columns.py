"""The meanings of the columns in the tables of a study's `tests`."""

from syntaxlab.measures.test_sets.output_columns import OF_OUTPUT, SCORES
from syntaxlab.spec.guides import TableGuide, interval

_TEST = {
    "test": "The name of the test set.",
    "collection": "The name in the config of a pattern that matched several test files.",
}
_PHENOMENON = "The linguistic phenomenon that the test file names, or else the test's name."
_SCORES = {
    "examples": "The number of items: strings, minimal pairs, items of a SyntaxGym suite, or "
    "pairs of an input and an output.",
    "metric": "The main score of this row, which `low` and `high` refer to: `accuracy`, `kl` or "
    "`loss`.",
    "accuracy": "The share of items that the model gets right. A tie counts as wrong.",
    "kl": "The KL divergence from the exact next-token distribution to the model's, in nats per "
    "token.",
    "loss": "The cross-entropy in nats per token, or per string for a recogniser.",
    **interval("the score that `metric` names"),
    "chance": "The accuracy of guessing. For labelled strings, it is the share of the commoner "
    "label.",
    "ties": "The number of items in which the model gives the compared sentences the same score.",
    "all_predictions": "The share of a suite's items in which all of its predictions hold. "
    "`accuracy` counts only the first prediction.",
    "oracle_loss": "The loss of the grammar's exact distribution on the same strings.",
    "perplexity": "The exponential of `loss`.",
    "unknown_share": "The share of test tokens that are outside the model's vocabulary.",
    "seen_in_training": "The share of items that also occur in training. For a minimal pair, it "
    "refers to the grammatical sentence.",
    "no_verdict": "The number of items that were too long for the model, or on which it gave "
    "NaN. They count as wrong.",
}

GUIDES = {
    "tests": TableGuide(
        "Each row is a run's score on one named test set. Only the task `transduction` has "
        "`exact_match`, `token_accuracy` and `first_token`.",
        {**_TEST, **_SCORES, **SCORES},
        keys=("test", "collection"),
    ),
    "test_phenomena": TableGuide(
        "Each row is a run's score on the items of one linguistic phenomenon.",
        {
            "collection": "The name of the test, or of the pattern whose files are pooled.",
            "phenomenon": _PHENOMENON,
            **_SCORES,
        },
        keys=("collection", "phenomenon"),
    ),
    "test_items": TableGuide(
        "Each row is a run's result on one item of a named test set. Only the task "
        "`transduction` has the columns from `output` on.",
        {
            **_TEST,
            "item": "The item's place in its file, counted from 0.",
            "phenomenon": _PHENOMENON,
            "text": "The string or the input, the grammatical sentence of a minimal pair, or the "
            "first sentence of a suite's item.",
            "bad_text": "The ungrammatical sentence of a minimal pair.",
            "label": "The label of a labelled string: 1 if it is legal, and 0 if it is not.",
            "correct": "Whether the model gets the item right. For a suite, it says whether the "
            "first prediction holds.",
            "all_predictions": "Whether all of a suite's predictions hold, if it has several.",
            "tie": "Whether the model gives the compared sentences the same score.",
            "chance": "The probability of getting the item right by guessing.",
            "score": "The log-probability of `text` in nats, without the end token. For a "
            "recogniser, it is the logit.",
            "bad_score": "The same score for `bad_text`.",
            "loss": _SCORES["loss"],
            "oracle_loss": "The loss of the grammar's exact distribution on this string.",
            "kl": _SCORES["kl"],
            "tokens": "The number of predictions that `loss` averages over.",
            "words": "The number of tokens in all of the item's sentences.",
            "unknown_words": "How many of those tokens are outside the model's vocabulary.",
            "seen_in_training": "Whether `text` also occurs in training.",
            "no_verdict": "Whether the item was too long for the model, or the model gave NaN.",
            "output": "The right output.",
            "prediction": "The model's output.",
            **OF_OUTPUT,
        },
        keys=("test", "collection", "item"),
    ),
}
