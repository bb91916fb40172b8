"""FLaRe's languages whose strings are a question, the marker #, and the one right answer."""

from collections.abc import Callable, Sequence
from random import Random

Words = list[str]


class Marked:
    """The language of the strings `q # answer(q)`, where the question q is a string of tokens.

    For example, `answer` may reverse q. It returns None for a malformed question.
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
        """Draw the part before `#` of a string `question # answer` that has `length` tokens in all.

        Return None if the language has no string of that length.
        """
        return random.choices(self.alphabet, k=length // 2) if length % 2 else None

    def sample(self, length: int, random: Random) -> Words | None:
        question = self.question(length, random)
        return None if question is None else [*question, "#", *(self.answer(question) or [])]


def _final_stack(question: Words) -> Words | None:
    """Apply a sequence of stack operations, and return the resulting stack of bits, top first.

    `question` lists the initial stack from its bottom, and then the operations: POP, or PUSH and a
    bit. Return None if it is malformed or pops an empty stack.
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
    """The language of strings `<initial stack> <pushes and pops> # <final stack>`, over bits."""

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
        """Draw an initial stack and operations, so that `question # answer` has `length` tokens.

        Return None if that is impossible. Each bit of the initial stack adds two tokens to the
        string, and each push adds three. A pop adds one to the question and takes one from the
        answer, so it leaves the length unchanged.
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
