"""Commands that ask a grammar about strings."""

import csv
import logging
import math
import sys
from collections.abc import Collection, Iterator
from decimal import Decimal
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from syntaxlab.errors import InputError
from syntaxlab.readers.textfile import decode, read_text, split_lines

GrammarName = Annotated[str, Argument(help="A built-in name, such as arithmetic, or a file.")]
StringFile = Annotated[
    str,
    Argument(
        help="A file with a string on each line and spaces between tokens, or - for standard input."
    ),
]


def read_strings(file: str, alphabet: Collection[str], longest: int) -> Iterator[list[str] | None]:
    """Yield the tokens of each line of a file, or of standard input if `file` is "-".

    A line with a token outside `alphabet` yields None and logs a warning. A line of more than
    `longest` tokens raises `InputError` before anything is yielded.
    """
    from syntaxlab.api import words

    if file == "-":
        text = decode(sys.stdin.buffer.read(), "standard input")
    else:
        text = read_text(Path(file))
    strings = list(map(words, split_lines(text)))
    for number, tokens in enumerate(strings, 1):
        if len(tokens) > longest:
            raise InputError(
                f"{file}, line {number}: {len(tokens)} tokens; the limit is {longest}."
            )
    for number, tokens in enumerate(strings, 1):
        if unknown := next((token for token in tokens if token not in alphabet), None):
            message = "warning: %s, line %d: the token %.40r is not in the alphabet."
            logging.getLogger(__name__).warning(message, file, number, unknown)
        yield None if unknown else tokens


def accepts(grammar: GrammarName, file: StringFile) -> None:
    """Print 1 for each line that the grammar derives, and 0 for the others."""
    from syntaxlab.api import load_grammar
    from syntaxlab.grammar.chart import MAX_LENGTH

    loaded = load_grammar(grammar)
    for tokens in read_strings(file, set(loaded.tokens), MAX_LENGTH):
        print(int(tokens is not None and loaded.accepts(tokens)))


def sample(
    grammar: GrammarName,
    length: Annotated[int, Option(min=0, help="The number of tokens in each string.")],
    count: Annotated[int, Option(min=1, max=10**7, help="The number of strings.")] = 1,
    seed: Annotated[int, Option(help="The seed of the random generator.")] = 0,
) -> None:
    """Print random strings of the language that have exactly the given length."""
    from syntaxlab.api import load_grammar

    loaded = load_grammar(grammar)
    try:
        print(*loaded.sample(length, count, seed), sep="\n")
    except InputError as error:
        raise InputError(f"{grammar}: {error}") from None


def probability(
    grammar: GrammarName,
    file: StringFile,
    log: Annotated[bool, Option("--log", help="Print natural logs of the probabilities.")] = False,
) -> None:
    """Print each line's probability: the sum over its parses, and 0 for a non-member."""
    from syntaxlab.api import load_grammar
    from syntaxlab.grammar.oracle import MAX_LENGTH

    loaded = load_grammar(grammar)
    for tokens in read_strings(file, set(loaded.tokens), MAX_LENGTH):
        value = -math.inf if tokens is None else loaded.log_probability(tokens)
        tiny = -math.inf < value < math.log(sys.float_info.min)
        print(value if log else f"{Decimal(value).exp():.12e}" if tiny else math.exp(value))


def next_token(
    grammar: GrammarName,
    prefix: Annotated[str, Argument(help="Tokens separated by spaces.")] = "",
    max_length: Annotated[
        int | None, Option(min=0, help="Count only whole strings of at most this many tokens.")
    ] = None,
) -> None:
    """Print, as CSV, the probability of each token that may follow a prefix.

    The row with an empty token is for the end of the string.
    """
    from syntaxlab.api import load_grammar

    following = load_grammar(grammar).next_token(prefix, max_length)
    rows = sorted(following.items(), key=lambda row: -row[1])
    csv.writer(sys.stdout, lineterminator="\n").writerows([("token", "probability"), *rows])


def parse(grammar: GrammarName, file: StringFile) -> None:
    """Print each line's likeliest tree, or an empty line for a non-member."""
    from syntaxlab.api import load_grammar
    from syntaxlab.grammar.oracle import MAX_LENGTH

    loaded = load_grammar(grammar)
    for tokens in read_strings(file, set(loaded.tokens), MAX_LENGTH):
        print(loaded.parse(tokens) if tokens is not None and loaded.accepts(tokens) else "")
