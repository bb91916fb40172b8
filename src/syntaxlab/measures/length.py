"""Accuracy at one length, on flat or randomly nested strings and their damaged copies."""

import pyarrow as pa

from syntaxlab.errors import NotApplicable
from syntaxlab.measures.verdicts import draw_probes, verdicts
from syntaxlab.streams import scalar_stream
from syntaxlab.training.run import Run


def measure(
    run: Run,
    length: int,
    negatives: str,
    first: int,
    count: int,
    shortcuts: bool,
    shape: str = "flat",
) -> pa.Table:
    language = run.language
    if (actual := language.nearest_length(length)) is None:
        raise NotApplicable(f"the language has no string of about {length} tokens")
    random = scalar_stream(run.seed, "length", length, shape, negatives, first)
    sample = language.sample_flat if shape == "flat" else language.sample
    numbers = range(first, first + count)
    probes = draw_probes(language, lambda: sample(actual, random), negatives, numbers, random)
    return verdicts(run, probes, actual, shortcuts)
