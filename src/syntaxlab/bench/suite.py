"""The benchmarks by name."""

import logging
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import torch

from syntaxlab.bench import (
    gpu,
    memory,
    nca,
    oracle,
    parsing,
    pretrained,
    rhm,
    scaling,
    time_to_loss,
    trellis,
)
from syntaxlab.bench.timing import Result
from syntaxlab.errors import InputError, suggestion

BENCHMARKS: dict[str, Callable[[], Result]] = {
    "nca_train": nca.train,
    "nca_infer": nca.infer,
    "nca_dense": nca.dense,
    "trellis": trellis.sweep,
    "trellis_train": trellis.train,
    "stack_rnn_train": partial(memory.train, "stack_rnn"),
    "stack_rnn_infer": partial(memory.infer, "stack_rnn"),
    "tape_rnn_train": partial(memory.train, "tape_rnn"),
    "tape_rnn_infer": partial(memory.infer, "tape_rnn"),
    "rhm_cnn": rhm.cnn,
    "rhm_transformer": rhm.transformer,
    "rhm_cnn_to_loss": time_to_loss.cnn,
    "rhm_transformer_to_loss": time_to_loss.attention,
    "membership": parsing.membership,
    "probability": oracle.probability,
    "next_token": oracle.next_token,
    "next_token_dyck2": partial(oracle.next_token, "dyck2", 64),
    "rhm_sentences": scaling.sentences,
    "text_correlations": scaling.correlations,
    "planning": scaling.planning,
}
ON_A_GPU = {f"cuda_{kind}": partial(gpu.train, kind) for kind in gpu.MODELS}
#: These download a model, so they run only when they are named.
ON_REQUEST = {"syntaxgym": pretrained.syntaxgym}


def run_suite(names: list[str], grammar: Path | None = None) -> Iterator[Result]:
    """Run the named benchmarks, and yield the result of each.

    If `names` is empty, run all that need no GPU and no download. `grammar` is a grammar file for
    the benchmark `next_token` to use in place of its default, a grammar of English.
    """
    known = BENCHMARKS | ON_A_GPU | ON_REQUEST
    for name in names:
        if name not in known:
            hint = suggestion(name, known) or f" Choose from {', '.join(known)}."
            raise InputError(f"there is no benchmark {name!r}.{hint}")
    chosen = names or list(BENCHMARKS)
    if (with_nltk := {"membership", "probability"} & {*chosen}) and not find_spec("nltk"):
        raise InputError(f"the benchmark {min(with_nltk)} needs NLTK: pip install nltk")
    if "syntaxgym" in chosen and not find_spec("minicons"):
        raise InputError("the benchmark syntaxgym needs minicons: pip install minicons")
    if (on_gpu := ON_A_GPU.keys() & chosen) and not torch.cuda.is_available():
        raise InputError(f"the benchmark {min(on_gpu)} needs a GPU, and torch finds none.")
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    for name in chosen:
        logging.getLogger(__name__).info("%s …", name)
        own = grammar and name == "next_token"
        yield {"name": name, **(oracle.next_token(str(grammar)) if own else known[name]())}
