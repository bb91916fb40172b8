"""How the notations of grammars spell an arrow and the empty string."""

ARROW = r"-{1,2}>|→|⟶|::="  # a regular expression
EPSILON = ("ε", "ϵ", "𝜀", "𝜖")
_USUALLY_EMPTY = ("epsilon", "eps", "empty", "λ")
_SOMETIMES_EMPTY = ("lambda", "nil", "null", "∅")


def names_empty_string(name: str, alone: bool) -> bool:
    """Return whether an unquoted name that has no rule stands for the empty string.

    ε always does. A word such as "epsilon" does only if it is `alone` on its right side.
    """
    return name in EPSILON or (alone and name.lower() in _USUALLY_EMPTY)


def may_name_empty_string(word: str) -> bool:
    """Return whether a word, such as "epsilon" or "nil", might be meant as the empty string."""
    return word.strip("<>").lower() in (*_USUALLY_EMPTY, *_SOMETIMES_EMPTY)
