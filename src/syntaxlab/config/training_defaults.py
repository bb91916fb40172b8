"""How a run's training settings follow from its task, its model and the config."""

from syntaxlab.spec.base import Model, Task
from syntaxlab.spec.recipe import Recipe
from syntaxlab.store import Record


def recipe_of(task: Task, model: Model, given: Record) -> Recipe:
    """Return a run's recipe. The config's values override the model's, and those the task's."""
    return Recipe.of({**task.recipe.changes(), **model.recipe_for(task), **given})
