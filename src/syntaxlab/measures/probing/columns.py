"""The meanings of the columns in the tables of a model's inner states."""

from syntaxlab.spec.guides import BOOTSTRAP, WILSON, TableGuide, interval

_LAYER = "The layer whose activations the probe reads."
_UNTRAINED_MISSING = "Why there is no untrained model to compare with, if there is none."
_MAP = {
    "probe": "The kind of string that the model reads: the example, a flat string, or a string "
    "of some depth.",
    "string": "The string that the model reads.",
    "layer": "The layer of attention, counted from 0.",
}

GUIDES = {
    "probes": TableGuide(
        "Each row is a linear probe that reads one property of the parse tree from one layer.",
        {
            "target": "What the probe predicts. `nonterminal` is the smallest phrase around a "
            "token, `boundary` is the largest phrase that ends with it, and `depth` is its depth "
            "of centre-embedding. For the Random Hierarchy Model, it is a level's hidden symbol.",
            "layer": _LAYER,
            "accuracy": "The probe's accuracy on examples that it was not fitted on.",
            **interval("`accuracy`", WILSON),
            "n": "The number of examples that the probe is tested on.",
            "untrained": "The accuracy of the same probe on an untrained model.",
            "window": "The accuracy of a probe that sees only the nearby tokens, and no model.",
            "majority": "The accuracy of always guessing the commonest label.",
            "ceiling": "The best accuracy that is possible from the tokens that the layer can see.",
            "untrained_missing": _UNTRAINED_MISSING,
        },
        keys=("target", "layer"),
    ),
    "brackets": TableGuide(
        "Each row scores the parse trees that a linear probe reads from one layer.",
        {
            "layer": _LAYER,
            "f1": "The unlabelled bracket F1 of the probe's trees against the true trees.",
            **interval("`f1`", BOOTSTRAP),
            "n": "The number of sentences that the probe is tested on.",
            "untrained": "The F1 of the same probe on an untrained model.",
            "right_branching": "The F1 of trees that always branch to the right.",
            "left_branching": "The F1 of trees that always branch to the left.",
            "ceiling": "The F1 of the best possible binary trees.",
            "untrained_missing": _UNTRAINED_MISSING,
        },
        keys=("layer",),
    ),
    "sensitivity": TableGuide(
        "Each row says how much one layer's activations change when a hidden symbol of the Random "
        "Hierarchy Model is expanded by another rule, or is replaced.",
        {
            "level": "The level of the hidden symbol. Level 1 holds the tokens' parents.",
            "layer": "The layer, counted from 1.",
            "to_rule": "The mean cosine distance that the activations move when the symbol is "
            "expanded by another rule.",
            "to_symbol": "The same distance when the symbol is replaced by another.",
            "ratio": "`to_rule` divided by `to_symbol` (Cagnetta & Wyart's Eq. 14). It is near 0 "
            "if the layer encodes the symbol and not the rule.",
        },
        keys=("level", "layer"),
    ),
    "attention": TableGuide(
        "Each row is one cell of an attention map.",
        {
            **_MAP,
            "query": "The position that attends, counted from 0.",
            "key": "The position that is attended to, counted from 0.",
            "weight": "The attention weight, averaged over heads.",
        },
        keys=("probe", "layer", "query", "key"),
    ),
    "locality": TableGuide(
        "Each row summarises one attention map.",
        {
            **_MAP,
            "locality": "The mean distance from a query to the keys that it attends to, as a "
            "share of the string's length.",
            "sink_share": "The share of all attention that goes to the three most attended keys.",
        },
        keys=("probe", "layer"),
    ),
}
