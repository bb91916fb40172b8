"""Results folders of format 1 open whole, and a config that is run there keeps their runs."""

import io
import shutil

import numpy as np
import pandas as pd
import pytest
from factory import TINY, TOP, plan_of, publish, trained

import syntaxlab
from syntaxlab.schedule import leftovers
from syntaxlab.store import parquet

ARCHIVES = {"results": 33, "last_of_format_1": 10}  # with the number of runs in each


def unpacked(name, folder):
    shutil.unpack_archive(TOP / f"tests/released/{name}.tar.xz", folder)
    return folder


@pytest.fixture(scope="module", params=ARCHIVES)
def stored(request, tmp_path_factory):
    folder = unpacked(request.param, tmp_path_factory.mktemp("stored"))
    assert len(syntaxlab.load_table("runs", folder)) == ARCHIVES[request.param]
    return folder


def test_every_table_opens_and_exports_unchanged(stored, command):
    for path in stored.glob("tables/*.parquet"):
        table = syntaxlab.load_table(path.stem, stored)
        pd.testing.assert_frame_equal(table, pd.read_parquet(path))
        status, text, _ = command("export", path.stem, "--results", stored)
        assert (status, pd.read_csv(io.StringIO(text)).shape) == (0, table.shape)


def test_every_run_opens_and_gives_its_recorded_score(stored):
    for row in syntaxlab.load_table("runs", stored).itertuples():
        run = syntaxlab.load_run(stored / row.run)
        test = run.data.splits["test"]
        assert run.task.longest >= np.diff(run.data.splits["train"].offsets).max()
        if row.task == "next_token":
            logs = run.on_strings().token_log_probabilities(list(map(run.words, test.strings())))
            losses = -np.concatenate(logs)
            assert losses.mean() == pytest.approx(row.test_loss, rel=1e-4), row.run
        else:
            choices = run.predict([run.vocabulary[k] for k in string] for string in test.strings())
            assert (choices == test.labels).mean() == pytest.approx(row.test_accuracy), row.run


def test_old_settings_are_read_in_their_present_form(tmp_path):
    runs = syntaxlab.load_table("runs", unpacked("last_of_format_1", tmp_path))
    run_of = {row.study: syntaxlab.load_run(tmp_path / row.run) for row in runs.itertuples()}
    assert run_of["program"].task.negatives == "0.5 near + 0.5 paper"
    assert run_of["kinds"].task.negatives == "random + edited"
    assert list(run_of["grammar"].language.tokens) == run_of["grammar"].vocabulary == [*"zam"]


@pytest.mark.parametrize("name", ARCHIVES)
def test_a_config_run_there_says_that_it_trains_again_and_keeps_every_run(name, tmp_path, command):
    root = unpacked(name, tmp_path / "results")
    before = {path: path.read_bytes() for path in root.glob("runs/*/*")}
    status, _, error = command("report", "--results", root)
    assert status == 2 and "an earlier release" in error
    plan = plan_of(tmp_path, **TINY | {"model": "lstm"})
    assert any("will be trained again" in note for note in plan.notes)
    publish(plan, "runs")
    assert {path: path.read_bytes() for path in before} == before
    assert "runs" not in {path.parent.name for path in leftovers.find([plan], forget=False).folders}
    assert not any("earlier release" in note for note in plan_of(tmp_path, **TINY).notes)


def test_an_encoder_that_was_stored_without_embedding_scale_opens(tmp_path):
    run = trained(tmp_path, source="rhm", L=2, model="encoder", width=8, P=16)
    table, metadata = parquet.read_table(path := run.folder / "weights.parquet")
    del metadata["settings"]["model"]["settings"]["embedding_scale"]
    parquet.write_table(path, table, metadata)
    opened, strings = syntaxlab.load_run(run.folder), run.data.splits["test"].strings()
    assert opened.settings == run.settings
    np.testing.assert_array_equal(opened.logits(strings), run.logits(strings))
