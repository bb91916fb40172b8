"""The workflow destroys neither a user's files nor the results of an earlier config."""

import shutil

import syntaxlab


def test_a_second_config_keeps_the_first_ones_outputs_and_says_where(counted):
    before = (counted.results / "report.html").read_bytes()
    counted.make("second.yaml")
    kept = counted.notes[0].partition("That report is ")[2].removesuffix(".")
    assert (counted.folder / kept).read_bytes() == before
    assert list(counted.table("runs")["study"]) == ["second"]
    assert len(list(counted.results.glob("published/tables/runs-*.parquet"))) == 2


def test_a_users_files_are_set_aside(counted):
    mine = {"report.html": "mine", "tables/runs.parquet": "also", "logs/report.log": "a log"}
    for name, text in mine.items():
        (counted.folder / name).parent.mkdir(exist_ok=True)
        (counted.folder / name).write_text(text)
    counted.make(results=".")
    note = "report.html is not as the workflow made it, so it is now report.yours.html."
    assert note in counted.notes
    (counted.folder / "report.html").write_text("edited")
    counted.make("second.yaml", results=".")
    names = "report.yours.html tables/runs.yours.parquet logs/report.log report.yours2.html"
    texts = [(counted.folder / name).read_text() for name in names.split()]
    assert texts == [*mine.values(), "edited"]


def test_prune_leaves_foreign_folders_and_earlier_studies(counted, command):
    counted.make("second.yaml")
    (earlier,) = counted.results.glob("runs/anbn-*")
    counted.make()
    (foreign := counted.results / "runs/202512241030").mkdir()
    copy = shutil.copytree(earlier, counted.results / "runs/best-202512241030")
    with counted.entered():
        assert "the earlier study second (second.yaml) are kept" in command("prune", "--delete")[2]
        assert len(syntaxlab.load_run(earlier).data.splits["train"]) == 32
        (earlier / "notes.txt").write_text("mine")
        assert "did not make" in command("prune", "--delete", "--forget")[2]
        (earlier / "notes.txt").unlink()
        command("prune", "--delete", "--forget")
    assert [path.exists() for path in (earlier, foreign, copy)] == [False, True, True]
    assert counted.due() == {}
