"""The measure `brackets`: unlabelled bracket F1 of the trees that are read from a model's states.

A ridge regression takes the states of two neighbouring tokens, and predicts how many brackets hold
them both. A sentence is split where that number is least, and so on within each part. This is the
syntactic distance of Shen et al. 2018, "Straight to the Tree", with a linear probe.
"""

from collections.abc import Sequence
from itertools import compress

import numpy as np
import pyarrow as pa
from sklearn.linear_model import RidgeCV
from sklearn.preprocessing import StandardScaler

from syntaxlab.errors import NotApplicable
from syntaxlab.measures.probing.specs import Brackets
from syntaxlab.measures.probing.true_trees import Tree, token_states, true_trees
from syntaxlab.measures.samples import untrained_control
from syntaxlab.numerics.intervals import MISSING, Estimate, bootstrap
from syntaxlab.store.schema import from_rows, schema
from syntaxlab.training.run import Run

SCHEMA = schema(
    "layer:str f1:float low:float high:float n:int untrained:float right_branching:float "
    "left_branching:float ceiling:float untrained_missing:str"
)
PENALTIES = np.logspace(-1, 5, 7)  # chosen by leaving one out, on the trees that are fitted
#: A token made only of these marks is punctuation. Brackets and operators are not among them.
PUNCTUATION = frozenset(".,;:?!\"'`“”‘’«»—…。，、；：？！")
Span = tuple[int, int]  # its first token, and the one after its last


def without_punctuation(tree: Tree, vocabulary: Sequence[str]) -> tuple[Tree, np.ndarray]:
    """Return a tree without its punctuation, and a mask [length] of the tokens that it keeps.

    Punctuation is removed before trees are compared. Otherwise a final full stop would make every
    bracket of a purely right-branching tree, which serves as a baseline, count as wrong.
    """
    kept = np.array([not PUNCTUATION.issuperset(vocabulary[token]) for token in tree.tokens])
    place = [0, *kept.cumsum().tolist()]
    spans = [c._replace(start=place[c.start], end=place[c.end]) for c in tree.constituents]
    return Tree(tuple(compress(tree.tokens, kept)), spans), kept


def true_brackets(tree: Tree) -> set[Span]:
    """Return the spans of a tree's constituents, except single tokens and the whole sentence."""
    spans = ((start, end) for _, start, end in tree.constituents)
    return {(start, end) for start, end in spans if 1 < end - start < len(tree.tokens)}


def gap_depths(tree: Tree) -> np.ndarray:
    """Return, for each pair of adjacent tokens, how many of the tree's constituents contain both.

    The whole sentence is not counted.
    """
    depths = np.zeros(max(0, len(tree.tokens) - 1))
    for start, end in true_brackets(tree):
        depths[start : end - 1] += 1
    return depths


def split_brackets(depths: np.ndarray) -> set[Span]:
    """Build a binary tree from the top down, and return its spans except the whole sentence.

    `depths` has a number for each gap between adjacent tokens. Each span is split at the gap with
    the least number, or at the first such gap in a tie.
    """
    brackets, waiting = set(), [(0, len(depths) + 1)]
    while waiting:
        start, end = waiting.pop()
        if end - start > 1:
            brackets.add((start, end))
            cut = start + 1 + int(depths[start : end - 1].argmin())
            waiting += (start, cut), (cut, end)
    return brackets - {(0, len(depths) + 1)}


def f1(trees: Sequence[Tree], depths: Sequence[np.ndarray]) -> Estimate:
    """Return the unlabelled bracket F1 of predicted trees against `trees`, with an interval.

    `depths` gives each sentence's predicted depth at each gap between tokens. The predicted tree
    splits every span at its shallowest gap.
    """
    pairs = zip(map(true_brackets, trees), map(split_brackets, depths), strict=True)
    shared, total = np.array([(len(a & b), len(a) + len(b)) for a, b in pairs]).T

    def score(drawn: np.ndarray) -> float:
        return float(2 * drawn @ shared / (drawn @ total)) if drawn @ total else np.nan

    return bootstrap(score, len(trees))


def probed_f1(fitted: list[Tree], tested: list[Tree], states: list[np.ndarray]) -> Estimate:
    """Fit a linear probe that predicts trees on `fitted`, and return its bracket F1 on `tested`.

    `states` has the model's activations [token, unit] for each sentence of `fitted + tested`.
    """
    if not all(np.isfinite(each).all() for each in states):
        return MISSING
    gaps = [np.hstack([each[:-1], each[1:]]).astype(float) for each in states]

    def centred(arrays: Sequence[np.ndarray]) -> np.ndarray:
        """Subtract from each sentence's array its mean row, and concatenate the arrays.

        Only differences within a sentence affect the predicted tree.
        """
        return np.concatenate([each - each.mean(0) for each in arrays if len(each)])

    features, scaler = centred(gaps[: len(fitted)]), StandardScaler(with_mean=False)
    depths = centred([gap_depths(tree) for tree in fitted])
    probe = RidgeCV(PENALTIES).fit(scaler.fit_transform(features), depths)
    return f1(tested, [each @ (probe.coef_ / scaler.scale_) for each in gaps[len(fitted) :]])


def measure(run: Run, spec: Brackets) -> pa.Table:
    """Return the bracket F1 of the trees that a linear probe reads from each layer of a model.

    Each row also gives the F1 of an untrained model, of right-branching and left-branching trees,
    and of the best possible binary trees.
    """
    fitted, tested = true_trees(run, spec.strings)
    strings = [tree.tokens for tree in fitted + tested]
    trees, kept = zip(
        *(without_punctuation(t, run.vocabulary) for t in fitted + tested), strict=True
    )
    fitted, tested = list(trees[: len(fitted)]), list(trees[len(fitted) :])
    if not all(any(map(true_brackets, part)) for part in (fitted, tested)):
        raise NotApplicable("the trees have no bracket within a sentence")
    control, why_missing = untrained_control(run)
    trained, fresh = (token_states(run, model, strings) for model in (run.on_strings(), control))
    if not trained:
        raise NotApplicable("states() gives no tensor [batch, length, units]")
    rising = [np.arange(len(tree.tokens) - 1) for tree in tested]
    guesses = rising, [-each for each in rising], [gap_depths(tree) for tree in tested]
    baselines = [f1(tested, depths).value for depths in guesses]

    def score(states: list[np.ndarray]) -> Estimate:
        return probed_f1(fitted, tested, [s[mask] for s, mask in zip(states, kept, strict=True)])

    rows = []
    for layer, states in trained.items():
        untrained = score(fresh[layer]).value if control else None
        rows.append((layer, *score(states), untrained, *baselines, why_missing))
    return from_rows(rows, SCHEMA)
