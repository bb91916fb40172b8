"""A grammar as a source."""

from syntaxlab.grammar.language import Language
from syntaxlab.grammar.standard import read_standard
from syntaxlab.sources.specs import Grammar


def language(source: Grammar) -> Language:
    """Return the language of the context-free grammar that is written in `source.text`."""
    return Language(read_standard(source.text))
