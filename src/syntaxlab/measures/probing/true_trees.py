"""Strings with their true trees, from a run's grammar or treebank, to fit and test probes on."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from syntaxlab.errors import NotApplicable
from syntaxlab.grammar.cfg import UNKNOWN, Grammar, Rule, Symbol, Terminal, Tokens
from syntaxlab.grammar.depth import LEFT, RIGHT
from syntaxlab.grammar.labels import Fact
from syntaxlab.grammar.rule_uses import ParsedString, UseSampler
from syntaxlab.measures.activations import string_states
from syntaxlab.models.interface import StringModel
from syntaxlab.numerics.rng import scalar_rng
from syntaxlab.sources.stored_sentences import Constituent, Dependency, Sentence, stored_sentences
from syntaxlab.spec.abilities import SENTENCES
from syntaxlab.tasks.next_token.sampler import Sentences
from syntaxlab.training.run import Run

WORD = Terminal("word")  # stands for any token, since no label depends on which it is
ROOT = "ROOT"


class Tree(NamedTuple):
    """A string of token numbers with its constituents, each of which precedes its children."""

    tokens: Tokens
    constituents: Sequence[Constituent]

    def nodes(self) -> Iterator[tuple[Symbol, int, int | None]]:
        """Yield (symbol, sides, parent's index) for each constituent and token, in pre-order.

        `sides` has the bit `LEFT` set if the node has a sibling to its left, and `RIGHT` likewise.
        """
        words = ((WORD, k, k + 1) for k in range(len(self.tokens)))
        spans = sorted([*self.constituents, *words], key=lambda span: (span[1], -span[2]))
        enclosing: list[int] = []
        for index, (symbol, start, end) in enumerate(spans):
            while enclosing and spans[enclosing[-1]][2] <= start:
                enclosing.pop()
            _, first, last = spans[enclosing[-1] if enclosing else index]
            sides = (start > first) * LEFT | (end < last) * RIGHT
            yield symbol, sides, enclosing[-1] if enclosing else None
            enclosing.append(index)

    def labels(self, fact: Fact) -> list[str]:
        """Return each token's label: its value of `fact`, a property such as its depth."""
        states: list[Hashable] = []
        labels = []
        for symbol, sides, parent in self.nodes():
            states.append(
                fact.below(fact.at_top if parent is None else states[parent], symbol, sides)
            )
            if symbol is WORD:
                labels.append(fact.label(states[-1]))
        return labels


def rules_of(trees: Sequence[Tree]) -> Grammar:
    """Return a grammar with each rule that the trees use. Its weights mean nothing."""
    rules: dict[Rule, None] = {}
    for tree in trees:
        nodes = list(tree.nodes())
        children: dict[int | None, list[Symbol]] = {}
        for symbol, _, parent in nodes:
            children.setdefault(parent, []).append(symbol)
        for parent, right in children.items():
            rules[Rule(None if parent is None else nodes[parent][0], tuple(right))] = None
    return Grammar(None, tuple(rules), (WORD.token,))


def tree_of(derivation: ParsedString) -> Tree:
    """Return a derivation's tree, without the constituents that have no token."""
    spans = (Constituent(str(left), at[0], at[-1]) for left, _, at in derivation.uses)
    return Tree(derivation.tokens, [span for span in spans if span.end > span.start])


def phrases_of(arcs: Sequence[Dependency]) -> list[Constituent]:
    """Return a phrase, such as NOUNP, for each word with dependents whose subtree has no gap."""
    below: list[set[int]] = [set() for _ in arcs]
    for word in range(len(arcs)):
        above = word
        while above >= 0 and word not in below[above]:
            below[above].add(word)
            above = arcs[above].head - 1
    return [
        Constituent(ROOT, 0, len(arcs)),
        *(
            Constituent(f"{arc.tag}P", min(words), max(words) + 1)
            for arc, words in zip(arcs, below, strict=True)
            if 1 < len(words) == max(words) + 1 - min(words)
        ),
    ]


def probed_distribution(run: Run) -> Sentences:
    """Return the distribution of the strings on which to probe a model trained on a grammar.

    For a language model it is the training distribution, but with no strings reserved for testing.
    For a recogniser, each length up to the longest training length is equally likely.
    """
    even_lengths = getattr(run.task, "even_lengths", True)
    return Sentences(run.language, run.task.longest, even_lengths, scalar_rng(run.seed, "probes"))


def _from_grammar(run: Run, count: int) -> tuple[list[Tree], list[Tree]]:
    random, shares = scalar_rng(run.seed, "trees"), probed_distribution(run).shares[1:]
    sampler = UseSampler(run.language.grammar)
    lengths = random.choices(range(1, len(shares) + 1), shares.tolist(), k=2 * count)
    trees = [tree_of(sampler.sample(length, random)) for length in lengths]
    return trees[:count], trees[count:]


def _from_treebank(run: Run, count: int) -> tuple[list[Tree], list[Tree]]:
    known = set(run.vocabulary)

    def tree(sentence: Sentence) -> Tree:
        tokens = run.encode([word if word in known else UNKNOWN for word in sentence.tokens])
        spans = sentence.constituents or phrases_of(sentence.dependencies)
        return Tree(tokens, [span for span in spans if span.end > span.start])

    sentences = stored_sentences(run.task.source, run.root)
    scalar_rng(run.seed, "trees").shuffle(sentences)
    parsed = [s for s in sentences if s.tokens and (s.constituents or s.dependencies)]
    fitted = [s for s in parsed if s.split == "train"][:count]
    tested = [s for s in parsed if s.split != "train"][:count]
    if not fitted or not tested:
        raise NotApplicable("it needs trees both in the training split and outside it")
    return list(map(tree, fitted)), list(map(tree, tested))


def true_trees(run: Run, count: int) -> tuple[list[Tree], list[Tree]]:
    """Return up to `count` parse trees to fit a probe on, and up to `count` others to test it on.

    If the model was trained on a grammar, both lists are newly sampled from it. With a treebank,
    the first list comes from the training split, and the second from the other splits.
    """
    return (_from_treebank if SENTENCES in run.task.source.offers else _from_grammar)(run, count)


def token_states(
    run: Run, model: StringModel | None, strings: Sequence[Tokens]
) -> dict[str, list[np.ndarray]]:
    """Return, by layer name, the model's activations [token, unit] on each of `strings`.

    A layer is left out unless it has one vector for each token. The result is empty if `model` is
    None.
    """
    return {
        name: states
        for name, states in (string_states(run, model, strings) if model else {}).items()
        if all(each.shape[:-1] == (len(s),) for each, s in zip(states, strings, strict=True))
    }
