from collections import Counter
from itertools import product
from random import Random

import numpy as np
import pytest
from hypothesis import assume, example, given, settings
from oracles import bracket_depth, earley, grammar_texts, language, probabilities, strings_up_to
from scipy.stats import chisquare

from syntaxlab.errors import InputError
from syntaxlab.grammar import chart
from syntaxlab.grammar.language import Language
from syntaxlab.grammar.reader import parse_grammar
from syntaxlab.grammar.surface import Surface

EQ_1 = "E -> E '+' T | T\nT -> T '*' F | F\nF -> '(' E ')' | 'id'"


def test_arithmetic_agrees_with_nltk_up_to_length_five():
    ours, theirs = language("arithmetic"), earley(EQ_1)
    verdicts = [
        (ours.accepts(ours.grammar.encode(s)), theirs(s))
        for s in strings_up_to(ours.grammar.tokens, 5)
    ]
    assert Counter(verdicts) == {(True, True): 15, (False, False): 3891}


@given(grammar_texts())
def test_random_grammars_agree_with_earley(text):
    ours, theirs = Language(parse_grammar(text)), earley(text)
    members = {s for s in strings_up_to(ours.grammar.tokens, 4) if theirs(s)}
    for string in strings_up_to(ours.grammar.tokens, 4):
        assert ours.accepts(ours.grammar.encode(string)) == (string in members)
    for length in range(5):
        assert ours.has_length(length) == any(len(s) == length for s in members)
        if ours.has_length(length):
            assert tuple(ours.grammar.decode(ours.sample(length, Random(0))).split()) in members


@settings(max_examples=20)
@given(grammar_texts())
def test_normal_form_keeps_every_strings_probability(text):
    ours = Language(grammar := parse_grammar(text))
    for string, probability in probabilities(grammar, 2, rounds=400).items():
        if string:
            assert chart.inside(ours.form, string)[0, 0, -1] == pytest.approx(probability, rel=1e-4)


@pytest.mark.parametrize("length", [1, 9, 63, 65, 131])
def test_bit_chart_equals_the_textbook_chart(length):
    ours = language("arithmetic")
    string = list(ours.sample(length, Random(length)))
    string[length // 3] = 0
    assert (chart.chart(ours.form, string) == (chart.inside(ours.form, string) > 0)).all()


def test_chart_is_over_the_grammars_own_nonterminals():
    ours = language("arithmetic")
    E, T, F = ours.chart(ours.grammar.encode(["id", "+", "id", "*", "id"]))
    assert np.argwhere(F).tolist() == [[0, 0], [2, 2], [4, 4]]
    assert np.argwhere(T & ~F).tolist() == [[2, 4]]
    assert np.argwhere(E & ~T).tolist() == [[0, 2], [0, 4]]


@pytest.mark.parametrize(
    "text",
    [
        "S -> S S [0.3] | 'a' S [0.2] | A [0.3] | [0.2]\nA -> S [0.4] | 'b' [0.6]",
        "S -> S S [0.9] | 'w' [0.07] | 'v' [0.03]",
    ],
)
def test_sampled_frequencies_match_exact_probabilities(text):
    ours, random = Language(grammar := parse_grammar(text)), Random(0)
    exact = {s: p for s, p in probabilities(grammar, 3).items() if len(s) == 3}
    counts = Counter(ours.sample(3, random) for _ in range(20_000))
    expected = np.array(list(exact.values())) * 20_000 / sum(exact.values())
    assert chisquare([counts[s] for s in exact], expected).pvalue > 1e-3


def test_long_samples_do_not_underflow():
    ours = language("dyck2")
    assert ours.accepts(string := ours.sample(1500, Random(0)))
    assert len(string) == 1500


def test_strings_past_the_limit_are_refused():
    with pytest.raises(InputError, match="4096"):
        language("dyck1").accepts([0] * 5000)
    with pytest.raises(InputError, match="4096"):
        language("dyck1").sample(10**9, Random(0))


@pytest.mark.parametrize("name", ["arithmetic", "dyck1", "dyck2"])
def test_depth_is_bracket_depth(name):
    ours, random = language(name), Random(1)
    length = ours.nearest_length(24)
    for _ in range(30):
        string = ours.sample(length, random)
        assert ours.depth(string) == bracket_depth(ours.grammar.decode(string))
    for depth in 1, 4, 10:
        string = ours.sample_at_depth(length, depth, random)
        assert bracket_depth(ours.grammar.decode(string)) == depth
    flat = ours.grammar.decode(ours.sample_flat(length, random))
    assert bracket_depth(flat) == (name != "arithmetic")


@pytest.mark.parametrize(
    ("text", "string", "depth"),
    [
        ("S -> S S | 'a'", "a a a a a a a a", 1),  # its shallowest parse leans to one side
        ("S -> 'a' T | 'c'\nT -> S 'b'", "a a c b b", 2),  # no one rule has both sides
        ("S -> A S A | 'c'\nA -> 'a' |", "a a c", 0),  # the right side is always empty
        ("S -> 'a' S | 'b'", "a a a b", 0),
    ],
)
def test_depth_follows_its_definition(text, string, depth):
    ours = Language(parse_grammar(text))
    assert ours.depth(ours.grammar.encode(string.split())) == depth


@settings(max_examples=25)
@given(grammar_texts())
@example("S -> 'x' S 'y' | S S | 'x'")  # its strings of length 5 have depths 0, 1 and 2
def test_sampling_at_a_depth_gives_that_depth(text):
    """A depth is drawn if, and only if, some member of the length has it."""
    ours = Language(parse_grammar(text))
    assume(ours.has_length(5) and len(ours.nesting.pivots) < 3)
    strings = product(range(len(ours.tokens)), repeat=5)
    depths = {string: ours.depth(string) for string in strings if ours.accepts(string)}
    assert depths[ours.sample_flat(5, Random(0))] == min(depths.values())
    for depth in range(3):
        string = ours.sample_at_depth(5, depth, Random(0))
        if depth in depths.values():
            assert depths.get(string) == depth
        else:
            assert string is None


@settings(max_examples=30)
@given(grammar_texts())
def test_no_surface_baseline_rejects_a_member(text):
    ours = Language(parse_grammar(text))
    surface = Surface(ours)
    members = list(filter(ours.accepts, strings_up_to(range(len(ours.grammar.tokens)), 5)))
    assert members
    for string in members:
        assert surface.bigrams_fit(string)
        assert surface.counts_fit(string)


def test_surface_of_arithmetic():
    ours = language("arithmetic")
    surface, encode = Surface(ours), lambda text: ours.grammar.encode(text.split())
    assert ours.grammar.decode(surface.brackets) == "( )"
    assert ours.grammar.decode(surface.operators) == "+ *"
    assert surface.bigrams.sum() == 16
    assert surface.bigrams_fit(encode("id ) + ( id"))
    assert not surface.bigrams_fit(encode("id id"))
    assert surface.counts_fit(encode("+ ) id id ("))
    assert not surface.counts_fit(encode("( ( id"))


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("anbn", lambda s: s == "a" * (len(s) // 2) + "b" * (len(s) // 2)),
        ("palindromes", lambda s: s == s[::-1]),
        ("a_star", lambda s: "b" not in s),
        ("a_star_b_star", lambda s: "ba" not in s),
        ("parity", lambda s: s.count("b") % 2 == 0),
    ],
)
def test_built_in_languages(name, rule):
    ours = language(name)
    for string in strings_up_to("ab", 6):
        assert ours.accepts(ours.grammar.encode(string)) == rule("".join(string))


def test_dyck_k_and_agreement():
    dyck, agreement = language("dyck3"), language("agreement")
    assert dyck.accepts(dyck.grammar.encode(["(1", "(3", ")3", ")1"]))
    assert not dyck.accepts(dyck.grammar.encode(["(1", "(3", ")1", ")3"]))
    assert len(agreement.grammar.tokens) == 7
    nested = ["the", "dog", "that", "the", "dogs"]
    assert agreement.depth(agreement.grammar.encode([*nested, "see", "sees"])) == 1
    assert not agreement.accepts(agreement.grammar.encode([*nested, "sees", "see"]))
