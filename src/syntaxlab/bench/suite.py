"""The benchmarks by name."""

import importlib.util
import logging
from collections.abc import Iterator

import torch

from syntaxlab.bench import nca, parsing, rhm, scaling
from syntaxlab.bench.timing import Result
from syntaxlab.errors import InputError, suggestion

BENCHMARKS = {
    "nca_train": nca.train,
    "nca_infer": nca.infer,
    "nca_dense": nca.dense,
    "rhm_cnn": rhm.cnn,
    "rhm_transformer": rhm.transformer,
    "membership": parsing.membership,
    "rhm_sentences": scaling.sentences,
    "text_correlations": scaling.correlations,
    "planning": scaling.planning,
}


def run_suite(names: list[str]) -> Iterator[Result]:
    for name in names:
        if name not in BENCHMARKS:
            hint = suggestion(name, BENCHMARKS) or f" Choose from {', '.join(BENCHMARKS)}."
            raise InputError(f"there is no benchmark {name!r}.{hint}")
    chosen = names or list(BENCHMARKS)
    if "membership" in chosen and not importlib.util.find_spec("nltk"):
        raise InputError("the benchmark membership needs NLTK: pip install nltk")
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    for name in chosen:
        logging.getLogger(__name__).info("%s …", name)
        yield {"name": name, **BENCHMARKS[name]()}
