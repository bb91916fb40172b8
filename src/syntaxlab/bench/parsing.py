"""A benchmark of the membership test against NLTK's Earley parser."""

from functools import partial
from typing import Any

from syntaxlab.bench.oracle import for_nltk
from syntaxlab.bench.timing import Result, compare, in_turn, require_agreement
from syntaxlab.grammar.cfg import Tokens
from syntaxlab.grammar.files import load_grammar
from syntaxlab.grammar.language import Language
from syntaxlab.numerics.rng import scalar_rng
from syntaxlab.tasks.membership.mixture import FAMILIES
from syntaxlab.tasks.membership.negatives import Negatives

LENGTH, EACH = 101, 5


def membership() -> Result:
    """Time the membership test against NLTK, on long legal and illegal arithmetic strings."""
    import nltk

    class Recogniser(nltk.parse.earleychart.IncrementalChart):
        """An NLTK chart that keeps no back-pointers, so that it spends no time on trees."""

        def insert_with_backpointer(self, new_edge: Any, previous_edge: Any, child: Any) -> Any:
            return self.insert(new_edge, ())

    language, random = Language(grammar := load_grammar("arithmetic")), scalar_rng(0, "bench")
    member, negatives = partial(language.sample, LENGTH, random), Negatives(language, random)
    strings = [member() for _ in range(EACH)]
    strings += [negatives.draw(FAMILIES["near"], k, member)[0] for k in range(EACH)]
    parser = nltk.EarleyChartParser(rules := for_nltk(grammar), chart_class=Recogniser)
    start = rules.start()

    def by_nltk(string: Tokens) -> bool:
        chart = parser.chart_parse(grammar.decode(string).split())
        return bool(list(chart.select(start=0, end=len(string), is_complete=True, lhs=start)))

    ours, theirs = in_turn(
        lambda: list(map(language.accepts, strings)), lambda: list(map(by_nltk, strings)), rounds=5
    )
    gap = sum(language.accepts(string) != by_nltk(string) for string in strings)
    return compare(ours / len(strings), theirs / len(strings), gap=require_agreement(gap, 0))
