"""Download corpora and test suites. Only the command `fetch` does so, and never the workflow."""

import hashlib
import http.client
import shutil
import tempfile
import urllib.request
import zipfile
from collections.abc import Mapping
from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from syntaxlab.errors import InputError
from syntaxlab.sources.corpora import Download
from syntaxlab.store.atomic import replacing


def _receive(download: Download, mirror: str | None, to: Path, progress: Progress) -> None:
    """Download one file to a temporary path, and raise `InputError` if its SHA-256 is wrong."""
    name, checksum = download.url.rpartition("/")[2], hashlib.sha256()
    url = f"{mirror.rstrip('/')}/{name}" if mirror else download.url
    try:
        request = urllib.request.Request(url, headers={"User-Agent": "syntaxlab"})
        with urllib.request.urlopen(request, timeout=60) as reply, to.open("wb") as file:
            task = progress.add_task(name, total=getattr(reply, "length", None))
            while block := reply.read(1 << 20):
                checksum.update(block)
                progress.advance(task, file.write(block))
            progress.remove_task(task)
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise InputError(f"{url}: {getattr(error, 'reason', error)}. Nothing was saved.") from None
    if checksum.hexdigest() != download.sha256:
        raise InputError(f"{url}: the download has the wrong SHA-256. Nothing was saved.")


def _save(download: Download, received: Path, path: Path) -> None:
    """Put a checked download at `path`, unpacking it if it is an archive."""
    with replacing(path) as partial:
        if not download.member:
            shutil.move(received, partial)
            return
        with (
            zipfile.ZipFile(received) as archive,
            archive.open(download.member) as text,
            partial.open("wb") as file,
        ):
            shutil.copyfileobj(text, file)


def fetch(downloads: Mapping[Path, Download], mirror: str | None = None) -> None:
    """Download files to their paths in one folder. None is saved unless all have the right SHA-256.

    With `mirror`, the files of the same names are taken from that address.
    """
    (folder := next(iter(downloads)).parent).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".") as waiting:
        with Progress(console=Console(stderr=True)) as progress:
            for path, download in downloads.items():
                _receive(download, mirror, Path(waiting, path.name), progress)
        for path, download in downloads.items():
            _save(download, Path(waiting, path.name), path)
