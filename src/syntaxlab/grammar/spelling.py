"""How the notations of grammars spell an arrow and the empty string."""

ARROW = r"-{1,2}>|→|⟶|::="  # a regular expression
EPSILON = ("ε", "ϵ", "𝜀", "𝜖")
_USUALLY_EMPTY = ("epsilon", "eps", "empty", "λ")
_SOMETIMES_EMPTY = ("lambda", "nil", "null", "∅")


def names_empty_string(name: str, alone: bool) -> bool:
    """Return whether a name with no rule means the empty string, where tokens are quoted.

    `alone` says that the name is the whole of its alternative.
    """
    return name in EPSILON or (alone and name.lower() in _USUALLY_EMPTY)


def may_name_empty_string(word: str) -> bool:
    """Return whether a right side of this one word is ambiguous, where tokens need no quotes."""
    return word.strip("<>").lower() in (*_USUALLY_EMPTY, *_SOMETIMES_EMPTY)
