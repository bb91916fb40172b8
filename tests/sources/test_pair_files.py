"""A user's pairs of input and output, from a file or a program."""

import json

import openpyxl
import pytest
from factory import plan_of

from syntaxlab import sample_pairs
from syntaxlab.config.inputs import Inputs
from syntaxlab.config.sources import resolve
from syntaxlab.errors import InputError
from syntaxlab.sources.pair_files import read_string_pairs
from syntaxlab.sources.splits import complete_pair_splits

DUE = [(("a", "b"), ("b", "a"), "train"), (("c", ","), (), "train")]


def read(tmp_path, text, name="p.tsv"):
    (path := tmp_path / name).write_text(text, encoding="utf-8")
    return read_string_pairs(path)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("p.dev", "a b\tb a\n\nc ,\tε\n"),
        ("p.tsv", 'a b \t b a\t\r\n"c ,"\tε\t\r\n'),
        ("p.csv", 'My pairs\n\nOutput;id;Input\nb a;1;a b\nε;2;"c ,"\n'),
        ("p.txt", "source\ttarget\na b\tb a\nc ,\tε\n"),
        ("p.jsonl", "\n".join(json.dumps({"input": i, "output": o}) for i, o, _ in DUE)),
    ],
)
def test_every_form_gives_the_same_pairs(tmp_path, name, text):
    assert read(tmp_path, text, name) == DUE


def test_sheets_and_files_that_are_named_after_splits_give_them(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Some notes"])
    (folder := tmp_path / "parts").mkdir()
    for name in "train", "dev", "test":
        (sheet := book.create_sheet(name)).append(["input", "output"])
        sheet.append([f"in {name}", "o k"])
        (folder / f"questions.{name}").write_text(f"in {name}\to k\n")
    book.save(tmp_path / "p.xlsx")
    for path in tmp_path / "p.xlsx", folder:
        splits = {pair.tokens[1]: pair.split for pair in read_string_pairs(path)}
        assert splits == {"train": "train", "dev": "validation", "test": "test"}


@pytest.mark.parametrize(
    ("text", "tokens", "output"),
    [
        ("abc\tcba\n", "a b c", "c b a"),
        ("cat\tK AE T\n", "c a t", "K AE T"),
        ("7 + 8\t15\n", "7 + 8", "15"),
        ("the test\ttest\n", "the test", "test"),
    ],
)
def test_strings_with_no_spaces_are_characters_unless_the_inputs_are_words(
    tmp_path, text, tokens, output
):
    assert read(tmp_path, text) == [(tuple(tokens.split()), tuple(output.split()), "train")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a b\tb a\n\nc d\n", "line 3: the line has no output"),
        ("a b\tb a\nc d\t \n", "line 2: the line has no output"),
        ("input,output\na b,b a\nc d,\n", "line 3: the line has no output"),
        ("a b\tb a\n\tc d\n", "line 2: the line has no input"),
        ("a b\tb a\nc\td\te\n", "line 2: the line has more fields"),
        ("a b,b a\n", "line 1: expected a header"),
        ("Input\tanswer\na b\tb a\n", "line 1: expected a header"),
        ("input,output\n", "holds no pair"),
        ("a b\tb a\ttrain\nc\td\tlater\nc\td\ttest\n", "line 2: the split 'later'"),
        (f"a b\t{'a ' * 5000}\n", "line 1: the string has 5000 tokens"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_line_is_refused_with_its_number(tmp_path, text, message):
    with pytest.raises(InputError, match=f"p.tsv.*{message}"):
        read(tmp_path, text)


def test_new_splits_share_no_input_and_the_users_leak_is_warned_of(tmp_path):
    lines = [f"a {n % 20}\tb {n}\ttrain\n" for n in range(60)]
    pairs = complete_pair_splits("p", read(tmp_path, "".join(lines)))
    assert len({(p.tokens, p.split) for p in pairs}) == 20 and len({p.split for p in pairs}) == 3
    (path := tmp_path / "p.tsv").write_text("".join([*lines, "a 3\tc c\ttest\n"]))
    leak, conflict = resolve("p", path, Inputs(), "pairs").warnings()
    assert "1 of the 1 test strings are training strings" in leak and "outputs" in conflict


def test_a_table_with_a_header_needs_no_read_as_and_init_knows_it(tmp_path, command):
    (path := tmp_path / "p.csv").write_text(
        "input,output\n" + "".join(f"a {n},{n} a\n" for n in range(20))
    )
    config = tmp_path / "starter.yaml"
    assert not command("init", path, "-o", config)[0]
    plan = plan_of(tmp_path, config.read_text())
    assert "20 pairs of input and output over 21 tokens" in plan.notes[-1]
    assert "figures/my_p/transduction" in plan.publications


def test_the_published_questions_are_read(shared):
    pairs = read_string_pairs(path := shared / "pairs/question_have.dev")
    assert [
        f"{' '.join(p.tokens)}\t{' '.join(p.output)}" for p in pairs
    ] == path.read_text().splitlines()


PROGRAM = """
TOKENS = ["a", "b"]
def sample(length, random):
    return random.choices(TOKENS, k=length)
def transduce(string):
    {}
"""


def test_a_users_program_may_change_the_list_that_it_is_given(tmp_path):
    (path := tmp_path / "t.py").write_text(PROGRAM.format("string.sort(); return string"))
    pairs = sample_pairs(path, length=8, count=3)
    assert all(
        output.split() == sorted(string.split()) != string.split() for string, output in pairs
    )


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return ['c']", "'c', and that is not among its tokens"),
        ("pass", "gave None, which is not a list"),
        ("return 1 / 0", r"transduce\(.*ZeroDivisionError"),
        ("return string\ndef output_length(n):\n    return 1", r"output_length\(40\) is 1"),
    ],
)
def test_a_faulty_program_is_refused_before_any_work(tmp_path, body, message):
    (tmp_path / "t.py").write_text(PROGRAM.format(body))
    with pytest.raises(InputError, match=message):
        plan_of(tmp_path, source="t.py", model="rnn")
