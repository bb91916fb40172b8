"""Examples of the task `root` from a Random Hierarchy Model."""

from syntaxlab.tasks.examples import Dataset, Examples
from syntaxlab.tasks.rhm_splits import rhm_splits, rhm_vocabulary
from syntaxlab.tasks.specs import OnRhm


def root(task: OnRhm) -> Dataset:
    """Build a data set of Random Hierarchy Model sentences, labelled with their root symbols."""
    splits = {name: Examples.from_matrix(*part) for name, part in rhm_splits(task).items()}
    return Dataset(splits, rhm_vocabulary(task), outputs=task.source.n_c or task.source.v)
