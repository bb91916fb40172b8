import gzip
import json

import numpy as np
import pandas as pd
import pytest
from factory import plan_of

from syntaxlab.errors import InputError
from syntaxlab.sources.labelled import read_labelled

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
    entries = read_labelled(path)
    assert len({(entry.tokens, entry.split) for entry in entries}) == len(ROWS)
    assert {entry.split for entry in entries} == {"train", "validation", "test"}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"word,ok\na b,1\n", "line 1: expected a header"),
        (b"string,label\na,1\nb,maybe\n", "line 3: the label 'maybe'"),
        (b"string,label\na , b,1\n", "line 2: more fields"),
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
        read_labelled(path)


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
    leak, conflict, read = plan_of(tmp_path, source="s.csv", model="rnn").notes
    assert "20 of the 23 test strings are training strings" in leak
    assert "1 strings have conflicting labels" in conflict
    assert "45 labelled strings over 4 tokens: 19 train, 3 validation, 23 test" in read


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("S -> 'a' S | 'b'", "a grammar"),
        ("(S (NP it) (VP rains))", "a treebank"),
        ('{"text": "a b", "y": 1}', "JSON"),
        ("a b a,1", "labelled strings"),
        ("Some prose, with (a few) marks -> here.", None),
    ],
)
def test_a_structured_file_is_never_silently_a_corpus(tmp_path, line, kind):
    (tmp_path / "s.txt").write_text(f"{line}\n" * 2000)
    *warnings, read = plan_of(tmp_path, source="s.txt", model="ngram", P=8).notes
    assert "s.txt is read as a corpus of" in read
    assert [f"looks like {kind}" in each for each in warnings] == [True] * bool(kind)


@pytest.mark.parametrize(
    "name", ["unspaced.csv", "lists.csv", "lines.jsonl", "split_named_set.csv"]
)
def test_shared_files(shared, name):
    assert contents(shared / "strings" / name) == contents(shared / "strings/clean.csv")
