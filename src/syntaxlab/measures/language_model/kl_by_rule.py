"""The measure `kl_by_rule`: a model's KL from the truth, charged to rules, at each snapshot.

After a prefix, let p be the true distribution of the next token, Q the probability that the model
gives to the legal tokens, and q its distribution among them. Then the exact KL is

    -log Q + Σ p(v) (r(v) - 1 - log r(v)),  where r = q / p.

No term is negative, and the oracle's are all 0. Along a derivation, a token's own r - 1 - log r is
shared among the choices of rules that the token shows. Those share -log Q too, with the rule that
writes the token. So the charges at a prefix sum to its exact KL, in expectation over that token.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from random import Random
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from scipy.special import logsumexp

from syntaxlab.errors import NotApplicable
from syntaxlab.grammar.cfg import Symbol, Terminal
from syntaxlab.grammar.choices import Choices
from syntaxlab.grammar.language import Language
from syntaxlab.grammar.rule_uses import ParsedString, Use, UseSampler
from syntaxlab.grammar.standard import format_rule
from syntaxlab.measures.language_model.specs import KlByRule
from syntaxlab.models.interface import END, StringModel, Words
from syntaxlab.numerics.rng import scalar_rng
from syntaxlab.store.schema import from_rows, schema
from syntaxlab.tasks.next_token.from_language import exact_sampler
from syntaxlab.tasks.next_token.sampler import Sentences
from syntaxlab.training.run import Run

SCHEMA = schema(
    "step:int rule:str nonterminal:str lexical:bool uses:int kl:float kl_per_token:float"
)
RuleKey = tuple[Symbol, tuple[Symbol, ...]]  # a rule's left and right sides


class _Charged(NamedTuple):
    """The grammar rules among which a model's KL divergence at one token position is shared."""

    involved: list[RuleKey]  # the choices that the token shows, and the rule that writes it
    choices: list[RuleKey]  # only those choices, or the rule that writes it if there are none


def _original(symbol: Symbol) -> Symbol:
    """Return the original grammar's symbol, without the marks added to limit depth or rule use.

    The result is None for a start symbol that the original grammar does not have.
    """
    while hasattr(symbol, "symbol"):
        symbol = symbol.symbol
    return symbol


def _in_original_rules(derivation: ParsedString) -> ParsedString:
    uses = (Use(_original(a), tuple(map(_original, b)), at) for a, b, at in derivation.uses)
    return ParsedString(derivation.tokens, [use for use in uses if use.left is not None])


def _charged(derivation: ParsedString, choices: Choices) -> list[_Charged]:
    """Return the grammar rules that a model's error counts against, at each position of a string.

    The list has an entry for each token of `derivation`, and one for the string's end. An entry
    holds rules, and no numbers. They are the rule that writes the token, and each rule that the
    token tells apart from the other rules of its non-terminal. `choices` finds the latter.
    """
    rules = [(use.left, use.right) for use in derivation.uses]
    writers = [0] * (len(derivation.tokens) + 1)  # the end belongs to the root's rule
    for index, use in enumerate(derivation.uses):
        for child, start in zip(use.right, use.bounds, strict=False):
            if isinstance(child, Terminal):
                writers[start] = index
    return [
        _Charged([rules[k] for k in {*shown, writer}], [rules[k] for k in shown or [writer]])
        for writer, shown in zip(writers, choices.by_token(derivation), strict=True)
    ]


class RuleScorer:
    """A scorer that splits a language model's KL divergence among a grammar's rules.

    It holds a fixed sample of derivations from the training distribution, so that every model is
    scored on the same ones.
    """

    def __init__(self, language: Language, sampler: Sentences, count: int, random: Random) -> None:
        """Draw `count` derivations from `sampler`, and store their true next-token probabilities.

        The KL divergence will be reported for the rules of `language`. The sampler may be limited
        to part of that language, for example to strings of bounded nesting depth.
        """
        drawing = UseSampler(sampler.language.grammar)
        lengths = random.choices(range(len(sampler.shares)), sampler.shares.tolist(), k=count)
        self._tokens, choices = language.tokens, Choices(language)
        self._uses: Counter[RuleKey] = Counter()
        self._charged: dict[Words, list[list[_Charged]]] = {}  # for each derivation of a string
        #: For each string: the columns of its tokens, their true log-probabilities, the legal ones.
        self._truth: dict[Words, tuple[list[int], np.ndarray, np.ndarray]] = {}
        for length in lengths:
            derivation = _in_original_rules(drawing.sample(length, random))
            words = tuple(language.tokens[token] for token in derivation.tokens)
            self._uses.update((use.left, use.right) for use in derivation.uses)
            self._charged.setdefault(words, []).append(_charged(derivation, choices))
            if words not in self._truth:
                exact, drawn = sampler.truth(derivation.tokens), [*derivation.tokens, -1]
                self._truth[words] = drawn, exact[range(len(drawn)), drawn], exact > -np.inf
        self._positions = sum(lengths) + count

    def rows(self, model: StringModel) -> Iterator[tuple[Any, ...]]:
        """Yield a table row of the model's KL divergence for each sampled rule, commonest first.

        A row holds the rule, its left side, whether it is lexical, its number of uses, and its KL
        per use and per token. A rule that has no alternative and writes no token gets no row.
        """
        totals: dict[RuleKey, float] = defaultdict(float)
        for words, logs in model.next_token_log_probabilities(self._truth, [*self._tokens, END]):
            drawn, exact, legal = self._truth[words]
            log_legal = logsumexp(np.where(legal, logs, -np.inf), axis=1)
            log_ratios = logs[range(len(drawn)), drawn] - log_legal - exact
            costs = np.c_[-log_legal, np.expm1(log_ratios) - log_ratios].clip(min=0).tolist()
            for positions in self._charged[words]:
                for payers, parts in zip(positions, costs, strict=True):
                    for rules, part in zip(payers, parts, strict=True):
                        for rule in rules:
                            totals[rule] += part / len(rules)
        for (left, right), uses in (each for each in self._uses.most_common() if each[0] in totals):
            total, lexical = totals[left, right], list(map(type, right)) == [Terminal]
            name = format_rule(left, right or ("ε",))
            yield name, str(left), lexical, uses, total / uses, total / self._positions


def measure(run: Run, spec: KlByRule) -> pa.Table:
    """Return the KL divergence attributed to each grammar rule at each saved step of training.

    Every step is scored on the same sample of derivations.
    """
    if not (sampler := exact_sampler(run.task)):
        raise NotApplicable("the exact distribution of these strings is not known")
    scorer = RuleScorer(run.language, sampler, spec.strings, scalar_rng(run.seed, "kl_by_rule"))
    rows = [
        (step, *row) for step, then in run.snapshots() for row in scorer.rows(then.on_strings())
    ]
    if not rows:
        raise NotApplicable("the run saved no snapshot")
    return from_rows(rows, SCHEMA)
