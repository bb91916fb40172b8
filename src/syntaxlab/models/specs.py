"""The settings, default training recipes and cost estimates of the built-in models."""

from typing import Annotated, ClassVar, Literal, Self

from syntaxlab.errors import InputError
from syntaxlab.sources.hierarchy import shape_of
from syntaxlab.spec.abilities import (
    ATTENTION,
    GRID,
    GROUPS,
    LOGITS,
    POSITION_LOGITS,
    STATES,
    TREE,
    VERDICT,
)
from syntaxlab.spec.base import MULTIPLY_ADD, Cost, Model, Task
from syntaxlab.spec.recipe import Recipe
from syntaxlab.spec.settings import Derived, Length, declared, setting
from syntaxlab.store import Record
from syntaxlab.tasks.last_token.specs import LastToken, RhmLastToken
from syntaxlab.theory.closed_forms import sample_complexity

MAX_NCA_LENGTH = 128  # the longest training string, since memory grows as the cube of the length

Width = Annotated[int, setting("The number of hidden units in a layer", ge=1, le=8192)]
Layers = Annotated[int, setting("The number of layers", ge=1, le=64)]
Heads = Annotated[
    int, setting("The number of attention heads, which must divide the width", ge=1, le=256)
]
Noise = Annotated[
    float,
    setting(
        "The standard deviation of the uniform noise that is added to every cell's logits "
        "at every step of a training rollout",
        ge=0,
    ),
]
Floor = Annotated[
    float,
    setting(
        "A training string whose loss is below this value gives no gradient, "
        "which saves its backward pass.",
        ge=0,
        le=0.5,
    ),
]
Whiten = Annotated[
    bool, setting("Whether one-hot inputs are shifted and scaled to mean 0 and norm 1")
]


def _check_length(model: Model, task: Task, limit: int) -> None:
    """Raise `InputError` if the task has training strings of more than `limit` tokens.

    `model` is the model that has this limit, and is named in the message.
    """
    if task.longest > limit:
        raise InputError(
            f"{task.source.label} has training strings of {task.longest} tokens, "
            f"and {model.name} trains on at most {limit}. Set max_length."
        )


class _Network(Model):
    """The base class for the settings of a neural network, which always include its width."""

    width: Width = 64

    def forward_seconds(self, length: int) -> float:
        return MULTIPLY_ADD * 2 * self.width**2 * length

    def example_cost(self, length: int, batch: int) -> Cost:
        held = batch * length * (self.width * 200 + length * 64) + 800 * self.width**2
        return Cost(3 * self.forward_seconds(length), held / 1e6)


class _Layered(_Network):
    """The base class for the settings of a network with a configurable number of layers."""

    layers: Layers = 1

    def forward_seconds(self, length: int) -> float:
        return MULTIPLY_ADD * self.width * (12 * self.width + 10 * length) * self.layers * length


class _Attending(_Layered):
    """The base class for the settings of a network with multi-head attention."""

    step_overhead = 4e-3

    heads: Heads = 8

    def check(self, task: Task) -> None:
        if self.width % self.heads:
            raise InputError(f"width = {self.width} is not a multiple of heads = {self.heads}.")


class _Automaton(_Network):
    """The base class for the settings of a neural cellular automaton (`Nca` or `Trellis`)."""

    offers: ClassVar = {VERDICT, GRID, STATES}

    kernel: Annotated[
        bool, setting("Whether a CPU runs the fast compiled kernel in place of plain PyTorch")
    ] = True

    def check(self, task: Task) -> None:
        _check_length(self, task, MAX_NCA_LENGTH)

    @property
    def best_on_cpu(self) -> bool:
        return self.kernel


class Nca(_Automaton):
    """The neural cellular automaton (NCA) of Wei 2026."""

    name = "nca"
    target = "syntaxlab.models.nca.model:NCA"

    width: Width = 16
    channels: Annotated[
        int,
        setting(
            "The number of values in a cell's state, which must be even", ge=2, le=16, multiple_of=2
        ),
    ] = 2
    rollout: Annotated[
        Literal["paper", "long"],
        setting(
            "The range from which the number of NCA steps is drawn in training, for a string of "
            "L tokens: `paper` is 3 to max(6, 2L), and `long` is L to 2L + 4."
        ),
    ] = "paper"
    rollout_per: Annotated[
        Literal["string", "batch"],
        setting("Whether training draws the number of NCA steps for each `string` or each `batch`"),
    ] = "string"
    padding: Annotated[
        Literal["zeros", "tokens"],
        setting(
            "What lies beyond a string's grid in training: `zeros`, or cells of padding `tokens` "
            "up to the length of the batch's longest string"
        ),
    ] = "zeros"
    noise: Noise = 0.0
    loss_floor: Floor = 0.0

    def _iteration_seconds(self, length: int) -> float:
        """Estimate the seconds that one step of the NCA takes on a string of this length."""
        slowdown = 0.25 if self.kernel else 5.0
        return slowdown * MULTIPLY_ADD * 20 * max(self.width, 12) ** 2 * length**2

    def forward_seconds(self, length: int) -> float:
        return max(50, length) * self._iteration_seconds(length)

    def example_cost(self, length: int, batch: int) -> Cost:
        held = length**3 * self.width * 30 * (1 if self.kernel else 4 * batch)
        seconds = length * self._iteration_seconds(length) * (3 if self.padding == "tokens" else 1)
        seconds *= 0.5 if self.loss_floor else 1  # most strings then need no backward pass
        return Cost(seconds, (held + 800 * self.width**2) / 1e6)


class Trellis(_Automaton):
    """The settings of a one-way neural cellular automaton (a trellis automaton).

    Each cell of its grid sees only the cell to its left and the one below.
    """

    name = "trellis"
    target = "syntaxlab.models.nca.trellis:Trellis"

    channels: Annotated[int, setting("The number of values in a cell's state", ge=2, le=64)] = 16
    noise: Noise = 0.0
    loss_floor: Floor = 0.0

    def forward_seconds(self, length: int) -> float:
        return MULTIPLY_ADD * self.width * (self.width + 5 * self.channels) * length**2 / 2

    def example_cost(self, length: int, batch: int) -> Cost:
        held = batch * length**2 * (self.width + 5 * self.channels) * 8 + 800 * self.width**2
        return Cost((0.75 if self.kernel else 3) * self.forward_seconds(length), held / 1e6)


class Transformer(_Attending):
    """A standard transformer, which is causal if the task predicts at every position."""

    name = "transformer"
    target = "syntaxlab.models.transformer:Transformer"
    offers: ClassVar = {VERDICT, LOGITS, POSITION_LOGITS, STATES, ATTENTION}

    layers: Layers = 2
    heads: Heads = 4
    positions: Annotated[
        Length, setting("The number of learned position embeddings, which limits a string's length")
    ] = 1024
    pooling: Annotated[
        Literal["mean", "max", "first", "last"] | None,
        setting(
            "How the positions are pooled for the output layer: their `mean` or `max`, or the "
            "`first` or `last` alone. The default is `last` in a causal model, and else `mean`."
        ),
    ] = None
    dropout: Annotated[
        float, setting("The dropout rate in each layer during training", ge=0, lt=1)
    ] = 0.0
    position_encoding: Annotated[
        Literal["none", "sinusoidal", "learned", "rotary", "alibi"] | None,
        setting(
            "The position encoding: `none`, `sinusoidal`, `learned`, `rotary` or `alibi`. "
            "The default is rotary for `next_token` and `transduction`, and otherwise sinusoidal. "
            "Only learned positions limit the length."
        ),
    ] = None
    causal: Annotated[
        bool | None,
        setting(
            "Whether each position attends only to itself and earlier ones, after a start token. "
            "By default it does so if a loss is taken at every position."
        ),
    ] = None
    norm: Annotated[
        Literal["before", "after"] | None,
        setting(
            "Whether layer normalisation comes `before` or `after` each block. "
            "The default is `before` in a causal model, and else `after`."
        ),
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
    """The base class for the settings of a recurrent network."""

    offers: ClassVar = {VERDICT, LOGITS, POSITION_LOGITS, STATES}
    recipe = Recipe(lr=5e-3)


class Lstm(_Recurrent, _Layered):
    """A long short-term memory network."""

    name = "lstm"
    target = "syntaxlab.models.lstm:LSTM"

    width: Width = 48

    def recipe_for(self, task: Task) -> Record:
        return {"lr": 0.02} if POSITION_LOGITS in task.needs else super().recipe_for(task)


class Gru(Lstm):
    """A network of gated recurrent units."""

    name = "gru"
    target = "syntaxlab.models.gru:GRU"


class Rnn(_Recurrent, _Layered):
    """A recurrent network with tanh units and no gates."""

    name = "rnn"
    target = "syntaxlab.models.rnn:RNN"
    recipe = Recipe(lr=2e-3)

    def forward_seconds(self, length: int) -> float:
        return MULTIPLY_ADD * 6 * self.width**2 * self.layers * length


class _WithMemory(_Recurrent):
    """The base class for the settings of a recurrent network with an external memory."""

    def _memory_floats(self, length: int) -> float:
        """Estimate how many floats of memory an average step updates, in a string this long."""
        raise NotImplementedError

    def forward_seconds(self, length: int) -> float:
        controller = 4e-7 + 1.2 * MULTIPLY_ADD * self.width**2
        return length * (controller + 2e-10 * self._memory_floats(length))

    def example_cost(self, length: int, batch: int) -> Cost:
        seconds, megabytes = super().example_cost(length, batch)
        history = length * self._memory_floats(length)  # floats, for each of four strings at once
        return Cost(seconds + 1e-9 * history, megabytes + 16e-6 * history)


class StackRnn(_WithMemory):
    """A recurrent network with a differentiable stack (Joulin & Mikolov 2015)."""

    name = "stack_rnn"
    target = "syntaxlab.models.stack_rnn:StackRNN"
    recipe = Recipe(lr=2e-3)

    stack_width: Annotated[
        int, setting("The number of units in each element of the stack", ge=1, le=1024)
    ] = 8

    def _memory_floats(self, length: int) -> float:
        return length / 4 * self.stack_width


class TapeRnn(_WithMemory):
    """A recurrent network with a differentiable tape (Delétang et al. 2023)."""

    name = "tape_rnn"
    target = "syntaxlab.models.tape_rnn:TapeRNN"
    recipe = Recipe(lr=1e-3)

    tape_width: Annotated[
        int, setting("The number of units in each cell of the tape", ge=1, le=1024)
    ] = 8

    def _memory_floats(self, length: int) -> float:
        return 2 * length * self.tape_width


class _FixedContext(_Network):
    """The base class for the settings of a network that maps a fixed-length input to one label."""

    offers: ClassVar = {LOGITS}

    #: Whether a mask is appended to the input, in the place of the token to predict.
    mask_last: Annotated[bool, Derived()] = False

    def resolved(self, task: Task) -> Self:
        return self.replace(mask_last=isinstance(task, LastToken))


class Cnn(_FixedContext):
    """The settings of Cagnetta & Wyart's tree-shaped convolutional network.

    Each layer merges neighbouring positions as one level of a Random Hierarchy Model's tree does.
    """

    name = "cnn"
    target = "syntaxlab.models.tree:TreeCNN"
    offers: ClassVar = {LOGITS, STATES}
    recipe = Recipe(lr=0.1, steps=6000, clip=None)

    whiten: Whiten = True

    def forward_seconds(self, length: int) -> float:
        return MULTIPLY_ADD * self.width * (0.3 * self.width + 20) * length


class Lcn(Cnn):
    """The settings of a locally connected network: a tree-shaped CNN without weight sharing."""

    name = "lcn"
    target = "syntaxlab.models.tree:LocallyConnected"


class Mlp(Cnn):
    """The settings of a fully connected network that is as deep as Cagnetta & Wyart's CNN."""

    name = "mlp"
    target = "syntaxlab.models.tree:MLP"


class AttentionOnly(_FixedContext, _Attending):
    """The attention-only transformer of Cagnetta & Wyart."""

    name = "attention"
    target = "syntaxlab.models.attention:AttentionOnly"
    recipe = Recipe(lr=0.01, steps=4000, clip=None)

    layers: Layers = 3
    whiten: Whiten = True

    def forward_seconds(self, length: int) -> float:
        """Estimate the time of a forward pass, whose last layer attends from one position only."""
        at_a_position = self.width * (0.8 * self.width + 150 + 10 * length)
        return MULTIPLY_ADD * at_a_position * (self.layers - 0.8) * (length + 1)


class Encoder(_FixedContext, _Attending):
    """A BERT-like transformer encoder, which predicts from its last position."""

    name = "encoder"
    target = "syntaxlab.models.encoder:Encoder"
    recipe = Recipe(
        optimizer="muon", lr=0.02, weight_decay=0.1, steps=3000, batch="auto", patience=3
    )

    expansion: Annotated[
        int, setting("The width of each block's MLP, as a multiple of `width`", ge=1, le=64)
    ] = 4
    embedding_scale: Annotated[
        float,
        setting(
            "The standard deviation of the initial embeddings of tokens and positions", gt=0, le=10
        ),
    ] = 1.0

    def forward_seconds(self, length: int) -> float:
        """Estimate the time of a forward pass, whose last layer works at one position only."""
        positions = (self.layers - 0.8) * (length + 1) + 1
        at_a_position = self.width * ((4 + 2 * self.expansion) * self.width + 10 * length)
        return 0.8 * MULTIPLY_ADD * at_a_position * positions


class NGram(Model):
    """An n-gram baseline with Kneser-Ney smoothing, which is fitted by counting."""

    name = "ngram"
    target = "syntaxlab.models.ngram:NGram"
    offers: ClassVar = {LOGITS, POSITION_LOGITS}
    recipe = None

    order: Annotated[
        int,
        setting(
            "The highest n-gram order that a language model tries on the validation set. The "
            "tasks `last_token` and `root` ignore it, and try every order up to the whole input.",
            ge=1,
            le=64,
        ),
    ] = 5
    #: Whether it is a language model, as opposed to predicting one label for each example.
    every_position: Annotated[bool, Derived()] = False

    def resolved(self, task: Task) -> Self:
        return self.replace(every_position=POSITION_LOGITS in task.needs)


class Grouping(Model):
    """The settings of the clustering learner of Cagnetta & Wyart's §4.1.

    It recovers a Random Hierarchy Model's hidden symbols by clustering the tuples of tokens that
    have similar correlations with a sentence's last token.
    """

    name = "grouping"
    target = "syntaxlab.models.grouping:Grouping"
    offers: ClassVar = {LOGITS, GROUPS}
    recipe = None

    def check(self, task: Task) -> None:
        if TREE not in task.source.offers:
            raise InputError(f"grouping cannot learn {task.source.label}. It needs {TREE}.")
        if not isinstance(task, RhmLastToken):
            raise InputError(f"grouping cannot learn the task {task.name}. Set task: last_token.")
        v, s = task.source.v, task.source.s
        if v >= 1 << 15 or (v + 1) ** s >= 1 << 63:
            raise InputError(
                f"v = {v} and s = {s} are past grouping's limits: v < 2^15, (v + 1)^s < 2^63."
            )

    def cost(self, task: Task, recipe: Recipe | None) -> Cost:
        """Estimate the time and memory needed to fit this clustering learner to `task`.

        Fitting counts tuples and runs k-means on the counts, at each level of the grammar's tree.
        """
        assert isinstance(task, RhmLastToken)
        shape = shape_of(task.source)
        v, s, m = shape.v, shape.s, shape.m
        seconds, megabytes = (
            0.2 + 4e-7 * task.size * task.longest,
            super().cost(task, recipe).megabytes,
        )
        for level in (level for level in range(1, shape.L) if 2 * s**level <= task.longest + 1):
            # Mistakes in the level below multiply the number of distinct tuples.
            is_noisy = level > 1 and task.size < sample_complexity(shape, level)
            tuples = min(v**s, v * m ** (s + 1)) if is_noisy else v * m
            counts = min(tuples, task.size * (s - 1)) * (s - 1) * v
            seconds += 0.15 + 5e-8 * counts * v
            megabytes += 5e-5 * counts
        return Cost(seconds, megabytes)


MODELS = {kind.name: kind for kind in declared(globals(), Model)}
