"""The readers of minimal pairs and of SyntaxGym's suites, and its formulas."""

import json
import re
from random import Random

import pytest

from syntaxlab.config.test_files import read_test_file
from syntaxlab.errors import InputError
from syntaxlab.sources.suites.formulas import evaluate, has_tie, parse_formula, regions_in

BITS = {"a": {1: 1.0, 2: 4.0}, "b-c": {1: 2.0, 2: 2.5}}


@pytest.mark.parametrize(
    ("formula", "holds"),
    [
        ("(1;%a%) < (1;%b-c%)", True),
        ("[(2;%a%)]<((2;%b-c%))", False),
        ("(*;%a%) > (*;%b-c%) + 0.4", True),
        ("(*;%a%) > (*;%b-c%) + 0.6", False),
        ("(2;%a%) - (1;%a%) + (1;%b-c%) = 5", True),  # from left to right
        ("(1;%a%) = 1.0009", True),
        ("(1;%a%) = 1.0012", False),
        ("(1;%a%) - (2;%a%) < -2.5", True),
        ("1 < 2 | 2 < 1 & 2 < 1", True),  # & binds more tightly
        ("1 < 2 & 1 < 2 & 2 < 1", False),
        ("(1;%a%) < 1.00001 | (1;%a%) > 0.99999", False),  # ties
    ],
)
def test_a_formula_has_its_arithmetic_value(formula, holds):
    assert evaluate(parse_formula(formula), BITS) == holds


def test_only_a_strict_comparison_can_be_tied():
    assert has_tie(parse_formula("1 < 2 & (1;%a%) > 1"), BITS)
    assert not has_tie(parse_formula("1 < 2 & (1;%a%) = 1"), BITS)


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("print(1) < 2", "a number or a region"),
        ("(1;%a%) + 1", "a comparison with"),
        ("[1 < 2)", "']'"),
        ("1 < 2 < 3", "a surprisal or a number on each side"),
        ("1 & 2 < 3", "a comparison on each side"),
        ("1 < 2 3", "an operator at '3'"),
        ("", "at its end"),
        ("(" * 199, "formula"),
    ],
)
def test_a_faulty_formula_is_refused(formula, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        parse_formula(formula)


def test_the_published_suites_are_read_and_agree_with_pythons_arithmetic(shared):
    suites = [read_test_file(path) for path in sorted(shared.glob("suites/syntaxgym/*.json"))]
    assert (len(suites), sum(len(suite.items) for suite in suites)) == (34, 842)
    assert len({suite.phenomenon for suite in suites} - {None}) == 6
    random = Random(100)
    for text in (text for suite in suites for text in suite.predictions):
        formula = parse_formula(text)
        python = re.sub(r"\((\d+);%(.*?)%\)", r"bits.get('\2').get(\1)", text)
        python = python.replace("[", "(").replace("]", ")").replace("=", "==")
        for _ in range(40):
            bits = {}
            for condition, number in regions_in(formula):
                bits.setdefault(condition, {})[number] = random.randrange(3)
            assert evaluate(formula, bits) == eval(python, {"bits": bits}), text


def suite_file(folder, formula="(2;%a%) < (1;%a%)", **changes):
    regions = [{"region_number": 2, "content": " bark "}, {"region_number": 1, "content": "Dogs"}]
    suite = {
        "meta": {"name": "number_mine"},
        "predictions": [{"type": "formula", "formula": formula}],
        "items": [{"conditions": [{"condition_name": "a", "regions": regions}]}],
    }
    (path := folder / "suite.json").write_text(json.dumps(suite | changes))
    return path


def test_a_suites_regions_follow_their_numbers(tmp_path):
    suite = read_test_file(suite_file(tmp_path))
    assert (suite.texts(), suite.phenomenon) == (["Dogs bark"], "agreement")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"formula": "(3;%a%) < 1"}, "prediction 1: item 0 has no region 3"),
        ({"formula": "(1;%b%) < 1"}, "item 0 has no condition b"),
        ({"meta": {"metric": "mean"}}, "meta.metric"),
        ({"items": [{"conditions": [{"regions": []}]}]}, "items.0.conditions.0.condition_name"),
        ({"items": []}, "items"),
    ],
)
def test_a_faulty_suite_is_refused(tmp_path, changes, cause):
    with pytest.raises(InputError, match=f"suite.json.*{cause}"):
        read_test_file(suite_file(tmp_path, **changes))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("p.jsonl", '{"sentence_bad": "No, I is.", "sentence_good": "No, I am.", "UID": "x"}\n'),
        ("p.csv", 'id,Good,Bad\r\n1,"No,  I am.","No, I is."\r\n'),
        ("p.txt", "grammatical\tungrammatical\nNo, I am.\tNo, I is.\n"),
    ],
)
def test_pairs_are_found_by_their_headings(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert read_test_file(tmp_path / name).pairs == [("No, I am.", "No, I is.", None)]


def test_prose_that_mentions_good_and_bad_is_not_a_table(tmp_path):
    (tmp_path / "p.txt").write_text("It is big, good, bad, or ugly\nand so, it, goes, on\n")
    assert len(read_test_file(tmp_path / "p.txt").strings) == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("good,bad\na,b\nc,\n", "line 3: the bad sentence is empty"),
        ("good,bad\n", "no pairs"),
        ("left,right\na b,b a\n", "the columns good and bad"),
    ],
)
def test_a_faulty_table_of_pairs_is_refused(tmp_path, text, cause):
    (tmp_path / "p.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_test_file(tmp_path / "p.csv")
