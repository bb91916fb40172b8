"""What can be read from the final grid: fitted on short members, and tested on long ones.

Each question is yes or no, of a cell. The decoder is boosted trees on the 5 x 5 cells around it,
which is what the rule itself sees, so it cannot lean on the string's length.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.ensemble import HistGradientBoostingClassifier

from syntaxlab.errors import NotApplicable
from syntaxlab.grammar.cfg import Tokens
from syntaxlab.grammar.language import Language
from syntaxlab.grammar.surface import Surface
from syntaxlab.measures.grid.specs import Decoding
from syntaxlab.measures.samples import legal_strings, nearest_length, untrained_model
from syntaxlab.models.nca.grid import settle_all
from syntaxlab.numerics.intervals import MISSING, Estimate, balanced, mean
from syntaxlab.numerics.rng import scalar_rng
from syntaxlab.sources.surface import surface_of
from syntaxlab.store.schema import from_rows, schema
from syntaxlab.training.run import Run

SCHEMA = schema(
    "target:str features:str layout:str accuracy:float low:float high:float n:int short:float"
)
BINS = 63
#: Where a grid might mark that the depth after token k is d.
LAYOUTS: dict[str, Callable[[Any, Any, int], tuple[Any, Any]]] = {
    "row, from the right": lambda k, d, last: (k, last - d),
    "row, from the left": lambda k, d, last: (k, d),
    "column, from the top": lambda k, d, last: (d, k),
    "column, from the bottom": lambda k, d, last: (last - d, k),
    "row, right of the diagonal": lambda k, d, last: (k, k + d),
    "row, left of the diagonal": lambda k, d, last: (k, k - d),
    "column, above the diagonal": lambda k, d, last: (k - d, k),
    "column, below the diagonal": lambda k, d, last: (k + d, k),
}


class Asked(NamedTuple):
    """A probe's targets on one string: cells (i, j) of an NCA's grid, with yes/no labels."""

    i: np.ndarray
    j: np.ndarray
    answers: np.ndarray


Question = Callable[[Tokens], Asked]


def in_chart(language: Language, string: Tokens) -> Asked:
    """Return each span (i, j) of the string, labelled with whether the start symbol derives it."""
    i, j = np.triu_indices(len(string))
    return Asked(i, j, language.chart(string)[0, i, j])


def _rises(surface: Surface, string: Tokens) -> np.ndarray:
    """Return +1 for each opening bracket, -1 for each closing one, and 0 for other tokens."""
    return np.isin(string, surface.openers).astype(int) - np.isin(string, surface.closers)


def matching(surface: Surface, string: Tokens) -> Asked:
    """Return each pair (i, j) of an opening and a later closing bracket, and if they match."""
    rises = _rises(surface, string)
    depths, (i, j) = rises.cumsum(), np.nonzero(np.triu(np.outer(rises > 0, rises < 0)))
    partners = np.triu(depths < depths[:, None]).argmax(1)
    return Asked(i, j, partners[i] == j)


def at_depth(surface: Surface, layout: str, string: Tokens) -> Asked:
    """Return a probe's yes/no targets for the bracket depth after each token of the string.

    Each pair of a position and a candidate depth is labelled with whether that depth is right.
    `layout`, a key of `LAYOUTS`, assigns each pair to a cell of the NCA's grid.
    """
    depths, last = _rises(surface, string).cumsum(), len(string) - 1
    k, d = np.indices((len(string), depths.max() + 2)).reshape(2, -1)
    i, j = LAYOUTS[layout](k, d, last)
    inside = (np.minimum(i, j) >= 0) & (np.maximum(i, j) <= last)
    return Asked(i[inside], j[inside], (depths[k] == d)[inside])


def questions(language: Language, members: Sequence[Tokens]) -> dict[str, dict[str, Question]]:
    """Return the functions that label an NCA's cells for probing, as `result[target][layout]`.

    A target is what the probe predicts: the CKY chart, which brackets match, or the bracket depth
    after each token. A layout says which cell of the grid should hold each label.

    The two bracket targets are included only if the sample of legal strings `members` contains
    brackets, and every string in it is balanced.
    """
    surface = surface_of(language)
    found: dict[str, dict[str, Question]] = {"chart": {"span": partial(in_chart, language)}}
    paths = [_rises(surface, string).cumsum() for string in members]
    if any(map(np.any, paths)) and all(path.min() == path[-1] == 0 for path in paths):
        found["matching brackets"] = {"span": partial(matching, surface)}
        found["running depth"] = {name: partial(at_depth, surface, name) for name in LAYOUTS}
    return found


def _edges(feature: np.ndarray) -> np.ndarray:
    """Return the bin edges of a feature: all its values if they are few, or else its quantiles."""
    if len(values := np.unique(feature)) <= BINS:
        return values
    return np.sort(feature)[len(feature) * np.arange(1, BINS) // BINS]


def _binning(fitted: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """Return a function that bins features, with edges taken from the training features `fitted`.

    The classifier's own binning is 7 times slower, because the examples are weighted.
    """
    edges = list(map(_edges, fitted.T))
    return lambda features: np.column_stack(list(map(np.searchsorted, edges, features.T)))


@dataclass(frozen=True)
class Decoder:
    """A probe of boosted trees that predicts a yes/no label at each cell of an NCA's grid.

    For cell (i, j), its inputs are the five tokens around position i, the five around position j,
    and the NCA's values in the 5 x 5 cells around it. `grids` maps each string to the NCA's final
    grid. If `grids` is empty, the probe sees only the tokens.
    """

    grids: dict[Tokens, np.ndarray]

    def _features(self, string: Tokens, asked: Asked) -> np.ndarray:
        near = sliding_window_view(np.pad(string, 2, constant_values=-1), 5)
        parts = [near[asked.i], near[asked.j]]
        if self.grids:
            grid = np.pad(self.grids[string], [(2, 2), (2, 2), (0, 0)], constant_values=-1)
            around = sliding_window_view(grid, (5, 5), (0, 1))[asked.i, asked.j]
            parts.append(around.reshape(len(asked.i), 25 * grid.shape[2]))
        return np.hstack(parts, dtype=np.float32)

    def _cells(self, question: Question, strings: Sequence[Tokens]) -> Iterator[tuple[Any, Any]]:
        """Yield for each string the probe's features and the yes/no labels that `question` gives.

        A string whose labels are all the same is skipped.
        """
        for string in strings:
            if 0 < (asked := question(string)).answers.sum() < len(asked.answers):
                yield self._features(string, asked), asked.answers.astype(bool)

    def score(
        self, question: Question, fitted: Sequence[Tokens], tested: Sequence[Tokens]
    ) -> Estimate:
        """Train the probe on the strings `fitted`, and return its balanced accuracy on `tested`.

        `question` gives the yes/no labels to predict for a string.
        """
        if not (cells := list(self._cells(question, fitted))):
            return MISSING
        trees = HistGradientBoostingClassifier(
            learning_rate=0.3, max_iter=30, max_bins=BINS, early_stopping=False, random_state=0
        )
        features, answers = map(np.concatenate, zip(*cells, strict=True))
        binned = _binning(features)
        trees.fit(binned(features), answers, np.where(answers, 1 - answers.mean(), answers.mean()))
        asked = self._cells(question, tested)
        return mean([balanced(trees.predict(binned(x)) == y, y).value for x, y in asked])


def measure(run: Run, spec: Decoding) -> pa.Table:
    """Return how accurately probes read the CKY chart, bracket pairs and depth from an NCA's grid.

    Probes are trained on short strings and tested on long ones. As controls, probes are also
    trained on an untrained NCA's grid, and on the tokens alone.

    The grid could store depth in several layouts, such as along rows or along columns. Each probe
    uses the layout on which it does best on a held-out quarter of the short strings.
    """
    length, random = nearest_length(run, spec.length), scalar_rng(run.seed, "decoding")
    long = [run.language.sample(length, random) for _ in range(spec.strings)]
    short = [
        s for s in dict.fromkeys(legal_strings(run, spec.fitted_on, "decoding", "nested")) if s
    ]
    choosing, fitted = short[: len(short) // 4], short[len(short) // 4 :]
    models = {"trained grid": run.model, "untrained grid": untrained_model(run), "tokens": None}
    rows = []
    for features, model in models.items():
        ends = settle_all(model.grids(), [*short, *long]) if model else ()
        decoder = Decoder({string: end.state for string, end in ends})
        for target, layouts in questions(run.language, [*short, *long]).items():
            trials = {name: decoder.score(each, fitted, choosing) for name, each in layouts.items()}
            best = max(trials, key=lambda name: np.nan_to_num(trials[name].value))
            if (score := decoder.score(layouts[best], fitted, long)).n:
                rows.append((target, features, best, *score, trials[best].value))
    if not rows:
        raise NotApplicable("no question has both answers on short members and on long ones")
    return from_rows(rows, SCHEMA)
