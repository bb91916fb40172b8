"""The width, the style, the colours and the caption that the writer gives any figure."""

import re

import matplotlib as mpl
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import seaborn as sns
from drawn import finished, maker, painted_texts, results_for
from factory import plan_of
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from PIL import Image

from syntaxlab.config.artifacts import FIGURES
from syntaxlab.config.figures import read_style
from syntaxlab.errors import InputError
from syntaxlab.report.figures.colours import model_looks
from syntaxlab.report.figures.numbers import describe, numbers_of
from syntaxlab.report.figures.style import Captioned, panels
from syntaxlab.report.figures.writer import _draw, save, styled
from syntaxlab.store.parquet import read_table

CURVES = FIGURES["learning_curves"]
STUDY = "studies: {mine: {source: anbn, model: rnn, makes: training_curves}}\n"


def one_line():
    figure, (ax,) = panels(1)
    ax.plot([1, 2], [3, 4.5])
    ax.set(xlabel="Cost in \\$", ylabel="Height")
    return Captioned(figure, "A line.")


def users_figure():
    (figure := Figure((8, 4))).subplots().plot([1, 2], [3, 4.5])
    return Captioned(figure, "A line.")


@pytest.mark.parametrize(("draw", "width"), [(one_line, 3.25), (users_figure, 3.487)])
def test_the_files_have_exactly_the_width_even_if_the_style_would_trim_them(tmp_path, draw, width):
    png, pdf, numbers = files = [tmp_path / f"f.{kind}" for kind in ("png", "pdf", "parquet")]
    save(draw, files, width=width, style={"savefig.bbox": "tight"})
    with Image.open(png) as image:
        assert image.width == round(300 * width)
        assert image.width / image.info["dpi"][0] == pytest.approx(width, abs=1e-3)
    points = re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", pdf.read_bytes())[1]
    assert float(points) == pytest.approx(72 * width)
    table, metadata = read_table(numbers)
    assert table.to_pandas().to_numpy().tolist() == [[1, 3], [2, 4.5]]
    assert metadata["caption"] == "A line."


def test_a_style_sets_the_fonts_and_the_colours():
    style = {"font.size": "14", "font.family": "serif", "axes.prop_cycle": "cycler(color='rb')"}
    results = results_for(CURVES, models=["gru", "lstm"])
    with styled(style=style, models=["lstm", "gru"]):
        figure, _ = maker(CURVES, results)()
        texts = painted_texts(figure)
    colours = {line.get_label(): to_hex(line.get_color()) for line in figure.axes[0].lines}
    assert (colours["lstm"], colours["gru"]) == ("#ff0000", "#0000ff")
    assert min(text.get_fontsize() for text in texts) > 11
    assert {text.get_fontname() for text in texts} == {"DejaVu Serif"}


def test_a_style_file_is_read_as_matplotlib_reads_it_and_is_in_the_stamp_of_figures(tmp_path):
    lines = (
        "# mine",
        "",
        'axes.edgecolor : "#112233"  # dark',
        "font.size: 9",
        "lines.color: 0072B2",
    )
    (path := tmp_path / "my.mplstyle").write_text("\n".join(lines))
    theirs = mpl.rc_params_from_file(path, use_default_template=False)
    assert dict(mpl.RcParams(read_style(path))) == dict(theirs)
    before = plan_of(tmp_path, STUDY + "style: my.mplstyle").publications
    path.write_text("font.size: 10")
    after = plan_of(tmp_path, STUDY + "style: my.mplstyle").publications
    changed = {name for name in before if before[name].stamp != after[name].stamp}
    assert changed == {"figures/training_curves", "report"}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("font.sise: 9", "Did you mean 'font.size'"),
        ("font.size: large-ish", "font.size cannot be 'large-ish'"),
        ("font.size 9", "expected a setting and its value"),
        ("axes.edgecolor: #112233", "Put a colour in quotes"),
        ("axes.prop_cycle: cycler(", "axes.prop_cycle cannot be"),
        ("text.usetex: True", "would be misread"),
    ],
)
def test_a_bad_line_of_a_style_file_is_refused_by_its_number(tmp_path, line, cause):
    (tmp_path / "my.mplstyle").write_text(f"# mine\naxes.grid: True\n{line}\n")
    with pytest.raises(InputError, match=rf"style: .*my.mplstyle, line 3: .*{cause}"):
        plan_of(tmp_path, STUDY + "style: my.mplstyle")


def test_a_models_colour_does_not_depend_on_the_models_beside_it():
    models = ["mine", "lstm", "yours", "nca", "transformer"]
    with styled(models=models):
        together = dict(zip(models, model_looks(models), strict=True))
        assert model_looks(["yours", "lstm"]) == [together["yours"], together["lstm"]]
        assert not {*together.values()} & {*model_looks(["lstm"] * 3)}
    assert len({colour for colour, _ in together.values()}) == len(models)
    with styled(models=["lstm"]):
        assert model_looks(["lstm"]) == [together["lstm"]]


@pytest.mark.parametrize(
    ("seeds", "sentence"),
    [([0], "from one seed."), ([0, 1], "means over 2 seeds, and bands their range.")],
)
def test_a_caption_has_bands_only_if_the_figure_does(seeds, sentence):
    results = results_for(FIGURES["sweep"], seeds=seeds)
    figure, caption, _ = finished(maker(FIGURES["sweep"], results), results)
    assert caption.endswith(sentence)
    assert ("band" in caption) == bool(figure.axes[0].collections) == (len(seeds) > 1)


def test_points_that_cannot_be_seen_are_counted_and_an_empty_panel_says_so():
    def draw():
        figure, (full, empty) = panels(2)
        full.plot([1, 2, 3, 4, 5], [0, 1, np.nan, 2, 50])
        full.set(yscale="log", ylim=(0.5, 10))
        empty.plot([1], [np.nan])
        empty.set_yscale("log")
        return Captioned(figure, "")

    figure, caption, numbers = finished(draw, results_for(CURVES))
    assert "2 points lie outside the axes" in caption and "2 points have no value" in caption
    assert numbers["y"].tolist() == [0, 1, 2, 50]
    assert [text.get_text() for text in figure.axes[1].texts] == ["No results"]


def test_an_error_is_a_placeholder_only_while_results_are_missing():
    with pytest.raises(ZeroDivisionError):
        _draw(lambda: 1 / 0, results_for(CURVES))
    _, caption = _draw(lambda: 1 / 0, results_for(CURVES, absent=lambda _, where: where["seed"]))
    assert caption.startswith("Nothing to show: the figure needs results that failed (ZeroDiv")


def test_the_numbers_of_a_users_seaborn_figure_are_those_that_it_plotted():
    frame = pd.DataFrame({"n": [1, 2, 1, 2], "score": [0.1, 0.2, 0.3, 0.5], "net": [*"aabb"]})
    lines, bars = (figure := Figure()).subplots(2)
    sns.lineplot(frame, x="n", y="score", hue="net", errorbar=None, ax=lines)
    sns.barplot(frame, x="net", y="score", errorbar=None, ax=bars)
    first, second = (rows for _, rows in numbers_of(figure).groupby("panel"))
    assert first[["n", "score", "series"]].to_numpy().tolist() == frame.to_numpy().tolist()
    assert dict(zip(second["net"], second["score"], strict=True)) == pytest.approx(
        {"a": 0.15, "b": 0.4}
    )


GRID = np.arange(6.0).reshape(2, 3)
DAYS = pd.date_range("2026-01-01", periods=2)
#: Each draws on axes, and is paired with a number that the figure's table must then hold. The
#: numbers behind the other kinds cannot be recovered, so they must give none.
KINDS_OF_PLOT = {
    "histogram": (lambda ax: ax.hist([1, 1, 1, 4], 2), 3),
    "horizontal bars": (lambda ax: ax.barh(["a", "b"], [7, 2], xerr=1), 7),
    "error bars alone": (lambda ax: ax.errorbar([1], [5], 2, 0.5, fmt="none"), 7),
    "no error bars": (lambda ax: (ax.errorbar([1], [5]), ax.errorbar([], [], [])), 5),
    "box plot": (lambda ax: ax.boxplot([1, 2, 9]), 2),
    "scatter": (lambda ax: ax.scatter([1, 2], [3, 8], c=[1, 2], label="a") and ax.legend(), 8),
    "heat map": (lambda ax: sns.heatmap(GRID, annot=True, ax=ax), 5),
    "dates": (lambda ax: ax.plot(DAYS, [1, 6]), 6),
    "two y axes": (lambda ax: (ax.plot([1]), ax.twinx().plot([6])), 6),
    "stems": (lambda ax: ax.stem([1, 2], [3, 9]), 9),
    "a band": (lambda ax: ax.fill_between([1, 2], [3, 4], [5, 8]), 8),
    "violins": (lambda ax: ax.violinplot([1, 2, 9]), None),
    "photograph": (lambda ax: ax.imshow(np.zeros((2, 2, 3))), None),
    "contours": (lambda ax: ax.contourf(GRID), None),
    "hexagons": (lambda ax: ax.hexbin([1, 2], [1, 2], gridsize=2), None),
    "arrows": (lambda ax: ax.quiver(GRID, GRID), None),
    "pie": (lambda ax: ax.pie([1, 2], labels=["a", "b"]) and ax.legend(), None),
    "three axes": (
        lambda ax: ax.figure.add_subplot(projection="3d").plot_surface(*[GRID] * 3),
        None,
    ),
    "an inset": (lambda ax: ax.inset_axes((0, 0, 0.5, 0.5)).plot([1]), None),
}


@pytest.mark.parametrize("kind", KINDS_OF_PLOT)
def test_any_kind_of_plot_can_be_read(kind):
    draw, number = KINDS_OF_PLOT[kind]
    draw((figure := Figure()).subplots())
    table = pa.Table.from_pandas(numbers_of(figure)).to_pandas()
    assert table.empty if number is None else (table == number).any(axis=None)


def test_a_short_logarithmic_axis_has_several_labels():
    def short():
        figure, (ax,) = panels(1)
        ax.semilogx([8, 60], [3, 4.5])
        return Captioned(figure, "A line.")

    figure, *_ = finished(short, results_for(CURVES))
    assert {"10", "20", "50"} <= {label.get_text() for label in figure.axes[0].get_xticklabels()}


def test_a_score_follows_the_step_in_the_numbers_though_another_panel_has_it_on_its_x_axis():
    figure, (dots, curve) = panels(2)
    dots.plot([0.5], ["seen"], "o")
    describe(dots.lines[0], seed=0, seeds=1)
    dots.set(xlabel="KL", ylabel="Test")
    curve.plot([10, 30], [1.0, 0.5])
    curve.set(xlabel="Step", ylabel="KL")
    assert list(numbers_of(figure).filter(regex="Step|KL")) == ["Step", "KL"]
