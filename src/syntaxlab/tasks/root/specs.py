"""The settings of the task `root`."""

from typing import ClassVar

from syntaxlab.spec.abilities import LOGITS, TREE
from syntaxlab.tasks.specs import EARLY_STOP, OnRhm


class RhmRoot(OnRhm):
    """Classifying a Random Hierarchy Model's sentences by the symbol at their root."""

    name = "root"
    target = "syntaxlab.tasks.root.from_rhm:root"
    needs: ClassVar = {TREE, LOGITS}
    recipe = EARLY_STOP
