"""How a run's training settings follow from its task, its model and the config."""

from syntaxlab.spec.base import Model, Task
from syntaxlab.spec.recipe import Recipe
from syntaxlab.store import Record


def recipe_of(task: Task, model: Model, given: Record) -> Recipe:
    """Return the training settings for this model on this task.

    The values `given` in the config override the model's defaults, which override the task's.
    """
    return Recipe.of({**task.recipe.changes(), **model.recipe_for(task), **given})
