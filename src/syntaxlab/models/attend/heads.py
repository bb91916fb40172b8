"""Unmasked multi-head self-attention, at every position or, more cheaply, at the last alone.

Both functions take `inputs` [n, T, B], which has n features at each of T positions of B examples.
Their `weights` [3d, n] stack the matrices that give the queries, the keys and the values.
"""

from torch import Tensor

from syntaxlab.models.attend.product import product
from syntaxlab.models.matmul import matmul


def _by_head(weights: Tensor, heads: int) -> tuple[Tensor, Tensor, Tensor]:
    """Split `weights` into three matrices [heads, d / heads, n], and scale that of the queries."""
    of_query, of_key, of_value = weights.unflatten(0, (3, heads, -1))
    return of_query * of_query.shape[1] ** -0.5, of_key, of_value


def attend(inputs: Tensor, weights: Tensor, heads: int) -> Tensor:
    """Return the attention's output [d, T, B]."""
    query, key, value = (
        matmul(matrix.flatten(0, 1), inputs.flatten(1)).view(heads, -1, *inputs.shape[1:])
        for matrix in _by_head(weights, heads)
    )
    attention = product(key.transpose(1, 2), query).softmax(1)  # [heads, keys, queries, B]
    return product(value, attention).flatten(0, 1)


def attend_last(inputs: Tensor, weights: Tensor, heads: int) -> Tensor:
    """Return the attention's output at the last position, as [d, 1, B].

    Since there is only one query, the key matrix can be applied to that query, and the value matrix
    to the weighted mean of the inputs. This saves projecting every position.
    """
    of_query, of_key, of_value = _by_head(weights, heads)
    inputs = inputs.contiguous()
    query = (of_query.flatten(0, 1) @ inputs[:, -1]).unflatten(0, (heads, -1))
    attention = product((of_key.mT @ query)[None], inputs[None]).softmax(2)  # [1, heads, T, B]
    means = product(attention, inputs.transpose(0, 1)[None])[0]  # [heads, n, B]
    return (of_value @ means).flatten(0, 1)[:, None]
