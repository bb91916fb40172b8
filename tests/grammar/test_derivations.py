"""Strings, trees and minimal pairs that are drawn from a grammar for other tools."""

import json
import math
from collections import Counter

import nltk
import pytest
from oracles import earley

import syntaxlab
from syntaxlab.errors import InputError

#: It is ambiguous, and has an empty rule, a unit rule and a long rule.
TEXT = """S -> A S A [0.2] | A [0.5] | 'x' 'y' [0.3]
A -> 'x' [0.5] | 'y' [0.2] | [0.3]"""


def loaded(folder, text):
    (path := folder / "g.pcfg").write_text(text)
    return syntaxlab.load_grammar(path)


@pytest.mark.parametrize("length", [None, 0, 2])
def test_each_derivation_is_drawn_with_its_probability(tmp_path, length):
    grammar = loaded(tmp_path, TEXT)
    weights = {(r.lhs(), r.rhs()): r.prob() for r in nltk.PCFG.fromstring(TEXT).productions()}
    pairs = ["x x", "x y", "y x", "y y"]
    total = 1 if length is None else sum(map(grammar.probability, pairs if length else [""]))
    drawn = grammar.sample(length, 5000, trees=True)
    for text, count in Counter(drawn).most_common(6):
        rules = nltk.Tree.fromstring(text).productions()
        due = math.prod(weights[rule.lhs(), rule.rhs()] for rule in rules) / total
        assert count / 5000 == pytest.approx(due, abs=4 * math.sqrt(due / 5000))
    leaves = [" ".join(nltk.Tree.fromstring(text).leaves()) for text in drawn[:50]]
    assert leaves == grammar.sample(length, 50)


def test_a_grammar_that_seldom_halts_is_drawn_given_that_it_does(tmp_path):
    # It halts with probability 1/9, and so 0.1 / (1/9) of its strings have one token.
    strings = loaded(tmp_path, "S -> S S [0.9] | 'a' [0.1]").sample(count=4000)
    assert strings.count("a") / 4000 == pytest.approx(0.9, abs=0.02)


def test_long_draws_are_counted_and_hopeless_ones_end(tmp_path, caplog, monkeypatch):
    strings = loaded(tmp_path, "S -> S S | 'a'").sample(count=100, max_length=3)
    assert set(strings) == {"a", "a a", "a a a"} and "were drawn again" in caplog.text
    monkeypatch.setattr("syntaxlab.grammar.derivations.MOST_STEPS", 1000)
    with pytest.raises(InputError, match="at most 1 tokens"):
        loaded(tmp_path, "S -> 'a' 'b'").sample(max_length=1)


def test_the_command_prints_trees_whose_brackets_nltk_can_read(command):
    status, text, _ = command("sample", "dyck1", "--length", 4, "--trees")
    assert status == 0
    assert Counter(nltk.Tree.fromstring(text).leaves()) == {"-LRB-": 2, "-RRB-": 2}


def test_the_command_prints_distinct_minimal_pairs(command):
    status, text, _ = command("pairs", "dyck2", "--count", 15, "--max-length", 10)
    pairs = list(map(json.loads, text.splitlines()))
    accepts = earley("S -> '(' S ')' S | '[' S ']' S |")
    sentences = {(pair["sentence_good"], pair["sentence_bad"]) for pair in pairs}
    assert (status, len(sentences), pairs[-1]["pairID"], pairs[0]["UID"]) == (0, 15, "14", "dyck2")
    for good, bad in (map(str.split, each) for each in sentences):
        assert accepts(good) and not accepts(bad)
        assert sum(a != b for a, b in zip(good, bad, strict=True)) == 1
    status, _, error = command("pairs", "a_star", "--count", 1)
    assert status == 2 and "no minimal pair" in error
