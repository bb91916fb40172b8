"""Short SHA-256 hashes of values, bytes and files, which name stored results."""

import hashlib
import json
from pathlib import Path
from typing import Any

DIGITS = 12


def digest(value: Any) -> str:
    """Return a short hash of any value that JSON can hold. The order of keys does not matter."""
    return bytes_digest(json.dumps(value, sort_keys=True).encode())


def bytes_digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:DIGITS]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:DIGITS]
