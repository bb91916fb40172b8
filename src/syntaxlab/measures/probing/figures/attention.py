"""The figure `attention`: a transformer's attention maps, as in Fig. 8 of Wei 2026."""

from syntaxlab.measures.probing.tables import locality_score
from syntaxlab.report.figures.series import (
    first_run,
)
from syntaxlab.report.figures.style import (
    Captioned,
    literal,
    panels,
)
from syntaxlab.report.results import Results


def attention(results: Results) -> Captioned:
    """Draw the first trained model's attention map for each layer and example string."""
    frame = first_run(results, results["attention"])
    maps = list(frame.sort_values("layer", kind="stable").groupby(["layer", "probe"], sort=False))
    figure, axes = panels(len(maps), frame["probe"].nunique(), (2.3, 2.6))
    for ax, ((layer, probe), cells) in zip(axes, maps, strict=True):
        tokens = [literal(token) for token in cells["string"].iloc[0].split()]
        weights = cells.pivot(index="query", columns="key", values="weight") * len(tokens)
        image = ax.imshow(weights, vmin=0, vmax=4, cmap="viridis")
        size = min(8.0, 135 / len(tokens))
        ax.set_xticks(range(len(tokens)), tokens, fontsize=size, rotation=90 * (len(tokens) > 12))
        ax.set_yticks(range(len(tokens)), tokens, fontsize=size)
        ax.set(xlabel="Key", ylabel="Query")
        ax.set_title(f"Layer {layer}, {probe}\nlocality {locality_score(cells):.2f}")
        ax.tick_params(length=0)
    label = "Attention, relative to uniform"
    figure.colorbar(image, ax=axes, label=label, shrink=0.7, extend="max", pad=0.015)
    return Captioned(
        figure,
        "Attention of the first run, averaged over heads. Local attention would be a band on the "
        "diagonal, and a sink a bright column. Locality is the mean distance from query to key "
        "over the length: 0 for diagonal attention, and about 1/3 for uniform.",
    )
