"""Downloads a named corpus. This is the only use of the network, and the workflow never runs it."""

import hashlib
import http.client
import shutil
import tempfile
import urllib.request
import zipfile
from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from syntaxlab.errors import InputError
from syntaxlab.sources.corpora import Download
from syntaxlab.store.atomic import replacing


def fetch(download: Download, path: Path, mirror: str | None = None) -> None:
    """Download a corpus to `path`, which is written only if the download has the right SHA-256.

    With `mirror`, the file of the same name is taken from that address.
    """
    url = f"{mirror.rstrip('/')}/{download.url.rpartition('/')[2]}" if mirror else download.url
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=path.parent) as received:
        try:
            request = urllib.request.Request(url, headers={"User-Agent": "syntaxlab"})
            with (
                urllib.request.urlopen(request, timeout=60) as reply,
                Progress(console=Console(stderr=True)) as progress,
            ):
                task = progress.add_task(path.stem, total=getattr(reply, "length", None))
                while block := reply.read(1 << 20):
                    progress.advance(task, received.write(block))
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise InputError(
                f"{url}: {getattr(error, 'reason', error)}. Nothing was saved."
            ) from None
        received.seek(0)
        if hashlib.file_digest(received, "sha256").hexdigest() != download.sha256:
            raise InputError(f"{url}: the download has the wrong SHA-256. Nothing was saved.")
        received.seek(0)
        with replacing(path) as partial, partial.open("wb") as file:
            if download.member:
                with zipfile.ZipFile(received).open(download.member) as text:
                    shutil.copyfileobj(text, file)
            else:
                shutil.copyfileobj(received, file)
