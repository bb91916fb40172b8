"""The built-in models."""

from typing import Annotated, ClassVar, Literal, Self

from syntaxlab.errors import InputError
from syntaxlab.spec.abilities import ATTENTION, GRID, LOGITS, POSITION_LOGITS, STATES, VERDICT
from syntaxlab.spec.base import MULTIPLY_ADD, Cost, Model, Task
from syntaxlab.spec.recipe import Recipe
from syntaxlab.spec.settings import Length, declared, setting
from syntaxlab.store import Record

MAX_NCA_LENGTH = 128  # in training, whose memory grows as the cube of the length

Width = Annotated[int, setting("Hidden units", ge=1, le=8192)]
Layers = Annotated[int, setting("Layers", ge=1, le=64)]
Heads = Annotated[int, setting("Attention heads, which must divide the width", ge=1, le=256)]
Noise = Annotated[
    float,
    setting("In training, the SD of uniform noise on every cell's logits, at every step", ge=0),
]
Floor = Annotated[
    float,
    setting(
        "A string's least loss in training. One that reaches it needs no backward pass.",
        ge=0,
        le=0.5,
    ),
]
Whiten = Annotated[bool, setting("Whiten the one-hot inputs")]


def _check_length(model: Model, task: Task, limit: int) -> None:
    if task.longest > limit:
        raise InputError(
            f"{task.source.label} has training strings of {task.longest} tokens, "
            f"and {model.name} trains on at most {limit}. Set max_length."
        )


class _Network(Model):
    width: Width = 64

    def forward_seconds(self, length: int) -> float:
        return MULTIPLY_ADD * 2 * self.width**2 * length

    def example_cost(self, length: int, batch: int) -> Cost:
        held = batch * length * (self.width * 200 + length * 64) + 800 * self.width**2
        return Cost(3 * self.forward_seconds(length), held / 1e6)


class _Layered(_Network):
    layers: Layers = 1

    def forward_seconds(self, length: int) -> float:
        return MULTIPLY_ADD * self.width * (12 * self.width + 10 * length) * self.layers * length


class _Attending(_Layered):
    heads: Heads = 8

    def check(self, task: Task) -> None:
        if self.width % self.heads:
            raise InputError(f"width = {self.width} is not a multiple of heads = {self.heads}.")


class _Automaton(_Network):
    offers: ClassVar = {VERDICT, GRID, STATES}

    kernel: Annotated[bool, setting("Use the fast kernel, and not plain PyTorch")] = True

    def check(self, task: Task) -> None:
        _check_length(self, task, MAX_NCA_LENGTH)

    @property
    def best_on_cpu(self) -> bool:
        return self.kernel


class Nca(_Automaton):
    name = "nca"
    target = "syntaxlab.models.nca.model:NCA"

    width: Width = 16
    channels: Annotated[
        int, setting("Numbers in a cell's state, in pairs", ge=2, le=16, multiple_of=2)
    ] = 2
    rollout: Annotated[
        Literal["paper", "long"],
        setting("Steps in training: `paper`, from 3 to max(6, 2L), or `long`, from L to 2L + 4"),
    ] = "paper"
    rollout_per: Annotated[
        Literal["string", "batch"], setting("Draw that number for each `string`, or each `batch`")
    ] = "string"
    padding: Annotated[
        Literal["zeros", "tokens"],
        setting(
            "Beyond a string, in training: `zeros`, or padding `tokens` up to the batch's length"
        ),
    ] = "zeros"
    noise: Noise = 0.0
    loss_floor: Floor = 0.0

    def _iteration_seconds(self, length: int) -> float:
        slowdown = 0.25 if self.kernel else 5.0
        return slowdown * MULTIPLY_ADD * 20 * max(self.width, 12) ** 2 * length**2

    def forward_seconds(self, length: int) -> float:
        return max(50, length) * self._iteration_seconds(length)

    def example_cost(self, length: int, batch: int) -> Cost:
        held = length**3 * self.width * 30 * (1 if self.kernel else 4 * batch)
        seconds = length * self._iteration_seconds(length) * (3 if self.padding == "tokens" else 1)
        return Cost(seconds, (held + 800 * self.width**2) / 1e6)


class Trellis(_Automaton):
    name = "trellis"
    target = "syntaxlab.models.nca.trellis:Trellis"

    channels: Annotated[int, setting("Numbers in a cell's state", ge=2, le=64)] = 16
    noise: Noise = 0.0
    loss_floor: Floor = 0.0

    def forward_seconds(self, length: int) -> float:
        return MULTIPLY_ADD * self.width * (self.width + 5 * self.channels) * length**2 / 2

    def example_cost(self, length: int, batch: int) -> Cost:
        held = batch * length**2 * (self.width + 5 * self.channels) * 8 + 800 * self.width**2
        return Cost((0.75 if self.kernel else 3) * self.forward_seconds(length), held / 1e6)


class Transformer(_Attending):
    name = "transformer"
    target = "syntaxlab.models.transformer:Transformer"
    offers: ClassVar = {VERDICT, LOGITS, POSITION_LOGITS, STATES, ATTENTION}

    layers: Layers = 2
    heads: Heads = 4
    positions: Annotated[Length, setting("Learned positions: the longest string it reads")] = 1024
    pooling: Annotated[
        Literal["mean", "max", "first", "last"] | None,
        setting(
            "What the output reads: the `mean` or `max` over tokens, the `first` or the `last`. "
            "By default the mean, or the last if causal."
        ),
    ] = None
    dropout: Annotated[float, setting("In each layer, in training", ge=0, lt=1)] = 0.0
    position_encoding: Annotated[
        Literal["none", "sinusoidal", "learned", "rotary", "alibi"] | None,
        setting(
            "`none`, `sinusoidal`, `learned`, `rotary` or `alibi`. By default rotary for "
            "`next_token`, and otherwise sinusoidal. Only learned positions limit the length."
        ),
    ] = None
    causal: Annotated[
        bool | None,
        setting("Attend only to the past, after a start mark. By default, where a loss needs it."),
    ] = None
    norm: Annotated[
        Literal["before", "after"] | None,
        setting("Normalise `before` or `after` each block. By default before if causal."),
    ] = None

    def resolved(self, task: Task) -> Self:
        causal = task.by_position if self.causal is None else self.causal
        usual_encoding = "rotary" if POSITION_LOGITS in task.needs else "sinusoidal"
        return self.replace(
            causal=causal,
            pooling=self.pooling or ("last" if causal else "mean"),
            position_encoding=self.position_encoding or usual_encoding,
            norm=self.norm or ("before" if causal else "after"),
        )

    def check(self, task: Task) -> None:
        super().check(task)
        if task.by_position and not self.causal:
            raise InputError("a loss at each position needs causal: true.")
        if self.causal and self.pooling == "first":
            raise InputError("a causal model's first position sees no token. Change pooling.")
        if self.position_encoding == "learned":
            _check_length(self, task, self.positions - bool(self.causal))


class _Recurrent(_Network):
    offers: ClassVar = {VERDICT, LOGITS, POSITION_LOGITS, STATES}
    recipe = Recipe(lr=5e-3)


class Lstm(_Recurrent, _Layered):
    name = "lstm"
    target = "syntaxlab.models.lstm:LSTM"

    width: Width = 48

    def recipe_for(self, task: Task) -> Record:
        return {"lr": 0.02} if POSITION_LOGITS in task.needs else super().recipe_for(task)


class Gru(Lstm):
    name = "gru"
    target = "syntaxlab.models.gru:GRU"


class Rnn(_Recurrent, _Layered):
    name = "rnn"
    target = "syntaxlab.models.rnn:RNN"
    recipe = Recipe(lr=2e-3)


class StackRnn(_Recurrent):
    name = "stack_rnn"
    target = "syntaxlab.models.stack_rnn:StackRNN"
    recipe = Recipe(lr=2e-3)

    stack_width: Annotated[int, setting("Units in a cell of the stack", ge=1, le=1024)] = 8

    def forward_seconds(self, length: int) -> float:
        return 2 * super().forward_seconds(length) + length * (
            1e-6 + 2e-9 * length * self.stack_width
        )


class Cnn(_Network):
    name = "cnn"
    target = "syntaxlab.models.tree:TreeCNN"
    offers: ClassVar = {LOGITS, STATES}
    recipe = Recipe(lr=0.1, steps=6000, clip=None)

    whiten: Whiten = True


class Lcn(Cnn):
    name = "lcn"
    target = "syntaxlab.models.tree:LocallyConnected"


class Mlp(Cnn):
    name = "mlp"
    target = "syntaxlab.models.tree:MLP"


class AttentionOnly(_Attending):
    name = "attention"
    target = "syntaxlab.models.attention:AttentionOnly"
    offers: ClassVar = {LOGITS}
    recipe = Recipe(lr=0.01, steps=4000, clip=None)

    layers: Layers = 3
    whiten: Whiten = True


class Encoder(_Attending):
    name = "encoder"
    target = "syntaxlab.models.encoder:Encoder"
    offers: ClassVar = {LOGITS}
    recipe = Recipe(
        optimizer="muon", lr=0.02, weight_decay=0.1, steps=3000, batch="auto", patience=3
    )

    expansion: Annotated[int, setting("The MLP's width, in widths", ge=1, le=64)] = 4


class NGram(Model):
    name = "ngram"
    target = "syntaxlab.models.ngram:NGram"
    offers: ClassVar = {LOGITS, POSITION_LOGITS}
    recipe = None

    order: Annotated[int, setting("For `next_token`: the longest n-gram to try", ge=1, le=64)] = 5


MODELS = {kind.name: kind for kind in declared(globals(), Model)}
