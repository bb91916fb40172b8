"""The meanings of the columns in the tables of language models and of minimal pairs."""

from syntaxlab.spec.guides import OVER_STRINGS, WILSON, TableGuide, interval

_LOSSES = {
    "loss": "The cross-entropy in nats per token. Where the exact next-token distribution is "
    "known, it is the expectation under that distribution, and equals `entropy` plus `kl`.",
    "entropy": "The entropy of the exact next-token distribution, in nats per token. No model "
    "can have a lower `loss`.",
    "kl": "The KL divergence from the exact next-token distribution to the model's, in nats per "
    "token. It is 0 for a perfect model.",
    **interval("`kl`, or of `loss` where the KL is not known", OVER_STRINGS),
    "illegal": "The mean probability that the model gives to the tokens that the grammar does "
    "not allow next.",
    "sampled_loss": "The cross-entropy of the tokens that really came next, in nats per token.",
    "tokens": "The number of predictions that the row averages over.",
}
_TOO_LONG = (
    "The number of test strings that were too long for the model. If there is any, the row has no "
    "loss, since a mean over the others would be too low."
)
_WINDOW = (
    "The number of tokens in the shortest stretch of the illegal string that no legal string "
    "contains. A model must see that many tokens at once to find the error."
)
_KIND = "Which class of token was replaced by which, to make the illegal string."
_PAIRS = {
    "accuracy": "The share of pairs in which the model prefers the legal string. A tie counts as "
    "half.",
    **interval("`accuracy`", WILSON),
    "chance": "The accuracy of guessing.",
    "pairs": "The number of minimal pairs.",
    "seen_in_training": "The share of pairs whose legal string also occurs in training.",
    "both_right": "The share of pairs in which a recogniser both accepts the legal string and "
    "rejects the illegal one.",
    "baseline_by_trigrams": "The accuracy of a trigram model on the same pairs.",
    "no_verdict": "The number of pairs that the model could not score. They count as wrong.",
}

GUIDES = {
    "language_model": TableGuide(
        "Each row is a language model's loss on its whole test set.",
        {
            **_LOSSES,
            "perplexity": "The exponential of `loss`.",
            "unknown_share": "The share of test tokens that are outside the vocabulary.",
            "seen_in_training": "The share of test strings that also occur in training.",
            "grammatical": "The share of the model's own samples that are in the language.",
            "random_grammatical": "The share of uniformly random strings that are in the "
            "language, as a baseline for `grammatical`.",
            "copied_samples": "The share of the model's own samples that are training strings.",
            "samples": "The number of strings that were sampled from the model.",
            "no_verdict": f"{_TOO_LONG} Only a pretrained model has this column.",
        },
    ),
    "language_model_parts": TableGuide(
        "Each row is a language model's loss at one position, or on strings of one nesting depth.",
        {
            "by": "How the test set is divided: by `position`, by `depth`, or by `position in "
            "longer strings` than those of training.",
            "value": "The position, counted from 1, or the depth.",
            **_LOSSES,
        },
        keys=("by", "value"),
    ),
    "minimal_pairs": TableGuide(
        "Each row is a run's accuracy on the minimal pairs whose error spans one number of tokens.",
        {"window": _WINDOW, **_PAIRS},
        keys=("window",),
    ),
    "minimal_pair_kinds": TableGuide(
        "Each row is a run's accuracy on the minimal pairs that have one kind of replacement.",
        {"kind": _KIND, **_PAIRS},
        keys=("kind",),
    ),
    "minimal_pair_strings": TableGuide(
        "Each row is a run's result on one minimal pair: a legal string, and an illegal one that "
        "differs from it in one token.",
        {
            "member": "The legal string.",
            "twin": "The illegal string.",
            "kind": _KIND,
            "window": _WINDOW,
            "right": "It is 1 if the model prefers the legal string, 0 if it prefers the illegal "
            "one, and 0.5 for a tie.",
            "by_trigrams": "The value of `right` for a trigram model.",
            "both": "Whether a recogniser accepts the legal string and rejects the illegal one.",
            "seen_in_training": "Whether the legal string also occurs in training.",
        },
        keys=("twin",),
    ),
    "in_context": TableGuide(
        "Each row says how well a pretrained model predicts a grammar's strings after it has read "
        "some of them as its context. Its tokens here are the grammar's words.",
        {
            **{name: _LOSSES[name] for name in ("kl", "loss", "entropy", "illegal", "tokens")},
            **interval("`kl`", OVER_STRINGS),
            "ngram_kl": "The value of `kl` for an n-gram model that counts the same context.",
            **{f"ngram_{end}": meaning for end, meaning in interval("`ngram_kl`").items()},
            "seen_in_context": "The share of test strings that also occur in their own context.",
            "strings": "The number of test strings. Each has a context of its own.",
            "no_verdict": _TOO_LONG,
        },
    ),
    "kl_by_rule": TableGuide(
        "Each row is the part of a language model's KL divergence that is due to one rule of the "
        "grammar, at one checkpoint.",
        {
            "step": "The training step of the checkpoint.",
            "rule": "The rule of the grammar.",
            "nonterminal": "The rule's left side.",
            "lexical": "Whether the rule's right side is a single token.",
            "uses": "How many times the rule is used in the sampled derivations.",
            "kl": "The KL divergence that is charged to the rule, in nats for each use of it.",
            "kl_per_token": "The same charge in nats per token. Its sum over the rules estimates "
            "the model's whole KL divergence.",
        },
        keys=("step", "rule"),
    ),
}
