"""The abilities that models and sources offer, and that tasks and measures need."""

from enum import StrEnum


class Ability(StrEnum):
    """A capability that a model or a source of strings offers, and that a task or measure needs.

    Each value is a phrase that follows "it needs" in error messages.
    """

    VERDICT = "a model of strings of any length"
    LOGITS = "a model with a logit for each class"
    POSITION_LOGITS = "a model with position_logits()"
    STATES = "a model with states()"
    GRID = "a model with grids()"
    ATTENTION = "a model with attention()"
    GROUPS = "a model that groups tuples into symbols"

    SAMPLE = "a language with strings of many lengths"
    CHART = "a grammar's chart"
    TREE = "the trees of a Random Hierarchy Model"
    TEXT = "a corpus"
    LABELS = "labelled strings"
    SENTENCES = "a file of sentences"
    NORMAL_ORDER = "strings in their normal word order"

    PRETRAINED = "a pretrained model"
    TRAINED = "a model that the study trains"

    TRANSDUCER = "a program that maps inputs to outputs"
    PAIRS = "a file of inputs and outputs"
    QUESTIONS = "the source question_formation"


VERDICT, LOGITS, POSITION_LOGITS, STATES, GRID, ATTENTION, GROUPS, *_OTHERS = Ability
SAMPLE, CHART, TREE, TEXT, LABELS, SENTENCES, NORMAL_ORDER, PRETRAINED, TRAINED, *_REST = _OTHERS
TRANSDUCER, PAIRS, QUESTIONS = _REST
OF_MODELS = {VERDICT, LOGITS, POSITION_LOGITS, STATES, GRID, ATTENTION, GROUPS, PRETRAINED}
#: A user's model offers each of these abilities by having the method of that name.
METHODS = {
    "position_logits": POSITION_LOGITS,
    "states": STATES,
    "grids": GRID,
    "attention": ATTENTION,
}
