"""The meanings of the columns in the tables of an NCA's grid."""

from syntaxlab.measures.recognition.columns import VERDICT
from syntaxlab.spec.guides import BOOTSTRAP, WILSON, TableGuide, interval

_T_OVER_STRINGS = "It is Student's t interval over strings."
_CHANNEL = "The channel of the grid, counted from 0."
_OF_R = {**interval("`r`", BOOTSTRAP), "n": "The number of strings whose cells are pooled."}

#: The columns that say how much the cells of a final grid differ.
VARIANCE = {
    "variance": "The variance of channel 0 over the upper triangle of the final grid, averaged "
    "over legal strings.",
    "stripes_variance": "The same score for a grid of stripes that ignores the string, with 1 in "
    "even rows and 0 in odd ones.",
}
#: The columns that say how an NCA's grid was perturbed.
INTERVENTION = {
    "intervention": "How the grid is perturbed: by noise, a reset, a shuffle or a freeze. `none` "
    "is the control.",
    "amount": "The standard deviation of the noise, or the share of cells that are frozen.",
    "applied_at": "The iteration after which the perturbation is applied.",
}

GUIDES = {
    "grids": TableGuide(
        "Each row is one cell of an NCA's grid, at one iteration on an example string.",
        {
            "string": "The string that the model reads.",
            "iteration": "The iteration, counted from 1.",
            "i": "The cell's row, which is the first position of its span, counted from 0.",
            "j": "The cell's column, which is the last position of its span, counted from 0.",
            "channel0": "The cell's value in channel 0. The top right cell's gives the verdict.",
            "channel1": "The cell's value in channel 1.",
            "in_chart": "Whether the grammar's start symbol derives the cell's span.",
        },
        keys=("iteration", "i", "j"),
    ),
    "alignment": TableGuide(
        "Each row correlates one channel of an NCA's final grid with one non-terminal's CKY chart.",
        {
            "scope": "Whether the cells are those of one `example`, or of many `strings`.",
            "untrained": "The number of an untrained model that serves as a control. It is empty "
            "for the trained model.",
            "nonterminal": "The non-terminal whose chart the grid is compared with.",
            "is_start": "Whether that non-terminal is the start symbol.",
            "channel": _CHANNEL,
            "r": "Pearson's r between the grid and the chart, over the upper triangle.",
            **_OF_R,
            "stripes_r": "The r that a grid of stripes has with the chart. That grid ignores the "
            "string, and has 1 in even rows and 0 in odd ones.",
            "r_with_stripes": "Pearson's r between the channel and those stripes.",
        },
        keys=("scope", "untrained", "nonterminal", "channel"),
    ),
    "alignment_controls": TableGuide(
        "Each row correlates the start symbol's CKY chart with an NCA's grid, or with a control.",
        {
            "predictor": "What is correlated with the chart: the grid of the trained `model` or "
            "of an `untrained` one, or a look-up table of a span's `last token`, `end tokens` or "
            "`span length`. A `partial` correlation controls for the end tokens and the length.",
            "r": "Pearson's r between the predictor and the chart.",
            **_OF_R,
        },
        keys=("predictor",),
    ),
    "tree_alignment": TableGuide(
        "Each row correlates one channel of an NCA's grid with one level of a Random Hierarchy "
        "Model's tree.",
        {
            "trained": "Whether the model is the trained one, or an untrained control.",
            "question": "What the channel is correlated with. `position` is whether a span is a "
            "constituent, and `intact` is whether a span in a constituent's place parses.",
            "level": "The level of the tree. Level 1 holds the tokens' parents.",
            "channel": _CHANNEL,
            "r": "Pearson's r between the channel and the answer to `question`.",
            **_OF_R,
        },
        keys=("trained", "question", "level", "channel"),
    ),
    "variance": TableGuide(
        "Each row says how much the cells of an NCA's final grid differ from one another.",
        {
            **VARIANCE,
            **interval("`variance`", _T_OVER_STRINGS),
            "n": "The number of strings.",
        },
    ),
    "intervention_strings": TableGuide(
        "Each row is an NCA's verdict on one string, under one perturbation of its grid.",
        {
            **INTERVENTION,
            **VERDICT,
            "extra_iterations": "How many more iterations the NCA ran than with no perturbation.",
        },
        keys=(*INTERVENTION, "string"),
    ),
    "decoding": TableGuide(
        "Each row is a probe of an NCA's final grid, which is fitted on short strings and tested "
        "on long ones.",
        {
            "target": "What the probe predicts: the CKY `chart`, the `matching brackets` or the "
            "`running depth`.",
            "features": "What the probe reads beside the nearby tokens: the `trained grid`, an "
            "`untrained grid`, or nothing (`tokens`).",
            "layout": "Which cells the target is read from. It is chosen on the short strings.",
            "accuracy": "The probe's balanced accuracy, averaged over the long strings.",
            **interval("`accuracy`", _T_OVER_STRINGS),
            "n": "The number of long strings.",
            "short": "The probe's balanced accuracy on held-out short strings.",
        },
        keys=("target", "features"),
    ),
    "patching": TableGuide(
        "Each row says how often an NCA's verdict flips when one region of its grid is copied "
        "from a string of the other class (activation patching).",
        {
            "region": "The region of the grid that is copied.",
            "once_at": "The one iteration after which it is copied. It is empty if the region is "
            "copied after every iteration.",
            "cells": "The number of cells in the region.",
            "into_legal": "Whether an illegal string's values are copied into a legal string's "
            "grid, and not the reverse.",
            "flipped": "The share of pairs whose verdict flips.",
            **interval("`flipped`", WILSON),
            "n": "The number of pairs. Only those that the unpatched model gets right count.",
        },
        keys=("region", "once_at", "into_legal"),
    ),
    "verdict_steps": TableGuide(
        "Each row says how many iterations an NCA needs to reach its final verdict, on legal or "
        "on illegal strings of one length and depth.",
        {
            "legal": "Whether the strings are in the language.",
            "tokens": "The number of tokens in the legal strings.",
            "wrong": "The number of strings whose final verdict is wrong. They are left out.",
            "steps": "The mean iteration from which the verdict no longer changes.",
            **interval("`steps`", _T_OVER_STRINGS),
            "n": "The number of strings whose final verdict is right.",
        },
        keys=("legal",),
    ),
}
