"""The training loop.

Every random draw of a step derives from the seed and the step's number. So a checkpoint needs no
generator state, and a resumed run equals an uninterrupted one.
"""

import copy
import functools
import math
from dataclasses import asdict, dataclass, field
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, nn

from syntaxlab.numerics.devices import device_of
from syntaxlab.numerics.rng import array_rng, derive
from syntaxlab.spec.recipe import Recipe
from syntaxlab.store import Record
from syntaxlab.tasks.examples import Dataset, Examples
from syntaxlab.training.optimizers import checks, optimizers, rate_factor

Tensors = dict[str, Tensor]
LOGGED_EXAMPLES = 200  # of the validation set, where checks decide nothing and only feed the log


class Objective(Protocol):
    """All that the loop knows of a task."""

    data: Dataset

    def check(self, model: nn.Module) -> None:
        """Raise `InputError` for a fault of the model that its steps would not show."""

    def loss(self, model: nn.Module, rows: np.ndarray, device: torch.device) -> tuple[Tensor, int]:
        """On these training examples, as a sum and a count."""

    def score(self, model: nn.Module, examples: Examples) -> dict[str, float]:
        """With `loss` and `accuracy`, and `kl` where the truth is known."""


@dataclass
class Progress:
    step: int = 0
    best_step: int = 0
    best_loss: float = math.inf
    checks_since_best: int = 0
    diverged: bool = False
    recent: list[float] = field(default_factory=list)  # training losses since the last check
    log: list[dict[str, float]] = field(default_factory=list)


@functools.lru_cache(maxsize=1)
def _shuffled(size: int, seed: int, epoch: int) -> np.ndarray:
    return array_rng(seed, "order", epoch).permutation(size)


def batch_rows(recipe: Recipe, size: int, step: int) -> np.ndarray:
    batch = int(recipe.batch)
    if recipe.in_order:
        return np.arange(step * batch, (step + 1) * batch)
    epoch, place = divmod(step, max(1, size // batch))
    order = _shuffled(size, recipe.weight_seed, epoch)
    return order[place * batch : (place + 1) * batch]


class Trainer:
    def __init__(self, model: nn.Module, objective: Objective, recipe: Recipe) -> None:
        self.model, self.objective, self.recipe = model, objective, recipe
        #: What is validated and kept: a moving average of the weights, or the weights themselves.
        self.result = copy.deepcopy(model) if recipe.average else model
        self.optimizers = optimizers(model, recipe)
        self.progress, self.best = Progress(), Tensors()
        self.checks, self._device = checks(recipe), device_of(model)
        self._parameters, self._averages = list(model.parameters()), list(self.result.parameters())
        self._validation = objective.data.splits["validation"]
        if recipe.select == "last" and recipe.patience is None:
            self._validation = self._validation.first(LOGGED_EXAMPLES)

    @property
    def finished(self) -> bool:
        progress, recipe = self.progress, self.recipe
        stalled = recipe.patience is not None and progress.checks_since_best >= recipe.patience
        return progress.diverged or stalled or progress.step >= recipe.steps

    def _loss(self, step: int) -> Tensor:
        seed = derive(self.recipe.weight_seed, "step", step)
        torch.default_generator.manual_seed(seed)
        if self._device.type == "cuda":
            torch.cuda.manual_seed(seed)
        if not self.model.training:
            self.model.train()
        rows = batch_rows(self.recipe, len(self.objective.data.splits["train"]), step)
        total, count = self.objective.loss(self.model, rows, self._device)
        return total / count

    def step(self) -> None:
        progress, recipe = self.progress, self.recipe
        loss = self._loss(progress.step)
        if not math.isfinite(value := loss.item()):
            progress.diverged = True
            return
        for parameter in self._parameters:
            parameter.grad = None
        loss.backward()
        if recipe.clip:
            nn.utils.clip_grad_norm_(self._parameters, recipe.clip, foreach=True)
        for optimizer in self.optimizers:
            for group in optimizer.param_groups:
                group["lr"] = optimizer.defaults["lr"] * rate_factor(recipe, progress.step)
            optimizer.step()
        progress.step += 1
        progress.recent.append(value)
        if recipe.average:
            self._average()
        if progress.step in self.checks:
            self._check()

    @torch.no_grad()
    def _average(self) -> None:
        """Early on, the window is the last tenth or so of the steps taken."""
        keep = min(self.recipe.average, self.progress.step / (self.progress.step + 9))
        for average, parameter in zip(self._averages, self._parameters, strict=True):
            average.lerp_(parameter, 1 - keep)

    def _settled_result(self) -> nn.Module:
        if self.result is not self.model:
            for mine, theirs in zip(self.result.buffers(), self.model.buffers(), strict=True):
                mine.copy_(theirs)
        return self.result

    def _check(self) -> None:
        progress = self.progress
        scores = self.objective.score(self._settled_result(), self._validation)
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
        state = self._settled_result().state_dict()
        return {name: tensor.clone() for name, tensor in state.items()}

    def selected(self) -> tuple[int, Tensors]:
        """The step and the weights that the recipe keeps."""
        if self.recipe.select == "best" and self.best:
            return self.progress.best_step, self.best
        return self.progress.step, self.weights()

    def state(self) -> tuple[Tensors, Record]:
        """Everything that `restore` needs."""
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
