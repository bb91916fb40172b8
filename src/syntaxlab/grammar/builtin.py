"""The built-in languages: a file for each in `languages/`, and Dyck-k for any k up to 999."""

import re
from pathlib import Path

_FOLDER = Path(__file__).parent / "languages"


def builtin_names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.cfg"))


def builtin_text(name: str) -> str | None:
    """Return the built-in grammar of this name in NLTK's notation, or None if there is none."""
    if name in builtin_names():
        return (_FOLDER / f"{name}.cfg").read_text(encoding="utf-8")
    if dyck := re.fullmatch(r"dyck([1-9][0-9]{0,2})", name):
        kinds = range(1, int(dyck[1]) + 1)
        tokens = " ".join(f"'({k}' '){k}'" for k in kinds)
        pairs = " | ".join(f"'({k}' S '){k}'" for k in kinds)
        return f"%tokens {tokens}\nS -> P S [0.5] | [0.5]\nP -> {pairs}\n"
    return None
