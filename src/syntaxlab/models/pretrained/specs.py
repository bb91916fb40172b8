"""The settings of a pretrained model, and the stand-ins for a study that has no source."""

from collections.abc import Callable
from typing import Annotated, ClassVar, NamedTuple, Self

from syntaxlab.errors import InputError
from syntaxlab.spec.abilities import POSITION_LOGITS, PRETRAINED, STATES
from syntaxlab.spec.base import Cost, Model, Source, Task
from syntaxlab.spec.recipe import Recipe
from syntaxlab.spec.settings import UNSTORED, Derived, Text, setting
from syntaxlab.tasks.next_token.specs import Reorders

PREFIX = "hf:"
PARAMETER = 2.7e-11  # seconds for each parameter, to read one token and predict the next
TOKENS_A_WORD = 1.15


class Checkpoint(NamedTuple):
    """What planning finds out about one revision of a model."""

    location: str  # its name on the hub, or the absolute path of its folder
    resolved_revision: str  # the hub's commit, or a hash of the folder's content
    has_start_token: bool
    parameters: int  # roughly, from the size of its files
    layers: int
    width: int


class Pretrained(Model):
    """A causal language model of Hugging Face's `transformers`, by its hub name or its folder."""

    name = f"{PREFIX}NAME"
    target = "syntaxlab.models.pretrained.loading:load_model"
    offers: ClassVar = {POSITION_LOGITS, STATES, PRETRAINED}
    recipe = None
    #: From a revision to its checkpoint. `pretrained_spec` sets it for each model of a config.
    find: ClassVar[Callable[[str | None], Checkpoint]]

    revision: Annotated[
        Text | None,
        setting("The branch, tag or commit of a pretrained model on the hub. The default is main."),
    ] = None
    start_token: Annotated[
        bool,
        setting(
            "Whether a pretrained model reads a start token before each sentence. Without one, "
            "the first subword token is not scored."
        ),
    ] = True
    location: Annotated[str, Derived()] = ""
    resolved_revision: Annotated[str, Derived()] = ""
    parameters: Annotated[int, Derived(), UNSTORED] = 0
    layers: Annotated[int, Derived(), UNSTORED] = 0
    width: Annotated[int, Derived(), UNSTORED] = 0

    def resolved(self, task: Task) -> Self:
        found = type(self).find(self.revision)._asdict()
        if not found.pop("has_start_token") and self.start_token:
            raise InputError(
                f"{PREFIX}{found['location']}: its tokenizer has neither a start token nor an end "
                "token to stand in for one. Set start_token: false."
            )
        return self.replace(**found)

    def forward_seconds(self, length: int) -> float:
        return PARAMETER * self.parameters * TOKENS_A_WORD * length

    def cost(self, task: Task, recipe: Recipe | None) -> Cost:
        """Estimate the time to load the model, and the memory to run it."""
        return Cost(3 + 5e-9 * self.parameters, 700 + 6e-6 * self.parameters)


def legal_words(alphabet: int) -> float:
    """Guess how many words a grammar allows at a position, each of which the model must read."""
    return min(alphabet, 2 * alphabet**0.5)


def pretrained_spec(find: Callable[[str | None], Checkpoint]) -> type[Pretrained]:
    """Create the settings class of one pretrained model, whose checkpoints `find` gives."""
    return type("Pretrained", (Pretrained,), {"find": staticmethod(find), "__module__": __name__})


class NoSource(Source):
    """The source of a study that only scores pretrained models on its tests. No job sees it."""

    name = "none"
    offers: ClassVar = set()

    label: Annotated[str, Derived(), UNSTORED] = "none"


class OnlyTests(Reorders):
    """The task of a study with `NoSource`. No job sees it."""

    name = "next_token"
    needs: ClassVar = {POSITION_LOGITS}

    source: Annotated[Source, Derived(), UNSTORED] = NoSource()
