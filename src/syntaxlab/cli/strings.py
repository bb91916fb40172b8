"""Commands that ask a grammar about strings."""

import csv
import json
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
Seed = Annotated[int, Option(help="The seed of the random generator.")]
StringFile = Annotated[
    str,
    Argument(
        help="A file with a string on each line and spaces between tokens, or - for standard input."
    ),
]


def read_lines(file: str) -> list[str]:
    """Return the lines of a file, or of standard input if `file` is "-"."""
    if file == "-":
        return split_lines(decode(sys.stdin.buffer.read(), "standard input"))
    return split_lines(read_text(Path(file)))


def read_strings(file: str, alphabet: Collection[str], longest: int) -> Iterator[list[str] | None]:
    """Yield the tokens of each line of a file, or of standard input if `file` is "-".

    A line with a token outside `alphabet` yields None and logs a warning. A line of more than
    `longest` tokens raises `InputError` before anything is yielded.
    """
    from syntaxlab.api import words

    strings = list(map(words, read_lines(file)))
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
    length: Annotated[
        int | None,
        Option(min=0, help="The number of tokens in each string. By default the grammar decides."),
    ] = None,
    count: Annotated[int, Option(min=1, max=10**7, help="The number of strings.")] = 1,
    seed: Seed = 0,
    trees: Annotated[
        bool, Option("--trees", help="Print each string's derivation, in Penn's brackets.")
    ] = False,
    max_length: Annotated[
        int, Option(min=0, help="Without --length, a longer string than this is drawn again.")
    ] = 4096,
    withheld: Annotated[
        bool, Option("--withheld", help="Print the withheld questions of question_formation.")
    ] = False,
) -> None:
    """Print random strings of the language, drawn with the grammar's probabilities.

    A source of the task transduction gives an input, a tab and its output, with ε for an empty one.
    """
    from syntaxlab.api import load_grammar, sample_pairs
    from syntaxlab.sources.pair_samples import BUILTIN_PAIRS, is_transducer_file
    from syntaxlab.store.home import bundled

    if (
        withheld
        or grammar in BUILTIN_PAIRS
        or is_transducer_file(Path(bundled(grammar)).expanduser())
    ):
        if trees:
            raise InputError(f"{grammar}: its pairs have no trees.")
        for string, output in sample_pairs(grammar, length, count, seed, withheld=withheld):
            print(string, output or "ε", sep="\t")
        return
    loaded = load_grammar(grammar)
    try:
        print(*loaded.sample(length, count, seed, trees=trees, max_length=max_length), sep="\n")
    except InputError as error:
        raise InputError(f"{grammar}: {error}") from None


def pairs(
    grammar: GrammarName,
    count: Annotated[int, Option(min=1, max=10**6, help="The number of pairs.")] = 1000,
    seed: Seed = 0,
    max_length: Annotated[
        int | None,
        Option(min=1, max=2048, help="The most tokens in a sentence. It is usually 64 by default."),
    ] = None,
) -> None:
    """Print minimal pairs of a legal and an illegal sentence, as BLiMP's JSON Lines."""
    from syntaxlab.api import load_grammar

    loaded = load_grammar(grammar)
    try:
        for pair in loaded.pairs(count, seed, max_length=max_length):
            print(json.dumps(pair, ensure_ascii=False))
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
