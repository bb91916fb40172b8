"""The named corpora: where their files are kept, and where they are downloaded from."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Download:
    """Where a corpus is downloaded from, and the checksum that the download must have."""

    url: str
    sha256: str
    member: str | None = None  # the download is a zip archive, with the text in this file


#: Every Python has this English text, so it stands in where no corpus is present.
FALLBACK = "pydoc"
CORPORA: dict[str, Download | None] = {
    "tiny-shakespeare": Download(
        "https://raw.githubusercontent.com/karpathy/char-rnn/"
        "6f9487a6fe5b420b7ca9afb0d7c078e37c1d1b4e/data/tinyshakespeare/input.txt",
        "86c4e6aa9db7c042ec79f339dcb96d42b0075e16b8fc2e86bf0ca57e2dc565ed",
    ),
    "wikitext-103": Download(
        "https://wikitext.smerity.com/wikitext-103-raw-v1.zip",
        "91c00ae287f0d699e18605c84afc9e45c192bc6b7797ff8837e5474655a33794",
        member="wikitext-103-raw/wiki.train.raw",
    ),
    "wikitext-2-valid": None,
}


def corpus_path(name: str) -> Path:
    """Return where the file of a named corpus is kept, whether or not it exists."""
    return Path(os.environ.get("SYNTAXLAB_CORPORA") or "corpora").expanduser() / f"{name}.txt"


def fallback_text() -> str:
    """Return the English text of Python's own documentation topics."""
    from pydoc_data.topics import topics

    return "\n".join(topics[name] for name in sorted(topics))
