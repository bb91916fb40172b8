"""No figure, table or finding averages over anything but seeds.

One condition has the made-up numbers "A". Beside it stand conditions that each differ from it in
one setting, and have the numbers "B". Every number that is shown for them together must also be
shown for A alone or B alone. An average of A with any B is neither.
"""

import numpy as np
import pandas as pd
import pytest
from drawn import rounded
from planted import OF_SOURCE, SETTINGS, planted

from syntaxlab.config.artifacts import FIGURES, TABLES
from syntaxlab.measures.language_model.figures.minimal_pairs import minimal_pairs
from syntaxlab.measures.recognition.figures.near_misses import shortcuts
from syntaxlab.measures.recognition.tables.comparison import comparison
from syntaxlab.papers.findings import findings
from syntaxlab.report.figures.series import over_seeds, series
from syntaxlab.usercode.loading import call, load

BASE = "one", "A", {}
OF_SOURCES = [
    ("one", "B", {"tokens": "characters"}),  # a source's setting
    ("unswept source", "B", {"zipf": 1}),
]
OF_RUNS = [
    ("one", "B", {"max_length": 8}),  # a task's setting
    ("one", "B", {"width": 8}),  # a model's
    ("one", "B", {"steps": 20}),  # training's, which is also a column of `verdict_steps`
    ("one", "B", {"measure.negatives": "paper"}),
    ("one", "B", {"at": 10}),
    ("unswept training", "B", {"batch": 4}),
]
#: The claims find their own runs, and tests/papers checks that. The figure only counts seeds.
OF_CLAIMS = "readings"
#: These need whole learning curves, and average nothing. tests/papers/cagnetta2024 plants theirs.
OF_CURVES = "context_scaling", "level_recovery", "recovery_and_steps", "sensitivity_falls"
#: These tables are checked through the figures that draw them.
DRAWN_WHOLE = "length", "depth", "near_misses", "parsing", "interventions", "learning_curves"
#: These figures show one condition, as their captions say.
SHOW_THE_FIRST = "proto_cky", "grammar_grids", "attention"


def _distinct(artifacts):
    """Return the first name of each function, since some have several names."""
    named = {spec.target: name for name, spec in reversed(artifacts.items()) if name != OF_CLAIMS}
    return sorted(name for target, name in named.items() if not target.endswith("as_measured"))


@pytest.fixture(autouse=True)
def few_exponents(monkeypatch):
    monkeypatch.setattr("syntaxlab.papers.cagnetta2024.collapse.Z_GRID", np.array([2.0]))


def _make(spec, conditions):
    measures = {*spec.reads, *([] if set(spec.reads) <= set(OF_SOURCE) else ["summary"])}
    results = planted(sorted(measures), conditions)
    return call(load(spec.target), {"results": results, "corpus": "mine"}, {})


def _drawn(figure, axis=1):
    """Return every value that a figure shows along one axis, or as a colour."""
    found = []
    for ax in (ax for ax in figure.axes if ax.get_label() != "<colorbar>"):
        found += [line.get_xydata()[:, axis] for line in ax.lines]
        found += [path.vertices[:, axis] for each in ax.collections for path in each.get_paths()]
        found += [image.get_array() for image in ax.images]
        found += [bars.datavalues for bars in ax.containers if hasattr(bars, "datavalues")]
    return rounded(found)


def _check(numbers, spec, shows_all=True):
    """Compare the numbers shown for the conditions together with those shown for each alone."""
    a, b = (numbers([("one", each, {})]) for each in "AB")
    # A run's setting leaves the source's numbers as A, so it changes what is derived from both.
    mixed = numbers([BASE, ("one", "B", {"width": 8})]) if spec in READS_BOTH else set()
    together = numbers([BASE, *OF_SOURCES, *OF_RUNS])
    assert a - b, "the made-up numbers must reach what is shown"
    assert a <= together <= a | b | mixed
    assert not shows_all or together & (b - a)


READS_BOTH = [
    spec
    for spec in (*FIGURES.values(), *TABLES.values())
    if spec.target.rpartition(":")[2] in ("first_step", "second_step", "context_first_step")
    or spec.target.rpartition(":")[2] in ("text", "collapses", "loss_steps")
    or spec.target.rpartition(":")[2] in ("loss_exponent", "zipf_steps")
]


@pytest.mark.parametrize("name", sorted(set(_distinct(FIGURES)) - set(OF_CURVES)))
def test_a_figure_averages_only_over_seeds(name):
    spec, axis = FIGURES[name], int(name != "interventions")
    _check(lambda each: _drawn(_make(spec, each).figure, axis), spec, name not in SHOW_THE_FIRST)


@pytest.mark.parametrize(
    "name", sorted(set(_distinct(TABLES)) - {*DRAWN_WHOLE, *OF_CURVES, "loss_exponent"})
)
def test_a_table_averages_only_over_seeds(name):
    def numbers(conditions):
        table = _make(TABLES[name], conditions)
        table = table.drop(columns=["difference", "p_value", *SETTINGS], errors="ignore")
        return rounded([table.select_dtypes("float64")])

    if name == "comparison_pairs":  # it has no row for one condition alone
        assert len(_make(TABLES[name], [BASE, *OF_RUNS[:1]])) == 6  # of two lengths at two P
    else:
        _check(numbers, TABLES[name])


def test_findings_average_only_over_seeds():
    measures = [
        "summary",
        "alignment_controls",
        "near_misses",
        "depth",
        "minimal_pairs",
        "tree_alignment",
    ]

    def numbers(conditions):
        table = findings(planted(measures, conditions))
        assert set(table["seeds"]) == {2} and table["topic"].nunique() == 8
        return rounded([table["mean"]])

    _check(numbers, None)


def test_a_setting_that_one_study_chooses_is_still_kept_apart_in_another():
    conditions = [(study, "AB"[k], {"lr": k}) for study in ("chooses", "sweeps") for k in (0, 1)]
    results = planted(["summary", "log", "whole_test"], conditions, {"chooses": ["lr"]})
    labels = [each.label for each in series(results, results["log"], ["P"])]
    assert labels == [f"learning rate = {value}" for value in ("chosen", 0, 1)]
    assert comparison(results)["study"].value_counts().to_dict() == {"chooses": 2, "sweeps": 4}


def test_a_run_that_two_studies_share_is_counted_once_and_labels_name_only_what_differs():
    conditions = [
        BASE,
        ("one", "B", {"width": 8}),
        ("again", "A", {}),
        ("other", "B", {"batch": 4}),
    ]
    results = planted(["summary", "variance"], conditions)
    drawn = {each.label: len(each.rows) for each in series(results, results["variance"], ["P"])}
    assert drawn == {"width = 4, batch size = 8": 4, "width = 8": 4, "width = 4, batch size = 4": 4}


def test_a_mean_is_refused_unless_its_rows_differ_only_in_their_seeds():
    results = planted(["summary", "log"], [BASE, ("one", "B", {"width": 8})])
    narrow, wide = (each.rows for each in series(results, results["log"], ["P"]))
    different_seeds = pd.concat([narrow.query("seed == 0"), wide.query("seed == 1")])
    for rows in results["log"], narrow, different_seeds.query("P == 16"):
        with pytest.raises(ValueError, match="train_loss"):
            over_seeds(rows, "step", "train_loss")


def test_minimal_pairs_are_shown_by_kind_beside_chance():
    results = planted(["summary", "minimal_pairs"], [BASE])
    kinds = minimal_pairs(results).figure.axes[0]
    assert {label.get_text() for label in kinds.get_xticklabels()} == {"is → are", "( → a"}
    assert [line.get_ydata()[0] for line in kinds.lines if line.get_label() == "chance"] == [0.5]
    table = _make(TABLES[FIGURES["minimal_pairs"].table], [BASE])
    assert table["kind"].nunique() == 2 and set(table["chance"]) == {0.5}
    found = findings(results).query("topic.str.contains('chance is 0.5')")
    expected = table.query("P == 64").groupby("kind", sort=False)["accuracy"].mean()
    assert found["mean"].tolist() == pytest.approx(expected.tolist())


def test_a_panel_is_titled_by_the_negatives_that_it_shows():
    conditions = [BASE, ("one", "B", {"measure.negatives": "near"})]
    figure, _ = shortcuts(planted(["summary", "near_misses", "length"], conditions))
    assert [ax.get_title() for ax in figure.axes] == ["Negatives: hard", "Negatives: near"]
