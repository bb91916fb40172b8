"""Tasks, models and measures by name, with their default settings.

Targets are strings, so that planning imports none of them and a new entry changes no hash.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

Settings = Mapping[str, Any]

RHM: Settings = {"L": 3, "s": 2, "v": 16, "m": 4, "n_c": None, "zipf": 0.0, "zipf_level": 1}

#: The recipe of Wei 2026. A task or a model may change it.
RECIPE: Settings = {
    "steps": 2000, "batch": 64, "optimizer": "adam", "lr": 1e-3, "warmup": 0, "decay": False,
    "weight_decay": 0.0, "clip": 1.0, "average": 0.0,
    "select": "last", "patience": None, "snapshots": [],
}  # fmt: skip
_EARLY_STOP = {"select": "best", "patience": 5, "warmup": 50, "average": 0.99}
_SAMPLE = {"P": 4096, "held_out": 4096}
_MIX = {"max_length": 12, "max_depth": None, "nesting": 0.15, "deep": 0.0, "near": 0.0}


@dataclass(frozen=True)
class Task:
    target: str
    settings: Settings
    recipe: Settings = field(default_factory=dict)


#: By the kind of source and the task. A source's first task is its default.
TASKS = {
    ("grammar", "membership"): Task(
        "syntaxlab.data.membership:build",
        {"P": "fresh", "held_out": 2000, "curriculum": 0.0, **_MIX},
    ),
    ("grammar", "last_token"): Task(
        "syntaxlab.data.continuation:last_token",
        {**_SAMPLE, "t": None, "sentence_length": 16},
        _EARLY_STOP,
    ),
    ("strings", "membership"): Task(
        "syntaxlab.data.labelled:build", {"P": "all", "max_length": None}, {"select": "best"}
    ),
    ("rhm", "last_token"): Task(
        "syntaxlab.data.hierarchy:last_token", {**_SAMPLE, "t": None}, _EARLY_STOP
    ),
    ("rhm", "root"): Task("syntaxlab.data.hierarchy:root", _SAMPLE, _EARLY_STOP),
    ("rhm", "membership"): Task(
        "syntaxlab.data.hierarchy:membership", {"P": 4096, "held_out": 1000}
    ),
    ("corpus", "last_token"): Task(
        "syntaxlab.data.corpus:last_token", {**_SAMPLE, "t": 15}, _EARLY_STOP
    ),
}
ANY_TASK = ("membership", "last_token", "root")
_FIXED_LENGTH = ("last_token", "root")


@dataclass(frozen=True)
class Model:
    target: str
    tasks: tuple[str, ...]
    settings: Settings
    recipe: Settings | None = field(default_factory=dict)  # None: it counts, and takes no steps


_TREE = {"width": 64, "whiten": True}, {"lr": 0.1, "steps": 6000, "clip": None}

MODELS = {
    "nca": Model(
        "syntaxlab.models.nca.model:NCA",
        ("membership",),
        {"width": 16, "rollout": "paper", "rollout_per": "string", "kernel": True},
    ),
    "transformer": Model(
        "syntaxlab.models.transformer:Transformer",
        ANY_TASK,
        {"width": 64, "layers": 2, "heads": 4, "positions": 1024},
    ),
    "lstm": Model("syntaxlab.models.lstm:LSTM", ANY_TASK, {"width": 48, "layers": 1}, {"lr": 5e-3}),
    "cnn": Model("syntaxlab.models.tree:TreeCNN", _FIXED_LENGTH, *_TREE),
    "lcn": Model("syntaxlab.models.tree:LocallyConnected", _FIXED_LENGTH, *_TREE),
    "mlp": Model("syntaxlab.models.tree:MLP", _FIXED_LENGTH, *_TREE),
    "attention": Model(
        "syntaxlab.models.attention:AttentionOnly",
        _FIXED_LENGTH,
        {"width": 64, "layers": 3, "heads": 8, "whiten": True},
        {"lr": 0.01, "steps": 4000, "clip": None},
    ),
    "encoder": Model(
        "syntaxlab.models.encoder:Encoder",
        _FIXED_LENGTH,
        {"width": 64, "layers": 1, "heads": 8, "expansion": 4},
        {
            "optimizer": "muon",
            "lr": 0.02,
            "weight_decay": 0.1,
            "steps": 3000,
            "batch": "auto",
            "patience": 3,
        },
    ),
    "ngram": Model("syntaxlab.models.ngram:NGram", _FIXED_LENGTH, {}, None),
}


@dataclass(frozen=True)
class Measure:
    """A default that is a list makes that setting a column, even when it has one value."""

    targets: Mapping[tuple[str, str], str]  # by the kind of source and the task
    settings: Settings = field(default_factory=dict)
    models: tuple[str, ...] | None = None  # None: any
    of_source: bool = False  # needs no trained run
    reads: tuple[str, ...] = ()  # a run's settings that it takes too; `seed` if it draws samples


def _on(target: str, *cases: tuple[str, str]) -> dict[tuple[str, str], str]:
    module, _, function = target.partition(":")
    return dict.fromkeys(cases, f"syntaxlab.measures.{module}:{function or 'measure'}")


_GRAMMAR, _RHM = ("grammar", "membership"), ("rhm", "last_token")
_NCA = ("nca",)
_BLOCKS = {"strings": 50, "fewer": None, "shortcuts": True}

MEASURES = {
    "length": Measure(
        _on("length", _GRAMMAR) | _on("labelled_length", ("strings", "membership")),
        {"length": [11, 25, 51, 101], "negatives": "paper", **_BLOCKS},
    ),
    "near_misses": Measure(
        _on("length", _GRAMMAR),
        {
            "length": [11, 41],
            "shape": ["flat", "nested"],
            "negatives": "near",
            **_BLOCKS,
            "strings": 100,
        },
    ),
    "depth": Measure(
        _on("depth", _GRAMMAR),
        {
            "depth": list(range(11)),
            "inputs": ["pure", "mixed"],
            "extra": 12,
            "negatives": "paper",
            "strings": 50,
            "shortcuts": True,
        },
    ),
    "grids": Measure(_on("grids", _GRAMMAR), {"example": None}, _NCA),
    "alignment": Measure(
        _on("alignment", _GRAMMAR), {"example": None, "strings": 200, "untrained": 10}, _NCA
    ),
    "alignment_controls": Measure(
        _on("alignment_controls", _GRAMMAR),
        {"strings": 200, "sample": ["training", "nested"], "max_length": None},
        _NCA,
    ),
    "variance": Measure(_on("variance", _GRAMMAR), {"strings": 100}, _NCA),
    "interventions": Measure(
        _on("interventions", _GRAMMAR), {"strings": 150, "freeze_at": 2}, _NCA
    ),
    "attention": Measure(_on("attention", _GRAMMAR), {"example": None}, ("transformer",)),
    "tree_alignment": Measure(_on("tree_alignment", ("rhm", "membership")), {"strings": 600}, _NCA),
    "sensitivity": Measure(
        _on("sensitivity", _RHM, ("rhm", "root")), {"strings": 2048}, ("cnn", "lcn", "mlp")
    ),
    "token_correlations": Measure(
        _on("token_correlations:of_rhm", _RHM)
        | _on("token_correlations:of_corpus", ("corpus", "last_token"))
        | _on("token_correlations:of_grammar", ("grammar", "last_token")),
        {"samples": [2**8, 2**10, 2**12, 2**14, 2**16], "max_distance": 16},
        of_source=True,
        reads=("seed", "sentence_length"),
    ),
    "text_correlations": Measure(
        _on("text_correlations", ("corpus", "last_token")), {"max_distance": 64}, of_source=True
    ),
    "rhm_theory": Measure(_on("rhm_theory:levels", _RHM), of_source=True),
    "bayes_floor": Measure(_on("rhm_theory:floor", _RHM), of_source=True, reads=("t",)),
}
#: Tables that training itself writes into a run's folder. They are read like measures.
RUN_FILES = ("summary", "log")
