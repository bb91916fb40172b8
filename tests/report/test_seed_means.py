"""`syntaxlab export --mean-sd`."""

import io
import statistics

import numpy as np
import pandas as pd
import pytest
from planted import planted

from syntaxlab.report.tables import writer
from syntaxlab.report.tables.seed_means import with_plus_minus

RATES = [("one", "A", {"lr": 0.1}), ("one", "B", {"lr": 1.0})]


@pytest.fixture
def export(tmp_path, command):
    """Return a function that publishes a frame as a table, and exports its means."""

    def run(results, frame, *arguments):
        writer.write(frame.copy, results, [tmp_path / "tables/t.parquet"], {})
        status, text, errors = command(
            "export", "t", "--mean-sd", "--results", tmp_path, *arguments
        )
        return errors if status else text

    return run


def test_only_seeds_are_averaged_whichever_columns_are_asked_for(export):
    results = planted(["summary", "probes"], RATES)
    text = export(results, rows := results["probes"], "--columns", "model,accuracy")
    table = pd.read_csv(io.StringIO(text))
    assert list(table) == ["model", "lr", "P", "layer", "seeds", "accuracy", "accuracy_sd"]
    assert len(table) == 8 and set(table["seeds"]) == {2}
    for row in table.itertuples():
        own = rows.query(f"lr == {row.lr} and P == {row.P} and layer == '{row.layer}'")["accuracy"]
        expected = statistics.mean(own), statistics.stdev(own)
        assert (row.accuracy, row.accuracy_sd) == pytest.approx(expected)
    assert not {"low", "high", "run", "seed"} & set(pd.read_csv(io.StringIO(export(results, rows))))


def test_text_formats_have_plus_minus_and_say_when_a_seed_has_no_score(export):
    results = planted(["summary"], RATES[:1])
    runs = results.runs.sort_values(["P", "seed"]).assign(test_loss=[1.0, 2.0, 0.25, np.nan])
    rows = export(results, runs, "--columns", "test_loss", "--format", "latex").splitlines()
    assert rows[4:6] == [r"16 & 2 & 1.50 $\pm$ 0.71 \\", r"64 & 2 & 0.25 (1 of 2 seeds) \\"]
    assert "no column `seed`" in export(results, runs.drop(columns="seed"))


def test_seeds_that_chose_different_settings_are_averaged_together(export):
    results = planted(["summary", "variance"], RATES, {"one": ["lr"]})
    rows = results["variance"].assign(lr=lambda rows: rows["seed"] + 1.0)
    table = pd.read_csv(io.StringIO(export(results, rows)))
    assert table["lr"].tolist() == ["chosen"] * 2 and table["seeds"].tolist() == [2, 2]
    assert len(pd.read_csv(io.StringIO(export(results, results.runs)))) == 4


@pytest.mark.parametrize(
    ("means", "sds", "texts"),
    [
        ([0.615, 0.8], [0.12, 0.042], ["0.615 ± 0.120", "0.800 ± 0.042"]),
        ([1.0, 0.5], [0.0, 1e-17], ["1.00 ± 0.00", "0.50 ± 0.00"]),
        ([2.0, 0.00031], [0.5, np.nan], ["2.00000 ± 0.50000", "0.00031"]),
        ([18658.0, np.nan], [120.0, np.nan], ["18658 ± 120", "–"]),
        ([0.0, np.inf], [0.0, np.nan], ["0 ± 0", "∞"]),
    ],
)
def test_a_column_has_one_number_of_decimals_and_no_mean_is_rounded_away(means, sds, texts):
    table = pd.DataFrame({"seeds": 2, "x": means, "x_sd": sds})
    assert with_plus_minus(table, ["x"])["x"].tolist() == texts
