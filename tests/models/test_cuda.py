"""Every kind of model, trained and measured on a GPU, beside the same on the CPU."""

import pandas as pd
import pytest
import torch
from factory import TINY, compute, plan_of

from syntaxlab.store.parquet import read_metadata
from syntaxlab.training.run import Run

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")

SEQUENCES = ["transformer", "lstm", "gru", "rnn", "stack_rnn"]
MEMBERSHIP = {"near_misses": {"length": 9, "strings": 6}}
GRID = MEMBERSHIP | {"variance": {"strings": 4}, "interventions": {"strings": 2}}
LANGUAGE = {"source": "dyck2", "task": "next_token"}
RHM = {"source": "rhm", "P": 100, "batch": 16}
STUDIES = [
    *({"model": kind, "noise": 1, "measures": GRID} for kind in ("nca", "trellis")),
    *({"model": kind, "measures": MEMBERSHIP} for kind in SEQUENCES),
    *({**LANGUAGE, "model": kind, "measures": {"language_model": {}}} for kind in SEQUENCES),
    *(
        {**RHM, "model": kind, "measures": {"sensitivity": {"strings": 32}}}
        for kind in ("cnn", "lcn", "mlp")
    ),
    *({**RHM, "model": kind, "measures": {}} for kind in ("attention", "encoder")),
]


@pytest.mark.parametrize("study", STUDIES, ids=lambda s: f"{s['model']}-{s.get('source', '')}")
def test_a_gpu_gives_the_cpus_tables_and_logits(tmp_path_factory, study):
    """By SGD, since Adam makes a whole step of a gradient that is only rounding."""
    study = TINY | study | {"width": 16, "optimizer": "sgd", "lr": 0.01}
    study["makes"] = ["runs", *study["measures"]]
    cpu, gpu = (
        compute(plan_of(tmp_path_factory.mktemp(device), **study, device=device))
        for device in ("cpu", "cuda")
    )
    for name in "log", *study["measures"]:
        assert len(gpu[name])
        tables = (
            each[name].drop(columns=["run", "device"], errors="ignore") for each in (cpu, gpu)
        )
        pd.testing.assert_frame_equal(*tables, rtol=1e-3, atol=1e-4, obj=name)
    folder = gpu.root / gpu.runs["run"][0]
    assert read_metadata(folder / "weights.parquet")["device"] == "cuda"
    strings = Run(folder).data.splits["test"].strings()
    logits = (Run(folder, device=device).logits(strings) for device in ("cpu", "cuda"))
    torch.testing.assert_close(*logits, rtol=1e-4, atol=1e-4)
