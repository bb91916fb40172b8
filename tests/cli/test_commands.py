import io
import json

import pandas as pd
import pytest
from factory import compute, plan_of, trained
from PIL import Image

from syntaxlab.measures.recognition.figures.generalization import length
from syntaxlab.measures.recognition.tables import accuracy
from syntaxlab.report.gaps import gaps
from syntaxlab.schedule import OVERLAYS
from syntaxlab.schedule.launch import snakemake


def test_accepts_reads_blank_lines_and_warns_of_unknown_tokens(command, tmp_path, caplog):
    (file := tmp_path / "s.txt").write_bytes("( )\r\n\r\n) (\r\n( x\r\n".encode("utf-8-sig"))
    assert command("accepts", "dyck1", file)[:2] == (0, "1\n1\n0\n0\n")
    assert "line 4: the token 'x'" in caplog.text


def test_sample_is_seeded_and_of_the_exact_length(command):
    first, again, other = (
        command("sample", "dyck2", "--length", 20, "--count", 3, "--seed", seed)[1]
        for seed in (1, 1, 2)
    )
    assert first == again != other
    assert [len(line.split()) for line in first.splitlines()] == [20] * 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("sample arithmetic --length 4", "arithmetic: no string of length 4 exists"),
        ("sample arithmetik --length 3", "Did you mean 'arithmetic'"),
        ("accepts dyck1 absent.txt", "absent.txt: No such file"),
        ("predict absent absent.txt", "not the folder of a trained run"),
        ("correlations absent.txt", "absent.txt: No such file"),
        ("bench nca_trian", "Did you mean 'nca_train'"),
        ("fetch wikitext", "Did you mean 'wikitext-103'"),
        ("status --configfile absent.yaml", "absent.yaml: No such file"),
    ],
)
def test_mistakes_give_one_line_and_status_two(command, arguments, message):
    status, output, errors = command(*arguments.split())
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert message in errors


def test_correlations_of_a_text_that_alternates(command, tmp_path):
    (file := tmp_path / "t.txt").write_text("ab" * 500)
    table = pd.read_csv(io.StringIO(command("correlations", file, "--max-distance", 3)[1]))
    assert table.to_dict("list") == {
        "distance": [1, 2, 3],
        "correlation": pytest.approx([0.25] * 3, abs=1e-5),
    }


def test_predict_and_show(command, tmp_path):
    run, strings = trained(tmp_path), ["id + id", "", "id id"]
    (file := tmp_path / "s.txt").write_text("\n".join([*strings, "x"]))
    assert command("predict", run.folder, file)[1].split() == [*map(str, run.predict(strings)), "0"]
    assert command("show", run.folder, "id + id", "-o", tmp_path / "g.gif")[0] == 0
    with Image.open(tmp_path / "g.gif") as animation:
        assert animation.n_frames > 1


def test_benchmarks_check_agreement_and_print_json(command):
    results = json.loads(command("bench", "membership", "rhm_cnn", "--json")[1])
    assert [result["name"] for result in results] == ["membership", "rhm_cnn"]
    for result in results:
        assert result["speedup"] == result["baseline_s"] / result["ours_s"]
        assert result["gap"] < 1e-3


def test_every_overlay_is_passed_on_and_a_target_may_follow():
    line, environment = snakemake(["--configfile", "a.yaml", "b.yml", "x.png", "--configfile=c"])
    assert (json.loads(environment[OVERLAYS]), line[-1]) == (["a.yaml", "b.yml", "c"], "x.png")


def test_strings_too_long_for_a_model_are_reported_and_names_stay_text(tmp_path):
    rows = [
        (" ".join("a" * n), n % 2, split)
        for split, most in (("train", 6), ("validation", 6), ("test", 12))
        for n in range(most)
    ]
    frame = pd.DataFrame(rows, columns=["string", "label", "split"])
    frame.to_csv(tmp_path / r"$\bad{$.csv", index=False)
    (tmp_path / "_b.csv").write_bytes((tmp_path / r"$\bad{$.csv").read_bytes())
    study = {
        "source": [r"$\bad{$.csv", "_b.csv"],
        "model": "transformer",
        "width": 8,
        "position_encoding": "learned",
        "positions": 8,
        "steps": 2,
        "makes": ["length"],
    }
    results = compute(plan_of(tmp_path, **study))
    table = accuracy.length(results).query("source == '_b'")
    assert table[["length", "strings", "too_long"]].to_numpy().tolist() == [
        [4, 5, 0],
        [8, 4, 0],
        [11, 3, 3],
    ]
    figure, _ = length(results)
    figure.savefig(io.BytesIO())
    assert "6 strings have no verdict" in next(gaps(results))
    assert [ax.get_title().strip() for ax in figure.axes] == [r"\$\bad{\$", "_b"]
