"""Probes and bracket F1 read the true trees of a grammar or a treebank."""

from random import Random

import nltk
import numpy as np
import pytest
from factory import TOP, compute, plan_of, trained

from syntaxlab.grammar.depth import Nesting
from syntaxlab.grammar.labels import facts, labelled
from syntaxlab.grammar.oracle import Oracle
from syntaxlab.measures.probing import brackets, probes
from syntaxlab.measures.probing.specs import Brackets, Probes
from syntaxlab.measures.probing.true_trees import Tree, phrases_of, rules_of, true_trees
from syntaxlab.sources.sentences import read_sentences
from syntaxlab.sources.stored_sentences import Dependency

ENGLISH = str(TOP / "workflow/presets/grammars/english.pcfg")
LSTM = {"task": "next_token", "model": "lstm", "steps": 2, "batch": 4}


def random_tree(random, size):
    if size == 1:
        return nltk.Tree("T", [random.choice("abc")])
    cuts = [0, *sorted(random.sample(range(1, size), min(size - 1, random.choice([1, 2])))), size]
    return nltk.Tree(random.choice("XY"), [random_tree(random, n) for n in np.diff(cuts).tolist()])


def inner_spans(tree):
    """Return the spans of an NLTK tree that hold several leaves, but not all of them."""
    leaves = tree.treepositions("leaves")
    held = ([k for k, at in enumerate(leaves) if at[: len(p)] == p] for p in tree.treepositions())
    return {(each[0], each[-1] + 1) for each in held if 1 < len(each) < len(leaves)}


def read(folder, text):
    (folder / "bank.ptb").write_text(text)
    return [Tree(s.tokens, s.constituents) for s in read_sentences(folder / "bank.ptb")]


@pytest.fixture
def bank(tmp_path):
    """Write a treebank, and return its trees both as NLTK's and as ours."""
    random = Random(0)
    theirs = [nltk.Tree("S", [random_tree(random, random.randint(1, 9))]) for _ in range(120)]
    return theirs, read(tmp_path, "\n".join(map(str, theirs)))


def test_f1_is_that_of_nltks_trees(bank):
    theirs, ours = bank
    true = {(k, *span) for k, tree in enumerate(theirs) for span in inner_spans(tree)}
    right = {(k, i, len(t.tokens)) for k, t in enumerate(ours) for i in range(1, len(t.tokens) - 1)}
    binary = set()
    for k, tree in enumerate(theirs):
        tree.chomsky_normal_form()
        binary |= {(k, *span) for span in inner_spans(tree)}
    rising = [np.arange(len(tree.tokens) - 1) for tree in ours]
    assert brackets.f1(ours, rising).value == pytest.approx(nltk.f_measure(true, right))
    best = brackets.f1(ours, list(map(brackets.gap_depths, ours))).value
    assert best == pytest.approx(nltk.f_measure(true, binary)) and best < 1


def test_states_that_hold_the_tree_reach_the_ceiling_and_noise_does_not(bank):
    (theirs, ours), random = bank, np.random.default_rng(0)
    noise = [random.normal(size=(len(tree.tokens), 40)) for tree in ours]
    planted = [each.copy() for each in noise]
    for tree, states in zip(theirs, planted, strict=True):
        for k in range(1, len(states)):
            states[k, 0] = len(tree.treeposition_spanning_leaves(k - 1, k + 1))
    ceiling = brackets.f1(ours[60:], list(map(brackets.gap_depths, ours[60:]))).value
    assert brackets.probed_f1(ours[:60], ours[60:], planted).value == pytest.approx(ceiling)
    assert brackets.probed_f1(ours[:60], ours[60:], noise).value < 0.45


def test_a_full_stop_does_not_spoil_right_branching(tmp_path):
    tree = "(S (N dogs) (VP (V see) (, ,) (NP (D the) (N cat{}))) (. .))\n"
    (tmp_path / "bank.ptb").write_text("".join(map(tree.format, range(30))) + "(S (. .))")
    run = trained(tmp_path, **LSTM, source="bank.ptb", read_as="sentences", held_out=None)
    (row,) = brackets.measure(run, Brackets()).to_pylist()
    assert (row["right_branching"], row["left_branching"], row["f1"]) == (1, 0, 1)


def test_a_treebanks_words_are_labelled_by_their_own_tree(tmp_path):
    text = "(S (NP (D the) (N dog) (RC (C that) (S (NP (N cats)) (V see)) (A now))) (V sleeps))"
    (tree,) = read(tmp_path, text)
    found = {k: " ".join(tree.labels(f)) for k, f in facts(Nesting(rules_of([tree]))).items()}
    assert found == {
        "nonterminal": "NP NP RC NP S RC S",
        "boundary": "None None None NP S NP S",
        "depth": "0 0 0 1 1 0 0",
    }


def test_a_dependency_tree_gives_the_subtrees_that_have_no_gap():
    heads, tags = [2, 3, 0, 6, 3, 3], ["DET", "NOUN", "VERB", "ADJ", "ADV", "NOUN"]
    found = phrases_of([Dependency(head, "_", tag) for head, tag in zip(heads, tags, strict=True)])
    assert found == [("ROOT", 0, 6), ("NOUNP", 0, 2), ("VERBP", 0, 6)]


@pytest.mark.parametrize("source", [ENGLISH, "dyck2"])
def test_a_drawn_trees_labels_are_those_of_the_labelled_grammar(tmp_path, source):
    run = trained(tmp_path, **LSTM, source=source, max_length=14)
    for fact in facts(run.language.nesting).values():
        marked = labelled(run.language.grammar, fact)
        pairs, oracle = list(zip(marked.tokens, marked.labels, strict=True)), Oracle(marked.grammar)
        for tree in true_trees(run, 30)[0]:
            string = list(map(pairs.index, zip(tree.tokens, tree.labels(fact), strict=True)))
            assert oracle.log_probability(string) > -np.inf


def test_a_grammar_that_is_too_large_to_label_lacks_only_the_ceiling(tmp_path, monkeypatch):
    run = trained(tmp_path, **LSTM, source=ENGLISH)
    monkeypatch.setattr("syntaxlab.grammar.labels.MAX_RULES", 10)
    table = probes.measure(run, Probes(strings=30)).to_pandas()
    assert table["target"].nunique() == 3 and table["ceiling"].isna().all()
    assert table[["accuracy", "untrained", "window", "majority"]].notna().all(axis=None)


def test_a_treebanks_sentences_give_rows_with_their_controls(tmp_path, bank):
    study = {**LSTM, "source": "bank.ptb", "read_as": "sentences", "width": 4}
    results = compute(plan_of(tmp_path, **study, makes=["probes", "brackets"]))
    assert results["probes"][["accuracy", "untrained", "window", "majority"]].notna().all(axis=None)
    assert results["brackets"][["f1", "untrained", "right_branching"]].notna().all(axis=None)
