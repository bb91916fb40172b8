"""A grammar from its name or its file, whose ending says how it is written."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from syntaxlab.errors import InputError, suggestion
from syntaxlab.grammar.builtin import builtin_names, builtin_text
from syntaxlab.grammar.cfg import Grammar
from syntaxlab.grammar.ebnf import parse_ebnf
from syntaxlab.grammar.reader import parse_grammar
from syntaxlab.grammar.rule_table import read_rule_table
from syntaxlab.grammar.treebank import parse_treebank
from syntaxlab.readers.textfile import read_text

TREEBANKS, TABLES = (".ptb", ".mrg"), (".gr", ".csv", ".tsv", ".xlsx")
SUFFIXES = (".cfg", ".pcfg", ".fcfg", ".bnf", ".ebnf", ".gr", *TREEBANKS)
MAX_BYTES, MAX_TREEBANK_BYTES = 4_000_000, 50_000_000


def _parse_bnf(text: str, name: str) -> Grammar:
    """A file that is sound in NLTK's notation, which has ::= too, is read as that."""
    try:
        return parse_grammar(text, name)
    except InputError:
        if re.search(r"^%|\[[01]\.\d+\]", text, re.M):
            raise
    return parse_ebnf(text, name)


def load_grammar(source: str | Path, also_known: Iterable[str] = ()) -> Grammar:
    if isinstance(source, str) and (text := builtin_text(source)) is not None:
        return parse_grammar(text, source)
    path = Path(source).expanduser()
    if not path.exists():
        names = [*builtin_names(), *also_known]
        hint = suggestion(source, names) or f" The built-ins are {', '.join(names)}."
        raise InputError(f"{source}: no such file or built-in grammar.{hint}")
    suffix = path.suffix.lower()
    if path.stat().st_size > (most := MAX_TREEBANK_BYTES if suffix in TREEBANKS else MAX_BYTES):
        raise InputError(f"{source}: such a grammar file may have at most {most:,} bytes.")
    if suffix in TABLES:
        return read_rule_table(path)
    parsers = dict.fromkeys(TREEBANKS, parse_treebank) | dict.fromkeys(
        [".bnf", ".ebnf"], _parse_bnf
    )
    text = unicodedata.normalize("NFC", read_text(path))
    return parsers.get(suffix, parse_grammar)(text, str(source))
