"""Short names for content."""

import hashlib
import json
from pathlib import Path
from typing import Any

DIGITS = 12


def digest(value: Any) -> str:
    """Of anything that JSON holds."""
    return bytes_digest(json.dumps(value, sort_keys=True).encode())


def bytes_digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:DIGITS]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:DIGITS]
