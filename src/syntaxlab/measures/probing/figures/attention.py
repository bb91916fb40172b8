"""The figure `attention`: a transformer's attention maps, as in Fig. 8 of Wei 2026."""

import numpy as np
import pandas as pd

from syntaxlab.measures.probing.tables import locality_score
from syntaxlab.report.figures.heat_maps import colour_bar, label_tokens
from syntaxlab.report.figures.layout import columns_that_fit
from syntaxlab.report.figures.series import (
    first_run,
    run_in_words,
)
from syntaxlab.report.figures.style import (
    Captioned,
    panels,
)
from syntaxlab.report.results import Results


def attention(results: Results) -> Captioned:
    """Draw the first trained model's attention map for each layer and example string."""
    frame = first_run(results, results["attention"])
    probes, size = frame["probe"].nunique(), (2.3, 2.6)
    if columns_that_fit(probes, size[0]) == probes:
        frame, across = frame.sort_values("layer", kind="stable"), probes
    else:  # a row for each string, and not for each layer
        order = pd.factorize(frame["probe"])[0]
        frame, across = frame.iloc[np.lexsort([frame["layer"], order])], frame["layer"].nunique()
    maps = list(frame.groupby(["layer", "probe"], sort=False))
    figure, axes = panels(len(maps), across, size)
    label = "Attention, relative to uniform"
    for ax, ((layer, probe), cells) in zip(axes, maps, strict=True):
        tokens = cells["string"].iloc[0].split()
        weights = cells.pivot(index="query", columns="key", values="weight") * len(tokens)
        image = ax.imshow(weights, vmin=0, vmax=4, cmap="viridis")
        label_tokens(image, tokens, label)
        ax.set(xlabel="Key", ylabel="Query")
        ax.set_title(f"Layer {layer}, {probe}\nlocality {locality_score(cells):.2f}")
    colour_bar(figure, image, axes, label, extend="max")
    return Captioned(
        figure,
        f"Attention of {run_in_words(frame)}, averaged over heads. Local attention would be a band "
        "on the diagonal, and a sink a bright column. Locality is the mean distance from query to "
        "key over the length: 0 for diagonal attention, and about 1/3 for uniform.",
    )
