"""The settings of training. The defaults are Wei 2026's, and a task or a model may change them."""

import math
from typing import Annotated, ClassVar, Literal, Self

from pydantic import AfterValidator, Field

from syntaxlab.errors import InputError
from syntaxlab.spec.settings import Count, Derived, Seed, Spec, Step, setting
from syntaxlab.store import Record

LARGEST_AUTO_BATCH = 512


class Recipe(Spec):
    """How a network is trained: its optimiser, its schedule, and which weights are kept."""

    name = "training"
    #: Each takes a model and a recipe, and returns a list of torch optimisers.
    optimizer_targets: ClassVar[dict[str, str]] = {
        "adam": "syntaxlab.training.adam:optimizers",
        "sgd": "syntaxlab.training.sgd:optimizers",
        "muon": "syntaxlab.training.muon:optimizers",
    }

    steps: Annotated[
        Step, setting("The largest number of weight updates. With 0, the model is only measured.")
    ] = 2000
    batch: Annotated[
        Annotated[int, Field(ge=1, le=2**20)] | Literal["auto"],
        setting("The number of examples in a step. `auto` is P/32, kept between 32 and 512."),
    ] = 64
    optimizer: Annotated[
        Literal["adam", "sgd", "muon"],
        setting(
            "The optimiser: `adam`, `sgd` with momentum 0.9, or `muon`. Muon updates only weight "
            "matrices, and leaves the other parameters to Adam at 0.15 times the learning rate."
        ),
    ] = "adam"
    lr: Annotated[float, setting("The learning rate", gt=0)] = 1e-3
    warmup: Annotated[
        Step, setting("The number of steps over which the learning rate rises linearly to `lr`")
    ] = 0
    decay: Annotated[bool, setting("Whether the learning rate decays to 0 along a cosine")] = False
    decay_power: Annotated[
        float,
        setting(
            "The cosine decay follows the share of steps taken, raised to this power. A power "
            "above 1 delays the decay, and a power below 1 brings it forward.",
            gt=0,
        ),
    ] = 1.0
    weight_decay: Annotated[
        float, setting("The strength of weight decay. With Muon, only matrices decay.", ge=0)
    ] = 0.0
    clip: Annotated[
        Annotated[float, Field(gt=0)] | None,
        setting("The norm to which gradients are clipped, or null for no clipping"),
    ] = 1.0
    average: Annotated[
        float,
        setting(
            "The decay of a moving average of the weights, which is validated and kept in their "
            "place. With 0 there is no average.",
            ge=0,
            lt=1,
        ),
    ] = 0.0
    select: Annotated[
        Literal["auto", "last", "best"],
        setting(
            "Which weights a run keeps: the `last`, or the `best` by validation loss. `auto` keeps "
            "the best whenever training takes more than one pass (epoch) over its examples."
        ),
    ] = "auto"
    keep_untrained: Annotated[
        bool,
        setting(
            "Whether a run that keeps its best weights keeps the untrained ones, with `step_kept` "
            "0, if their validation loss is lower than that of every checkpoint"
        ),
    ] = True
    patience: Annotated[
        Count | None,
        setting(
            "Early stopping: training ends after this many validations in a row with no lower "
            "loss. Validation runs at steps that grow by 25% each time."
        ),
    ] = None
    snapshots: Annotated[
        tuple[Step, ...],
        AfterValidator(lambda steps: tuple(sorted(set(steps)))),
        setting(
            "The steps at which one run saves a checkpoint of its weights. It is not swept. By "
            "default there are none, unless the study asks for `kl_by_rule`."
        ),
    ] = ()
    parameter_budget: Annotated[
        Count | None,
        setting(
            "A number of parameters, given in place of `width`. The model gets the greatest width "
            "that stays within it."
        ),
    ] = None
    weight_seed: Annotated[
        Seed, setting("The seed of the initial weights and of the order of training examples")
    ] = 0
    in_order: Annotated[bool, Derived()] = True  # examples are fresh, and each is read once

    def changes(self) -> Record:
        """Return the settings that were given to this recipe, leaving out the defaults."""
        return {name: value for name, value in vars(self).items() if name in self.model_fields_set}

    def steps_on(self, size: int) -> int:
        """Return the most steps that training can take on a training set of `size` examples.

        It is `steps`, or fewer if each example is read only once and the examples run out first.
        """
        return min(self.steps, math.ceil(size / int(self.batch))) if self.in_order else self.steps

    def likely_steps(self, size: int) -> float:
        """Estimate the steps that training takes on `size` examples, allowing for early stopping.

        The validation loss is typically lowest after 100 steps and 20 epochs. Each of the
        `patience` validations that follow comes 25% later than the one before.
        """
        if self.patience is None:
            return self.steps_on(size)
        best = 100 + 20 * size / int(self.batch)
        return min(self.steps_on(size), best * 1.25 ** min(self.patience, 100))

    def with_snapshots(self, size: int) -> Self:
        """Return these training settings with `snapshots`, the steps at which weights are saved.

        If the user listed steps, they are kept. Otherwise the steps are 0, 8, 12, 18 and so on,
        growing by a factor of about 1.5, and end with the last step of training. `size` is the
        number of training examples, which may limit the number of steps.
        """
        steps, last = [0], self.steps_on(size)
        while steps[-1] < last:
            step = max(8, round(1.5 * steps[-1]))
            steps.append(step if 1.2 * step < last else last)
        return self.replace(snapshots=self.snapshots or tuple(steps))

    def for_sample(self, size: int, fresh: bool) -> Self:
        """Return these training settings adapted to a training set of `size` examples.

        A batch size of "auto" becomes a number, and no batch is larger than `size`. `select` says
        which weights to keep. If it is "auto", it becomes "best" (by validation loss) when examples
        are read more than once, and otherwise "last". With `fresh`, each example is read only once.
        """
        usual_batch = min(LARGEST_AUTO_BATCH, max(32, size // 32))
        batch = min(size, usual_batch if self.batch == "auto" else self.batch)
        rereads = not fresh and self.steps * batch > size
        select = self.select if self.select != "auto" else "best" if rereads else "last"
        recipe = self.replace(batch=batch, in_order=fresh, select=select)
        if self.snapshots and self.snapshots[-1] > (steps := recipe.steps_on(size)):
            raise InputError(f"snapshots has {self.snapshots[-1]}, but there are {steps} steps.")
        return recipe
