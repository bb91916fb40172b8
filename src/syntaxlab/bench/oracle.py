"""Benchmarks of the exact probabilities of strings and of next tokens."""

import math
from pathlib import Path
from typing import Any

from syntaxlab.bench.timing import Result, compare, in_turn, require_agreement
from syntaxlab.grammar.cfg import Grammar, Terminal, Tokens
from syntaxlab.grammar.files import load_grammar
from syntaxlab.grammar.language import Language
from syntaxlab.grammar.oracle import Oracle
from syntaxlab.numerics.rng import scalar_rng
from syntaxlab.store.home import HOME
from syntaxlab.tasks.next_token.sampler import usual_cap

ENGLISH, STRINGS = HOME / "workflow/presets/grammars/english.pcfg", 20


def for_nltk(grammar: Grammar) -> Any:
    """Return the grammar as an `nltk.PCFG`."""
    import nltk

    def symbol(each: Any) -> Any:
        return each.token if isinstance(each, Terminal) else nltk.Nonterminal(each)

    rules = [
        nltk.ProbabilisticProduction(symbol(left), list(map(symbol, right)), prob=weight)
        for left, right, weight in grammar.rules
    ]
    return nltk.PCFG(symbol(grammar.start), rules)


def _members(grammar: Grammar, length: int | None = None) -> list[Tokens]:
    """Draw the benchmark's sample of strings from the grammar, each with `length` tokens.

    If `length` is None, the lengths follow the grammar's own distribution.
    """
    language, random = Language(grammar), scalar_rng(0, "bench")
    draw = language.up_to(usual_cap(language))
    return [language.sample(length, random) if length else draw(random) for _ in range(STRINGS)]


def probability() -> Result:
    """Time the probability of an English sentence against NLTK's inside parser."""
    from nltk.parse.pchart import InsideChartParser

    oracle, strings = Oracle(grammar := load_grammar(ENGLISH)), _members(grammar)
    parser = InsideChartParser(for_nltk(grammar))

    def by_nltk(string: Tokens) -> float:
        return math.log(sum(tree.prob() for tree in parser.parse(grammar.decode(string).split())))

    works = [lambda f=f: list(map(f, strings)) for f in (oracle.log_probability, by_nltk)]
    ours, theirs = in_turn(*works, rounds=3)
    gap = max(abs(oracle.log_probability(string) - by_nltk(string)) for string in strings)
    return compare(ours / STRINGS, theirs / STRINGS, gap=require_agreement(gap, 1e-12))


def next_token(source: str | Path = ENGLISH, length: int | None = None) -> Result:
    """Time computing the next-token distribution after every prefix of a string, in one pass.

    The baseline parses each prefix separately. Strings are drawn from the grammar that `source`
    names, and have `length` tokens if that is given.
    """
    oracle, strings = Oracle(grammar := load_grammar(source)), _members(grammar, length)

    def one_by_one(string: Tokens) -> list[Any]:
        return [oracle.next_tokens(string[:k])[-1] for k in range(len(string) + 1)]

    ours, baseline = in_turn(
        lambda: list(map(oracle.next_tokens, strings)),
        lambda: list(map(one_by_one, strings[:2])),
        rounds=5,
    )
    tokens = sum(map(len, strings)) / STRINGS
    return compare(ours / STRINGS, baseline / 2, mean_tokens=tokens, note="all prefixes, no cap")
