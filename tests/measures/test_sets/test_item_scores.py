"""Scores of single items, from a model whose probabilities are written out by hand."""

import math
from collections import Counter

import numpy as np
import pytest

from syntaxlab.measures.test_sets.scoring import chance_of, score_labelled, score_pairs, score_suite
from syntaxlab.measures.test_sets.tokenising import by_characters, by_spaces, word_tokeniser
from syntaxlab.sources.suites.contents import Pair, Suite
from syntaxlab.sources.suites.formulas import parse_formula


class Unigram:
    """It is no torch module. It is sure that a string ends after `a`, and not after any other."""

    max_length = 4

    def is_unknown(self, word):
        return word not in "abc "

    def token_log_probabilities(self, strings):
        chances = {"a": 1 / 8, "b": 1 / 4, "c": 1 / 2, " ": 1 / 16}
        return [
            np.log([*(chances.get(w, 1 / 32) for w in s), 1 if s[-1] == "a" else 1e-9])
            for s in strings
        ]

    def verdict_logits(self, strings):
        return np.array([{"a": 2.0, "b": -1.0}.get(s[0], np.nan) for s in strings])


def test_a_pair_is_decided_without_the_end_token_and_a_tie_fails():
    texts = [("b", "a"), ("a", "b"), ("a x", "a y"), ("a b c", "c b a"), ("c", "a a a a a")]
    rows = score_pairs(Unigram(), [Pair(*pair, None) for pair in texts], by_spaces)
    assert [row["correct"] for row in rows] == [True, False, False, False, False]
    assert [row["tie"] for row in rows] == [False, False, True, True, False]
    assert [row["no_verdict"] for row in rows] == [False] * 4 + [True]
    assert (rows[0]["score"], rows[2]["unknown_words"]) == (pytest.approx(math.log(1 / 4)), 2)


@pytest.mark.parametrize(
    ("tokenise", "formula"),
    [
        (by_spaces, "(1;%x%) = 0 & (2;%x%) = 3 & (3;%x%) = 0 & (4;%x%) = 2 & (*;%x%) = 5"),
        (by_characters, "(2;%x%) = 3 & (3;%x%) = 0 & (4;%x%) = 6 & (*;%x%) = 9"),
    ],
)
def test_a_regions_surprisal_is_in_bits_and_includes_the_space_before_it(tokenise, formula):
    items = [{"x": {1: "", 2: "a", 3: "", 4: last}} for last in "bc"]
    suite = Suite(phenomenon=None, predictions=[formula, "1 > 2"], items=items)
    rows = score_suite(Unigram(), suite, tokenise)
    assert [(r["correct"], r["all_predictions"]) for r in rows] == [(True, False), (False, False)]


@pytest.mark.parametrize(
    ("formula", "chance"),
    [
        ("(1;%a%) < (1;%b%)", 1 / 2),
        ("(1;%a%) < (1;%b%) & (1;%c%) < (1;%d%)", 1 / 4),
        ("(1;%a%) < (1;%b%) & (1;%a%) < (1;%c%)", 1 / 3),
        ("(1;%a%) < (1;%b%) & (1;%c%) < (1;%d%) & (1;%a%) < (1;%d%)", 5 / 24),
    ],
)
def test_chance_is_the_share_of_orderings_that_meet_a_formula(formula, chance):
    item = {name: {1: "word"} for name in "abcd"}
    assert chance_of(parse_formula(formula), item) == pytest.approx(chance, abs=0.007)


def test_no_verdict_counts_as_wrong():
    rows = score_labelled(Unigram(), ["a", "b", "a", "c"], [1, 0, 0, 0])
    assert [row["correct"] for row in rows] == [True, True, False, False]
    assert rows[2]["loss"] == pytest.approx(math.log(1 + math.e**2))
    assert rows[0]["chance"] == 0.75


@pytest.mark.parametrize(
    ("training", "tokens"),
    [
        ("Mr. Li 's cat is n't here , is it ?", "Mr. Amy 's boys ' dog ca n't , can it ?"),
        ("Mr. Li 's cat isn 't here , is it ?", "Mr. Amy 's boys ' dog can 't , can it ?"),
        ("Mr. Li's cat isn't here , is it ?", "Mr. Amy's boys' dog can't , can it ?"),
        ("Mr. Li's cat isn't here, is it?", "Mr. Amy's boys' dog can't, can it?"),
        ("Mr. Li ’s cat is n’t here , is it ?", "Mr. Amy ’s boys ’ dog ca n’t , can it ?"),
        ("mr. li is here , is it ?", "mr. amy 's boys ' dog ca n't , can it ?"),
    ],
)
def test_a_raw_sentence_is_cut_as_the_training_text_was(training, tokens):
    tokenise = word_tokeniser(Counter(training.split()))
    assert " ".join(tokenise("Mr. Amy's boys' dog can't, can it?")) == tokens
