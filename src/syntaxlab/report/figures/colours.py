"""The colours of series. A model has the same colour in every figure.

The palette is Okabe & Ito's, extended with some of Paul Tol's, and ordered values get shades
of viridis. All three suit colour-blind readers.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import cycle, islice
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.colors import to_hex, to_rgb

from syntaxlab.report.figures.context import current

COLOURS = (
    "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#332288", "#882255",
    "#999933", "#8C510A", "#44AA99", "#AA4499", "#117733", "#661100", "#000000", "#999999",
)  # fmt: skip
MARKERS = "osD^v<>P"
GREY = "#666666"
#: These take the palette's colours in this order, whichever of them a config has.
_BUILT_IN_MODELS = (
    "nca", "transformer", "lstm", "rnn", "ngram", "gru", "stack_rnn", "cnn", "mlp", "encoder",
    "lcn", "attention", "grouping", "tape_rnn",
)  # fmt: skip


def _palette() -> list[str]:
    if not current().has_own_colours:
        return list(COLOURS)
    return [to_hex(each) for each in mpl.rcParams["axes.prop_cycle"].by_key()["color"]]


def _places(models: Iterable[str]) -> dict[str, int]:
    """Return the place in the palette of each of these models, and of the config's others."""
    names = dict.fromkeys([*current().models, *models])
    fixed = () if current().has_own_colours else _BUILT_IN_MODELS
    places = {name: fixed.index(name) for name in names if name in fixed}
    free = (k for k in range(len(names) + len(fixed)) if k not in places.values())
    return places | dict(zip([name for name in names if name not in places], free, strict=False))


def _marker(place: int) -> str:
    """Return a marker, such that two places with the same colour have different ones."""
    return MARKERS[(place + place // len(_palette())) % len(MARKERS)]


def distinct_looks(count: int, models: Iterable[str] = ()) -> list[tuple[str, str]]:
    """Return a colour and a marker for each of `count` series that do not stand for models.

    The colours of `models` and of the config's others come last, so that such a series is not
    mistaken for one of them.
    """
    palette, places = _palette(), _places(models)
    taken = () if current().has_own_colours else places.values()
    order = sorted(range(len(palette)), key=lambda k: k in taken)
    return [(palette[k], _marker(n)) for n, k in enumerate(islice(cycle(order), count))]


def _tint(colour: str, share: float) -> str:
    """Return a colour moved towards black if it is light, and otherwise towards white."""
    rgb = np.array(to_rgb(colour))
    is_light = rgb @ (0.3, 0.6, 0.1) > 0.55
    return to_hex(tuple(rgb - share * rgb if is_light else rgb + 0.8 * share * (1 - rgb)))


def model_looks(models: Sequence[str]) -> list[tuple[str, str]]:
    """Return a colour and a marker for each series, given the model that each is of.

    Further series of a model get tints of its colour, and other markers. If all the series
    are of one model, they differ only in their settings, and get colours of their own.
    """
    counts, seen = Counter(models), Counter[str]()
    if len(counts) == 1 and len(models) > 1:
        return distinct_looks(len(models), models)
    palette, places, looks = _palette(), _places(models), []
    for model in models:
        tint = _tint(palette[places[model] % len(palette)], seen[model] / counts[model])
        looks.append((tint, _marker(seen[model] if max(counts.values()) > 1 else places[model])))
        seen[model] += 1
    return looks


def shades(values: Iterable[Any]) -> dict[Any, Any]:
    """Return a colour for each distinct value, from dark for the least to light for the greatest.

    If the user's style has enough colours of its own, they are used in order instead.
    """
    ordered = sorted(set(values))
    if current().has_own_colours and len(ordered) <= len(_palette()):
        return dict(zip(ordered, _palette(), strict=False))
    colours = mpl.colormaps[mpl.rcParams["image.cmap"]](np.linspace(0, 0.88, len(ordered)))
    return dict(zip(ordered, map(to_hex, colours), strict=True))
