from types import SimpleNamespace

import pytest
import yaml

from syntaxlab.bench import time_to_loss
from syntaxlab.store.home import HOME


class Steady:
    """A learner whose loss falls by `fall` in each second."""

    def __init__(self, fall):
        self.fall, self.seconds, self.loss = fall, 0, 100
        self.trainer = SimpleNamespace(passes=0, progress=SimpleNamespace(step=0))

    def advance(self):
        self.seconds += 1
        self.loss -= self.fall


@pytest.mark.parametrize(
    ("fall", "speedup", "is_bound"), [(20, 0.5, False), (1, 10, False), (0, 30, True)]
)
def test_a_race_gives_the_ratio_of_the_times_or_says_that_it_is_a_bound(fall, speedup, is_bound):
    result = time_to_loss.race(Steady(10), Steady(fall), 60)
    assert (result["speedup"], "lower bound" in result["note"]) == (speedup, is_bound)


@pytest.mark.parametrize(
    ("name", "timed"),
    [("attention64", time_to_loss.OUR_ATTENTION), ("cnn128", time_to_loss.OUR_CNN)],
)
def test_the_timed_recipes_are_the_presets(name, timed):
    preset = yaml.safe_load((HOME / "workflow/presets/cagnetta2024.yaml").read_text())
    width, recipe = timed
    expected = {"width": width, **recipe.model_dump(include={"optimizer", "lr", "batch"})}
    assert expected.items() <= preset["models"][name].items()
