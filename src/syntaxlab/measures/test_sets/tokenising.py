"""Cut a test's text into tokens in the way that a model's training text was cut.

A model of a formal language takes whatever spaces separate, and a character-level model takes
characters. A word-level model of real text needs more care: BLiMP writes "Derek doesn't.", where
a treebank has "Derek does n't .". So we count how its training text writes punctuation, clitics and
capitals, and follow the commoner way. One model cuts every sentence by the same rules, so the two
sentences of a pair are never cut differently because one of them has a rare word.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from syntaxlab.models.interface import Words

Tokeniser = Callable[[str], Words]
_MARKS = re.escape('.,;:!?"“”()[]')
#: A word with the punctuation before it and after it.
_PUNCTUATED = re.compile(rf"([{_MARKS}]*)(.*?[^{_MARKS}])([{_MARKS}]*)")
_CLITIC = r"['’](?:s|d|m|re|ve|ll)"


@dataclass(frozen=True)
class WordTokeniser:
    """A tokeniser that treats punctuation, clitics and capitals as a model's training text does."""

    vocabulary: frozenset[str]  # these are never cut, so "Mr." stays whole if the model knows it
    splits_punctuation: bool
    splits_clitics: bool  # as in "Amy 's"
    negation: str  # what is cut off "doesn't": the pattern for "n't", for "'t", or nothing
    lower_case: bool
    apostrophe: str  # straight or curly

    def _clitics(self, word: str) -> list[str]:
        endings = [self.negation] * bool(self.negation)
        endings += [_CLITIC, "(?<=s)['’]"] * self.splits_clitics
        cut = re.fullmatch(rf"(.*?\w)({'|'.join(endings)})", word) if endings else None
        return list(cut.groups()) if cut else [word]

    def _pieces(self, chunk: str) -> list[str]:
        """Return the tokens of a stretch of text that has no space in it."""
        if chunk in self.vocabulary:
            return [chunk]
        chunk = re.sub("['’]", self.apostrophe, chunk.lower() if self.lower_case else chunk)
        if chunk in self.vocabulary or not (parts := _PUNCTUATED.fullmatch(chunk)):
            return [chunk]
        before, word, after = parts.groups()
        pieces = self._clitics(word)
        if self.splits_punctuation:
            return [*before, *pieces, *after]
        pieces[0] = before + pieces[0]
        pieces[-1] += after
        return pieces

    def __call__(self, text: str) -> Words:
        return tuple(piece for chunk in text.split() for piece in self._pieces(chunk))


def word_tokeniser(counts: Mapping[str, int]) -> WordTokeniser:
    """Return a tokeniser that splits words as a training text does, given its tokens' `counts`.

    The counts show whether the text splits off punctuation and clitics (such as 's), and whether it
    uses capitals. If the text has no clitics, the tokeniser treats them as it does punctuation.
    """

    def count(pattern: str) -> int:
        return sum(n for token, n in counts.items() if re.fullmatch(pattern, token))

    punctuation = count("[.,!?]") >= count(r".*\w[.,!?]")
    apart, joined = count(_CLITIC), count(rf".*\w{_CLITIC}\W*")
    clitics = apart > joined if apart or joined else punctuation
    negations = {ending: count(rf"{ending}\W*") for ending in ("n['’]t", "['’]t")}
    negations[""] = count(r".*\wn['’]t\W*")
    usual = "n['’]t" if clitics else ""
    negation = max(negations, key=lambda ending: (negations[ending], ending == usual))
    lower_case = not any(len(token) > 1 and token.istitle() for token in counts)
    apostrophe = max("'’", key=lambda mark: count(f".*{mark}.*"))
    return WordTokeniser(frozenset(counts), punctuation, clitics, negation, lower_case, apostrophe)


def by_spaces(text: str) -> Words:
    return tuple(text.split())


def by_characters(text: str) -> Words:
    return tuple(text)
