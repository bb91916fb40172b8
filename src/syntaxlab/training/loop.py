"""The training loop.

Every random draw of a step derives from the seed and the step's number. So a checkpoint needs no
generator state, and a resumed run equals an uninterrupted one.
"""

import copy
import math
from dataclasses import asdict, dataclass, field
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, nn

from syntaxlab.numerics.devices import device_of
from syntaxlab.numerics.rng import derive
from syntaxlab.spec.recipe import Recipe
from syntaxlab.store import Record
from syntaxlab.tasks.examples import Dataset, Examples
from syntaxlab.training.schedules import batch_rows, last_step, rate_factor, validation_steps
from syntaxlab.usercode.global_random import seed_globals
from syntaxlab.usercode.loading import load

Tensors = dict[str, Tensor]
LOGGED_EXAMPLES = 200  # validation examples that are scored when the scores only feed the log


class Objective(Protocol):
    """The interface through which the training loop gets a task's examples, loss and scores."""

    data: Dataset

    def check(self, model: nn.Module) -> None:
        """Raise `InputError` if the model does not suit the task, as when it sees future tokens."""

    def loss(self, model: nn.Module, rows: np.ndarray, device: torch.device) -> tuple[Tensor, int]:
        """Return the total loss on the training examples at indices `rows`, and its divisor.

        The divisor is the count by which to divide the total to get the mean loss.
        """

    def score(self, model: nn.Module, examples: Examples) -> dict[str, float]:
        """Return the model's `loss` and `accuracy` on the examples.

        Where the true distribution is known, also return `kl`, the model's KL divergence from it.
        """

    def test_summary(self, model: nn.Module) -> Record:
        """Return the model's scores on the whole test set, keyed by result column name."""


@dataclass
class Progress:
    """The training step, best validation loss and log so far, as saved in a checkpoint."""

    step: int = 0
    best_step: int = 0
    best_loss: float = math.inf
    checks_since_best: int = 0
    diverged: bool = False
    recent: list[float] = field(default_factory=list)  # training losses since the last check
    log: list[dict[str, float]] = field(default_factory=list)


class Trainer:
    """The state of one model's training, which advances by one update at each `step()`."""

    def __init__(self, model: nn.Module, objective: Objective, recipe: Recipe) -> None:
        self.model, self.objective, self.recipe = model, objective, recipe
        #: What is validated and kept: a moving average of the weights, or the weights themselves.
        self.result = copy.deepcopy(model) if recipe.average else model
        self.optimizers = load(Recipe.optimizer_targets[recipe.optimizer])(model, recipe)
        self.progress, self.best = Progress(), Tensors()
        self._examples, self._device = len(objective.data.splits["train"]), device_of(model)
        self.last_step = last_step(recipe, self._examples)
        self.validation_steps = validation_steps(self.last_step)
        self._parameters, self._averages = list(model.parameters()), list(self.result.parameters())
        self._validation = objective.data.splits["validation"]
        if recipe.select == "last" and recipe.patience is None:
            self._validation = self._validation.first(LOGGED_EXAMPLES)
        self._untrained = (
            self.weights() if recipe.select == "best" and recipe.keep_untrained else {}
        )

    @property
    def stopped_by(self) -> str | None:
        """Return why training stopped, or None if it is still going or has diverged.

        The reason is "steps" (the step limit), "data" (no examples left) or "patience" (early
        stopping).
        """
        progress, recipe = self.progress, self.recipe
        if progress.diverged:
            return None
        if progress.step >= self.last_step:
            return "steps" if self.last_step == recipe.steps else "data"
        stalled = recipe.patience is not None and progress.checks_since_best >= recipe.patience
        return "patience" if stalled else None

    @property
    def finished(self) -> bool:
        return self.progress.diverged or self.stopped_by is not None

    @property
    def passes(self) -> float:
        """Return the number of epochs trained so far, which may be fractional."""
        passes = self.progress.step * int(self.recipe.batch) / self._examples
        return min(passes, 1.0) if self.recipe.in_order else passes

    def _batch_loss(self, step: int) -> Tensor:
        """Seed the global generators for this step, and return the mean loss on its batch."""
        seed = derive(self.recipe.weight_seed, "step", step)
        torch.default_generator.manual_seed(seed)
        seed_globals(seed)
        if self._device.type == "cuda":
            torch.cuda.manual_seed(seed)
        if not self.model.training:
            self.model.train()
        rows = batch_rows(self.recipe, self._examples, step)
        total, count = self.objective.loss(self.model, rows, self._device)
        return total / count

    def step(self) -> None:
        """Take one optimisation step, and then score the validation set if that is scheduled."""
        progress, recipe = self.progress, self.recipe
        loss = self._batch_loss(progress.step)
        if not math.isfinite(value := loss.item()):
            progress.diverged = True
            return
        for parameter in self._parameters:
            parameter.grad = None
        loss.backward()
        if recipe.clip:
            nn.utils.clip_grad_norm_(self._parameters, recipe.clip, foreach=True)
        factor = rate_factor(recipe, progress.step, self.last_step)
        for optimizer in self.optimizers:
            for group in optimizer.param_groups:
                group["lr"] = optimizer.defaults["lr"] * factor
            optimizer.step()
        progress.step += 1
        progress.recent.append(value)
        if recipe.average:
            self._update_average()
        if progress.step in self.validation_steps:
            self._validate()

    @torch.no_grad()
    def _update_average(self) -> None:
        """Update the exponential moving average of the weights.

        Early in training a lower decay rate is used, so that the average covers roughly the latest
        tenth of the steps taken so far.
        """
        keep = min(self.recipe.average, self.progress.step / (self.progress.step + 9))
        for average, parameter in zip(self._averages, self._parameters, strict=True):
            average.lerp_(parameter, 1 - keep)

    def _result_with_buffers(self) -> nn.Module:
        """Return the model to evaluate: the weight-averaged copy, or else the trained model.

        The copy's buffers, such as batch-norm statistics, are first updated from the trained model.
        """
        if self.result is not self.model:
            for mine, theirs in zip(self.result.buffers(), self.model.buffers(), strict=True):
                mine.copy_(theirs)
        return self.result

    def _validate(self) -> None:
        """Score the validation set, log the scores, and remember the weights if they are best."""
        progress = self.progress
        scores = self.objective.score(self._result_with_buffers(), self._validation)
        progress.log.append(
            {
                "step": progress.step,
                "train_loss": sum(progress.recent) / len(progress.recent),
                "validation_loss": scores["loss"],
                "validation_accuracy": scores["accuracy"],
                **({"validation_kl": scores["kl"]} if "kl" in scores else {}),
            }
        )
        progress.recent = []
        progress.diverged = not math.isfinite(scores["loss"])
        progress.checks_since_best += 1
        if scores["loss"] < progress.best_loss:
            progress.best_step, progress.best_loss = progress.step, scores["loss"]
            progress.checks_since_best, self.best = 0, self.weights()

    def weights(self) -> Tensors:
        """Return a copy of the present weights, or of their moving average if there is one."""
        state = self._result_with_buffers().state_dict()
        return {name: tensor.clone() for name, tensor in state.items()}

    def load_kept_weights(self) -> int:
        """Load the final choice of weights into the model, and return the step that they come from.

        They are the last weights, or with `recipe.select == "best"` those of lowest validation
        loss.
        """
        progress, step, weights = self.progress, self.progress.step, self.weights()
        if self.recipe.select == "best" and self.best:
            step, weights = progress.best_step, self.best
        if self._untrained and not progress.diverged:
            self.model.load_state_dict(self._untrained)
            if self.objective.score(self.model, self._validation)["loss"] < progress.best_loss:
                return 0
        self.model.load_state_dict(weights)
        return step

    def state(self) -> tuple[Tensors, Record]:
        """Return the tensors and the progress that a checkpoint stores."""
        groups = {
            "model": self.model.state_dict(),
            "result": self.result.state_dict(),
            "best": self.best,
        }
        for k, optimizer in enumerate(self.optimizers):
            for index, state in optimizer.state_dict()["state"].items():
                groups[f"optimizer.{k}.{index}"] = state
        tensors = {
            f"{group}/{name}": tensor
            for group, named in groups.items()
            for name, tensor in named.items()
        }
        return tensors, asdict(self.progress)

    def restore(self, tensors: Tensors, progress: Record) -> None:
        """Resume training from a checkpoint's tensors and progress, as returned by `state()`."""
        groups: dict[str, Tensors] = {}
        for key, tensor in tensors.items():
            group, _, name = key.partition("/")
            groups.setdefault(group, {})[name] = tensor
        self.result.load_state_dict(groups["result"])
        self.model.load_state_dict(groups["model"])
        self.best, self.progress = groups.get("best", {}), Progress(**progress)
        for k, optimizer in enumerate(self.optimizers):
            prefix = f"optimizer.{k}."
            own = (group for group in groups if group.startswith(prefix))
            state = {int(group.removeprefix(prefix)): groups[group] for group in own}
            optimizer.load_state_dict({**optimizer.state_dict(), "state": state})
