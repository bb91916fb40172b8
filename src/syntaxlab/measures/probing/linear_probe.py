"""A linear probe, and its controls."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from syntaxlab.numerics.intervals import MISSING, Estimate, proportion
from syntaxlab.store.schema import schema

SCHEMA = schema(
    "target:str layer:str accuracy:float low:float high:float n:int untrained:float window:float "
    "majority:float ceiling:float untrained_missing:str"
)


@dataclass(frozen=True)
class Question:
    """A classification task for a linear probe: a label for each example, and a train/test split.

    `target` names what is predicted. The probe is fitted on the examples where the mask `seen` is
    true, and tested on the rest.
    """

    target: str
    labels: np.ndarray
    seen: np.ndarray

    def score(self, features: np.ndarray, tokens: bool = False) -> Estimate:
        """Fit logistic regression to the labels from `features`, and return its test accuracy.

        If `tokens` is true, the features are token numbers, and are one-hot encoded first.
        """
        if not np.isfinite(features).all():
            return MISSING
        coding = OneHotEncoder(handle_unknown="ignore") if tokens else StandardScaler()
        probe = make_pipeline(coding, LogisticRegression(C=10 if tokens else 1, max_iter=200))
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            probe.fit(features[self.seen], self.labels[self.seen])
        return proportion(probe.predict(features[~self.seen]) == self.labels[~self.seen])

    def rows(
        self,
        trained: Mapping[str, np.ndarray],
        untrained: Mapping[str, np.ndarray],
        window: np.ndarray,
        ceilings: Mapping[str, float],
        untrained_missing: str | None,
    ) -> Iterator[tuple[Any, ...]]:
        """Yield a table row for each layer, with a linear probe's accuracy on its activations.

        `trained` and `untrained` map each layer to its activations in the trained and the untrained
        model. Each row has four accuracies for comparison: a probe of `untrained`, a probe of the
        raw tokens in `window`, guessing the commonest label, and the best possible, which
        `ceilings` gives for each layer. If there is no untrained model, `untrained_missing` says
        why. Nothing is yielded if the probe's training labels are all the same.
        """
        names, counts = np.unique(self.labels[self.seen], return_counts=True)
        if len(names) < 2:
            return
        majority = float(np.mean(self.labels[~self.seen] == names[counts.argmax()]))
        of_window = self.score(window, tokens=True).value
        for layer, states in trained.items():
            fresh = None if untrained_missing else self.score(untrained[layer]).value
            controls = fresh, of_window, majority, ceilings[layer], untrained_missing
            yield self.target, layer, *self.score(states), *controls
