"""Reading the study key `init_from`, which names studies or the folders of runs."""

from collections.abc import Collection, Iterable

from syntaxlab.config.document import Document
from syntaxlab.config.keys import OfStudy
from syntaxlab.config.study import Axes, Axis
from syntaxlab.config.values import parse_axis


def _given(document: Document, study: str) -> list[str | None]:
    """Return the starting points for training that a study (a named experiment) lists.

    Each is a value of its key `init_from`: another study's name, a trained model's folder, or None
    for training from scratch.
    """
    key = "studies", study, "init_from"
    with document.blaming(key):
        return parse_axis("init_from", document.mapping(key[:2]).get("init_from"), [OfStudy])


def init_from_axes(document: Document, study: str, makes: Collection[str]) -> Axes:
    """Return {"init_from": the sources of initial weights} for a study that fine-tunes models.

    A study is a named experiment, and it trains from each of these sources in turn. Return {} if it
    trains only from scratch.

    `makes` names the outputs that the study asks for, and is empty if it asks for all. If the
    figure `fine_tuning` is among them, training from scratch is added as a baseline.
    """
    if not any(values := _given(document, study)):
        return {}
    if None not in values and (not makes or "fine_tuning" in makes):
        values.append(None)
    return {"init_from": Axis(values, ("studies", study, "init_from"), listed=True)}


def with_parents(document: Document, chosen: Iterable[str], defined: Collection[str]) -> list[str]:
    """Return the `chosen` studies (named experiments), with the studies that they depend on.

    A study depends on another if it fine-tunes the other's models, directly or through a chain of
    studies. In the result, each study comes before those that it depends on. `defined` names all
    the studies in the config. A cycle raises `InputError`.
    """
    generation: dict[str, int] = {}

    def visit(line: list[str]) -> None:
        generation[line[-1]] = max(len(line), generation.get(line[-1], 0))
        for parent in _given(document, line[-1]):
            if parent in line:
                circle = ", which starts from ".join(line[line.index(parent) :])
                cause = f"the studies form a circle: {line[-1]} starts from {circle}."
                document.refuse(("studies", line[-1], "init_from"), cause)
            if parent and parent in defined:
                visit([*line, parent])

    for study in chosen:
        visit([study])
    return sorted(generation, key=lambda study: (generation[study], study))
