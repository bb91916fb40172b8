"""The keys that set up a run: those of its source, task, model and training."""

from typing import Literal

from syntaxlab.models.pretrained.specs import Pretrained
from syntaxlab.models.specs import MODELS
from syntaxlab.sources.specs import SOURCES
from syntaxlab.spec.base import Model
from syntaxlab.spec.recipe import Recipe
from syntaxlab.spec.settings import Spec
from syntaxlab.tasks.registry import TASKS


class OfRun(Spec):
    task: Literal[tuple(dict.fromkeys(task.name for task in TASKS))]  # type: ignore[valid-type]


MODEL_SPECS: tuple[type[Model], ...] = (*MODELS.values(), Pretrained)
RUN_SPECS: tuple[type[Spec], ...] = (OfRun, *SOURCES.values(), *TASKS, *MODEL_SPECS, Recipe)
RUN_KEYS = frozenset(name for spec in RUN_SPECS for name in spec.settings())
