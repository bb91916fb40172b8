"""Every registered figure gives its own numbers, fits a column of a paper, and copes with gaps."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from drawn import finished, illegible, maker, painted_texts, results_for, rounded
from matplotlib.colors import to_hex

from syntaxlab.config.artifacts import FIGURES
from syntaxlab.measures.run_keys import RUN_KEYS
from syntaxlab.papers.wei2026.figures.readings import draw as draw_readings
from syntaxlab.report.figures.colours import model_looks
from syntaxlab.report.figures.context import Drawing, drawing
from syntaxlab.report.figures.numbers import numbers_of
from syntaxlab.report.figures.writer import _draw

pytestmark = pytest.mark.integration
#: One name for each function. `readings` draws verdicts, and has a test of its own.
NAMES = sorted({spec.target: n for n, spec in FIGURES.items() if n != "readings"}.values())
every_figure = pytest.mark.parametrize("name", NAMES)
#: Matplotlib would fail on this name if it took it for mathematics.
HOSTILE = r"_a$\bad{$"


@pytest.fixture(autouse=True)
def few_exponents(monkeypatch):
    monkeypatch.setattr("syntaxlab.papers.cagnetta2024.collapse.Z_GRID", np.array([2.0]))


def _on_the_page(figure):
    """Return every coordinate and every cell's value in a figure, read without the product."""
    found = [[]]
    for ax in (ax for ax in figure.axes if ax.get_label() != "<colorbar>"):
        found += [xy[~np.isnan(xy).any(1)] for line in ax.lines for xy in [line.get_xydata()]]
        found += [path.vertices for each in ax.collections for path in each.get_paths()]
        found += [each.get_offsets() for each in ax.collections]
        found += [image.get_array() for image in ax.images]
        found += [bars.datavalues for bars in ax.containers if hasattr(bars, "datavalues")]
    return rounded(found)


@every_figure
def test_its_table_has_the_numbers_that_it_draws_and_no_others(name):
    """A number is a measurement if it changes with the planted numbers, unlike a dot's offset."""
    spec = FIGURES[name]
    figures = [maker(spec, results_for(spec, numbers))().figure for numbers in "AB"]
    drawn, other = map(_on_the_page, figures)
    table, other_table = map(numbers_of, figures)
    listed, listed_other = (
        rounded([each.select_dtypes("number").to_numpy(float, na_value=np.nan)])
        for each in (table, other_table)
    )
    assert drawn - other
    # A dot keeps its offset even where the other numbers give it no height.
    offsets = rounded(
        [line.get_xydata()[:, 0] for ax in figures[1].axes for line in ax.lines] + [[]]
    )
    assert drawn - other - offsets - {0} <= listed
    assert listed - listed_other <= drawn
    assert not {"x", "y", "value"} & set(table), "each quantity has a name"
    assert not table.duplicated().any(), "each row says what it stands for"


@every_figure
def test_one_seed_fits_a_column_of_a_paper_with_labels_in_words(name):
    conditions = [("one", "A", {}), ("one", "B", {"lr": 0.5})]
    variation = {"models": ["lstm", HOSTILE], "sources": [HOSTILE], "seeds": [0]}
    results = results_for(FIGURES[name], conditions=conditions, **variation)
    figure, caption, numbers = finished(maker(FIGURES[name], results), results, width=3.25)
    assert figure.get_figwidth() == 3.25 and len(numbers)
    assert not illegible(figure)
    assert not re.search(
        r"\b[Bb]ands\b|means? over seeds|\b(Left|Right|Middle):|\((left|right)\)", caption
    )
    keys = "|".join(key for key in RUN_KEYS if "_" in key and key != "n_c")
    texts = [text.get_text() for text in painted_texts(figure)]
    assert not [text for text in texts if re.search(rf"\b(lr|test_\w+|{keys})\b", text)]


GAPS = {
    "one seed of one model": lambda _, where: (where.get("model"), where["seed"]) == ("rnn", 1),
    "all runs on one source": lambda _, where: "run" in where and where["source"] == "second",
    "all runs": lambda _, where: "run" in where,
    "all but the summaries": lambda measure, _: measure != "summary",
    "all that is measured of sources": lambda _, where: "run" not in where,
}


@every_figure
@pytest.mark.parametrize("gap", [*GAPS, "all but its first measure"])
def test_it_copes_with_missing_results(name, gap):
    spec = FIGURES[name]
    absent = GAPS.get(gap, lambda measure, _: measure not in (spec.reads[0], "summary"))
    results = results_for(spec, models=["lstm", "rnn"], sources=["first", "second"], absent=absent)
    if not results.missing():
        return
    figure, caption = _draw(maker(spec, results), results)
    for ax in figure.axes:  # an axis that cannot be drawn fails here, which is quicker than drawing
        ax.get_xticks(), ax.get_yticks()
    numbers = numbers_of(figure)
    assert "Error" not in caption and "failed" in caption
    assert caption.startswith("Nothing to show: ") == numbers.empty
    assert len(numbers) or gap not in list(GAPS)[:2]


@every_figure
def test_a_model_has_its_own_colour_and_no_source_is_dropped_in_silence(name):
    sources = [f"language{k:02}" for k in range(14)]
    spec, models = FIGURES[name], ["mine", "lstm"]
    with drawing(Drawing(models=["other", *models])) as choices:
        colours = dict(zip(models, (colour for colour, _ in model_looks(models)), strict=True))
        results = results_for(spec, models=models[::-1], seeds=[0])
        figure, _ = maker(spec, results)()
        for legend in [*figure.legends, *filter(None, (ax.get_legend() for ax in figure.axes))]:
            for text, handle in zip(legend.get_texts(), legend.legend_handles, strict=True):
                if text.get_text() in colours:
                    assert to_hex(handle.get_color()) == colours[text.get_text()]
        if spec.each_corpus:
            return
        figure, caption = maker(spec, results_for(spec, sources=sources, seeds=[0]))()
    table = numbers_of(figure).astype(str)
    told = " ".join([*table.to_numpy(str).ravel(), caption, *choices.notices])
    assert all(source in told for source in sources) or re.search("Only the first|one run", told)


def test_the_verdicts_under_many_readings_wrap_and_are_all_in_the_table():
    claims = [f"The grid correlates with the chart over 200 strings of language {k}" for k in "abc"]
    readings = ["primary", *(f"max_depth = {k}, padding = tokens" for k in range(6))]
    rows = pd.DataFrame(product(claims, readings, range(3)), columns=["claim", "reading", "seed"])
    rows = rows.assign(holds=rows.index % 2 == 0, verdict="reproduced", decides=False)[:-3]
    results = results_for(FIGURES["sweep"])
    figure, _, numbers = finished(lambda: draw_readings(rows), results, width=3.25)
    assert len(figure.axes) > 1 and not illegible(figure)
    expected = rows.groupby(["claim", "reading"])["holds"].sum()
    assert sorted(numbers["Seeds in which it holds"]) == sorted(expected)
