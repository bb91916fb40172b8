"""Controls for the grid's correlation with the chart: how much of it needs no model at all."""

import numpy as np
import pyarrow as pa

from syntaxlab.errors import NotApplicable
from syntaxlab.measures.grid.cells import Cells, pearson, pooled_r
from syntaxlab.measures.grid.specs import AlignmentControls
from syntaxlab.measures.samples import legal_strings, untrained_model
from syntaxlab.numerics.intervals import Estimate, bootstrap
from syntaxlab.store.schema import from_rows, schema
from syntaxlab.training.run import Run

SCHEMA = schema("predictor:str r:float low:float high:float n:int")


def _features(cells: Cells, vocabulary: int) -> dict[str, np.ndarray]:
    """Return three integer features of the span of tokens that each of an NCA's `cells` stands for.

    The features are the span's last token, the pair of its first and last tokens, and its length
    minus 1. Each serves as a baseline predictor of the CKY chart. `vocabulary` is the number of
    distinct tokens.
    """
    _, i, j, first, last = cells.places
    return {"last token": last, "end tokens": first * vocabulary + last, "span length": j - i}


def _looked_up(seen: np.ndarray, chart: np.ndarray, asked: np.ndarray) -> np.ndarray:
    """Fit a look-up table from a feature to the mean CKY chart entry, and return its predictions.

    `seen` and `chart` give the feature and the entry for each training span, and `asked` gives the
    feature for each span to predict. An unseen value gets the overall mean.
    """
    size = max(seen.max(), asked.max()) + 1
    counts = np.bincount(seen, minlength=size)
    means = np.bincount(seen, chart, size) / counts.clip(min=1)
    return np.asarray(np.where(counts, means, chart.mean())[asked])


def partial_r(x: np.ndarray, y: np.ndarray, cells: Cells, vocabulary: int) -> Estimate:
    """Return the partial correlation of x and y, controlling for a span's end tokens and length.

    x and y have a value for each of `cells`, which stand for spans of strings. `vocabulary` is the
    number of tokens. The bootstrap interval resamples whole strings.
    """
    features = _features(cells, vocabulary)
    shared = [features["end tokens"], features["span length"]]
    _, groups = np.unique(shared, axis=1, return_inverse=True)

    def statistic(drawn: np.ndarray) -> float:
        weights = drawn[cells.places[0]]
        totals = np.bincount(groups, weights).clip(min=1)
        left = [v - (np.bincount(groups, v * weights) / totals)[groups] for v in (x, y)]
        return pearson(left[0], left[1], weights)

    return bootstrap(statistic, len(cells.strings))


def measure(run: Run, spec: AlignmentControls) -> pa.Table:
    """Return Pearson's r with the CKY chart for a trained NCA's grid of cells and for its controls.

    The controls are an untrained NCA, and look-up tables that predict the chart from a span's last
    token, end tokens or length.
    """
    vocabulary = len(run.vocabulary)
    cells = Cells(legal_strings(run, spec.strings, "alignment", spec.sample, spec.max_length))
    others = Cells(legal_strings(run, spec.strings, "fit", spec.sample, spec.max_length))
    chart, owners = cells.chart(run.language)[0], cells.places[0]
    found = {}
    for name, model in ("model", run.model), ("untrained", untrained_model(run)):
        if spec.channel >= len(channels := cells.activations(model)):
            raise NotApplicable(f"the grid has no channel {spec.channel}")
        values = channels[spec.channel]
        found[name] = pooled_r(values, chart, owners)
        found[f"{name}, partial"] = partial_r(values, chart, cells, vocabulary)
    seen, their_chart = _features(others, vocabulary), others.chart(run.language)[0]
    for name, asked in _features(cells, vocabulary).items():
        found[name] = pooled_r(_looked_up(seen[name], their_chart, asked), chart, owners)
    return from_rows([(name, *r) for name, r in found.items()], SCHEMA)
