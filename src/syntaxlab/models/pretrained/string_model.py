"""A pretrained model as a model of words.

A subword token marks where a word starts, so the model says that a word is over only with its next
token. Let B(x) be the probability that a boundary token follows the text x. Then

    P(word | x) = P(the word's tokens | x) B(x word) / B(x),

as in Pimentel & Meister (2024) and Oh & Schuler (2024). The word before has already paid for B(x),
so a sentence's first word is not divided by it. The end of a sentence has the probability
E(x) / B(x), where E counts only the boundary tokens that end the line or the text.
"""

import functools
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from syntaxlab.errors import NotApplicable
from syntaxlab.grammar.cfg import Tokens
from syntaxlab.models.interface import Words
from syntaxlab.models.pretrained.network import context_size, padded_batches, predict
from syntaxlab.models.pretrained.next_words import NextWords
from syntaxlab.models.pretrained.prefix_tree import PrefixTree
from syntaxlab.models.pretrained.subwords import BOUNDARY, ENDING, Encoded, Subwords

TEXTS_AT_ONCE, NODES_AT_ONCE = 512, 50_000  # in one tree


@dataclass(frozen=True)
class PretrainedOnStrings:
    """A `StringModel` that joins a string's words with spaces, and reads them as subword tokens.

    A string that does not fit in the model's context is never cut. All its scores are NaN.
    """

    module: Any
    subwords: Subwords
    start_token: bool = True
    max_length: float = math.inf  # no number of words decides whether a string fits

    @property
    def _start(self) -> Tokens:
        return (self.subwords.start,) if self.start_token else ()

    @functools.cached_property
    def _room(self) -> float:
        """The most tokens that a text may have."""
        return context_size(self.module) - len(self._start)

    def fits(self, text: str) -> bool:
        return len(self.subwords.encode([text])[0].tokens) <= self._room

    def is_unknown(self, word: str) -> bool:
        return self.subwords.is_unknown(word)

    def _group_scores(
        self, texts: list[Encoded], boundaries: bool, end: bool
    ) -> Iterator[np.ndarray]:
        """Yield the `text_scores` of a few texts, which share one tree."""
        tree, reads_last = PrefixTree(), boundaries or end
        paths = [
            tree.add((*self._start, *text.tokens)) if len(text.tokens) <= self._room else None
            for text in texts
        ]
        tree.asked.update(path[-1] for path in paths if path and reads_last)
        found = predict(self.module, tree, self.subwords.classes if reads_last else ())
        for text, path in zip(texts, paths, strict=True):
            if path is None:
                yield np.full(max(1, text.words) + end, np.nan)
                continue
            nodes = np.array(path[len(self._start) :], int)
            logs = np.bincount(text.owners, found.token[nodes], text.words).astype(float)
            ending = found.classes[path[-1], ENDING] if end and path else np.nan
            if boundaries and text.words:
                self.subwords.require_boundaries(text)
                after = found.classes[nodes[text.last_tokens()], BOUNDARY]
                logs += np.diff(after, prepend=0 if self.start_token else np.nan)
                ending -= after[-1]
            yield np.append(logs, ending) if end else logs

    def text_scores(
        self, texts: Sequence[str], boundaries: bool = False, end: bool = False
    ) -> list[np.ndarray]:
        """Return for each text the log-probability of each word, and with `end` that of its end.

        By default a word's score is the plain sum over its tokens, in which a first token that
        follows no start token counts as 0. With `boundaries` it is the word's own probability, by
        the equation above, which is NaN for a first word that follows no start token. With `end`,
        both ways give the same total.
        """
        distinct, found = sorted(set(texts)), dict[str, np.ndarray]()
        for first in range(0, len(distinct), TEXTS_AT_ONCE):
            group = distinct[first : first + TEXTS_AT_ONCE]
            scores = self._group_scores(self.subwords.encode(group), boundaries, end)
            found.update(zip(group, scores, strict=True))
        return [found[text] for text in texts]

    def token_log_probabilities(self, strings: Sequence[Words]) -> list[np.ndarray]:
        """Return the plain sum over each word's tokens, and then the score of the string's end."""
        return self.text_scores(list(map(" ".join, strings)), end=bool(self.subwords.ends))

    def require_distribution(self) -> None:
        """Raise `NotApplicable` unless the model gives a probability to every whole sentence."""
        if not self.start_token:
            raise NotApplicable("with start_token: false, the first word has no probability")
        if not self.subwords.ends:
            raise NotApplicable("the tokenizer has no end token and no line break")

    def next_token_log_probabilities(
        self,
        strings: Iterable[Words],
        candidates: Sequence[str | None],
        needed: Callable[[Words], np.ndarray] | None = None,
        context: Sequence[Words] = (),
    ) -> Iterator[tuple[Words, np.ndarray]]:
        """Yield each distinct string with the log-probabilities [1 + length, candidate] of words.

        Each candidate costs a token or more of computation at each position. So `needed` may give a
        string's mask of that shape, and the entries outside it are NaN. The model reads the
        sentences `context` before each string.
        """
        self.require_distribution()
        waiting = sorted(set(strings))
        while waiting:
            batch = NextWords(self.subwords, context, candidates, context_size(self.module))
            while waiting and len(batch.tree) < NODES_AT_ONCE:
                string = waiting.pop()
                batch.add(string, needed(string) if needed else True)
            yield from batch.scores(predict(self.module, batch.tree, self.subwords.classes))

    def verdict_logits(self, strings: Sequence[Words]) -> np.ndarray:
        raise NotApplicable("a pretrained language model is not a recogniser")

    def sample(self, count: int, max_length: int) -> list[Words | None]:
        raise NotApplicable("a pretrained model's samples are not strings of the source's words")

    def states(self, strings: Sequence[Words]) -> dict[str, list[np.ndarray]]:
        """Return each layer's state [word, unit] at the last token of each word."""
        texts = self.subwords.encode(list(map(" ".join, strings)))
        if count := sum(len(text.tokens) > self._room for text in texts):
            raise NotApplicable(f"{count} of {len(texts)} strings exceed the model's context")
        found: dict[str, list[Any]] = defaultdict(lambda: [None] * len(texts))
        sequences = [(*self._start, *text.tokens) for text in texts]
        for rows, tokens in padded_batches(sequences, self.module):
            options = {"attention_mask": torch.ones_like(tokens), "use_cache": False}
            with torch.no_grad():
                output = self.module.base_model(tokens, output_hidden_states=True, **options)
            for number, layer in enumerate(output.hidden_states[1:], 1):
                for row, state in zip(rows, layer.cpu().numpy(), strict=True):
                    places = len(self._start) + texts[row].last_tokens()
                    found[f"layer {number}"][row] = state[places]
        return dict(found)
