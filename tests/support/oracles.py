"""Independent answers about grammars: NLTK's, and brute force."""

import functools
import itertools
from collections import defaultdict

import nltk
from hypothesis import strategies as st

from syntaxlab.grammar.cfg import Terminal
from syntaxlab.grammar.files import load_grammar
from syntaxlab.grammar.language import Language


@functools.cache
def language(name):
    return Language(load_grammar(name))


def earley(text, probabilistic=False):
    """NLTK's own reading of a grammar, as a test for a list of words."""
    grammar = (nltk.PCFG if probabilistic else nltk.CFG).fromstring(text)
    parser = nltk.EarleyChartParser(grammar)

    def accepts(words):
        try:
            chart = parser.chart_parse(list(words))
        except ValueError:  # a word that no rule has
            return False
        whole = chart.select(start=0, end=len(words), is_complete=True, lhs=grammar.start())
        return bool(list(whole))

    return accepts


def strings_up_to(tokens, length):
    return itertools.chain.from_iterable(
        itertools.product(tokens, repeat=n) for n in range(length + 1)
    )


@st.composite
def grammar_texts(draw):
    """Small grammars, rich in ε, unit cycles and ambiguity."""
    body = st.lists(st.sampled_from(["S", "A", "B", "'x'", "'y'"]), max_size=3).map(" ".join)
    ending = st.sampled_from(["'x'", "'y'", "", "'x' 'y'"])
    rules = ({*draw(st.lists(body, min_size=1, max_size=3)), draw(ending)} for _ in "SAB")
    return "\n".join(
        f"{left} -> {' | '.join(sorted(bodies))}" for left, bodies in zip("SAB", rules, strict=True)
    )


def probabilities(grammar, longest, rounds=150):
    """Each short string's probability, by iterating the grammar's own equations."""
    known = defaultdict(dict)
    for _ in range(rounds):
        new = defaultdict(lambda: defaultdict(float))
        for left, right, weight in grammar.rules:
            partial = {(): weight}
            for symbol in right:
                options = (
                    {grammar.encode([symbol.token]): 1.0}
                    if isinstance(symbol, Terminal)
                    else known[symbol]
                )
                joined = defaultdict(float)
                for (a, p), (b, q) in itertools.product(partial.items(), options.items()):
                    if len(a + b) <= longest:
                        joined[a + b] += p * q
                partial = joined
            for string, p in partial.items():
                new[left][string] += p
        known = new
    return known[grammar.start]


def bracket_depth(text):
    steps = ((word in "([") - (word in ")]") for word in text.split())
    return max(itertools.accumulate(steps), default=0)
