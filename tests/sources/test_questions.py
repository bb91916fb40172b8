"""Question formation, against NLTK's parses under a separate statement of its grammar."""

from random import Random

import nltk

from syntaxlab.sources import questions


def _words(words):
    return " | ".join(f'"{word}"' for word in words)


PARSER = nltk.ChartParser(
    nltk.CFG.fromstring(
        "S -> NP0 Aux0 VP | NP1 Aux1 VP\nVP -> Vi | Vt NP0 | Vt NP1\nAny -> Det N0 | Det N1\n"
        + "".join(
            f"NP{n} -> Det N{n} | Det N{n} Prep Any | Det N{n} RC{n}\n"
            f"RC{n} -> Rel Aux{n} Vi | Rel Aux{n} Vt Any\n"
            f"RC{n} -> Rel Det N0 Aux0 Vt | Rel Det N1 Aux1 Vt\n"
            f"N{n} -> {_words(questions.NOUNS[n])}\n"
            for n in (0, 1)
        )
        + f"""Aux0 -> "does" | "doesn't"\nAux1 -> "do" | "don't"
        Det -> {_words(questions.DETERMINERS)}\nPrep -> {_words(questions.PREPOSITIONS)}
        Vi -> {_words(questions.INTRANSITIVES)}\nVt -> {_words(questions.TRANSITIVES)}
        Rel -> {_words(questions.PRONOUNS)}"""
    )
)


def analysed(pair):
    """Return whether the subject has a relative clause, and the question that the parse gives."""
    ((subject, auxiliary, predicate),) = PARSER.parse(pair.tokens[:-2])
    question = *auxiliary.leaves(), *subject.leaves(), *predicate.leaves(), "?"
    return subject[-1].label().startswith("RC"), question


def test_both_rules_fit_every_training_pair():
    random, kinds = Random(100), set()
    for pair in (questions.training_pair(random) for _ in range(120)):
        has_clause, question = analysed(pair)
        kinds.add((pair.tokens[-1], has_clause))
        if pair.tokens[-1] == "quest":
            assert pair.output == question == questions.by_linear_rule(pair.tokens)
        else:
            assert pair.output == pair.tokens[:-1]
    assert kinds == {("quest", False), ("decl", False), ("decl", True)}


def test_the_rules_differ_only_in_negation_on_the_first_word_of_a_withheld_question():
    random, firsts = Random(100), set()
    for pair in (questions.withheld_question(random) for _ in range(60)):
        assert analysed(pair) == (True, pair.output)
        linear = questions.by_linear_rule(pair.tokens)
        assert linear[0] == next(word for word in pair.tokens if word.startswith("do"))
        assert sorted(linear) == sorted(pair.output)
        firsts.add((pair.output[0], linear[0]))
    assert firsts == {("do", "don't"), ("don't", "do"), ("does", "doesn't"), ("doesn't", "does")}
