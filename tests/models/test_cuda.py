"""Every model and measure on a GPU: a simulated one, and a real one if there is one."""

import pandas as pd
import pytest
import torch
from factory import TOP, compute, plan_of
from simulated_gpu import simulated_gpu

from syntaxlab.measures.grid import patching
from syntaxlab.measures.grid.specs import Patching
from syntaxlab.measures.registry import MEASURES
from syntaxlab.models.specs import MODELS
from syntaxlab.numerics.devices import device_of, prepare_process
from syntaxlab.store.parquet import read_metadata
from syntaxlab.training.run import Run

pytestmark = pytest.mark.filterwarnings("ignore:PyTorch was compiled without cuDNN")

FEW = {"strings": 4}
ON_STRINGS = {
    "length": {"length": 4, "strings": 2},
    "near_misses": {"length": 8, "strings": 2},
    "depth": {"depth": 1, "extra": 2, "strings": 2},
    "whole_test": {"up_to": 8, "strings": 6},
    "minimal_pairs": {"members": 50, "pairs": 4},
    "probes": {"strings": 6},
}
ON_ONE_GRID = {"grids": {"example": "( [ ] )"}, "interventions": {"strings": 1}}
ON_GRIDS = {
    **ON_ONE_GRID,
    "alignment": {**FEW, "untrained": 1},
    "alignment_controls": FEW,
    "variance": FEW,
    "decoding": {"length": 10, "strings": 2, "fitted_on": 20},
    "verdict_steps": {"length": 8, "depth": 1, "strings": 1},
}
OF_TEXT = {
    "language_model": {"own_samples": 3, "longer": 2},
    "minimal_pairs": ON_STRINGS["minimal_pairs"],
    "probes": ON_STRINGS["probes"],
    "brackets": {"strings": 20},
    "kl_by_rule": {"strings": 20},
}
LENGTH = {"length": ON_STRINGS["length"]}
NETWORK = {"width": 8, "steps": 2, "batch": 4, "optimizer": "sgd", "lr": 0.01}
MEMBERSHIP = {"source": "dyck2", "max_length": 8}
LANGUAGE = {"source": "dyck2", "task": "next_token", "P": 20, "max_length": 8}
RHM = {"source": "rhm", "L": 2, "v": 4, "m": 2, "P": 8}
ATTENTION = {"attention": {}}
TESTS = {"longer": {"max_length": 10}, "pairs": "pairs.jsonl"}
STUDIES = {
    "nca": {**NETWORK, **MEMBERSHIP, "model": "nca", "noise": 1, "measures": ON_STRINGS | ON_GRIDS},
    "trellis": {**NETWORK, **MEMBERSHIP, "model": "trellis", "measures": LENGTH | ON_ONE_GRID},
    "nca on the rhm": {
        **NETWORK,
        **RHM,
        "task": "membership",
        "model": "nca",
        "measures": {"tree_alignment": FEW},
    },
    "recognisers": {
        **NETWORK,
        **MEMBERSHIP,
        "model": ["lstm", "gru", "rnn", "stack_rnn", "tape_rnn"],
        "language_model_loss": 1,
        "next_symbol_loss": 1,
        "measures": LENGTH,
    },
    "transformer": {
        **NETWORK,
        **MEMBERSHIP,
        "model": "transformer",
        "optimizer": "muon",
        "tests": TESTS,
        "measures": ON_STRINGS | ATTENTION | {"tests": {}},
    },
    "language models": {
        **NETWORK,
        **LANGUAGE,
        "model": ["transformer", "lstm", "stack_rnn", "tape_rnn"],
        "tests": TESTS,
        "measures": OF_TEXT | {"tests": {}},
    },
    "ngram": {
        **LANGUAGE,
        "model": "ngram",
        "measures": {"language_model": OF_TEXT["language_model"]},
    },
    "trees": {
        **NETWORK,
        **RHM,
        "model": ["cnn", "lcn", "mlp"],
        "measures": {"sensitivity": {"strings": 8}, "probes": {"strings": 20}},
    },
    "grouping": {**RHM, "model": "grouping", "measures": {"symbol_recovery": {}}},
    "transduction": {
        **NETWORK,
        "source": ["deepmind_stack_manipulation", "question_formation"],
        "model": ["lstm", "transformer"],
        "output_mode": ["generate", "blanks"],
        "max_length": 4,
        "held_out": 2,
        "measures": {"transduction": {"lengths": [6], "strings": 2}, "question_formation": {}},
    },
    "last token": {**NETWORK, **RHM, "model": ["attention", "encoder", "lstm"], "measures": {}},
}
PACKING_MODEL = """
import torch
from torch.nn.utils.rnn import pack_padded_sequence

class Packed(torch.nn.Module):
    def __init__(self, vocabulary):
        super().__init__()
        self.embedding = torch.nn.Embedding(vocabulary + 1, 4)
        self.gru, self.head = torch.nn.GRU(4, 4), torch.nn.Linear(4, 1)

    def states(self, tokens, lengths):
        packed = pack_padded_sequence(self.embedding(tokens), lengths, True, enforce_sorted=False)
        return [self.gru(packed)[1][0]]

    def forward(self, tokens, lengths):
        return self.head(self.states(tokens, lengths)[0])
"""


def plan_on(device, folder, study):
    (folder / "pairs.jsonl").write_text('{"sentence_good": "( )", "sentence_bad": "( ]"}')
    study = {"held_out": 4, "makes": ["runs", *study["measures"]], **study}
    return plan_of(folder, **study, device=device)


def test_the_studies_cover_every_model_and_every_measure_of_a_run():
    models = {name for study in STUDIES.values() for name in pd.Series(study["model"])}
    measures = {name for study in STUDIES.values() for name in study["measures"]} | {"patching"}
    measures |= {"in_context"}  # of pretrained models, which have their own test of devices
    assert models == set(MODELS)
    assert measures == {name for name, specs in MEASURES.items() if not specs[0].of_source}


@pytest.mark.parametrize("study", STUDIES.values(), ids=STUDIES)
def test_no_tensors_of_two_devices_meet(tmp_path, study):
    with simulated_gpu():
        results = compute(plan_on("cuda", tmp_path, study))
    assert set(results.runs["status"]) == {"trained"}
    assert [entry["reason"] for entry in results.skipped()] == []
    assert all(len(results[name]) for name in study["measures"])
    for run in results.runs["run"]:
        assert read_metadata(results.root / run / "weights.parquet")["device"] == "cuda"


def test_patching_mixes_no_devices():
    """It needs a model that tells legal from illegal strings, so this takes a committed one."""
    with simulated_gpu():
        run = Run(TOP / "results/reference/models/dyck2_30", device="cuda")
        assert device_of(run.model).type == "cuda"
        assert len(patching.measure(run, Patching(length=8, strings=1)))


def test_a_users_model_can_pack_its_sequences(tmp_path):
    (tmp_path / "packed.py").write_text(PACKING_MODEL)
    study = {**MEMBERSHIP, "model": "packed.py:Packed", "steps": 2, "measures": LENGTH}
    with simulated_gpu():
        results = compute(plan_on("cuda", tmp_path, study))
        run = Run(results.root / results.runs["run"][0], device="cuda")
        assert len(run.logits(run.data.splits["test"].strings())) == 4


@pytest.mark.parametrize(
    "fault",
    [
        lambda on_gpu: on_gpu + torch.ones(3),
        lambda on_gpu: on_gpu[1:].numpy(),
        lambda on_gpu: torch.ones(3)[on_gpu.long()],
        lambda on_gpu: torch.nn.Linear(3, 1)(on_gpu),
        lambda on_gpu: torch.nn.Linear(3, 1).to("cuda")(on_gpu.cpu()),
        lambda on_gpu: torch.nn.utils.rnn.pack_padded_sequence(on_gpu[None], on_gpu.long()),
    ],
)
def test_the_simulation_catches_planted_faults(fault):
    with simulated_gpu(), pytest.raises((RuntimeError, TypeError), match=r"device|CPU"):
        fault(torch.ones(3, device="cuda"))


def test_a_gpu_job_uses_only_the_attention_whose_gradients_are_deterministic():
    kernels = "flash", "mem_efficient", "cudnn", "math"
    with simulated_gpu():
        assert prepare_process("auto", 1) == "cuda"
        on = [name for name in kernels if getattr(torch.backends.cuda, f"{name}_sdp_enabled")()]
    assert on == ["math"]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("study", STUDIES.values(), ids=STUDIES)
def test_a_real_gpu_gives_the_cpus_tables_and_weights(tmp_path_factory, study):
    """The studies avoid Adam, which turns a gradient that is only rounding into a whole step."""
    cpu, gpu = (
        compute(plan_on(device, tmp_path_factory.mktemp(device), study))
        for device in ("cpu", "cuda")
    )
    for name in study["measures"]:
        assert len(gpu[name])
        tables = (
            each[name].drop(columns=["run", "device"], errors="ignore") for each in (cpu, gpu)
        )
        pd.testing.assert_frame_equal(*tables, rtol=1e-3, atol=1e-4, obj=name)
    for run in gpu.runs["run"]:
        assert read_metadata(gpu.root / run / "weights.parquet")["device"] == "cuda"
        for name, weights in Run(gpu.root / run).model.state_dict().items():
            expected = Run(cpu.root / run).model.state_dict()[name]
            torch.testing.assert_close(weights, expected, rtol=1e-3, atol=1e-4)
