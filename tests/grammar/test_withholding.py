"""Withheld depths and rules, against an enumeration of every parse."""

import itertools
import math
from collections import Counter, defaultdict
from random import Random

import nltk
import numpy as np
import pytest
from oracles import bracket_depth, language, probabilities

from syntaxlab.errors import InputError, NotApplicable
from syntaxlab.grammar.language import Language
from syntaxlab.grammar.reader import parse_grammar
from syntaxlab.grammar.rule_names import standard_rule_names
from syntaxlab.grammar.withholding import Withholding, withheld
from syntaxlab.tasks.membership.balanced import LEGAL, draw_balanced
from syntaxlab.tasks.membership.distribution import StringDistribution
from syntaxlab.tasks.next_token.sampler import Sentences

#: `x x` has a parse with the rule A -> 'x' 'x', and one without it.
AMBIGUOUS = """S -> A [0.5] | A S [0.3] | '(' S ')' [0.2]
A -> 'x' [0.4] | 'x' 'x' [0.2] | 'y' [0.3] | 'y' 'z' [0.1]"""
DOUBLE, PAIR, BRACKETS = "A -> 'x' 'x'", "A -> 'y' 'z'", "S -> '(' S ')'"
LONGEST = 5
FULL = Language(parse_grammar(AMBIGUOUS))


@pytest.fixture(scope="module")
def parses():
    """Map each short member to the rules and the probability of each of NLTK's parses of it."""
    parser = nltk.ChartParser(grammar := nltk.PCFG.fromstring(AMBIGUOUS))
    weights = {str(rule).rpartition(" [")[0]: rule.prob() for rule in grammar.productions()}
    found = defaultdict(list)
    for string in probabilities(FULL.grammar, LONGEST, rounds=8):
        for tree in parser.parse(FULL.grammar.decode(string).split()):
            rules = list(map(str, tree.productions()))
            found[string].append((set(rules), math.prod(map(weights.get, rules))))
    return found


def expected(parses, limits):
    """Return the probability of each string that the limits keep, by their definitions."""
    kept = {}
    for string, each in parses.items():
        depth, most = bracket_depth(FULL.grammar.decode(string)), limits.max_depth
        needs = not limits.using_rules or all(rules & {*limits.using_rules} for rules, _ in each)
        weight = sum(p for rules, p in each if not rules & {*limits.without_rules})
        if needs and weight and limits.min_depth <= depth <= (depth if most is None else most):
            kept[string] = weight
    return {string: weight / sum(kept.values()) for string, weight in kept.items()}


EXACT = [
    Withholding(max_depth=0),
    Withholding(min_depth=1),
    Withholding(1, 2),
    Withholding(without_rules=(DOUBLE,)),
    Withholding(using_rules=(PAIR, BRACKETS)),
    Withholding(1, 1, (DOUBLE,), (PAIR,)),
]
REJECTING = Withholding(using_rules=(DOUBLE, PAIR))


@pytest.mark.parametrize("limits", EXACT, ids=str)
def test_the_truth_is_the_distribution_of_the_parses_that_are_left(parses, limits):
    sampler = Sentences(withheld(FULL, limits), LONGEST, False, Random(0))
    for string, p in list(expected(parses, limits).items())[::5]:
        logs = sampler.truth(string)[range(len(string) + 1), [*string, -1]]
        assert math.exp(logs.sum()) == pytest.approx(p)


@pytest.mark.parametrize("limits", [EXACT[-1], REJECTING], ids=str)
def test_samples_follow_that_distribution_and_need_their_rules(parses, limits):
    sampler, due = Sentences(withheld(FULL, limits), 5, False, Random(0)), expected(parses, limits)
    counts = Counter(sampler() for _ in range(4000))
    assert counts.keys() <= due.keys()
    assert max(abs(counts[string] / 4000 - p) for string, p in due.items()) < 0.025


def test_no_truth_is_given_where_ambiguous_strings_are_rejected():
    sampler = Sentences(withheld(FULL, REJECTING), LONGEST, False, Random(0))
    with pytest.raises(NotApplicable):
        sampler.truth(sampler())
    with pytest.raises(InputError, match="ambiguous"):
        Sentences(withheld(FULL, Withholding(using_rules=(DOUBLE,))), 3, False, Random(0))()


def test_a_limit_and_its_opposite_divide_the_language(parses):
    without = withheld(FULL, Withholding(without_rules=REJECTING.using_rules))
    assert all(without.accepts(s) != withheld(FULL, REJECTING).accepts(s) for s in parses)


def test_a_string_with_a_shallow_parse_is_not_deep():
    ours = Language(parse_grammar("S -> 'a' S 'b' | 'c' | 'a' 'c' 'b'"))
    deep = withheld(ours, Withholding(min_depth=1))
    assert [n for n in range(8) if deep.has_length(n)] == [5, 7]


def test_the_empty_string_has_depth_0():
    ours = Language(parse_grammar("S -> '(' S ')' S [0.3] | [0.7]"))
    every = probabilities(ours.grammar, 4, rounds=6)
    due = {s: p for s, p in every.items() if bracket_depth(ours.grammar.decode(s)) <= 1}
    sampler = Sentences(withheld(ours, Withholding(max_depth=1)), 4, False, Random(0))
    assert np.exp(sampler.truth(())[0, -1]) == pytest.approx(due[()] / sum(due.values()))
    assert not withheld(ours, Withholding(min_depth=1)).accepts(())


@pytest.mark.parametrize(
    ("limits", "sampler"),
    list(itertools.product([*EXACT[1:], REJECTING], ["by_length", "recursive"])),
)
def test_a_recognisers_negatives_are_illegal_in_the_full_grammar(parses, limits, sampler):
    shape = StringDistribution(LONGEST, sampler=sampler, negatives="near", **vars(limits))
    members = expected(parses, limits)
    for string, kind in draw_balanced(FULL, shape, 200, Random(0)):
        assert string in members if kind == LEGAL else string not in parses


def test_rules_are_named_as_grammars_write_them():
    written = ["A→'x'  \"x\" [0.2]|y z", "<S> ::= '('S')'", "A"]
    assert standard_rule_names(written, FULL.grammar) == ("A", DOUBLE, PAIR, BRACKETS)
    empty = parse_grammar("S -> 'a' S |")
    assert standard_rule_names(["S ->", "S -> ε"], empty) == ("S ->",)


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("A -> 'y' 'y'", "no rule A -> 'y' 'y'. Did you mean"),
        ("a", "non-terminal 'a'. Did you mean"),
    ],
)
def test_a_rule_that_does_not_exist_gets_a_suggestion(written, cause):
    with pytest.raises(InputError, match=cause):
        standard_rule_names([written], FULL.grammar)


def test_limits_that_leave_nothing_are_refused():
    with pytest.raises(InputError, match="no string with min_depth: 1"):
        withheld(language("a_star"), Withholding(min_depth=1))
