"""The probability of each word that may come next, by the equation in `string_model.py`."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain

import numpy as np

from syntaxlab.errors import NotApplicable
from syntaxlab.grammar.cfg import Tokens
from syntaxlab.models.interface import END, Words
from syntaxlab.models.pretrained.network import Predictions
from syntaxlab.models.pretrained.prefix_tree import PrefixTree
from syntaxlab.models.pretrained.subwords import BOUNDARY, ENDING, Subwords

#: By position and candidate: the node of the words before it, and the nodes of its own tokens.
_Nodes = dict[tuple[int, int], tuple[int, list[int]]]


def _context_tokens(subwords: Subwords, context: Sequence[Words]) -> tuple[Tokens, str]:
    """Return the tokens that come before a string, and the white space that they end with.

    They are the start token and the sentences `context`, each on a line. If the tokenizer has no
    line break, its end token follows each sentence instead.
    """
    lines = list(map(" ".join, context))
    if lines and subwords.ends - {subwords.end}:
        return (subwords.start, *subwords.encode(["\n".join(lines) + "\n"])[0].tokens), "\n"
    ended = ((*subwords.tokens_of(line), subwords.end) for line in lines)
    return (subwords.start, *chain(*ended)), ""


class NextWords:
    """A tree of some strings, in which candidate words branch off after each of their prefixes."""

    def __init__(
        self,
        subwords: Subwords,
        context: Sequence[Words],
        candidates: Sequence[str | None],
        context_size: float,
    ) -> None:
        self.tree = PrefixTree()
        self._subwords, self._candidates = subwords, candidates
        self._before, self._separator = _context_tokens(subwords, context)
        self._room = context_size - len(self._before)
        self._strings: dict[Words, _Nodes] = {}
        words = [word for word in candidates if word is not END]
        for position in 0, 1:
            spellings = {self._tokens(position, word) for word in words} - {()}
            if len(spellings) < len(words) or any(map(subwords.is_unknown, words)):
                raise NotApplicable("the tokenizer cannot tell all of the language's words apart")

    def _tokens(self, position: int, word: str | None) -> Tokens:
        separator = " " if position else self._separator
        return () if word is END else self._subwords.after(separator, word)

    def add(self, string: Words, needed: np.ndarray | bool) -> None:
        """Add a string, with the candidates that the mask `needed` [1 + length, candidate] marks.

        If any of them would not fit in the model's context, none is added.
        """
        self._subwords.require_boundaries(*self._subwords.encode([" ".join(string)]))
        shape = 1 + len(string), len(self._candidates)
        places = np.argwhere(np.broadcast_to(needed, shape)).tolist()
        branches = {(k, column): self._tokens(k, self._candidates[column]) for k, column in places}
        spelled = [self._tokens(k, word) for k, word in enumerate(string)]
        lengths = list(accumulate(map(len, spelled), initial=0))
        self._strings[string] = nodes = {}
        if any(lengths[k] + len(tokens) > self._room for (k, _), tokens in branches.items()):
            return
        path = self.tree.add(chain(self._before, *spelled), scored=False)[len(self._before) - 1 :]
        for (k, column), tokens in branches.items():
            word = self.tree.add(tokens, prefix := path[lengths[k]])
            self.tree.asked.update([prefix, *word[-1:]])
            nodes[k, column] = prefix, word

    def scores(self, found: Predictions) -> Iterator[tuple[Words, np.ndarray]]:
        """Yield each string with its candidates' log-probabilities, given those of the tree."""
        for string, nodes in self._strings.items():
            logs = np.full((1 + len(string), len(self._candidates)), np.nan)
            for (k, column), (prefix, word) in nodes.items():
                after = found.classes[word[-1], BOUNDARY] if word else found.classes[prefix, ENDING]
                already_paid = found.classes[prefix, BOUNDARY] if k else 0
                logs[k, column] = found.token[word].sum() + after - already_paid
            yield string, logs
