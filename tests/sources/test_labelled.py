import datetime
import gzip
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
from factory import TOP, plan_of

from syntaxlab.errors import InputError
from syntaxlab.sources.labelled import read_labelled
from syntaxlab.sources.splits import complete_splits

STRINGS = TOP / "tests/fixtures/strings"
ROWS = [(" ".join("a" * n + "é"), n % 2) for n in range(20)] + [("", 1), ("N A", 0)]


def text(row, header="string,label"):
    return "\n".join([header, *(row.format(*each) for each in ROWS)]) + "\n"


def contents(path):
    return [(" ".join(entry.tokens), entry.label) for entry in read_labelled(path)]


@pytest.mark.parametrize(
    "data",
    [
        text("{},{}").encode(),
        text("{},{}").encode("cp1252"),
        text("{},{}").replace(" ", "").encode(),
        text("{1}\t{0}", "").encode(),
        text("{};{}", "").replace(" ", "").encode(),
        text("{};{:.1E}", "string;label").replace(".", ",").encode(),
        text("{}\t{}", "string\tlabel").encode("utf-16"),
        text('"{}";{}', "String;Label").replace("\n", "\r\n").encode("utf-8-sig"),
        text("{1}, {0},", "My data\n\nlabel, text,").encode() + b",,\n\n",
        text("{},{}").replace(",1", ",TRUE").replace(",0", ",false").encode(),
    ],
)
def test_tables_as_people_save_them(tmp_path, data):
    (path := tmp_path / "s.csv").write_bytes(data)
    assert contents(path) == ROWS


def test_parquet_and_flare_give_the_same(tmp_path):
    pd.DataFrame(ROWS, columns=["string", "label"]).to_parquet(tmp_path / "s.parquet")
    (tmp_path / "main.tok").write_text("".join(f"{s}\n" for s, _ in ROWS), encoding="utf-8")
    (tmp_path / "labels.txt").write_text("".join(f"{y}\n" for _, y in ROWS))
    assert contents(tmp_path / "s.parquet") == contents(tmp_path) == ROWS
    (test := tmp_path / "datasets/test").mkdir(parents=True)
    (test / "main.tok").write_text("b b\n")
    (test / "labels.txt").write_text("1\n")
    assert [entry.tokens for entry in read_labelled(tmp_path) if entry.split == "test"] == [
        ("b", "b")
    ]
    (test / "labels.txt").write_text("1\n0\n")
    with pytest.raises(InputError, match=r"main\.tok has 1 lines, and labels\.txt has 2"):
        read_labelled(tmp_path)


def test_a_repeated_string_stays_in_one_split(tmp_path):
    (path := tmp_path / "s.csv").write_text(text("{0},{1}\n{0},{1}"), encoding="utf-8")
    entries = complete_splits("s.csv", read_labelled(path))
    assert len({(entry.tokens, entry.split) for entry in entries}) == len(ROWS)
    assert {entry.split for entry in entries} == {"train", "validation", "test"}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"word,ok\na b,1\n", "line 1: expected a header"),
        (b"string,label\na,1\nb,maybe\n", "line 3: the label 'maybe'"),
        (b"string,label\na , b,1\n", "line 2: the line has more fields"),
        (b'string,label\n"a,1\nb,0\n', "line 2: a quote is not closed"),
        (b'string,label\n"a"b,1\nb,0\n', "line 2: a quote is not closed"),
        (b'string,label,note\na,1,"x\ny"\nb,2,\n', "line 4: the label '2'"),
        (b"string,label\n\0,1\n", "holds NUL"),
        (b"", "line 1: expected a header"),
        (b"string,label\na,1\nb,1\nc,1\n", "both legal and illegal"),
    ],
)
def test_errors_name_the_line(tmp_path, data, message):
    (path := tmp_path / "s.csv").write_bytes(data)
    with pytest.raises(InputError, match=rf"s\.csv.*{message}"):
        complete_splits("s.csv", read_labelled(path))


def test_other_formats_give_the_same(tmp_path):
    frame = pd.DataFrame(ROWS, columns=["Text", "label"])
    frame.to_excel(tmp_path / "s.xlsx", index=False, startrow=2, startcol=1)
    frame.to_json(tmp_path / "s.jsonl.gz", orient="records", lines=True)
    frame.to_csv(tmp_path / "unicode.txt", sep="\t", index=False, encoding="utf-16")
    (tmp_path / "s.csv.gz").write_bytes(gzip.compress(text("{},{}").encode()))
    lists = pd.DataFrame({"tokens": frame["Text"].str.split(), "label": frame["label"] == 1})
    lists.to_parquet(tmp_path / "lists.parquet")
    lists.to_json(tmp_path / "lists.jsonl", orient="records", lines=True)
    for k, written in enumerate([str, json.dumps, lambda tokens: str(np.array(tokens))]):
        lists.assign(tokens=lists["tokens"].map(written)).to_csv(tmp_path / f"lists{k}.csv")
    for path in sorted(tmp_path.iterdir()):
        assert contents(path) == ROWS, path.name
        assert list(plan_of(tmp_path, source=path.name, model="rnn").outputs["mine"]["whole_test"])


@pytest.mark.parametrize(
    "strings",
    [
        ['" a', '" "', 'a "', '" a "'],
        ["[ ]", "[ [ ] ]", "[ , ]", "] ["],
        ["NA a", "None", "nan", "1.0"],
    ],
)
@pytest.mark.parametrize("quoted", [False, True])
def test_tokens_that_look_like_syntax_stay_tokens(tmp_path, strings, quoted):
    rows = [
        (f"{string}{' x' * n}", (k + n) % 2) for k, string in enumerate(strings) for n in range(4)
    ]
    (path := tmp_path / "s.tsv").write_text("".join(f"{s}\t{y}\n" for s, y in rows))
    if quoted:
        pd.DataFrame(rows, columns=["string", "label"]).to_csv(path, sep="\t")
    assert contents(path) == rows


def test_any_column_of_splits_gives_them_and_a_leak_is_told(tmp_path):
    rows = [f"{s},{y},{split}" for s, y in ROWS for split in ("Train", "test")]
    rows.append("a é,0,test")
    (tmp_path / "s.csv").write_text("\n".join(["string,label,set", *rows]), encoding="utf-8")
    leak, validation, conflict, read = plan_of(tmp_path, source="s.csv", model="rnn").notes
    assert "20 of the 23 test strings are training strings" in leak
    assert "validation uses test strings" in validation
    assert "1 strings have conflicting labels" in conflict
    assert "45 labelled strings over 4 tokens: 19 train, 3 validation, 23 test" in read


@pytest.mark.parametrize(
    "name", ["unspaced.csv", "lists.csv", "lines.jsonl", "split_named_set.csv"]
)
def test_layouts_of_one_table_agree(name):
    assert contents(STRINGS / name) == contents(STRINGS / "clean.csv")


def split_sizes(path):
    entries = complete_splits(path.name, read_labelled(path))
    return {split: sum(e.split == split for e in entries) for split in ("validation", "test")}


def write_workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize(
    "name", ["odd_split_cell.csv", "split_by_sheet.xlsx", "validation_is_test.csv"]
)
def test_the_users_test_set_is_kept_and_validation_avoids_it(name):
    assert split_sizes(STRINGS / name) == {"validation": 2, "test": 64}
    entries = complete_splits(name, read_labelled(STRINGS / name))
    assert len({(entry.tokens, entry.split) for entry in entries}) == 84


def test_strings_that_leave_validation_are_reported(tmp_path):
    warning, _ = plan_of(
        tmp_path, source=str(STRINGS / "validation_is_test.csv"), model="rnn"
    ).notes
    assert "64 validation strings are test strings too" in warning


@pytest.mark.parametrize(("given", "made"), [("test", "validation"), ("validation", "test")])
def test_a_split_that_we_make_shares_no_string_with_the_users(tmp_path, given, made):
    rows = [f"{s},{y},train" for s, y in ROWS] + [f"{s},{y},{given}" for s, y in ROWS[3:]]
    (path := tmp_path / "s.csv").write_text("\n".join(rows), encoding="utf-8")
    entries = complete_splits("s.csv", read_labelled(path))
    assert [(" ".join(e.tokens), e.label) for e in entries if e.split == given] == ROWS[3:]
    assert [(" ".join(e.tokens), e.label) for e in entries if e.split == made] == ROWS[:3]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("s.csv", "string,label,x\na,1,train\nb,0,train\nc,1,tset", "line 4: the split 'tset'"),
        ("s.csv", "string,label,x\na,1,train\nb,0,test_long", "line 3: the split 'test_long'"),
        ("s.csv", "string,label,x\na,1,\nb,0,test", "line 2: the split ''"),
        ("s.csv", "string,label,is_test\na,1,0\nb,0,1", "line 2: the split '0'"),
        ("s.csv", "string,label,x,y\na,1,train,test", "2 columns could give the split"),
        ("s.csv", "string,label\na,1\n#NAME?,0", "line 3: .* spreadsheet error"),
        ("s.csv", "string,label\n101,1\n1.01E+11,0", "line 3: .* stored as a number"),
        ("s.csv", "string,label\n101.0,1\n11.0,0", "line 2: .* stored as a number"),
        ("s.tsv", "['a', 'b']\t1\n['a', 'b'\t0", "line 2: expected a list"),
        ("s.tsv", "ab\t1\nba\t0\na b\t1", "line 3: this string has spaces"),
        ("s.tsv", "tensor([1, 2])\t1", "line 1: expected a list"),
        ("s.tsv", "['a' ... 'b']\t1", "line 1: the list was shortened"),
        ("s.tsv", "['New York', 'b']\t1", "line 1: the token 'New York'"),
        ("s.jsonl", (STRINGS / "null_cell.jsonl").read_text(), "line 2: .* is null"),
        ("s.jsonl", '{"string": "a", "label": 1}\n\n{"label": 0}', "line 3: .* missing"),
        ("s.jsonl", '{"string": "a", "label": 1}\n{"label": 0', "line 2: not valid JSON"),
        (
            "s.json",
            '[{"string": "a", "label": 1},\n{"string": NaN, "label": 0}]',
            "line 2: .* null",
        ),
    ],
)
def test_a_doubtful_cell_is_refused(tmp_path, name, data, message):
    (path := tmp_path / name).write_text(data)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read_labelled(path)


@pytest.mark.parametrize(
    ("cell", "cause"),
    [("=a+b", "a formula"), ("#DIV/0!", "error"), (datetime.date(2020, 1, 2), "a date")],
)
def test_a_workbooks_formula_error_or_date_is_refused_where_it_is_used(tmp_path, cell, cause):
    path = write_workbook(tmp_path / "s.xlsx", data=[["string", "label"], ["a", 1], [cell, 0]])
    with pytest.raises(InputError, match=f"sheet data, line 3: .*{cause}"):
        read_labelled(path)
    write_workbook(path, notes=[["About"]], data=[["string", "label", "note"], ["a", 1, cell]])
    assert contents(path) == [("a", 1)]


def test_a_null_in_parquet_is_refused(tmp_path):
    pd.DataFrame({"string": ["a", None], "label": [1, 0]}).to_parquet(
        path := tmp_path / "s.parquet"
    )
    with pytest.raises(InputError, match=r"line 2: .* is null"):
        read_labelled(path)


def test_no_sheet_of_strings_is_lost(tmp_path):
    rows = [["string", "label"], ["a", 1]]
    with pytest.raises(InputError, match="sheet long: several sheets hold strings"):
        read_labelled(write_workbook(tmp_path / "s.xlsx", train=rows, long=rows))
    with pytest.raises(InputError, match="sheet test, line 1: expected a header"):
        read_labelled(write_workbook(tmp_path / "s.xlsx", train=rows, test=[["a"]]))


@pytest.mark.parametrize(
    ("cells", "strings"),
    [
        (["('a',)", "('a', 'b')", "()"], ["a", "a b", ""]),
        (["(0,)", "(10, 1)"], ["0", "10 1"]),
        (["[1 0]", "[ 1 10]", "[1]", "[]"], ["1 0", "1 10", "1", ""]),
        (["ε", "a b"], ["", "a b"]),
        (["λ", "λ x"], ["λ", "λ x"]),
        (["()", "[]"], ["( )", "[ ]"]),
        (["[ 1 ]", "[ 1 0 ]"], ["[ 1 ]", "[ 1 0 ]"]),
    ],
)
def test_ways_of_writing_a_string(tmp_path, cells, strings):
    (path := tmp_path / "s.tsv").write_text("".join(f"{c}\t1\n" for c in cells), encoding="utf-8")
    assert contents(path) == [(string, 1) for string in strings]


def test_tuples_and_json_numbers_keep_their_tokens(tmp_path):
    assert contents(STRINGS / "tuples.csv")[:3] == [("a", 0), ("b", 1), ("a a", 0)]
    (path := tmp_path / "s.jsonl").write_text(f'{{"string": {"10" * 15}, "label": 1}}')
    assert contents(path) == [(" ".join("10" * 15), 1)]
