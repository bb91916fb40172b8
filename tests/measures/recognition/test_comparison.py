"""The comparison, and tables on their way out."""

import io
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from factory import plan_of, publish
from matplotlib import font_manager, get_data_path
from matplotlib.figure import Figure
from PIL import Image
from planted import planted

from syntaxlab.measures.language_model.tables import scored
from syntaxlab.measures.recognition.tables.accuracy import accuracy_of, overlap_with_training
from syntaxlab.measures.recognition.tables.comparison import comparison, paired_test, pairs
from syntaxlab.numerics.significance import crossed_p_value, holm
from syntaxlab.report import export
from syntaxlab.report.figures.style import Captioned
from syntaxlab.report.figures.writer import _draw, save

STUDY = """
seeds: [0, 1]
measures: {whole_test: {up_to: 20, strings: 30}}
studies:
  mine:
    {source: [majority, dyck1], model: [rnn, transformer], positions: 15, width: 4, steps: 2,
     position_encoding: learned, held_out: 8, makes: [comparison]}
"""
HOSTILE = ["=1+1", "a|b *c* <b>", r"50% of \x_{1} & $#", "[x]\nnext", "语法"]


def test_a_row_for_each_language_and_model_on_the_same_strings(tmp_path):
    table = publish(plan := plan_of(tmp_path, STUDY), "comparison").set_index(["source", "model"])
    strings = publish(plan, "whole_test_strings")
    assert (
        strings.groupby(["source", "run"])["string"].agg(tuple).groupby("source").nunique().max()
        == 1
    )
    right = (
        strings["accepted"]
        .eq(strings["legal"])
        .groupby([strings[k] for k in ("source", "model", "seed")])
    )
    expected = right.mean().groupby(["source", "model"]).agg(["mean", "std", "max"])
    np.testing.assert_allclose(table.loc[expected.index, ["mean", "sd", "best"]], expected)
    assert table["no_verdict"]["dyck1", "transformer"] > 0 == table["no_verdict"]["dyck1", "rnn"]


def test_shortcuts_together_ask_for_one_marker_and_an_odd_length(tmp_path):
    study = {"source": "marked_reversal", "model": "rnn", "steps": 1, "max_seeds": 1}
    flare = {"whole_test": {"negatives": "random + edited"}}
    plan = plan_of(tmp_path, **study, held_out=8, makes=["comparison"], measures=flare)
    row, strings = publish(plan, "comparison").iloc[0], publish(plan, "whole_test_strings")
    passes = (strings["string"].str.count("#") == 1) & (strings["tokens"] % 2 == 1)
    assert row["baseline_together"] == (passes == strings["legal"]).mean()
    assert row["baseline_together"] > row.filter(like="baseline_by").max() + 0.05


def test_strings_are_paired_whatever_their_order():
    right = np.random.default_rng(0).random((2, 4, 50)) < [[[0.8]], [[0.6]]]
    seed, string = np.indices((4, 50)).reshape(2, -1)
    a, b = (
        pd.DataFrame({"seed": seed, "string": string, "legal": True, "right": each.ravel() * 1.0})
        for each in right
    )
    expected = crossed_p_value(1.0 * right[0] - right[1])
    assert paired_test(a, b[::-1])["p_value"] == pytest.approx(expected)
    assert np.isnan(paired_test(a, b[b["seed"] == 0])["p_value"])


def test_the_best_model_is_tested_with_a_correction_for_all_pairs():
    conditions = [("one", name, {"width": k}) for k, name in enumerate("AB")]
    results = planted(["summary", "whole_test"], conditions)
    table, every_pair = comparison(results), pairs(results)
    assert len(table) == 4 and len(every_pair) == 6  # each width has two values of P
    raw = every_pair["uncorrected_p_value"].to_numpy()
    assert every_pair["p_value"].tolist() == holm(raw).tolist() != raw.tolist()
    assert table["difference"].tolist() == pytest.approx(table["mean"] - table["mean"].max())
    assert table["p_value"].isna().tolist() == (table.index == table["mean"].argmax()).tolist()
    assert set(table["p_value"].dropna()) <= set(every_pair["p_value"])


def test_a_string_with_no_verdict_is_wrong_and_unseen_strings_have_their_own_accuracy():
    strings = pd.DataFrame(
        {
            "legal": [True] * 4 + [False] * 4,
            "accepted": [True, True, None, None, False, None, None, None],
            "seen_in_training": [True, True, False, False, False, False, False, False],
        }
    )
    assert accuracy_of(strings)[::3] == ((2 / 4 + 1 / 4) / 2, 8)
    assert overlap_with_training(strings) == {"seen_in_training": 0.25, "unseen_accuracy": 0.125}
    every_member_seen = strings.assign(seen_in_training=strings["legal"])
    assert np.isnan(overlap_with_training(every_member_seen)["unseen_accuracy"])
    twins = strings.assign(right=[1, 0.5] + [None] * 6, both=None, by_trigrams=0.5)
    assert (scored(twins)["accuracy"], scored(twins)["no_verdict"]) == (1.5 / 8, 6)


def test_text_stays_text_in_every_export():
    frame = pd.DataFrame({"name": HOSTILE, "x_1": [-1.5, 2, None, 4, 5]})
    back = pd.read_csv(io.StringIO(export.csv(frame)))
    assert back["name"].tolist() == ["'=1+1", *HOSTILE[1:]] and back["x_1"][0] == -1.5
    assert pd.read_csv(io.StringIO(export.csv(frame, verbatim=True))).equals(frame)
    assert export.markdown(frame).split("\n")[3] == r"| a\|b \*c\* &lt;b> | 2 |"
    rows = export.latex(frame).split("\n")
    assert rows[6] == r"50\% of \textbackslash{}x\_\{1\} \& \$\# & -- \\"
    assert rows[7] == r"{[}x{]} next & 4 \\"


@pytest.mark.filterwarnings("error:Glyph")
def test_a_figure_names_the_font_that_it_lacks(tmp_path, monkeypatch):
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", list)
    (figure := Figure()).subplots().set_xticks([0, 1], ["语法", "व्याकरण"])
    save(lambda: Captioned(figure, "Tokens."), [tmp_path / "f.png"])
    with Image.open(tmp_path / "f.png") as image:
        assert "Noto Sans CJK and Noto Sans Devanagari" in image.info["Description"]


@pytest.mark.filterwarnings("error:Glyph")
def test_a_figure_takes_the_plain_cut_of_a_font_that_has_its_characters(tmp_path, monkeypatch):
    """STIX comes with Matplotlib, and has circled letters. The bold file's name sorts first."""
    fonts, added = Path(get_data_path(), "fonts/ttf"), []
    bold = shutil.copy(fonts / "STIXGeneralBol.ttf", tmp_path / "Bold.ttf")
    plain = shutil.copy(fonts / "STIXGeneral.ttf", tmp_path / "Regular.ttf")
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [str(bold), str(plain)])
    monkeypatch.setattr(font_manager.fontManager, "addfont", added.append)

    def draw():
        (figure := Figure()).subplots().set_xticks([0], ["Ⓐ"])
        return Captioned(figure, "Tokens.")

    save(draw, [tmp_path / "f.png"])
    with Image.open(tmp_path / "f.png") as image:
        assert image.info["Description"] == "Tokens." and added == [str(plain)]


@pytest.mark.parametrize("limit", [{}, {"max_length": 30}])
def test_labelled_strings_are_within_the_training_length_up_to_the_longest_one(tmp_path, limit):
    lengths = {"train": [1, 2, 3, 4], "validation": [2], "test": [3, 4, 12, 13, 14, 15]}
    rows = [
        f"{first}{' c' * (n - 1)}{' d' * (split != 'train')},{int(first == 'a')},{split}"
        for split, each in lengths.items()
        for n in each
        for first in "ab"
    ]
    (tmp_path / "strings.csv").write_text("\n".join(["string,label,split", *rows]))
    model = {"model": "transformer", "width": 4, "position_encoding": "learned", "positions": 8}
    plan = plan_of(tmp_path, source="strings.csv", **model, **limit, steps=1, makes=["comparison"])
    row, strings = publish(plan, "comparison").iloc[0], publish(plan, "whole_test_strings")
    right = strings["accepted"].eq(strings["legal"]).fillna(False)
    assert row["within_training_length"] == right[strings["tokens"] <= 4].mean() > 0
    assert row["beyond_training_length"] == right[strings["tokens"] > 4].mean()


def test_a_notice_fits_above_a_narrow_figure(monkeypatch):
    notice = "In whole_test, 84 strings have no verdict, and count as wrong."
    monkeypatch.setattr("syntaxlab.report.figures.writer.gaps", lambda results: [notice])
    figure, _ = _draw(lambda: Captioned(Figure((3, 2), layout="constrained"), ""), None)
    figure.draw_without_rendering()
    box = figure.texts[0].get_window_extent()
    assert 0 <= box.x0 < box.x1 <= figure.bbox.width
