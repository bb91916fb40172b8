"""A trie of token sequences, in which each distinct prefix is one node."""

from collections.abc import Iterable

ROOT = -1  # the empty prefix, which is not a node


class PrefixTree:
    """The prefixes of some token sequences. Nodes are numbered in the order of their addition."""

    def __init__(self) -> None:
        self.tokens: list[int] = []  # the last token of each node
        self.parents: list[int] = []
        self.children: dict[int, dict[int, int]] = {ROOT: {}}  # by node, and then by token
        self.asked: set[int] = set()  # the nodes after which the next token must be predicted

    def __len__(self) -> int:
        return len(self.tokens)

    def add(self, tokens: Iterable[int], after: int = ROOT, scored: bool = True) -> list[int]:
        """Extend the prefix `after` by `tokens`, and return the node of each.

        If `scored`, each of these tokens is to be predicted, unless nothing comes before it.
        """
        nodes = []
        for token in tokens:
            if scored and after != ROOT:
                self.asked.add(after)
            if (node := self.children[after].setdefault(token, len(self))) == len(self):
                self.tokens.append(token)
                self.parents.append(after)
                self.children[node] = {}
            nodes.append(after := node)
        return nodes

    def path(self, node: int) -> list[int]:
        """Return the nodes from the first token of a prefix to its last."""
        nodes = []
        while node != ROOT:
            nodes.append(node)
            node = self.parents[node]
        return nodes[::-1]

    def to_read(self) -> list[int]:
        """Return the nodes that a model must read, in depth-first order.

        A sequence's last token need not be read, unless what follows it is asked for.
        """
        order, waiting = [], list(self.children[ROOT].values())
        while waiting:
            node = waiting.pop()
            if self.children[node] or node in self.asked:
                order.append(node)
                waiting += self.children[node].values()
        return order
