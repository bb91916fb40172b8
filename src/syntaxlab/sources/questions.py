"""Question formation: English sentences that are either copied or turned into yes/no questions.

The design is that of McCoy, Frank & Linzen 2020, and the grammar is our own:

    sentence  -> phrase auxiliary (intransitive | transitive phrase)
    phrase    -> simple | simple preposition simple | simple relative
    relative  -> pronoun auxiliary (intransitive | transitive simple)
               | pronoun simple auxiliary transitive
    simple    -> determiner noun

Each auxiliary agrees in number with its subject. An input is a sentence, a full stop, and the token
`decl` or `quest`, which says whether to copy the sentence or to ask it.
"""

from collections.abc import Sequence
from random import Random

from syntaxlab.sources.string_pairs import StringPair

DETERMINERS = "the", "my", "your", "our"
#: Each of these has its singular words first, and its plural words second.
NOUNS = (
    ("baker", "pilot", "sailor", "tailor", "farmer", "dancer"),
    ("bakers", "pilots", "sailors", "tailors", "farmers", "dancers"),
)
AUXILIARIES = ("does", "doesn't"), ("do", "don't")
INTRANSITIVES = "sing", "sleep", "wait", "travel"
TRANSITIVES = "help", "follow", "trust", "visit"
PREPOSITIONS = "near", "behind", "beside"
PRONOUNS = "who", "that"

_EVERY_AUXILIARY = *AUXILIARIES[0], *AUXILIARIES[1]
TOKENS = (
    *DETERMINERS, *NOUNS[0], *NOUNS[1], *_EVERY_AUXILIARY, *INTRANSITIVES, *TRANSITIVES,
    *PREPOSITIONS, *PRONOUNS, ".", "?", "decl", "quest",
)  # fmt: skip
_MODIFIERS = "none", "preposition", "relative"


def _simple(number: int, random: Random) -> list[str]:
    return [random.choice(DETERMINERS), random.choice(NOUNS[number])]


def _relative(number: int, random: Random) -> list[str]:
    """Draw a relative clause for a noun of this grammatical number, which is 1 for plural."""
    pronoun, other_number = random.choice(PRONOUNS), random.randrange(2)
    other, verb = _simple(other_number, random), random.choice(TRANSITIVES)
    auxiliary = random.choice(AUXILIARIES[number])
    return random.choice(
        [
            [pronoun, auxiliary, random.choice(INTRANSITIVES)],
            [pronoun, auxiliary, verb, *other],
            [pronoun, *other, random.choice(AUXILIARIES[other_number]), verb],
        ]
    )


def _phrase(number: int, modifiers: Sequence[str], random: Random) -> list[str]:
    """Draw a noun phrase that has one of these kinds of modifier."""
    head, modifier = _simple(number, random), random.choice(modifiers)
    if modifier == "preposition":
        return [*head, random.choice(PREPOSITIONS), *_simple(random.randrange(2), random)]
    return [*head, *_relative(number, random)] if modifier == "relative" else head


def _sentence(subject_modifiers: Sequence[str], random: Random) -> tuple[list[str], int]:
    """Draw a sentence, and return its words with the position of its main auxiliary."""
    number = random.randrange(2)
    subject = _phrase(number, subject_modifiers, random)
    if random.randrange(2):
        predicate = [random.choice(TRANSITIVES), *_phrase(random.randrange(2), _MODIFIERS, random)]
    else:
        predicate = [random.choice(INTRANSITIVES)]
    return [*subject, random.choice(AUXILIARIES[number]), *predicate], len(subject)


def _fronted(words: Sequence[str], position: int) -> tuple[str, ...]:
    """Return the question that moves the word at `position` to the front."""
    return words[position], *words[:position], *words[position + 1 :], "?"


def _question(words: list[str], main: int) -> StringPair:
    return StringPair((*words, ".", "quest"), _fronted(words, main))


def _first_auxiliary(words: Sequence[str]) -> int:
    return next(k for k, word in enumerate(words) if word in _EVERY_AUXILIARY)


def by_linear_rule(tokens: Sequence[str]) -> tuple[str, ...]:
    """Return the question that moving the first auxiliary makes of an input."""
    return _fronted(tokens[:-2], _first_auxiliary(tokens))


def familiar_question(random: Random) -> StringPair:
    """Draw a question whose subject has no relative clause, so that the two rules agree."""
    return _question(*_sentence(("none", "preposition"), random))


def withheld_question(random: Random) -> StringPair:
    """Draw a question whose subject has a relative clause, on which the two rules differ.

    Its first and main auxiliaries differ only in negation, so agreement with the subject cannot
    choose between them.
    """
    while True:
        words, main = _sentence(["relative"], random)
        if {words[_first_auxiliary(words)], words[main]} in map(set, AUXILIARIES):
            return _question(words, main)


def training_pair(random: Random) -> StringPair:
    """Draw a familiar question or, as often, a sentence of any form that is to be copied."""
    if random.randrange(2):
        return familiar_question(random)
    words = *_sentence(_MODIFIERS, random)[0], "."
    return StringPair((*words, "decl"), words)
