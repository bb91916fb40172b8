"""The reader of treebanks in Penn's brackets. Each rule weighs as often as the trees use it.

Annotation that is no part of a sentence is dropped: traces, sentence IDs and co-indices.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from syntaxlab.errors import InputError
from syntaxlab.grammar.assembly import from_counts
from syntaxlab.grammar.cfg import Grammar, Rule, Symbol, Terminal

TOP = "ROOT"  # the start symbol where the trees' roots have no label, or different ones
_LEXEME = re.compile(r"(?P<note>^(?:\*x\*|\#|;;).*)|\(\s*(?P<label>[^\s()]*)|\)|[^\s()]+", re.M)
_WRAPPERS = (TOP, "TOP", "VROOT")  # labels of a node that encloses a sentence and its metadata
_METADATA = ("ID", "CODE", "META", "METADATA")
_CO_INDICES = re.compile(r"(?<=.)(?:[-=]\d+)+$")
_TRACE = re.compile(r"\*(?:T|ICH|EXP|RNR|PPA|NOT|PRO|OP|CL|U|\?|pro|con|exp|arb)\*(?:-\d+)?|\*-\d+")


@dataclass(slots=True)
class Node:
    """A constituent of a tree. Each of its children is a constituent or a word."""

    label: str
    offset: int  # of its opening bracket in the file
    parent: "Node | None"
    children: list["Node | str"] = field(default_factory=list)
    dropped: bool = False


def _error(text: str, name: str, offset: int, cause: str) -> InputError:
    line = text.count("\n", 0, offset) + 1
    return InputError(f"{name}, line {line}: {cause}")


def _nodes(text: str, name: str) -> Iterator[Node]:
    """Parse bracketed trees, and yield each node after its children. Errors cite `name`."""
    open_nodes: list[Node] = []
    for lexeme in _LEXEME.finditer(text):
        at, parent = lexeme.start(), open_nodes[-1] if open_nodes else None
        if lexeme["note"] and not parent:
            continue
        if lexeme["note"] or (lexeme["label"] == "" and parent):
            raise _error(text, name, at, "expected a label here. Is the tree above closed?")
        if lexeme["label"] is not None:
            open_nodes.append(Node(_CO_INDICES.sub("", lexeme["label"]) or TOP, at, parent))
            if parent:
                parent.children.append(open_nodes[-1])
        elif not parent:
            raise _error(text, name, at, f"{lexeme[0]!r:.40} is outside any tree.")
        elif lexeme[0] == ")":
            yield open_nodes.pop()
        else:
            parent.children.append(lexeme[0])
    if open_nodes:
        raise _error(text, name, open_nodes[0].offset, "this tree is never closed.")


def _check_childless(nodes: list[Node], text: str, name: str) -> None:
    """Raise `InputError` for a node such as (dog), which may be a word or an empty constituent.

    An empty constituent is written with a space: (S ). `text` is the treebank that the nodes came
    from, and `name` is its name in the error message.
    """
    parents = {node.label for node in nodes if node.children}
    for node in nodes:
        if node.label not in parents and text.startswith(f"({node.label})", node.offset):
            cause = (
                f"({node.label}) may be a word or an empty constituent. Write a word without "
                f"brackets of its own, and an empty constituent as ({node.label} )."
            )
            raise _error(text, name, node.offset, cause)


def _is_metadata(node: Node) -> bool:
    """Return whether a treebank node is metadata, as ID is in ( (IP …) (ID 7))."""
    wrapper = node.parent
    if node.label not in _METADATA or not wrapper or wrapper.parent:
        return False
    return wrapper.label in _WRAPPERS


def _is_empty_element(word: str, label: str, historical: bool) -> bool:
    """Return whether `word` is an empty element of a treebank: a trace or an unpronounced word.

    `label` is the label of the node above it. `historical` says that the treebank is a Penn
    historical corpus, which does not use the tag -NONE-. There the words 0 and * also count as
    empty, unless they are tagged as numbers or symbols.
    """
    if label == "-NONE-" or _TRACE.fullmatch(word):
        return True
    return historical and word in ("0", "*") and not label.startswith(("NUM", "CD", "SYM"))


def _drop_annotation(nodes: list[Node]) -> None:
    """Remove metadata and empty elements, and every constituent that holds nothing else."""
    historical = any(node.label == "ID" and _is_metadata(node) for node in nodes)
    for node in reversed(nodes):
        inherited = node.parent is not None and node.parent.dropped
        node.dropped = inherited or _is_metadata(node) or (historical and node.label == "CODE")
    for node in nodes:
        kept = [
            child
            for child in node.children
            if not (
                child.dropped
                if isinstance(child, Node)
                else _is_empty_element(child, node.label, historical)
            )
        ]
        node.dropped |= bool(node.children) and not kept
        node.children = kept


def _symbol(child: Node | str) -> Symbol:
    return child.label if isinstance(child, Node) else Terminal(child)


def _kept_nodes(text: str, name: str) -> list[Node]:
    """Parse bracketed trees, and return their nodes without metadata or empty elements.

    Each node comes after its children. `name` is for error messages.
    """
    nodes = list(_nodes(text, name))
    _check_childless(nodes, text, name)
    _drop_annotation(nodes)
    return [node for node in nodes if not node.dropped]


def parse_trees(text: str, name: str) -> list[Node]:
    """Return the root of each tree in `text`. `name` is for error messages."""
    return [node for node in _kept_nodes(text, name) if not node.parent]


def parse_treebank(text: str, name: str) -> Grammar:
    """Return the PCFG that the trees in `text` induce. `name` is for error messages."""
    nodes = _kept_nodes(text, name)
    if not (roots := [node.label for node in nodes if not node.parent]):
        raise InputError(f"{name}: the file holds no tree.")
    start = roots[0] if len(set(roots)) == 1 else TOP
    rules = [Rule(start, (root,)) for root in roots if root != start]
    rules += [Rule(node.label, tuple(map(_symbol, node.children))) for node in reversed(nodes)]
    return from_counts(name, start, rules)
