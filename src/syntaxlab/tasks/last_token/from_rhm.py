"""Examples of the task `last_token` from a Random Hierarchy Model."""

from syntaxlab.tasks.examples import Dataset, Examples
from syntaxlab.tasks.last_token.specs import RhmLastToken
from syntaxlab.tasks.rhm_splits import rhm_splits, rhm_vocabulary


def last_token(task: RhmLastToken) -> Dataset:
    """Build a data set for predicting the last token of Random Hierarchy Model sentences.

    Each input is the `task.t` tokens before the last token, and its label is that token.
    """
    splits = {
        name: Examples.from_matrix(sentences[:, -task.longest - 1 : -1], sentences[:, -1])
        for name, (sentences, _) in rhm_splits(task).items()
    }
    return Dataset(splits, rhm_vocabulary(task), outputs=task.source.v)
