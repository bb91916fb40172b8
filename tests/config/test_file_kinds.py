"""A study's file is read as the kind of source that it is, or is refused."""

import gzip

import pytest
from factory import TOP, compute, plan_of, publish

from syntaxlab.config.inputs import Inputs
from syntaxlab.config.sources import resolve
from syntaxlab.errors import InputError

UNKNOWN = TOP / "tests/fixtures/unknown_endings"
PROSE = "".join(f"Line {n} of some prose, with (a few) marks -> here.\n" for n in range(500))


def source_of(path, read_as=None):
    return resolve(str(path), path, Inputs(), read_as)


@pytest.mark.parametrize("path", sorted(UNKNOWN.iterdir()), ids=lambda path: path.name)
def test_an_unknown_file_is_refused_unless_it_is_declared_text(path):
    with pytest.raises(InputError, match=rf"{path.name}: .*read_as.*\.cfg.*\.txt.*\.csv"):
        source_of(path)
    assert source_of(path, "text").size == len(path.read_text())


@pytest.mark.parametrize(
    "name", ["animals.lark", "animals.lt", "even_ones.dat", "no_ab.txt", "questions.dev"]
)
def test_a_structured_file_is_refused_as_txt_too(tmp_path, name):
    (path := tmp_path / "s.txt").write_bytes((UNKNOWN / name).read_bytes())
    with pytest.raises(InputError, match="looks like"):
        source_of(path)


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("S -> 'a' S | 'b'", "a grammar"),
        ('s = "a", s;', "a grammar"),
        ("(S (NP it) (VP rains))", "a treebank"),
        ('{"text": "a b", "y": 1}', "JSON"),
        ("<w>owl</w>", "XML"),
        ("a b " * 400 + "a,1", "labelled strings"),
        ("owl,noun,sg", "a table"),
        ("the/DT owl/NN flies/VBZ", "tagged words"),
    ],
    ids=lambda value: value[:20],
)
def test_the_refusal_says_what_the_file_looks_like(tmp_path, line, kind):
    (path := tmp_path / "s.txt").write_text(f"{line}\n" * 20)
    with pytest.raises(InputError, match=f"looks like {kind}"):
        source_of(path)


@pytest.mark.parametrize(
    "line", ["Alice: Hello, Bob!", "( ( ) ) ( )", "<s> the owl flies </s>", "\tIndented, (a) line."]
)
def test_text_with_marks_is_a_corpus(tmp_path, line):
    (path := tmp_path / "s.txt").write_text(f"{line}\n" * 20)
    assert source_of(path).name == "corpus"


@pytest.mark.parametrize("name", ["tiny-shakespeare.txt", "wikitext-2-valid.txt"])
def test_real_prose_is_a_corpus(shared, name):
    assert source_of(shared / "corpora" / name).name == "corpus"


@pytest.mark.parametrize(
    ("name", "read_as", "described"),
    [
        ("animals.lark", "grammar", "over 53 tokens, which starts at start"),
        ("animals.lt", "grammar", "which starts at S"),
        ("no_ab.txt", "labelled", "labelled strings over 3 tokens"),
    ],
)
def test_a_study_can_say_what_its_file_is(tmp_path, name, read_as, described):
    plan = plan_of(tmp_path, source=str(UNKNOWN / name), read_as=read_as, model="rnn", makes="runs")
    assert described in plan.notes[-1]


def test_init_writes_read_as_into_the_study(tmp_path, command):
    config = tmp_path / "starter.yaml"
    assert command("init", UNKNOWN / "no_ab.txt", "-o", config)[0]
    assert not command("init", UNKNOWN / "no_ab.txt", "-o", config, "--read-as", "labelled")[0]
    assert "labelled strings over 3 tokens" in plan_of(tmp_path, config.read_text()).notes[-1]


def test_a_gzipped_corpus_gives_the_same_run_as_its_text(tmp_path):
    (tmp_path / "plain.txt").write_text(PROSE)
    (tmp_path / "zipped.txt.gz").write_bytes(gzip.compress(PROSE.encode("utf-8-sig")))
    study = {"model": "ngram", "t": 2, "P": 64, "held_out": 64, "makes": "runs"}
    runs = compute(plan_of(tmp_path, source=["plain.txt", "zipped.txt.gz"], **study)).runs
    assert sorted(runs["source"]) == ["plain", "zipped"]
    assert runs["test_loss"].nunique(dropna=False) == 1 and runs["test_loss"].notna().all()


def test_an_unreachable_rule_reaches_the_terminal_and_the_report(tmp_path):
    (tmp_path / "g.cfg").write_text("S -> 'a' S 'b' |\nLost -> 'c'")
    plan = plan_of(
        tmp_path, source="g.cfg", task="next_token", model="ngram", P=8, held_out=8, makes="runs"
    )
    assert "the rules of Lost cannot be reached" in plan.notes[0]
    assert "the rules of Lost cannot be reached" in publish(plan, "report")


@pytest.mark.parametrize(
    ("text", "builtin"),
    [
        ("E -> 'id' | E '*' 'id' | E '+' 'id'", "flat_arithmetic"),
        ("S -> 'a' S 'b' |\n%tokens 'b' 'a'", "anbn"),
        ("S -> 'a' S 'b' |\n%tokens 'c'", None),
        ("S -> 'a' S 'b' [0.6] | [0.4]", None),
    ],
)
def test_a_copy_of_a_built_in_grammar_is_recognised_in_any_order(tmp_path, text, builtin):
    (path := tmp_path / "g.cfg").write_text(text)
    assert source_of(path).builtin == builtin
