"""Logs a run's progress now and then. No result depends on this file, so it is in no hash."""

import logging
import time
from statistics import fmean

from syntaxlab.numerics.durations import in_words
from syntaxlab.training.loop import Trainer

FIRST_SECONDS, LATER_SECONDS = 5, 10
_log = logging.getLogger(__name__)


class Reporter:
    """A logger of one run's step, recent loss and remaining time."""

    def __init__(self, name: str, trainer: Trainer) -> None:
        self._name, self._trainer = name, trainer
        #: The time and the step from which the speed is measured, once a first step has ended.
        self._since: tuple[float, int] | None = None
        self._due = 0.0
        if trainer.progress.step:
            _log.info("%s: resuming at step %d", name, trainer.progress.step)

    def after_step(self) -> None:
        """Log the training step, recent loss and time left, at most once every few seconds."""
        progress, steps, now = self._trainer.progress, self._trainer.last_step, time.monotonic()
        if self._since is None:  # the first step may compile a kernel, so it is not timed
            self._since, self._due = (now, progress.step), now + FIRST_SECONDS
        then, step = self._since
        if now < self._due or progress.step == step:
            return
        left = (now - then) / (progress.step - step) * (steps - progress.step)
        loss = fmean(progress.recent[-50:] or [progress.log[-1]["train_loss"]])
        _log.info(
            f"{self._name}: step {progress.step} of {steps}, loss {loss:.4g}, "
            f"{'at most' if self._trainer.recipe.patience else 'about'} {in_words(left)} left"
        )
        self._since, self._due = (now, progress.step), now + LATER_SECONDS
