"""Figures that the config describes by a table and its columns, and the default figure `sweep`."""

import textwrap

import numpy as np
import pandas as pd
import pytest
from drawn import results_for
from factory import compute, plan_of
from scipy import stats

from syntaxlab.errors import InputError
from syntaxlab.report.figures.numbers import numbers_of
from syntaxlab.report.figures.plots import plot_of_table
from syntaxlab.report.figures.training import training_curves
from syntaxlab.report.fits import fits
from syntaxlab.report.tables.floors import with_floor
from syntaxlab.spec.artifacts import ArtifactSpec, as_measured
from syntaxlab.usercode.loading import call, load

RUNS = ArtifactSpec("syntaxlab.report.tables.plain:runs", ("summary",))
RATES = [("one", numbers, {"lr": lr}) for numbers, lr in (("A", 0.01), ("B", 0.1), ("C", 1.0))]
STUDY = "studies:\n  mine: {source: anbn, model: rnn, lr: [0.01, 0.1], width: [4, 8]%s}\n"


def table_of(spec):
    return {"name": "t", "target": spec.target, "measure": spec.reads[0], "studies": ["one"]}


def plotted(results, spec=RUNS, fit=None, **columns):
    figure, caption = plot_of_table(results, table_of(spec), columns, fit)
    return figure, caption, numbers_of(figure)


def made(plan, results, name):
    publication = plan.publications[name]
    return call(load(publication.target), {"results": results, **publication.settings}, {})


def test_a_setting_that_the_figure_does_not_name_still_gets_its_own_line():
    results = results_for(RUNS, conditions=[*RATES, ("one", "D", {"lr": 0.1, "batch": 4})])
    figure, _, numbers = plotted(results, x="lr", y="test_loss", hue="P")
    expected = results.runs.groupby(["batch", "P", "lr"])["test_loss"].agg(["mean", "min", "max"])
    assert len(numbers) == len(expected) == 8
    for (batch, P, lr), row in expected.iterrows():
        label = f"batch size = {batch}, training examples = {P}"
        drawn = numbers[(numbers["series"] == label) & (numbers["lr"] == lr)]
        assert drawn[["test_loss", "min", "max"]].iloc[0].tolist() == pytest.approx(row.tolist())
    (ax,) = figure.axes
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Learning rate", "Test loss (nats)")
    assert ax.get_xscale() == "log"


def test_the_rows_of_one_run_are_not_averaged_and_a_column_may_come_from_runs():
    results = results_for(spec := as_measured("probes"), conditions=RATES[:1])
    _, _, numbers = plotted(results, spec, x="P", y="accuracy", panel="parameters")
    assert set(numbers["series"]) == {"net, layer = layer 1", "net, layer = layer 2"}
    assert set(numbers["title"]) == {"mine, parameters = 9"}
    with pytest.raises(InputError, match=r"y: .* no column 'acuracy'. Did you mean 'accuracy'"):
        plotted(results, spec, x="P", y="acuracy")
    with pytest.raises(InputError, match="holds text"):
        plotted(results, spec, x="P", y="layer")
    strings = results_for(spec := as_measured("whole_test"), conditions=RATES)
    with pytest.raises(InputError, match="differ in string"):
        plotted(strings, spec, x="P", y="accepted")


def test_names_along_x_get_a_dot_for_each_seed_in_the_models_colour():
    results = results_for(RUNS, models=["lstm", "gru"])
    _, caption, numbers = plotted(results, x="model", y="test_loss", panel="P")
    dots = numbers.dropna(subset="seed")
    assert sorted(dots["test_loss"]) == sorted(results.runs["test_loss"])
    assert dots["model"].tolist() == dots["series"].tolist() and "Each dot is one seed" in caption


def test_a_chosen_setting_shows_all_its_runs_only_if_it_is_plotted():
    results = results_for(RUNS, conditions=RATES)
    results.choose = {"one": ["lr"]}
    assert len(plotted(results, x="lr", y="test_loss")[2]) == 6
    best = results.runs.sort_values("validation_loss").drop_duplicates(["P", "seed"])
    drawn = plotted(results, x="P", y="test_loss")[2]["test_loss"]
    assert drawn.tolist() == pytest.approx(best.groupby("P")["test_loss"].mean().tolist())


def test_the_fit_in_the_table_is_the_one_drawn_and_counts_what_has_no_logarithm():
    results = results_for(RUNS, conditions=[*RATES, ("one", "D", {"lr": 0.0})])
    columns = {"x": "lr", "y": "test_loss", "hue": "P"}
    table = fits(results, {"f": {"table": table_of(RUNS), "columns": columns}})
    _, caption, numbers = plotted(results, fit="power_law", **columns)
    assert "leave out 4 of 16 points" in caption
    for row in table.itertuples():
        runs = results.runs.query(f"P == {row.P} and lr > 0")
        expected = stats.linregress(*np.log(runs[["lr", "test_loss"]].to_numpy(float)).T)
        assert (row.figure, row.seeds, row.points, row.left_out) == ("f", 2, 6, 2)
        assert row.low < row.exponent == pytest.approx(expected.slope)
        ends = numbers[numbers["series"] == f"fit: {row.series}"][["lr", "test_loss"]]
        x, y = np.log(ends.to_numpy(float)).T
        assert y == pytest.approx(expected.intercept + expected.slope * x)


@pytest.mark.parametrize(
    ("figure", "message"),
    [
        ("{x: lr, y: test_los}", r"line 1: figures.f.y: .*'test_los'. Did you mean 'test_loss'"),
        ("{table: training, x: stp, y: train_loss}", r"figures.f.x: .* Did you mean 'step'"),
        ("{table: length, x: length, y: acuracy}", r"figures.f.y: .* Did you mean 'accuracy'"),
        ("{table: run, x: lr, y: test_loss}", r"no table 'run' .* Did you mean 'runs'"),
        ("{table: probes, x: lr, y: accuracy}", "no study makes the table probes"),
        ("{x: lr, y: test_loss, colour: width}", "figures.f.colour: unknown key"),
        ("{x: lr}", "give a column for y"),
        ("{x: lr, y: test_loss, hue: lr}", "lr is already used for x"),
        ("{x: lr, y: test_loss, fit: linear}", "figures.f.fit: .*power_law"),
    ],
)
def test_a_mistake_is_refused_while_planning(tmp_path, figure, message):
    with pytest.raises(InputError, match=message):
        plan_of(tmp_path, f"figures: {{f: {figure}}}\n" + STUDY % ", makes: [runs, length]")


def test_only_a_study_that_sweeps_a_setting_gets_the_default_figure(tmp_path):
    config = STUDY % "" + "  plain: {source: anbn, model: [rnn, gru], weight_seed: [0, 1]}"
    names = [name for name in plan_of(tmp_path, config).publications if "figures" in name]
    assert names[0] == "figures/mine/sweep" and "figures/plain/sweep" not in names


def test_real_sweeps_show_their_settings_and_exact_floors(tmp_path):
    """On `a b | b a`, the first token costs log 2, and the second and the end are free."""
    (tmp_path / "two.pcfg").write_text("S -> 'a' 'b' [0.5] | 'b' 'a' [0.5]")
    config = """
        seeds: 100
        figures:
          size: {x: parameters, y: test_loss, fit: power_law}
          context: {x: P, y: test_loss}
        studies:
          words:
            {source: two.pcfg, task: next_token, model: rnn, width: [2, 4], steps: [2, 4, 8],
             batch: 4, held_out: 8, makes: [sweep, size],
             measures: {language_model: {own_samples: 0}}}
          tree: {source: rhm, L: 2, v: 4, m: 2, model: ngram, t: [1, 3], P: [4, 8], makes: context}
    """
    results = compute(plan := plan_of(tmp_path, textwrap.dedent(config)))
    words = results.of_studies(["words"])
    numbers = numbers_of(made(plan, words, "figures/sweep").figure).set_index("series")
    assert numbers.loc["exact floor", "test_loss"] == pytest.approx(np.log(2) / 3)
    for width, runs in words.runs.groupby("width"):  # P follows from steps, and splits no line
        line = numbers.loc[f"width = {width}", ["steps", "test_loss"]]
        assert line.to_numpy(float) == pytest.approx(runs[["steps", "test_loss"]].to_numpy(float))
    floors = numbers_of(training_curves(words).figure).query("series == 'exact floor'")
    assert floors["Validation loss (nats)"].max() == pytest.approx(np.log(2) / 3)
    table = made(plan, results, "tables/fits")
    assert table["points"].tolist() == [2, 2, 2] and set(table["source"]) == {"two"}
    numbers = numbers_of(made(plan, results, "figures/context").figure)
    drawn = numbers.loc[numbers["series"].str.startswith("exact floor"), "test_loss"]
    assert pd.Series(drawn).tolist() == pytest.approx(results["bayes_floor"]["bayes_loss"].tolist())


def test_the_grammars_loss_on_a_named_test_is_not_drawn_as_a_floor():
    """On strings that are selected by depth, a model can have a lower loss than the grammar."""
    rows = pd.DataFrame({"loss": [0.4], "oracle_loss": [0.7]})
    assert with_floor(None, rows, "loss")["floor"].isna().all()
    assert with_floor(None, rows.assign(entropy=0.3), "loss")["floor"].tolist() == [0.3]
