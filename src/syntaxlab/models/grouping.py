"""The learner of Cagnetta & Wyart's §4.1, which recovers hidden symbols from correlations.

In a Random Hierarchy Model, the tuples that one symbol rewrites to have the same correlations with
the last token. Clustering the tuples by those correlations therefore recovers the symbols of a
level, and tuples of the recovered symbols then give the level above. Level 0 holds the tokens.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits
from torch import Tensor, nn

from syntaxlab.errors import InputError
from syntaxlab.models.ngram import NGram
from syntaxlab.tasks.examples import Examples

RESTARTS = 10  # of k-means, which keeps the clustering with the least squared error


def whole_subtrees(context: int, branching: int) -> list[tuple[int, slice]]:
    """Split the `context` tokens before a sentence's last token into complete subtrees.

    The sentence's parse tree has `branching` children at each node, and each subtree is as large as
    possible. Return a pair for each subtree, from left to right: its height, and the slice of the
    context that holds its leaves.
    """
    subtrees, end = [], context
    while end:
        level, size, tokens_after = 0, 1, context + 1 - end
        while tokens_after % (size * branching) == 0 and size * branching <= end:
            level, size = level + 1, size * branching
        subtrees.append((level, slice(end - size, end)))
        end -= size
    return subtrees[::-1]


def cluster(counts: np.ndarray, most_groups: int) -> np.ndarray:
    """Cluster the rows of `counts` [n, outcomes] by k-means, and return each row's cluster.

    Rows are normalised to frequencies, and weighted by their totals. There are at most
    `most_groups` clusters. The seed is drawn from torch's global generator.
    """
    totals = counts.sum(1)
    frequencies = counts / totals[:, None]
    groups = min(most_groups, len(np.unique(frequencies, axis=0)))
    k_means = KMeans(groups, n_init=RESTARTS, random_state=int(torch.randint(1 << 31, ())))
    with threadpool_limits(1):  # several threads would add up their sums in no fixed order
        return np.asarray(k_means.fit_predict(frequencies, sample_weight=totals))


class Grouping(nn.Module):
    """A model that infers a tree's hidden symbols by clustering, and predicts from their n-grams.

    At each level it clusters tuples of sibling symbols into at most `vocabulary` groups, which
    stand for their parent symbols. A tuple not seen in training gets the extra symbol `ungrouped`.
    """

    groups: Tensor  # [tuples, 3]: the level, key and group of each tuple, sorted by level and key

    def __init__(self, vocabulary: int, outputs: int, context: int, branching: int) -> None:
        super().__init__()
        self.vocabulary = self.ungrouped = vocabulary
        self.outputs, self.context, self.branching = outputs, context, branching
        self.subtrees = whole_subtrees(context, branching)
        self.top_level = max(level for level, _ in self.subtrees)
        self.register_buffer("groups", torch.zeros(0, 3, dtype=torch.int64))
        self.ngram = NGram(vocabulary + 1, outputs, len(self.subtrees))

    def tuple_keys(self, tokens: np.ndarray, level: int) -> np.ndarray:
        """Return an integer [B, n] for each subtree, encoding the inferred symbols of its children.

        Each row of `tokens` [B, n · branching^level] holds n whole subtrees of height `level`.
        """
        tuples = self.symbols(tokens, level - 1).reshape(len(tokens), -1, self.branching)
        return np.asarray(tuples @ (self.vocabulary + 1) ** np.arange(self.branching))

    def symbols(self, tokens: np.ndarray, level: int) -> np.ndarray:
        """Return the inferred root symbol [B, n] of each subtree of height `level`.

        Each row of `tokens` [B, n · branching^level] holds the leaves of n whole subtrees.
        """
        if level == 0:
            return tokens
        _, known, groups = self.groups[self.groups[:, 0] == level].cpu().numpy().T
        keys = self.tuple_keys(tokens, level)
        rows = np.searchsorted(known, keys).clip(max=len(known) - 1)
        return np.where(known[rows] == keys, groups[rows], self.ungrouped)

    def _learn_level(self, tokens: np.ndarray, last_tokens: np.ndarray, level: int) -> None:
        """Infer the hidden symbols at height `level` of the parse tree, by clustering.

        Each subtree of that height is represented by the tuple of its children's symbols. Tuples
        are clustered by how often they occur with each sentence-final token, and the clusters are
        appended to `self.groups`. `last_tokens` [examples] holds those final tokens, and `tokens`
        [examples, context] the tokens before them. Only siblings of the subtree that contains the
        final token are counted, since they correlate with it most strongly.
        """
        size = self.branching**level
        end = self.context + 1 - size
        siblings = min(self.branching - 1, end // size)
        keys = self.tuple_keys(tokens[:, end - siblings * size : end], level)
        known, rows = np.unique(keys, return_inverse=True)
        counts = np.zeros((len(known), siblings, self.outputs))
        np.add.at(counts, (rows, np.arange(siblings), last_tokens[:, None]), 1)
        groups = cluster(counts.reshape(len(known), -1), self.vocabulary)
        learned = np.column_stack([np.full(len(known), level), known, groups])
        self.groups = torch.cat([self.groups, self.groups.new_tensor(learned)])

    def _rewritten(self, tokens: np.ndarray) -> np.ndarray:
        """Replace each whole subtree in `tokens` [B, context] by its inferred root symbol."""
        return np.hstack([self.symbols(tokens[:, part], level) for level, part in self.subtrees])

    def _rewritten_examples(self, examples: Examples) -> Examples:
        tokens = examples.flat.reshape(len(examples), self.context)
        return Examples.from_matrix(self._rewritten(tokens), examples.labels)

    def fit(self, train: Examples, validation: Examples) -> None:
        """Infer the hidden symbols of `train` level by level, and fit an n-gram model to them.

        `validation` chooses the n-gram's order and discount, and so how many levels it relies on.
        """
        self.groups = self.groups[:0]
        for level in range(1, self.top_level + 1):
            self._learn_level(train.flat.reshape(len(train), self.context), train.labels, level)
        self.ngram.fit(self._rewritten_examples(train), self._rewritten_examples(validation))

    def load_state_dict(
        self, state_dict: Mapping[str, Any], strict: bool = True, assign: bool = False
    ) -> Any:
        """Load saved clusters and n-gram counts, resizing the model's buffers to fit them."""
        self.groups = self.groups.new_empty(state_dict["groups"].shape)
        of_ngram = {name: state_dict[f"ngram.{name}"] for name in self.ngram.state_dict()}
        self.ngram.load_state_dict(of_ngram)  # torch does not call a submodule's own method
        return super().load_state_dict(state_dict, strict, assign)

    def forward(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        """Return the log-probabilities [B, outputs] of the token after `tokens` [B, context]."""
        if tokens.shape[1] != self.context:
            raise InputError(
                f"the model reads exactly {self.context} tokens, and was given {tokens.shape[1]}."
            )
        rewritten = tokens.new_tensor(self._rewritten(tokens.cpu().numpy()))
        return self.ngram.forward(rewritten, lengths)
