"""Loading a grammar by its built-in name, or from a file in any of the notations."""

import logging
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from syntaxlab.errors import InputError, suggestion
from syntaxlab.grammar.assembly import unreachable
from syntaxlab.grammar.builtin import builtin_names, builtin_text
from syntaxlab.grammar.cfg import Grammar
from syntaxlab.grammar.ebnf import parse_ebnf
from syntaxlab.grammar.reader import parse_grammar
from syntaxlab.grammar.rule_table import COLUMNS, read_rule_table
from syntaxlab.grammar.treebank import parse_treebank
from syntaxlab.readers.sheets import has_header
from syntaxlab.readers.textfile import read_text, suffix_of

_NOTATION_BY_ENDING = {
    **dict.fromkeys([".cfg", ".pcfg", ".fcfg"], "nltk"),
    **dict.fromkeys([".bnf", ".ebnf"], "bnf"),
    **dict.fromkeys([".ptb", ".mrg"], "treebank"),
    ".gr": "table",
}
ENDINGS = tuple(_NOTATION_BY_ENDING)
#: A file with one of these endings holds rules or labelled strings, and its header tells which.
TABLE_ENDINGS = (".csv", ".tsv", ".xlsx")
MAX_BYTES, MAX_TREEBANK_BYTES = 4_000_000, 50_000_000


def _parse_bnf(text: str, name: str) -> Grammar:
    """Parse the text of a BNF file, as NLTK's grammar notation or as EBNF.

    NLTK's notation is chosen if the text has rule probabilities or a directive such as %start.
    `name` is the file's name, for error messages.
    """
    rules = re.sub(r"""'[^'\n]*'|"[^"\n]*"|#.*|//.*""", "", text)
    is_nltk = re.search(r"^\s*%\s*(start|tokens)\b|\[\s*([01]?\.|0,|\d+/)\d+\s*\]", rules, re.M)
    return (parse_grammar if is_nltk else parse_ebnf)(text, name)


def _notation(path: Path) -> str:
    """Return the notation that a file's ending names, or else the one that its first rule is in."""
    if (ending := suffix_of(path)) in _NOTATION_BY_ENDING:
        return _NOTATION_BY_ENDING[ending]
    if ending in TABLE_ENDINGS or has_header(path, COLUMNS):
        return "table"
    rules = re.sub(r"^\s*(#|//|;|\*x\*).*", "", read_text(path), flags=re.M).lstrip()
    if re.match(r"\((?!\*)", rules):
        return "treebank"
    if re.match(r"[\d.,]+:?\s+\w", rules):
        return "table"
    return "nltk" if re.match(r"%|Grammar with|(?!<)\S+\s*(-+>|→|⟶)", rules) else "bnf"


def read_grammar(path: Path) -> Grammar:
    notation = _notation(path)
    if path.stat().st_size > (most := MAX_TREEBANK_BYTES if notation == "treebank" else MAX_BYTES):
        raise InputError(f"{path}: a grammar file of this kind may have at most {most:,} bytes.")
    if notation == "table":
        return read_rule_table(path)
    parse = {"nltk": parse_grammar, "bnf": _parse_bnf, "treebank": parse_treebank}[notation]
    return parse(unicodedata.normalize("NFC", read_text(path)), str(path))


def grammar_warnings(name: str, grammar: Grammar) -> list[str]:
    """Return a warning that names the non-terminals that the start symbol cannot reach.

    The list is empty if there are none. `name` is what the warning calls the grammar.
    """
    if not (unused := unreachable(grammar)):
        return []
    listed = ", ".join(unused[:5]) + (f" and {len(unused) - 5} more" if unused[5:] else "")
    return [
        f"In {name}, the rules of {listed} cannot be reached from the start symbol "
        f"{grammar.start}, so no string uses them."
    ]


def load_grammar(source: str | Path, also_known: Iterable[str] = ()) -> Grammar:
    """Return a built-in grammar or the one in a file, and log its warnings.

    `also_known` lists further names to suggest when `source` is neither.
    """
    if isinstance(source, str) and (text := builtin_text(source)) is not None:
        return parse_grammar(text, source)
    if not (path := Path(source).expanduser()).exists():
        names = [*builtin_names(), *also_known]
        hint = suggestion(source, names) or f" The built-ins are {', '.join(names)}."
        raise InputError(f"{source}: no such file or built-in grammar.{hint}")
    for warning in grammar_warnings(str(source), grammar := read_grammar(path)):
        logging.getLogger(__name__).warning(warning)
    return grammar
