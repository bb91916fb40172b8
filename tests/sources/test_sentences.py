"""Real sentences as a source: their files, their splits and the language model on them."""

import math
from collections import Counter

import nltk
import pytest
from factory import compute, plan_of

from syntaxlab.config.file_kinds import file_kind
from syntaxlab.config.inputs import Inputs
from syntaxlab.config.sources import resolve
from syntaxlab.errors import InputError
from syntaxlab.sources.sentences import read_sentences
from syntaxlab.sources.stored_sentences import stored_sentences
from syntaxlab.training.run import Run

CONLLU = """\
# newdoc
# text = zum Haus
1-2 zum _ _ _ _ _ _ _ _
1 zu zu ADP _ _ 3 case _ _
2 dem der DET _ _ 3 det _ _
2.1 ist _ _ _ _ _ _ 3:cop _
3 Haus Haus NOUN _ _ 0 root _ _

1 # # SYM _ _ 2 dep _ _
2 10~000 _ NUM _ _ 0 root _ _

1 _ _ _ _ _ _ _ _ _
"""
CONLLU = CONLLU.replace(" ", "\t").replace("~", " ")
TREES = [
    "(S (NP (DT the) (NN owl)) (VP (VBZ flies)))",
    "(S (NP (NNS owls)) (VP (VBP see) (NP (NP (NNS mice)) (PP (IN at) (NP (NN night))))))",
    "(S (VP (VB fly)))",
]
LINES = [f"the {noun} sees {n} mice" for noun in ("owl", "cat", "fox") for n in range(10)]


def written(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def stored(path, folder):
    source = resolve(str(path), path, inputs := Inputs(), "sentences")
    inputs.write(folder)
    return source, stored_sentences(source, folder)


def test_conllu_gives_the_words_of_the_tree(tmp_path):
    first, second, third = read_sentences(written(tmp_path / "a.conllu", CONLLU))
    assert first.tokens == ("zu", "dem", "Haus")
    assert first.dependencies == ((3, "case", "ADP"), (3, "det", "DET"), (0, "root", "NOUN"))
    assert second.tokens == ("#", "10_000")
    assert (third.tokens, third.dependencies) == (("_",), ())


def test_a_treebanks_spans_are_those_of_nltk(tmp_path):
    sentences = read_sentences(written(tmp_path / "a.ptb", "\n".join(TREES)))
    for sentence, tree in zip(sentences, map(nltk.Tree.fromstring, TREES), strict=True):
        spans = [(c.label, list(sentence.tokens[c.start : c.end])) for c in sentence.constituents]
        assert spans == [(node.label(), node.leaves()) for node in tree.subtrees()]


@pytest.mark.parametrize(
    ("text", "trees"), [("\n".join(TREES), "constituents"), (CONLLU, "dependencies")]
)
def test_trees_reach_the_jobs_whatever_the_ending(tmp_path, text, trees):
    source, found = stored(path := written(tmp_path / "a.dat", text), tmp_path)
    assert source.trees == trees
    assert [s._replace(split=None) for s in found] == read_sentences(path)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.conllu", CONLLU.replace("\n\n", "\n"), "line 8: expected word 4"),
        ("a.conllu", CONLLU.replace("3\tcase", "9\tcase"), "line 4: the head 9"),
        ("a.conllu", CONLLU.replace("\tADP", ""), "line 4: expected 10 fields"),
        ("a.csv", "text,split\na b,train\nc d,later\n", "line 3: the split 'later'"),
        ("a.csv", "a b\nc d\n", "expected a header"),
        ("a.txt", "a b\n" + "a " * 5000, "line 2: the string has 5000 tokens"),
        ("a.txt", "\n\n", "no sentence"),
        ("a.txt", "S -> 'a' S\nS -> 'b'\n", "looks like a grammar"),
    ],
    ids=range(8),
)
def test_a_faulty_file_is_refused_with_its_line(tmp_path, name, text, cause):
    with pytest.raises(InputError, match=cause):
        read_sentences(written(tmp_path / name, text))


def test_a_table_is_sentences_only_if_no_column_may_be_labels(tmp_path):
    rows = "1,a b,train\n2,b c,dev\n3,c d,test\n"
    assert file_kind(written(tmp_path / "a.csv", "id,text,split\n" + rows)) == "sentences"
    labelled = "class,text,split\n" + rows.replace("3", "1")
    assert file_kind(written(tmp_path / "b.csv", labelled)) == "labelled"


def test_a_folder_gives_the_splits_by_its_files_names(tmp_path):
    for split in "train", "dev", "test":
        written(tmp_path / f"de-ud-{split}.conllu", CONLLU)
        written(tmp_path / f"de-ud-{split}.txt", "zum Haus")
    assert file_kind(tmp_path) == "sentences"
    source, sentences = stored(tmp_path, tmp_path)
    assert Counter(s.split for s in sentences) == {"train": 3, "validation": 3, "test": 3}
    assert "3 of the 3 test sentences are also in the split train" in source.warnings()[0]


def test_a_repeated_sentence_stays_on_one_side(tmp_path):
    _, sentences = stored(written(tmp_path / "a.txt", "\n\n".join(LINES * 3)), tmp_path)
    assert Counter(s.split for s in sentences) == {"train": 72, "validation": 9, "test": 9}
    assert len({(s.tokens, s.split) for s in sentences}) == len(LINES)


def table(folder):
    rows = [f"{line},train" for line in LINES] + ["the owl sees,dev", "a rare word,train"]
    rows += ["the emu sees a very long line of mice,test", "the fox,test"]
    return str(written(folder / "a.csv", "\n".join(["sentence,split", *rows])))


def test_a_uniform_model_is_charged_for_the_end_and_for_each_unknown_word(tmp_path):
    study = {"model": "transformer", "width": 8, "layers": 1, "steps": 1, "seeds": [100]}
    plan = plan_of(tmp_path, source=table(tmp_path), max_length=5, makes="language_model", **study)
    results = compute(plan)
    run = Run(results.root / results.runs["run"][0])
    assert list(map(len, run.data.splits.values())) == [31, 1, 2]
    assert run.decode(run.data.splits["test"].strings()[0]) == "the <unk> sees" + (
        " <unk>" * 5 + " mice"
    )
    assert results["language_model"]["unknown_share"][0] == pytest.approx(6 / 11)
    for parameter in run.model.parameters():
        parameter.data.zero_()
    (logs,) = run.on_strings().token_log_probabilities([("the", "emu")])
    # 16 known words, <unk> and the end. <unk> stands for: a rare word emu very long line of.
    assert logs.sum() == pytest.approx(-3 * math.log(18) - math.log(8))


def test_p_cannot_exceed_the_file(tmp_path):
    with pytest.raises(InputError, match="there are 31 training sentences"):
        plan_of(tmp_path, source=table(tmp_path), model="ngram", P=32)
