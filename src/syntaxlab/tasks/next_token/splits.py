"""What the sources of the task `next_token` share in building their three splits."""

import numpy as np

from syntaxlab.tasks.examples import Examples
from syntaxlab.tasks.next_token.specs import NextToken


def split_sizes(task: NextToken) -> dict[str, int]:
    """Return the number of examples that the task asks for in each split."""
    return {"train": int(task.P), "validation": task.held_out, "test": task.held_out}


def unlabelled(tokens: np.ndarray) -> Examples:
    """Return the rows of `tokens` [n, length] as examples whose labels are all 0."""
    return Examples.from_matrix(tokens, np.zeros(len(tokens), np.int32))
