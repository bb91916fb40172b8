import copy
import os
import signal

import numpy as np
import pytest
import torch
from factory import TINY, compute, plan_of, trained

from syntaxlab.errors import InputError
from syntaxlab.models.tree import TreeCNN
from syntaxlab.spec.recipe import Recipe
from syntaxlab.store import parquet
from syntaxlab.store.arrays import arrays_to_table, table_to_arrays
from syntaxlab.training import muon
from syntaxlab.training.loop import Trainer
from syntaxlab.training.muon import Muon
from syntaxlab.training.run import Run
from syntaxlab.training.schedules import batch_rows

RHM = {"source": "rhm", "P": 100, "batch": 16, "width": 8}


@pytest.mark.parametrize(
    "study",
    [
        {},
        {"optimizer": "muon", "decay": True},
        {**RHM, "model": "encoder"},
        {**RHM, "model": "cnn", "optimizer": "sgd"},
        {"noise": 1, "curriculum": 0.5, "curriculum_power": 2, "decay": True, "decay_power": 3},
        {"model": "trellis", "noise": 1, "optimizer": "muon"},
        {"model": "lstm"},
        {"model": "transformer"},
    ],
    ids=["adam", "muon", "averaged", "sgd", "noisy", "one-way", "lstm", "transformer"],
)
@pytest.mark.parametrize("device", ["cpu", *["cuda"] * torch.cuda.is_available()])
def test_a_run_stopped_by_sigterm_resumes_to_the_same_weights(
    tmp_path_factory, monkeypatch, study, device
):
    study, step, taken = {**study, "steps": 20, "device": device}, Trainer.step, []
    whole = trained(tmp_path_factory.mktemp("whole"), **study)

    def interrupted(trainer):
        taken.append(trainer.progress.step)
        if trainer.progress.step == 10:
            os.kill(os.getpid(), signal.SIGTERM)
        step(trainer)

    monkeypatch.setattr(Trainer, "step", interrupted)
    with pytest.raises(SystemExit):
        trained(folder := tmp_path_factory.mktemp("parts"), **study)
    (checkpoint,) = folder.rglob("checkpoint.parquet")
    table, stored = parquet.read_table(checkpoint)
    parquet.write_table(checkpoint, table, stored | {"seconds": stored["seconds"] + 1e6})
    resumed = trained(folder, **study)
    assert parquet.read_table(resumed.folder / "summary.parquet")[0]["seconds"][0].as_py() > 1e6
    assert taken == list(range(20))
    torch.testing.assert_close(resumed.model.state_dict(), whole.model.state_dict(), rtol=0, atol=0)
    logs = [parquet.read_table(run.folder / "log.parquet")[0] for run in (whole, resumed)]
    assert logs[0].equals(logs[1])
    assert not (resumed.folder / "checkpoint.parquet").exists()


def test_fresh_examples_are_read_once_and_others_once_an_epoch():
    fresh = [batch_rows(Recipe(batch=4), 12, k) for k in range(3)]
    assert np.concatenate(fresh).tolist() == list(range(12))
    batches = [batch_rows(Recipe(batch=4, in_order=False), 12, k) for k in range(6)]
    epochs = np.reshape(batches, (2, 12))
    assert (np.sort(epochs) == np.arange(12)).all()
    assert (epochs[0] != epochs[1]).any()


def test_the_kept_checkpoint_is_the_best_on_validation(tmp_path):
    study = {"model": "cnn", "width": 64, "steps": 3000, "held_out": 500}
    results = compute(plan_of(tmp_path, **TINY | RHM | study))
    run, log = results.runs.iloc[0], results["log"]
    assert run["step_kept"] == log["step"][log["validation_loss"].idxmin()]
    assert run["step_kept"] < run["steps_taken"] < 3000
    assert (run["stopped_by"], run["passes"]) == ("patience", run["steps_taken"] * 16 / 100)
    assert run["validation_loss"] == pytest.approx(log["validation_loss"].min())


@pytest.mark.parametrize("lr", [0.02, 1.0])
def test_a_small_sample_leaves_a_language_model_no_worse_than_guessing(tmp_path, lr):
    study = {"source": "rhm", "task": "next_token", "model": "lstm", "P": 32, "steps": 60}
    study |= {"warmup": 0, "lr": lr, "held_out": 100, "select": ["auto", "last"], "makes": "runs"}
    default, last = compute(plan_of(tmp_path, **study)).runs.itertuples()
    assert default.test_loss < np.log(17) + 0.02 < last.test_loss
    assert (default.step_kept == 0, last.step_kept) == (lr == 1, 60)


@pytest.mark.parametrize(("size", "select"), [(255, "best"), (256, "last")])
def test_the_best_weights_are_kept_from_the_second_pass_on(size, select):
    assert Recipe(steps=4, batch=64).for_sample(size, fresh=False).select == select


def test_a_diverged_run_is_recorded_and_its_measures_are_skipped(tmp_path):
    study = {
        "model": "transformer",
        "width": 8,
        "optimizer": "sgd",
        "lr": [0.01, 1e30],
        "clip": None,
        "P": 64,
        "makes": ["length"],
    }
    measures = {"length": {"length": 5, "strings": 2}}
    results = compute(plan_of(tmp_path, **TINY | study, measures=measures))
    assert results.runs["status"].tolist() == ["trained", "diverged"]
    assert set(results["length"]["lr"]) == {0.01}
    assert [entry["reason"] for entry in results.skipped()] == ["the run diverged"]


def test_choose_keeps_the_best_on_validation(tmp_path):
    study = {"model": "cnn", "P": [64, 128], "lr": [1e-6, 0.3], "steps": 40, "choose": "lr"}
    results = compute(plan_of(tmp_path, **TINY | RHM | study))
    best = results.runs.groupby("P")["validation_loss"].min()
    assert results["summary"]["validation_loss"].tolist() == best.tolist()
    assert (len(results.runs), set(results["log"]["run"])) == (4, set(results["summary"]["run"]))


def test_snapshots_hold_the_weights_of_their_step(tmp_path_factory):
    run = trained(tmp_path_factory.mktemp("a"), snapshots=[2], P=256)
    short = trained(tmp_path_factory.mktemp("b"), steps=2, P=256)
    saved = Run(run.folder, at=2).model.state_dict()
    torch.testing.assert_close(saved, short.model.state_dict(), rtol=0, atol=0)


def test_arrays_keep_their_types_and_shapes():
    arrays = {
        "a": np.float32(0.1)[...],
        "b": np.array([[2**60, -1]]),
        "c": np.array([0.1]),
        "d": np.zeros((0, 3), bool),
    }
    for name, array in table_to_arrays(arrays_to_table(arrays)).items():
        np.testing.assert_array_equal(array, arrays[name], strict=True)


def test_files_record_how_they_were_made(tmp_path):
    metadata = parquet.read_metadata(trained(tmp_path).folder / "weights.parquet")
    assert {"format_version", "settings", "code_hash", "versions", "device", "cpu"} <= set(metadata)
    assert str(tmp_path) not in str(metadata)


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[:-20], lambda data: data[:900] + b"????" + data[904:]],
    ids=["cut", "changed"],
)
def test_a_damaged_file_is_named(tmp_path, damage):
    path = trained(tmp_path).folder / "weights.parquet"
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match=r"weights\.parquet is damaged\. Delete it and run"):
        Run(path.parent)


def test_a_full_disk_leaves_no_partial_table(tmp_path, monkeypatch):
    def full(table, file, **options):
        file.write(b"PAR1")
        raise OSError(28, "No space left on device")

    path, old = tmp_path / "t.parquet", arrays_to_table({"a": np.ones(2)})
    parquet.write_table(path, old, {})
    monkeypatch.setattr(parquet.pq, "write_table", full)
    with pytest.raises(OSError, match="No space"):
        parquet.write_table(path, arrays_to_table({}), {})
    assert list(tmp_path.iterdir()) == [path]
    assert parquet.read_table(path)[0].equals(old)


@pytest.mark.parametrize("shape", [(8, 24), (24, 8), (6, 4, 3, 3)])
def test_muon_follows_torchs_own(shape):
    torch.manual_seed(0)
    start = torch.randn(shape)
    ours, theirs = start.clone(), start.flatten(1).clone()
    optimizers = Muon([ours], 0.1, 0.3), torch.optim.Muon([theirs], 0.1, weight_decay=0.3)
    for _ in range(5):
        ours.grad = torch.randn(shape)
        theirs.grad = ours.grad.flatten(1).clone()
        for optimizer in optimizers:
            optimizer.step()
    torch.testing.assert_close(ours.flatten(1), theirs, atol=0.01, rtol=0)  # torch's is in bfloat16


@pytest.mark.parametrize(("kind", "first"), [("attention", "embedding"), ("cnn", "filters.0")])
def test_muon_moves_a_layer_that_reads_one_hot_tokens_further(tmp_path, kind, first):
    model = trained(tmp_path, **RHM, v=9, m=3, model=kind, steps=0).model
    plain = copy.deepcopy(model)
    before = copy.deepcopy(model.state_dict())
    for ours, theirs in zip(model.parameters(), plain.parameters(), strict=True):
        ours.grad = theirs.grad = torch.randn_like(ours)
    muon.optimizers(model, Recipe(lr=0.1))[0].step()
    Muon(plain.parameters(), 0.1, 0).step()
    for name, start in before.items():
        ours, theirs = (each.state_dict()[name] - start for each in (model, plain))
        torch.testing.assert_close(ours, theirs * (3 if name == first else 1))


def test_muon_updates_each_position_of_an_lcn_as_it_would_a_cnn(tmp_path):
    torch.manual_seed(100)
    local = trained(tmp_path, **RHM, v=9, m=3, L=2, model="lcn", steps=0).model
    before = copy.deepcopy(local)
    for weight in local.parameters():
        weight.grad = torch.randn_like(weight)
    muon.optimizers(local, Recipe(lr=0.1))[0].step()
    for position in range(2):
        shared = TreeCNN(9, 9, 3, True, 2, 8, True)
        shared.filters[0].data[:] = before.filters[0][position]
        shared.filters[0].grad = local.filters[0].grad[position]
        muon.optimizers(shared, Recipe(lr=0.1))[0].step()
        torch.testing.assert_close(local.filters[0][position], shared.filters[0])


@pytest.mark.parametrize(("select", "checked"), [("last", 200), ("best", 600)])
def test_checks_read_the_whole_validation_set_only_where_they_decide(tmp_path, select, checked):
    run = trained(tmp_path, held_out=600, select=select)
    (logged,) = parquet.read_table(run.folder / "log.parquet")[0]["validation_loss"].to_pylist()
    examples = run.data.splits["validation"]
    logits = run.logits(examples.strings()[:checked])[:, 0]
    labels = torch.tensor(examples.labels[:checked]).float()
    expected = torch.nn.functional.binary_cross_entropy_with_logits(logits, labels)
    assert logged == pytest.approx(expected.item(), rel=1e-5)
