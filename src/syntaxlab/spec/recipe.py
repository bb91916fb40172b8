"""The settings of training. The defaults are Wei 2026's, and a task or a model may change them."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field

from syntaxlab.errors import InputError
from syntaxlab.spec.settings import Count, Derived, Seed, Spec, Step, setting
from syntaxlab.store import Record


class Recipe(Spec):
    name = "training"

    steps: Annotated[Count, setting("The most updates")] = 2000
    batch: Annotated[
        Annotated[int, Field(ge=1, le=2**20)] | Literal["auto"],
        setting("Examples in a step. `auto` is P/32, within 32 to 512."),
    ] = 64
    optimizer: Annotated[
        Literal["adam", "sgd", "muon"],
        setting(
            "`adam`; `sgd`, with momentum 0.9; or `muon`, with Adam at 0.15 of the rate on "
            "embeddings, biases and readouts"
        ),
    ] = "adam"
    lr: Annotated[float, setting("The learning rate", gt=0)] = 1e-3
    warmup: Annotated[Step, setting("Steps of linear warm-up")] = 0
    decay: Annotated[bool, setting("A cosine decay of the rate to 0")] = False
    decay_power: Annotated[
        float,
        setting(
            "The decay follows the share of steps taken, to this power. Above 1 it comes late.",
            gt=0,
        ),
    ] = 1.0
    weight_decay: Annotated[float, setting("With Muon, only its matrices decay", ge=0)] = 0.0
    clip: Annotated[Annotated[float, Field(gt=0)] | None, setting("The largest gradient norm")] = (
        1.0
    )
    average: Annotated[
        float, setting("Keep a moving average of the weights, with this decay", ge=0, lt=1)
    ] = 0.0
    select: Annotated[
        Literal["last", "best"],
        setting("The weights to keep: `last`, or `best` by validation loss"),
    ] = "last"
    patience: Annotated[
        Count | None,
        setting(
            "Stop after this many checks with no gain. Each is a quarter further than the last."
        ),
    ] = None
    snapshots: Annotated[
        tuple[Step, ...],
        AfterValidator(lambda steps: tuple(sorted(set(steps)))),
        setting("Steps at which to save weights. This list is no axis."),
    ] = ()
    parameter_budget: Annotated[
        Count | None,
        setting("In place of `width`: the greatest width that has at most so many parameters"),
    ] = None
    weight_seed: Annotated[Seed, setting("Of the first weights, and of the order of examples")] = 0
    in_order: Annotated[bool, Derived()] = True  # examples are fresh, and read once

    def changes(self) -> Record:
        """The settings that it was given."""
        return {name: value for name, value in vars(self).items() if name in self.model_fields_set}

    def for_sample(self, size: int, fresh: bool) -> Self:
        if self.snapshots and self.snapshots[-1] > self.steps:
            raise InputError(
                f"snapshots has {self.snapshots[-1]}, but there are {self.steps} steps."
            )
        batch = min(512, max(32, size // 32)) if self.batch == "auto" else self.batch
        return self.replace(batch=min(batch, size), in_order=fresh)
