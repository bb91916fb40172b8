"""A form that a reader could take for another is read as its author meant it, or is refused."""

import gzip
import itertools
import re

import pytest
from factory import TOP
from oracles import strings_up_to

from syntaxlab import InputError, load_grammar
from syntaxlab.grammar.builtin import builtin_names, builtin_text
from syntaxlab.grammar.reader import parse_grammar
from syntaxlab.grammar.standard import format_grammar, read_standard

MISREAD = TOP / "tests/fixtures/misread_grammars"


@pytest.fixture
def load(tmp_path):
    def written(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return load_grammar(tmp_path / name)

    return written


@pytest.mark.parametrize(
    ("file", "string", "probability"),
    [
        ("arrow_rules.gr", "owls fly", 0.75),
        ("tight_comment.gr", "owls fly .", 0.5),
        ("spread_right_side.csv", "dogs bark", 1),
        ("thousands.csv", "niños corre", 2.5 / 1202.5 / 1.5),
        ("hex_codes.ebnf", "0 1", 0.25),
        ("escapes.ebnf", "A z", 0.25),
        ("root_last.ebnf", "( x , o )", 1 / 16),
        ("counted.ebnf", "a a b", 0.5),
        ("counted.ebnf", "a b", 0),
        ("empty_quotes.bnf", "a b", 0.25),
        ("ellipsis.bnf", "5", 0.05),
        ("tree_ids.ptb", "owls fly", 0.25),
    ],
)
def test_files_give_the_probabilities_that_they_mean(file, string, probability):
    assert load_grammar(MISREAD / file).probability(string) == pytest.approx(probability)


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("colon_weights.pcfg", "line 1: the weight 0.25 comes before its rule"),
        ("capital_class.ebnf", "line 1: [RGB] may be a class of characters"),
        ("epsilon_word.bnf", "line 1: epsilon may be a token or the empty string"),
        ("trailing_comment.bnf", "line 1: # may be a token or the start of a comment"),
        ("bare_group.bnf", "line 1: ( may be a token or the start of a group"),
        ("undefined_name.bnf", "line 3: PP has no rule"),
        ("words_in_brackets.ptb", "line 1: (owls) may be a word or an empty constituent"),
    ],
)
def test_ambiguous_files_are_refused(file, message):
    with pytest.raises(InputError, match=re.escape(f"{file}, {message}")):
        load_grammar(MISREAD / file)


@pytest.mark.parametrize(
    ("name", "text", "pattern"),
    [
        ("g.ebnf", 's ::= "a"{2} "b"{1,} ("c" "a"){,2}', "a{2}b+(ca){0,2}"),
        ("g.ebnf", "s ::= [#x61-#x62] #x63 | [+-] [01]", "[ab]c|[+-][01]"),
        ("g.ebnf", r"""s ::= "\u0061" '\'' | "\\" | "\" | [\x62\-]""", r"a'|\\|[b-]"),
        ("g.ebnf", 's ::= [sign] [a-b]\nsign ::= "+"\na-b ::= "c"', r"\+?c?"),
        ("g.ebnf", 's ::= "a" | "b" | … | "d" | λ', "[a-d]?"),
        ("g.ebnf", 'x ::= "a"\nstart ::= x x', "aa"),
        ("g.ebnf", 'word ::= root "b"\nroot ::= "a"', "ab"),
        ("g.ebnf", "s ::= A 'b'", "Ab"),
        ("g.bnf", "s:\n | s 'a'\n ;", "a*"),
        ("g.bnf", "s ::= /* empty */\n | s 'a'", "a*"),
        ("g.bnf", "s ::= 'a' s [0.25] | [0.75]", "a*"),
        ("g.bnf", "// lists\n<s> ::= a <s> (* more *)\n  # or none\n | ϵ", "a*"),
        ("g.bnf", "<s> ::= <a> → <a> | <a> # <a> | ( <a> ; <a> )\n<a> ::= a", r"a[→#]a|\(a;a\)"),
        ("g.cfg", "S -> 'a' S | epsilon", "a*"),
        ("g.gr", "1\tS\t->\ta S\n1\tS\t->", "a*"),
        ("g.gr", "0.5: S->a S // more\n1/2: S --> ϵ", "a*"),
        ("g.gr", '1\tS\ta S\t# more\n1\tS\t""', "a*"),
        ("g.gr", "1 S a ,\n1 , ,\n1 S #", "a,|#"),
        ("g.csv", "right2,right,left,weight\nb,a,S,1", "ab"),
        ("g.gr", "1 S ->\t0\n1 S ->\ta S", "a*0"),
        ("g.gr", "1 X a\n1 START X X", "aa"),
        ("g.ptb", "(S (A a) (S (A a) (S )))", "a*"),
        ("g.ptb", "(S (ID a) (CODE 0) (SYM *))", r"a0\*"),
        ("g.txt", "# trees\n(S (A a) (B b))", "ab"),
        ("g.txt", "S -> 'a' S |", "a*"),
        ("g.txt", '?start: "a"+', "a+"),
        ("g.txt", "1 S a b", "ab"),
    ],
)
def test_the_language_is_that_of_a_regular_expression(load, name, text, pattern):
    grammar = load(name, text)
    strings = strings_up_to(sorted({*grammar.tokens, "a"}), 5 if len(grammar.tokens) < 4 else 3)
    members = {s: bool(re.fullmatch(pattern, "".join(s))) for s in map(tuple, strings)}
    assert any(members.values())
    assert {string: grammar.accepts(string) for string in members} == members
    assert all(len(token) == 1 for token in grammar.tokens)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.cfg", "S -> 'a' 0.5", "A weight goes in square brackets"),
        ("g.cfg", "S -> A*\nA -> 'a'", "Groups and repeats need"),
        ("g.ebnf", 's ::= "a" "\\n"', "holds a space"),
        ("g.ebnf", 's ::= "\\d"', "the escape \\d is not supported"),
        ("g.ebnf", 's = 3 * "a";', "the repeat 3* is not supported"),
        ("g.ebnf", 's = "a" *"b"', "as in ABNF"),
        ("g.ebnf", 's ::= "a"{3,2}', "must be a count or a rising range"),
        ("g.ebnf", 's ::= "a" [1]', "may be a class of characters"),
        ("g.ebnf", 's ::= "a" [ A-Z ]', "A-Z has no rule"),
        ("g.ebnf", 'S ::= "see" PP', "PP has no rule"),
        ("g.ebnf", 's: "a" s -> MORE | "b"', "two arrows"),
        ("g.ebnf", 'x ::= "a" | root\nroot ::= x x', "the start symbol may be x"),
        ("g.bnf", "<s> ::= 0 | 2 | ... | 8", "only for consecutive digits"),
        ("g.bnf", "<s> ::= a , ... , a", "... is not supported"),
        ("g.bnf", "<s> ::= a <s> | λ", "the empty string"),
        ("g.bnf", "<s> ::= a // base", "a comment"),
        ("g.bnf", "<s> ::= a ; the base", "a comment"),
        ("g.bnf", "<s> ::= <a> ;\n<a> ::= a ;", "the end of a rule"),
        ("g.bnf", "<s> ::= a-z", "a range"),
        ("g.bnf", "<s> ::= a+ b", "an operator"),
        ("g.bnf", "<s> ::= a (0.5) | b (0.5)", "a weight"),
        ("g.bnf", '<s> ::= "a b"', "holds a space"),
        ("g.bnf", "<s> ::= <a>\nLexicon\n<a> ::= a", "text between two rules"),
        ("g.gr", "1\tS\tA\tB\n1\tA\ta\n1\tB\tb", "may continue the right side"),
        ("g.gr", "1 S A A\t3\n1 A a", "may be a token or a further column"),
        ("g.gr", "1 S -> A\n1 A a", "only some rules have an arrow"),
        ("g.gr", "1 S a | b", "a bar between alternatives"),
        ("g.gr", "1 S A # A\n1 A a", "may be a comment or part of the rule"),
        ("g.gr", "1 S a#the base", "the start of a comment"),
        ("g.gr", "1 S V PP\n1 V see", "a non-terminal with no rule"),
        ("g.gr", "1 S NP np\n1 NP a", "np may be a token or the non-terminal NP"),
        ("g.gr", "1 S a S\n1 S eps", "the empty string"),
        ("g.gr", "1,200 S a\n3 S b", "the weight 1,200 may be 1200 or 1.200"),
        ("g.csv", "weight,left,right,second\n1,S,A,A\n1,A,a,", "may continue the right side"),
    ],
)
def test_ambiguous_forms_are_refused(load, name, text, message):
    with pytest.raises(InputError, match=f"{name}.*{re.escape(message)}"):
        load(name, text)


@pytest.mark.parametrize(
    ("weight", "other", "value"),
    [("1,200", "0,5", 1.2), ("1.200", "0,5", 1200), ("1.200", "0.5", 1.2)],
)
def test_other_weights_tell_what_a_mark_means(load, weight, other, value):
    grammar = load("g.gr", f"{weight} S a\n{other} S b")
    assert grammar.probability("a") == pytest.approx(value / (value + 0.5))


@pytest.mark.parametrize(
    ("annotated", "plain"),
    [
        (
            "(S (NP-SBJ-1 (N owls)) (VP=2 (V try) (S (NP-SBJ (-NONE- *-1)) (VP (V flying)))))",
            "(S (NP-SBJ (N owls)) (VP (V try) (S (VP (V flying)))))",
        ),
        (
            "( (CODE <P_1>) (ID A,1))\n"
            "( (CP (WNP-1 0) (C 0) (IP (NP *T*-1) (NP *pro*) (CODE {x}) (NUM 0))) (ID A,2))",
            "( (CP (IP (NUM 0))))",
        ),
    ],
)
def test_a_treebank_loses_its_traces_ids_and_co_indices(load, annotated, plain):
    ours, expected = load("a.ptb", annotated)._grammar, load("b.ptb", plain)._grammar
    assert (ours.start, ours.rules) == (expected.start, expected.rules)


def test_a_grammar_may_be_gzipped(tmp_path):
    (path := tmp_path / "g.ptb.gz").write_bytes(gzip.compress(b"(S (A a) (B b))"))
    assert load_grammar(path).probability("a b") == pytest.approx(1)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.cfg", "S -> 'a'\nX -> 'b'"),
        ("g.ebnf", "S ::= 'a'\nX ::= 'b'*"),
        ("g.gr", "1 S a\n1 X b"),
    ],
)
def test_an_unreachable_rule_gets_a_warning(load, caplog, name, text):
    load(name, text)
    assert "the rules of X cannot be reached from the start symbol S" in caplog.text


@pytest.mark.parametrize(
    ("name", "line"),
    [("g.cfg", "S -> '{}'"), ("g.bnf", "<s> ::= {}"), ("g.gr", "1 S {}"), ("g.ptb", "(S {})")],
)
def test_token_numbers_do_not_depend_on_the_order_of_rules(load, name, line):
    for order in itertools.permutations("abc"):
        assert load(name, "\n".join(map(line.format, order))).tokens == ("a", "b", "c")


def test_only_a_whole_alphabet_fixes_the_order():
    assert parse_grammar("S -> 'c' 'a'\n%tokens 'b'").tokens == ("a", "b", "c")
    declared = parse_grammar("S -> 'a' 'c'\n%tokens 'c' 'b' 'a'")
    assert declared.tokens == read_standard(format_grammar(declared)).tokens == ("c", "b", "a")


@pytest.mark.parametrize(
    ("source", "tokens"),
    [
        ("arithmetic", "+ * ( ) id"),
        ("agreement", "and the dog sees dogs see that"),
        ("flat_arithmetic", "+ id *"),
        ("dyck3", "(1 )1 (2 )2 (3 )3"),
        (TOP / "workflow/presets/grammars/json.pcfg", "string literal [ ] { } , :"),
    ],
)
def test_the_papers_grammars_keep_the_numbers_that_their_models_know(source, tokens):
    assert load_grammar(source).tokens == tuple(tokens.split())


@pytest.mark.parametrize("name", builtin_names())
def test_every_built_in_grammar_declares_its_whole_alphabet(name):
    (declared,) = re.findall(r"^%tokens (.*)", builtin_text(name), re.M)
    assert tuple(declared.replace("'", "").split()) == load_grammar(name).tokens
