"""Each kind of grammar file gives the language that it means."""

import nltk
import pandas as pd
import pytest
from factory import TOP
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import strings_up_to

from syntaxlab import InputError, load_grammar
from syntaxlab.grammar.cfg import Terminal
from syntaxlab.grammar.ebnf import parse_ebnf
from syntaxlab.grammar.standard import format_grammar, read_standard

TREES = r"""
( (S (NP-SBJ (PRP$ his) (NN tea)) (VP (VBZ costs) (NP (# #) (CD 1\/2) ('' '') (POS 's))) (. .)))
( (S (NP-SBJ (`` ``) (NN tea) (, ,) ($ $) (: --)) (VP (VBZ costs)) (-RRB- -RRB-)))
"""


def rules_of(grammar):
    def name(symbol):
        return ("token", symbol.token) if isinstance(symbol, Terminal) else symbol

    stored = read_standard(format_grammar(grammar._grammar))
    return {(left, *map(name, right)): weight for left, right, weight in stored.rules}


def induced(text, binarised=False):
    trees = list(nltk.Tree.fromstring(f"(ALL {text})"))
    for tree in trees:
        tree.set_label(tree.label() or "ROOT")
        if binarised:
            tree.chomsky_normal_form(vertMarkov=1)
    theirs = nltk.induce_pcfg(nltk.Nonterminal("ROOT"), [p for t in trees for p in t.productions()])
    return theirs, {
        (str(p.lhs()), *(("token", s) if isinstance(s, str) else str(s) for s in p.rhs())): p.prob()
        for p in theirs.productions()
    }


@pytest.mark.parametrize("binarised", [False, True])
def test_what_nltk_prints_of_an_induced_grammar_reads_back(tmp_path, binarised):
    theirs, rules = induced(TREES, binarised)
    (path := tmp_path / "g.pcfg").write_text(str(theirs))
    assert rules_of(load_grammar(path)) == pytest.approx(rules, rel=1e-5)


def test_a_treebank_gives_nltks_induced_grammar(tmp_path):
    (path := tmp_path / "t.MRG").write_text("*x* A notice *x*\n" + TREES)
    assert rules_of(load_grammar(path)) == pytest.approx(induced(TREES)[1])


def test_a_real_treebank_does_too_and_can_be_parsed_with(shared):
    ours = load_grammar(path := shared / "treebanks/gum-academic.ptb")
    assert rules_of(ours) == pytest.approx(induced(path.read_text(encoding="utf-8"))[1])
    assert nltk.Tree.fromstring(ours.parse("Spanish Art :")).leaves() == ["Spanish", "Art", ":"]


@pytest.mark.parametrize(
    ("file", "members", "others"),
    [
        ("pound_tag.pcfg", ["tea costs # 3"], ["tea costs"]),
        ("printed_header.pcfg", ["owl hoots"], ["owl"]),
        ("start_with_space.cfg", ["ada waves"], ["ada"]),
        ("zero_probability.pcfg", ["a c b"], ["d"]),
        ("adjacent_names.bnf", ["0 1 , 1 1"], ["0"]),
        ("json.bnf", ["{ }", "[ num , { str : [ ] } ]"], ["[ num , ]", "{ num : num }"]),
    ],
)
def test_awkward_files(file, members, others):
    ours = load_grammar(TOP / "tests/fixtures/grammars" / file)
    assert all(map(ours.accepts, members)) and not any(map(ours.accepts, others))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.bnf", "<a list> ::= <item> | <item> + <a list>\n<item> ::= 0 | 1 | ( <a list> )"),
        ("g.bnf", "<l> ::=\n  | <i>\n  | <l>'+'<i>  // sums\n<i> ::= [0-1] | '('<l>')'"),
        ("g.ebnf", '(* ISO *)\nl = i, {"+", i};\ni = "0" | "1" | "(", l, ")";'),
        ("g.ebnf", 'l = i [ "+" l ] .\ni = "0".."1" | "(" l ")" .'),
        ("g.EBNF", "l: (i '+')* i /* W3C */\nl-2: i+\ni: '0' | '1' | '(' l ')'"),
        ("g.gr", "# rules\n2\tL\tI\t1\r\n\r\n1\tL\tI + L\n1 I 0\n1\tI\t1\n1\tI\t( L )\n0\tI\t+"),
        ("g.csv", "Rules\nLHS;RHS;Probability\nL;I;0,5\nL;I + L;0,5\nI;0;1\nI;'1';1\nI;( L );1"),
    ],
)
def test_dialects_give_one_language(tmp_path, name, text):
    (path := tmp_path / name).write_text(text)
    (plain := tmp_path / "plain.cfg").write_text("L -> I | I '+' L\nI -> '0' | '1' | '(' L ')'")
    ours, theirs = load_grammar(path), load_grammar(plain)
    assert all(ours.accepts(s) == theirs.accepts(s) for s in strings_up_to("01+()", 5))


def test_weights_of_a_table_are_scaled_to_probabilities(tmp_path):
    rows = {"weight": [3, 1], "left": ["S", "S"], "right": ["a S", "b"]}
    pd.DataFrame(rows).to_excel(tmp_path / "g.xlsx", index=False)
    assert load_grammar(tmp_path / "g.xlsx").probability("a b") == pytest.approx(3 / 16)


def test_a_public_table_has_all_its_rules(shared):
    ours = load_grammar(shared / "grammars/public/base-grammar.gr")
    assert 1400 < len(ours._grammar.rules) <= 1429  # repeats are merged
    assert all(map(ours.accepts, ours.sample(9, 5)))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.bnf", '<a> ::= "x"\n<b> ::= ( <a>', r"line 2: \( is never closed"),
        ("g.bnf", "<a> ::= x { <a> }", "line 1: { may be a token or an operator"),
        ("g.bnf", '<list> ::= "x" <lsit>', "lsit has no rule. Did you mean 'list'"),
        ("g.ebnf", 'a = "x" - "y";', "- is not supported"),
        ("g.ebnf", "a = [^a-z]", "is not supported"),
        ("g.ptb", "(S (A a))\n(S (A a)\n", "line 2: this tree is never closed"),
        ("g.ptb", "(S (A a)))", "line 1: '\\)' is outside any tree"),
        ("g.gr", "1\tS\ta\nS\t1\ta", "line 2: expected a weight"),
    ],
)
def test_errors_name_the_line_and_the_cause(tmp_path, name, text, message):
    (path := tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        load_grammar(path)


@settings(max_examples=500)
@given(st.lists(st.sampled_from([*"()[]{}|*+?;,.\n -", "a", "<a>", "'x'", "::=", "..", "[0-9]"])))
def test_any_ebnf_gives_a_grammar_or_a_message(pieces):
    try:
        grammar = parse_ebnf("a ::= " + "".join(pieces), "g")
    except InputError as error:
        assert str(error).startswith("g")
    else:
        assert read_standard(format_grammar(grammar)).tokens == grammar.tokens
