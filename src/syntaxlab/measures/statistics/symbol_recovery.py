"""How well a model's groups of tuples match the hidden symbols of a Random Hierarchy Model."""

import numpy as np
import pyarrow as pa
from scipy.optimize import linear_sum_assignment

from syntaxlab.measures.statistics.specs import SymbolRecovery
from syntaxlab.numerics.rng import array_rng
from syntaxlab.sources.hierarchy import rhm_of
from syntaxlab.store.schema import from_rows, schema
from syntaxlab.theory.closed_forms import sample_complexity
from syntaxlab.training.run import Run

SCHEMA = schema("level:int accuracy:float chance:float ungrouped_share:float P_predicted:float")
SHUFFLES = 20  # the number of random groupings that `chance` is the mean of


def best_matches(groups: np.ndarray, symbols: np.ndarray, v: int) -> int:
    """Return how many of `groups` [n] equal `symbols` [n] under the best one-to-one relabelling.

    Both arrays hold integers below `v`, the number of symbols.
    """
    table = np.bincount(groups * v + symbols, minlength=v * v).reshape(v, v)
    return int(table[linear_sum_assignment(table, maximize=True)].sum())


def chance_matches(
    tuples: np.ndarray, groups: np.ndarray, symbols: np.ndarray, v: int, random: np.random.Generator
) -> float:
    """Return how many examples a random clustering would match to their true symbols, on average.

    For each example, `tuples` identifies its tuple of child symbols, `groups` its cluster and
    `symbols` its true parent, one of `v`. Clusters are shuffled among the distinct tuples, and not
    among examples, because a tuple determines its parent: even a random clustering of tuples
    matches far more than one example in `v`.
    """
    _, first, rows = np.unique(tuples, return_index=True, return_inverse=True)
    shuffled = (random.permutation(groups[first])[rows] for _ in range(SHUFFLES))
    return float(np.mean([best_matches(each, symbols, v) for each in shuffled]))


def measure(run: Run, spec: SymbolRecovery) -> pa.Table:
    """Return how often a clustering model recovers a Random Hierarchy Model's hidden symbols.

    The table has a row for each level of the tree. In newly sampled sentences, the model's cluster
    for the level's second symbol from the right is compared with the true symbol. Having no cluster
    counts as wrong.

    A row also gives the training set size that Cagnetta & Wyart's Eq. 12 predicts for the next
    level up, because that is where this symbol and the last token first share an ancestor.
    """
    rhm, random = rhm_of(run.task.source), array_rng(run.seed, "symbol_recovery")
    shape, model, rows = rhm.shape, run.model, []
    tree = rhm.sample(spec.strings, random)
    has_prediction = not run.task.source.zipf and shape.m < shape.v ** (shape.s - 1)
    for level in range(1, model.top_level + 1):
        size = shape.s**level
        tokens = tree[0][:, -2 * size : -size]
        groups = model.symbols(tokens, level)[:, 0]
        grouped = groups != model.ungrouped
        tuples = model.tuple_keys(tokens, level)[grouped, 0]
        groups, symbols = groups[grouped], tree[level][grouped, -2]
        rows.append(
            {
                "level": level,
                "accuracy": best_matches(groups, symbols, shape.v) / spec.strings,
                "chance": chance_matches(tuples, groups, symbols, shape.v, random) / spec.strings,
                "ungrouped_share": 1 - grouped.mean(),
                "P_predicted": sample_complexity(shape, level + 1) if has_prediction else None,
            }
        )
    return from_rows(rows, SCHEMA)
