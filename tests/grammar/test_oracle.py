"""Exact probabilities, against enumeration, closed forms and NLTK."""

import math
from collections import defaultdict
from random import Random

import nltk
import numpy as np
import pytest
from factory import TOP
from hypothesis import assume, given, settings
from oracles import bracket_depth, grammar_texts, language, probabilities, strings_up_to

from syntaxlab.api import TextGrammar, load_grammar
from syntaxlab.errors import InputError
from syntaxlab.grammar.cfg import Terminal
from syntaxlab.grammar.infixes import Infixes
from syntaxlab.grammar.language import Language
from syntaxlab.grammar.reader import parse_grammar

ENGLISH = TOP / "workflow/presets/grammars/english.pcfg"


def of(text):
    return TextGrammar(Language(parse_grammar(text)))


def enumerated(grammar, longest):
    """Only where the iteration that enumerates has settled."""
    rough, exact = (probabilities(grammar, longest, rounds) for rounds in (80, 110))
    assume(all(abs(rough.get(string, 0) - p) < 1e-14 for string, p in exact.items()))
    return {tuple(grammar.decode(string).split()): p for string, p in exact.items()}


@settings(max_examples=25)
@given(grammar_texts())
def test_probabilities_and_next_tokens_are_those_of_enumeration(text):
    ours, members = of(text), enumerated(parse_grammar(text), 3)
    for prefix in strings_up_to(ours.tokens, 3):
        assert ours.probability(prefix) == pytest.approx(members.get(prefix, 0), abs=1e-12)
        following = defaultdict(float)
        for string, p in members.items():
            if string[: len(prefix)] == prefix:
                following[(*string, None)[len(prefix)]] += p
        if total := sum(following.values()):
            expected = {token: p / total for token, p in following.items()}
            assert ours.next_token(prefix, 3) == pytest.approx(expected, abs=1e-12)
        else:
            with pytest.raises(InputError, match="no member"):
                ours.next_token(prefix, 3)


@settings(max_examples=25)
@given(grammar_texts())
def test_with_no_cap_next_tokens_multiply_to_the_probability_given_halting(text):
    ours, ratios = of(text), []
    for string in filter(ours.accepts, strings_up_to(ours.tokens, 3)):
        steps = (ours.next_token(string[:k])[token] for k, token in enumerate([*string, None]))
        ratios.append(ours.probability(string) / math.prod(steps))
    assert ratios
    assert ratios == pytest.approx([ours._oracle.halting] * len(ratios), rel=1e-10)


@pytest.mark.parametrize("p", [0.3, 0.5, 0.501, 0.9])
def test_halting_is_exact_on_either_side_of_the_critical_point(p):
    """Given that it halts, S -> S S at p is the same grammar at 1 - p."""
    ours = of(f"S -> S S [{p}] | 'a' [{1 - p}]")
    assert ours.probability("a a a") == pytest.approx(2 * p**2 * (1 - p) ** 3, abs=1e-14)
    assert ours.next_token("a")[None] == pytest.approx(max(p, 1 - p), abs=1e-12)


def test_critical_grammars_within_one_another_and_with_empty_strings():
    assert load_grammar("dyck2").next_token("( [") == pytest.approx(
        {"(": 0.25, "[": 0.25, "]": 0.5}, abs=1e-13
    )
    nested = of("S -> S S | A\nA -> A A | B\nB -> B B | 'b'")
    assert nested.next_token("b")[None] == pytest.approx(1 / 8, abs=1e-12)
    assert of("S -> A 'x'\nA -> A A |").probability("x") == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize("cap", [None, 1010])
def test_a_reading_that_a_thousand_tokens_made_unlikely_comes_back(cap):
    ours = of("S -> A | B\nA -> 'a' A [0.9] | 'x' [0.1]\nB -> 'a' B [0.1] | 'y' 'z' [0.9]")
    prefix = ["a"] * 1000
    assert ours.next_token([*prefix, "y"], cap) == {"z": 1}
    expected = 1000 * math.log(0.1) + math.log(0.45)
    assert ours.log_probability([*prefix, "y", "z"]) == pytest.approx(expected, rel=1e-12)
    assert ours.parse([*prefix, "y", "z"]).count("(B") == 1001


def weight_of(tree, grammar):
    weights = {(left, right): weight for left, right, weight in grammar.rules}
    bodies = (
        (node.label(), tuple(Terminal(c) if isinstance(c, str) else c.label() for c in node))
        for node in tree.subtrees()
    )
    return math.prod(weights[body] for body in bodies)


def best_weights(grammar, longest):
    """As `probabilities`, with the greatest in place of the sum."""
    known = defaultdict(dict)
    for _ in range(20):
        for left, right, weight in grammar.rules:
            partial = {(): weight}
            for symbol in right:
                options = {(symbol.token,): 1} if isinstance(symbol, Terminal) else known[symbol]
                joined = [(p * q, a + b) for a, p in partial.items() for b, q in options.items()]
                partial = {string: p for p, string in sorted(joined) if len(string) <= longest}
            for string, p in partial.items():
                known[left][string] = max(p, known[left].get(string, 0))
    return known[grammar.start]


@given(grammar_texts())
def test_a_parse_is_a_tree_of_the_grammar_and_none_is_likelier(text):
    ours, grammar = of(text), parse_grammar(text)
    for string, best in best_weights(grammar, 3).items():
        tree = nltk.Tree.fromstring(ours.parse(string))
        assert (tree.label(), tuple(tree.leaves())) == ("S", string)
        assert weight_of(tree, grammar) == pytest.approx(best, rel=1e-12)


def test_brackets_in_a_tree_are_spelled_as_treebanks_do():
    tree = nltk.Tree.fromstring(load_grammar("arithmetic").parse("( id )"))
    assert tree.leaves() == ["-LRB-", "id", "-RRB-"]


@pytest.mark.parametrize("name", ["arithmetic", "dyck2", "anbn"])
def test_the_shortest_illegal_stretch_is_that_of_brute_force(name):
    ours, random = language(name), Random(0)
    start, end = len(ours.grammar.tokens), len(ours.grammar.tokens) + 1
    lengths = filter(ours.has_length, [*range(14)] * 700)
    members = {(start, *ours.sample(n, random, evenly=1), end) for n in lengths}
    seen = {each[k : k + n] for each in members for n in range(1, 6) for k in range(len(each))}
    infixes = Infixes(ours.form)
    for string in strings_up_to(range(start), 3):
        marked = start, *string, end
        sizes = (
            n for n in range(1, 6) for k in range(len(marked)) if marked[k : k + n] not in seen
        )
        assert infixes.shortest_illegal(string) == min(sizes, default=None)


@pytest.mark.parametrize(
    ("string", "levels"),
    [
        ("the dog sees the cats near the old boy", 0),
        ("the dog that sees the cats that like the boy sleeps", 0),
        ("the dog that the cats see sleeps", 1),
        ("the dog that the cat sees sees the boy that the girls like", 1),
        ("the dog that the cats that the boy likes see sleeps", 2),
    ],
)
def test_levels_of_centre_embedding_ignore_number(string, levels):
    assert load_grammar(ENGLISH).depth(string) == levels


def test_english_can_be_sampled_by_level_and_arithmetic_keeps_its_depths():
    english, arithmetic = language(ENGLISH), language("arithmetic")
    assert english.depth(english.sample_at_depth(23, 5, Random(0))) == 5
    for seed in range(20):
        string = arithmetic.sample(21, Random(seed))
        assert arithmetic.depth(string) == bracket_depth(arithmetic.grammar.decode(string))


def test_commands(command, tmp_path):
    (path := tmp_path / "s.txt").write_text("( )\n(\n\n" + "( ) " * 600)
    assert command("probability", "dyck2", path)[1].split()[:3] == ["0.0625", "0.0", "0.5"]
    assert command("probability", "dyck2", path)[1].endswith("e-543\n")
    assert command("parse", "dyck2", path)[1].split("\n")[:3] == [
        "(S -LRB- (S) -RRB- (S))",
        "",
        "(S)",
    ]
    assert command("next-token", "dyck2", "(", "--max-length=3")[1] == "token,probability\n),1.0\n"
    assert np.isclose(
        float(command("probability", "--log", "dyck2", path)[1].split()[2]), -np.log(2)
    )
