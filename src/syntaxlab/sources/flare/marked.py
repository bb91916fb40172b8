"""FLaRe's languages whose strings are a question, the marker #, and the one right answer."""

from collections.abc import Callable, Sequence
from random import Random

Words = list[str]


class Marked:
    """The language of the strings `question # answer(question)`.

    `answer` returns None for a malformed question.
    """

    def __init__(self, alphabet: Sequence[str], answer: Callable[[Words], Words | None]) -> None:
        self.alphabet, self.tokens, self.answer = alphabet, [*alphabet, "#"], answer

    def accepts(self, string: Words) -> bool:
        mark = string.index("#") if "#" in string else None
        return mark is not None and self.answer(string[:mark]) == string[mark + 1 :]

    def next_tokens(self, prefix: Words) -> Words:
        if "#" not in prefix:
            return self.tokens
        mark = prefix.index("#")
        return (self.answer(prefix[:mark]) or [])[len(prefix) - mark - 1 :][:1]

    def question(self, length: int, random: Random) -> Words | None:
        """Draw a question whose whole string has `length` tokens, or return None if none has."""
        return random.choices(self.alphabet, k=length // 2) if length % 2 else None

    def sample(self, length: int, random: Random) -> Words | None:
        question = self.question(length, random)
        return None if question is None else [*question, "#", *(self.answer(question) or [])]


def _final_stack(question: Words) -> Words | None:
    """Return the stack, top first, that a question leaves, or None if the question is malformed.

    A question lists the initial stack from its bottom, and then operations: POP, or PUSH and a bit.
    """
    first = next((k for k, token in enumerate(question) if token not in "01"), len(question))
    stack, operations = question[:first], iter(question[first:])
    for operation in operations:
        if operation == "POP" and stack:
            stack.pop()
        elif operation == "PUSH" and (bit := next(operations, "none")) in ("0", "1"):
            stack.append(bit)
        else:
            return None
    return stack[::-1]


class StackManipulation(Marked):
    """The language in which the answer is the stack that a series of pushes and pops leaves."""

    def next_tokens(self, prefix: Words) -> Words:
        if "#" in prefix:
            return super().next_tokens(prefix)
        if prefix[-1:] == ["PUSH"]:
            return ["0", "1"]
        return [
            "#",
            "PUSH",
            *(t for t in ("0", "1", "POP") if self.answer([*prefix, t]) is not None),
        ]

    def question(self, length: int, random: Random) -> Words | None:
        """Draw a question whose whole string has `length` tokens, or return None if there is none.

        Each bit of the initial stack adds two tokens to the string, and each push adds three. A pop
        adds one to the question and takes one from the answer, so it leaves the length unchanged.
        """
        if not (counts := range((length - 1) % 2, (length - 1) // 3 + 1, 2)):
            return None
        pushes = random.choice(counts)
        question = random.choices("01", k=(height := (length - 1 - 3 * pushes) // 2))
        while True:
            if height and random.random() < 0.5:
                question, height = [*question, "POP"], height - 1
            elif pushes:
                question += "PUSH", random.choice("01")
                height, pushes = height + 1, pushes - 1
            else:
                return question


LANGUAGES = {
    "stack_manipulation": StackManipulation(["0", "1", "POP", "PUSH"], _final_stack),
    "marked_reversal": Marked("01", lambda bits: bits[::-1]),
    "marked_copy": Marked("01", list),
    "odds_first": Marked("01", lambda bits: bits[::2] + bits[1::2]),
    "bucket_sort": Marked("12345", sorted),
}
