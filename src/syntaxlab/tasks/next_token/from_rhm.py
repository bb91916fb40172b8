"""Examples of the task `next_token` from a Random Hierarchy Model."""

from syntaxlab.numerics.rng import array_rng
from syntaxlab.sources.hierarchy import rhm_of
from syntaxlab.tasks.examples import Dataset
from syntaxlab.tasks.next_token.specs import RhmNextToken
from syntaxlab.tasks.next_token.splits import split_sizes, unlabelled


def of_rhm(task: RhmNextToken) -> Dataset:
    """Build a language-modelling data set by sampling Random Hierarchy Model sentences.

    The training, validation and test sets are independent, so they may share sentences.
    """
    rhm, tokens = rhm_of(task.source), [str(token) for token in range(task.source.v)]
    splits = {
        name: unlabelled(rhm.sample(count, array_rng(task.sample_seed, name))[0])
        for name, count in split_sizes(task).items()
    }
    return Dataset(splits, tokens, outputs=len(tokens) + 1)
