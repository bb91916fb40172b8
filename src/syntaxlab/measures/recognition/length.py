"""Accuracy at one length, on flat or randomly nested strings and their damaged copies."""

import pyarrow as pa

from syntaxlab.measures.recognition.specs import AtLength
from syntaxlab.measures.recognition.verdicts import draw_tests, verdicts
from syntaxlab.measures.samples import nearest_length
from syntaxlab.numerics.rng import scalar_rng
from syntaxlab.training.run import Run


def measure(run: Run, spec: AtLength) -> pa.Table:
    """Return whether the model accepts each of a batch of generated legal and illegal strings.

    The legal ones have the length nearest to `spec.length` that the language allows.
    """
    language, actual = run.language, nearest_length(run, spec.length)
    random = scalar_rng(run.seed, "length", spec.length, spec.shape, spec.negatives, spec.first)
    sample = language.sample_flat if spec.shape == "flat" else language.sample
    # Kinds of negative are taken in turn. Each seed starts at another, so that a few strings for
    # each seed still cover all the kinds.
    numbers = range(run.seed + spec.first, run.seed + spec.first + spec.count)
    tests = draw_tests(language, lambda: sample(actual, random), spec.negatives, numbers, random)
    return verdicts(run, tests, actual, spec.shortcuts, spec.convergence)
