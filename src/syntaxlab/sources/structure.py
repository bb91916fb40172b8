"""Telling a structured file, such as a grammar or a table, from the prose of a corpus."""

import re

_LABEL = r'"?([01](\.0)?|true|false)"?'
#: For each kind of file, a pattern that most of its lines match.
_LINE_PATTERNS = {
    "a grammar": (
        r"\s*([\d.,]+:?\s+)?(\S+|<.*>)\s*(-+>|→|⟶|::=).*|\s*\|.*"
        r"""|\s*[?!]?[\w-]+\s*(:.*\|.*|=.*[|;"'].*)"""
    ),
    "a treebank": r"\s*(\(\s*)*\([^\s()]+(\s.*[()].*)?\s*",
    "JSON": r'\s*(\[?\s*\{\s*".*|"\w+"\s*:.*|[\[\]{}],?\s*)',
    "XML or HTML": r"\s*<(?!s>|unk>)[/?!]?\w[^<>]*>(.*>)?\s*",
    "labelled strings": rf"(?i).*[,;\t| ]{_LABEL}\s*|{_LABEL}[,;\t|].*",
    "a table": r".*\S *\t.*\S.*|[^,;|]*([,;|]\S[^,;|]*)+",
    "tagged words": r"\s*(\S+[/_][A-Z$.,:]+\s+)+\S+[/_]\S+\s*",
}
_HALF_LINE = 250  # Only this many characters at each end of a line are matched.


def apparent_structure(head: str) -> str | None:
    """Guess a file's format from its opening text `head`, such as "a grammar" or "JSON".

    Return None if it matches no known format, and so may be prose.
    """
    lines = [
        line[:_HALF_LINE] + line[_HALF_LINE:][-_HALF_LINE:]
        for line in head.split("\n")
        if line.strip() and not line.startswith(("#", "%", "//"))
    ]
    for kind, pattern in _LINE_PATTERNS.items():
        if 2 * sum(bool(re.fullmatch(pattern, line)) for line in lines) > len(lines):
            return kind
    return None
