import functools
import hashlib
import http.server
import threading
import zipfile

import pytest

from syntaxlab.sources.corpora import CORPORA, Download, collection_files


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A folder, and its address on loopback."""
    (folder := tmp_path / "served").mkdir()
    monkeypatch.setenv("SYNTAXLAB_CORPORA", str(tmp_path / "corpora"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("member", [None, "inner/text.raw"])
def test_a_download_is_checked_and_unpacked(served, command, monkeypatch, member):
    folder, address = served
    (file := folder / "file").write_text("to be")
    if member:
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr(member, "to be")
    monkeypatch.setitem(
        CORPORA,
        "mine",
        Download(f"{address}/file", hashlib.sha256(file.read_bytes()).hexdigest(), member),
    )
    assert command("fetch", "mine")[0] == 0
    assert (folder.parent / "corpora/mine.txt").read_text() == "to be"


@pytest.mark.parametrize(
    ("name", "cause"), [("input.txt", "wrong SHA-256"), ("other.txt", "not found")]
)
def test_a_bad_download_leaves_the_old_file_alone(served, command, name, cause):
    folder, address = served
    (folder / name).write_text("not Shakespeare")
    (corpora := folder.parent / "corpora").mkdir()
    (corpora / "tiny-shakespeare.txt").write_text("old")
    status, _, errors = command("fetch", "tiny-shakespeare", "--mirror", address)
    assert (status, cause in errors) == (2, True)
    assert [path.read_text() for path in corpora.iterdir()] == ["old"]


@pytest.mark.parametrize("last", ["second", "altered"])
def test_a_collection_is_saved_whole_or_not_at_all(served, command, monkeypatch, last):
    folder, address = served
    target = folder.parent / "corpora/blimp"
    files = {
        target / name: Download(f"{address}/{name}", hashlib.sha256(name.encode()).hexdigest())
        for name in ("first", "second")
    }
    monkeypatch.setattr("syntaxlab.cli.tools.collection_files", lambda _: files)
    (folder / "first").write_text("first")
    (folder / "second").write_text(last)
    status = command("fetch", "blimp")[0]
    saved = sorted(path.read_text() for path in target.iterdir())
    assert (status, saved) == ((0, ["first", "second"]) if last == "second" else (2, []))


def test_the_pinned_checksums_are_those_of_the_published_suites(served, command, shared):
    folder, address = served
    for path in shared.glob("suites/syntaxgym/*.json"):
        (folder / path.name).symlink_to(path)
    assert command("fetch", "syntaxgym", "--mirror", address)[0] == 0
    assert len(list(folder.parent.glob("corpora/syntaxgym/*"))) == 34
    blimp = {path.name: each.sha256 for path, each in collection_files("blimp").items()}
    assert len(blimp) == 67
    for path in shared.glob("suites/blimp/*.jsonl"):
        assert hashlib.sha256(path.read_bytes()).hexdigest() == blimp[path.name]
