"""Signs that a text is not prose, but a structured file under another name."""

import re
from pathlib import Path

from syntaxlab.readers.textfile import stream_text

#: What most lines of each kind look like, and the ending under which it would be read as that.
_KINDS = {
    ("a grammar", ".cfg, .bnf or .ebnf"): r"\s*(\S+|<.*>)\s*(-+>|→|::=).*|\s*\|.*",
    ("a treebank", ".ptb"): r"\s*\(.*[()].*|\s*\(\S*\s*",
    ("JSON", ".jsonl"): r'\s*(\[?\s*\{.*|"\w+"\s*:.*|[\[\]{},\s]+)',
    ("a table of rules", ".gr"): r"[\d.]+\t\S+\t.+",
    ("labelled strings", ".csv"): r"(?i).*[,;\t| ](0|1|true|false)\s*|[01][,;\t].*",
}


def resemblance(path: Path) -> str:
    """Such as 'a treebank, which ends in .ptb'; or ''."""
    head = next(stream_text(path, 1 << 16), "").split("\n")
    lines = [line[:500] for line in head if line.strip() and not line.startswith(("#", "%"))]
    for (kind, ending), pattern in _KINDS.items():
        if sum(bool(re.fullmatch(pattern, line)) for line in lines) > 0.7 * len(lines):
            return f"{kind}, whose file should end in {ending}"
    return ""
