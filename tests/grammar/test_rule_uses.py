"""Drawn derivations have the grammar's probabilities, and their choices show where they should."""

from collections import Counter
from random import Random

import nltk
import pytest

from syntaxlab.grammar.choices import Choices
from syntaxlab.grammar.language import Language
from syntaxlab.grammar.rule_uses import UseSampler
from syntaxlab.grammar.standard import format_rule, read_standard


def grammar_of(rules, tokens):
    lines = ["%start S", *rules.split("; "), " ".join(["%tokens", *map(repr, tokens)])]
    return read_standard("\n".join(lines))


def test_derivations_of_a_length_are_as_likely_as_nltk_says():
    rules = "S -> S S [0.2]; S -> A 'a' S [0.1]; S -> A [0.7]; A -> 'a' [0.6]; A -> 'a' A [0.4]"
    parser = nltk.InsideChartParser(nltk.PCFG.fromstring(rules.split("; ")))
    trees = {
        tuple(str(rule) for rule in nltk.Tree.convert(tree).productions()): tree.prob()
        for tree in parser.parse("aaa")
    }
    sampler, random = UseSampler(grammar_of(rules, "a")), Random(0)
    drawn = (sampler.sample(3, random).uses for _ in range(6000))
    counts = Counter(tuple(format_rule(*use[:2]) for use in uses) for uses in drawn)
    expected = {tree: weight / sum(trees.values()) for tree, weight in trees.items()}
    assert {tree: n / 6000 for tree, n in counts.items()} == pytest.approx(expected, abs=0.02)


def test_empty_rules_and_unit_cycles_keep_their_probabilities():
    rules = "S -> A A 'b' E [1]; A -> [0.25]; A -> 'a' [0.25]; A -> A [0.5]; E -> [1]"
    sampler, random = UseSampler(grammar_of(rules, "ab")), Random(0)
    drawn = [sampler.sample(2, random) for _ in range(2000)]
    assert {each.tokens for each in drawn} == {(0, 1)}
    bounds = Counter(each.uses[0].bounds for each in drawn)
    assert bounds == pytest.approx({(0, 0, 1, 2, 2): 1000, (0, 1, 1, 2, 2): 1000}, rel=0.1)
    cycles = sum(use.right == ("A",) for each in drawn for use in each.uses)
    assert cycles / 4000 == pytest.approx(1, rel=0.1)  # a geometric number for each A


@pytest.mark.parametrize(
    ("rules", "length", "expected"),
    [
        (  # the rules of S part at their second token, and A's part after it
            "S -> A 'c' [1]; S -> 'a' 'c' 'c' 'c' 'c' [1]; A -> 'a' 'b' [1]; A -> 'a' 'b' 'a' [1]",
            3,
            ["", "S -> A 'c'", "A -> 'a' 'b'", ""],
        ),
        ("S -> S 'b' [1]; S -> 'a' [1]", 2, ["", "S -> S 'b'", "S -> 'a'"]),
        ("S -> 'a' S 'b' [1]; S -> [1]", 2, ["S -> 'a' S 'b'", "S ->", ""]),
    ],
)
def test_a_choice_shows_where_another_rule_is_ruled_out(rules, length, expected):
    grammar = grammar_of(rules, "abc")
    derivation = UseSampler(grammar).sample(length, Random(0))
    shown = Choices(Language(grammar)).by_token(derivation)
    assert ["".join(format_rule(*derivation.uses[k][:2]) for k in ks) for ks in shown] == expected
