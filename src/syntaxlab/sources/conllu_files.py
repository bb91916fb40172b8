"""The reader of dependency treebanks in CoNLL-U, the format of Universal Dependencies."""

import itertools
from collections.abc import Iterator

from conllu import Token
from conllu.exceptions import ParseException
from conllu.parser import DEFAULT_FIELDS, parse_line

from syntaxlab.errors import InputError
from syntaxlab.sources.stored_sentences import Dependency, Sentence

_PLUS_HEADER = "# global.columns ="  # CoNLL-U Plus names its own columns on the first line


def _token(place: str, line: str, fields: list[str]) -> Token:
    """Parse one word line of a CoNLL-U file, whose columns are named by `fields`.

    `place` is the file and line number, for error messages.
    """
    if (found := len(line.split("\t"))) != len(fields):
        raise InputError(f"{place}: expected {len(fields)} fields between tabs, and found {found}.")
    try:
        token = parse_line(line, fields)
    except ParseException as error:
        raise InputError(f"{place}: the line is not valid CoNLL-U ({error}).") from None
    if token.get("id") is None or not token.get("form", "").strip():
        raise InputError(f"{place}: a word needs an ID and a FORM.")
    return token


def _sentence(tokens: dict[str, Token]) -> Sentence:
    """Build a sentence from its parsed CoNLL-U lines, with its dependency tree if it has one.

    The keys of `tokens` give each line's file and line number, for error messages.
    """
    # The ID of a multiword token, such as 1-2, or of an empty node, such as 8.1, is not a number.
    words = {place: token for place, token in tokens.items() if isinstance(token["id"], int)}
    for due, (place, word) in enumerate(words.items(), 1):
        if word["id"] != due:
            raise InputError(
                f"{place}: expected word {due}, and found word {word['id']}. Words are numbered "
                "from 1, and a blank line ends each sentence."
            )
        if not 0 <= (word.get("head") or 0) <= len(words):
            raise InputError(f"{place}: the head {word['head']} is not a word of this sentence.")
    forms = tuple("_".join(word["form"].split()) for word in words.values())
    if any(word.get("head") is None for word in words.values()):
        return Sentence(forms)
    arcs = (Dependency(w["head"], w.get("deprel", "_"), w.get("upos", "_")) for w in words.values())
    return Sentence(forms, dependencies=tuple(arcs))


def parse_conllu(text: str, name: str) -> Iterator[tuple[str, Sentence]]:
    """Yield (location, sentence) for each sentence of CoNLL-U text.

    The location is the file's `name` and a line number, for error messages. The tokens are the
    nodes of the dependency tree, so German `zum` gives `zu` and `dem`. Empty nodes are left out,
    and a space within a word becomes `_`.
    """
    lines, fields = text.split("\n"), list(DEFAULT_FIELDS)
    if lines[0].startswith(_PLUS_HEADER):
        fields = lines[0].removeprefix(_PLUS_HEADER).lower().split()
    for _, block in itertools.groupby(enumerate(lines, 1), lambda line: bool(line[1].strip())):
        written = {f"{name}, line {number}": line.strip() for number, line in block}
        tokens = {
            place: _token(place, line, fields)
            for place, line in written.items()
            if line and not line.startswith("#")
        }
        if tokens:
            yield next(iter(tokens)), _sentence(tokens)
