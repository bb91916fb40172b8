"""FLaRe's non-regular languages of bits that have no marker between their parts."""

from random import Random


class _OfBits:
    """The base of the languages in which either bit may follow any prefix."""

    tokens = "01"

    def next_tokens(self, prefix: list[str]) -> str:
        return self.tokens


class Majority(_OfBits):
    """The language of bit strings that have more ones than zeros."""

    def accepts(self, string: list[str]) -> bool:
        return 2 * string.count("1") > len(string)

    def sample(self, length: int, random: Random) -> list[str] | None:
        if not length:
            return None
        ones = random.randint(length // 2 + 1, length)
        return random.sample("01", length, counts=[length - ones, ones])


class UnmarkedReversal(_OfBits):
    """The language of bit strings that are palindromes of even length."""

    def accepts(self, string: list[str]) -> bool:
        return len(string) % 2 == 0 and string == string[::-1]

    def sample(self, length: int, random: Random) -> list[str] | None:
        half = random.choices("01", k=length // 2)
        return None if length % 2 else half + half[::-1]


class MissingDuplicate:
    """The language of strings ww with a single 1 replaced by `_`, where w is a bit string."""

    tokens = "01_"

    def accepts(self, string: list[str]) -> bool:
        filled, half = "".join(string).replace("_", "1"), len(string) // 2
        return string.count("_") == 1 and filled[:half] == filled[half:]

    def next_tokens(self, prefix: list[str]) -> str:
        return "01" if "_" in prefix else self.tokens

    def sample(self, length: int, random: Random) -> list[str] | None:
        if length % 2 or not length:
            return None
        half, place = random.choices("01", k=length // 2), random.randrange(length)
        half[place % len(half)] = "1"
        return [*(half * 2)[:place], "_", *(half * 2)[place + 1 :]]


LANGUAGES = {
    "majority": Majority(),
    "unmarked_reversal": UnmarkedReversal(),
    "missing_duplicate_string": MissingDuplicate(),
}
