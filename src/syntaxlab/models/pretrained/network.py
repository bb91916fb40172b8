"""Runs a causal language model over a tree of prefixes.

`by_sequence` is the plain reference, which suits any causal model. `by_tree` lays the nodes of the
tree out in one row, and gives each its true position and a mask that shows it only its ancestors.
So a prefix that many sequences share is computed once.
"""

import functools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from syntaxlab.grammar.cfg import Tokens
from syntaxlab.models.pretrained.prefix_tree import PrefixTree
from syntaxlab.numerics.devices import device_of

TOKENS_AT_ONCE = 384  # in one forward pass, which bounds its memory
COLUMNS_AT_ONCE = 1024  # of logits, so that they stay in the processor's cache
#: These architectures know a token's place only from `position_ids` and the mask, and their logits
#: are linear in their last states. Others may use its place in the row, as do recurrent models,
#: ALiBi and local attention.
TAKE_TREES = frozenset(
    ("gpt2", "gpt_neox", "llama", "mistral", "olmo", "olmo2", "opt", "phi", "qwen2", "qwen3")
)
#: Some nodes, and the logits [node, vocabulary] of the token after each, in blocks of columns.
Passes = Iterator[tuple[list[int], Iterable[Tensor]]]


class Predictions(NamedTuple):
    """Log-probabilities for the nodes of a `PrefixTree`."""

    token: np.ndarray  # [node]: of its last token given its parent, or 0 if that is not predicted
    classes: np.ndarray  # [node, class]: that the next token is in a class, or NaN if not asked


def padded_batches(sequences: Sequence[Tokens], module: Any) -> Iterator[tuple[list[int], Tensor]]:
    """Yield the indices of some sequences of like length, with their tokens [batch, length].

    The padding comes last, where it cannot affect a causal model.
    """
    waiting = sorted(range(len(sequences)), key=lambda k: len(sequences[k]))
    while waiting:
        length = len(sequences[waiting[-1]])
        rows = [waiting.pop() for _ in range(min(len(waiting), max(1, TOKENS_AT_ONCE // length)))]
        tokens = [[*sequences[k], *[0] * (length - len(sequences[k]))] for k in rows]
        yield rows, torch.tensor(tokens, device=device_of(module))


def by_sequence(module: Any, tree: PrefixTree) -> Passes:
    """Yield the logits after each asked node, by reading every sequence from its start."""
    order, waiting = tree.to_read(), set(tree.asked)
    inner = {tree.parents[node] for node in order}
    paths = [tree.path(node) for node in order if node not in inner]
    sequences = [tuple(tree.tokens[node] for node in path) for path in paths]
    for rows, tokens in padded_batches(sequences, module):
        logits = module(tokens, attention_mask=torch.ones_like(tokens), use_cache=False).logits
        for row, path in zip(logits, (paths[k] for k in rows), strict=True):
            if places := [k for k, node in enumerate(path) if node in waiting]:
                waiting.difference_update(path)
                yield [path[k] for k in places], [row[places]]


def _logit_blocks(states: Tensor, head: nn.Linear) -> Iterator[Tensor]:
    """Yield the output layer's logits of `states` [node, unit], a block of columns at a time."""
    for first in range(0, len(head.weight), COLUMNS_AT_ONCE):
        block = slice(first, first + COLUMNS_AT_ONCE)
        bias = None if head.bias is None else head.bias[block]
        yield nn.functional.linear(states, head.weight[block], bias)


def by_tree(module: Any, tree: PrefixTree) -> Passes:
    """Yield the logits after each asked node, by reading the tree in depth-first stretches.

    A stretch is read together with the ancestors of its first node, which are all that it lacks.
    """
    order, done = tree.to_read(), 0
    tensor = functools.partial(torch.tensor, device=device_of(module))
    while done < len(order):
        above = tree.path(tree.parents[order[done]])
        nodes = above + order[done : done + max(TOKENS_AT_ONCE, 2 * len(above))]
        done += len(nodes) - len(above)
        visible, place = np.eye(len(nodes), dtype=bool), {n: k for k, n in enumerate(nodes)}
        for k, node in enumerate(nodes):
            if tree.parents[node] in place:
                visible[k] |= visible[place[tree.parents[node]]]
        if asked := [node for node in nodes[len(above) :] if node in tree.asked]:
            mask = np.where(visible, 0, np.finfo(np.float32).min).astype(np.float32)
            output = module.base_model(
                tensor([[tree.tokens[node] for node in nodes]]),
                attention_mask=tensor(mask[None, None]),
                position_ids=tensor(visible.sum(1)[None] - 1),
                use_cache=False,
            )
            states = output.last_hidden_state[0, tensor([place[node] for node in asked])]
            yield asked, _logit_blocks(states, module.get_output_embeddings())


@functools.lru_cache(maxsize=4)
def _members(classes: tuple[frozenset[int], ...], vocabulary: int) -> Tensor:
    """Return a matrix [vocabulary, 1 + class] that marks all the tokens, and then each class."""
    columns = [[token in each for token in range(vocabulary)] for each in classes]
    return torch.tensor([[True] * vocabulary, *columns]).T.float().contiguous()


def _normalised(
    blocks: Iterable[Tensor], rows: Tensor, tokens: Tensor, members: Tensor
) -> tuple[Tensor, Tensor]:
    """Take the softmax of logits [node, vocabulary] that come in blocks of columns.

    Return the log-probability of each of `tokens` in its row, and that of each class [node, class].
    `members` marks the classes, as `_members` gives them.
    """
    chosen, sums, first = torch.zeros(len(rows), device=rows.device), [], 0
    for block in blocks:
        last = first + block.shape[1]
        within = (first <= tokens) & (tokens < last)
        chosen[within] = block[rows[within], tokens[within] - first]
        top = block.amax(1, keepdim=True)
        sums.append((block.sub_(top).exp_() @ members[first:last]).double().log() + top)
        first = last
    totals = torch.stack(sums).logsumexp(0)
    return chosen - totals[rows, 0], totals[:, 1:] - totals[:, :1]


@torch.no_grad()
def predict(
    module: Any,
    tree: PrefixTree,
    classes: Sequence[frozenset[int]] = (),
    method: Callable[[Any, PrefixTree], Passes] | None = None,
) -> Predictions:
    """Return the log-probability of each token of the tree, and of each class of next tokens.

    `method` is `by_tree` or `by_sequence`. By default it is the faster that suits the model.
    """
    method = method or (by_tree if takes_trees(module) else by_sequence)
    found = Predictions(np.zeros(len(tree)), np.full((len(tree), len(classes)), np.nan))
    tensor = functools.partial(torch.tensor, dtype=torch.long, device=device_of(module))
    members = _members(tuple(classes), len(module.get_output_embeddings().weight))
    members = members.to(device_of(module))
    for nodes, blocks in method(module, tree):
        rows = [k for k, node in enumerate(nodes) for _ in tree.children[node]]
        children = [child for node in nodes for child in tree.children[node].values()]
        tokens = [tree.tokens[child] for child in children]
        logs = _normalised(blocks, tensor(rows), tensor(tokens), members)
        found.token[children], found.classes[nodes] = (each.cpu().numpy() for each in logs)
    return found


def takes_trees(module: Any) -> bool:
    config = module.config
    return config.model_type in TAKE_TREES and not getattr(config, "sliding_window", None)


def context_size(module: Any) -> float:
    """Return the most tokens that the model can read, which is infinite for a recurrent one."""
    config = module.config.get_text_config()
    names = "max_position_embeddings", "max_seq_len", "context_length"
    return next(filter(None, (getattr(config, name, None) for name in names)), math.inf)


@torch.no_grad()
def is_causal(module: Any) -> bool:
    """Return whether the model's first prediction stays the same when later tokens change."""
    tokens = torch.tensor([[1, 2, 2], [1, 3, 3]], device=device_of(module))
    logits = module(tokens, attention_mask=torch.ones_like(tokens), use_cache=False).logits
    first, second = logits[:, 0].log_softmax(1)
    return torch.allclose(first, second, atol=1e-3, equal_nan=True)
