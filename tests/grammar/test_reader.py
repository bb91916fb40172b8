import itertools
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import earley, grammar_texts, strings_up_to

from syntaxlab import InputError, load_grammar
from syntaxlab.grammar.language import Language
from syntaxlab.grammar.reader import parse_grammar
from syntaxlab.grammar.standard import format_grammar

AWKWARD = Path(__file__).parents[1] / "fixtures/grammars"
CLEAN = "S -> 'é' S 'b' [0.25] | [0.75]\n"


@pytest.mark.parametrize(
    ("file", "legal", "illegal"),
    [
        ("mixed_rule.cfg", ["( n + n )"], ["n +"]),
        ("nullable_start.cfg", ["", "[ ] [ [ ] ]"], ["] ["]),
        ("unit_loops.cfg", ["x y", "x x y y"], ["", "x x y"]),
        ("already_cnf.cfg", ["p q"], ["p", "q p"]),
        ("start_and_continuation.cfg", ["k k", "k k k"], ["k"]),
        ("never_halts.pcfg", ["w w w"], [""]),
    ],
)
def test_awkward_grammars(file, legal, illegal):
    grammar = load_grammar(AWKWARD / file)
    assert all(map(grammar.accepts, legal))
    assert not any(map(grammar.accepts, illegal))
    assert grammar.accepts(grammar.sample(len(legal[-1].split()))[0])


@pytest.mark.parametrize(
    "file",
    ["toy.cfg", "toy1.pcfg", "spanish1.cfg", "spanish2.pcfg", "unit_cycle.cfg", "epsilon.cfg"],
)
def test_public_grammars_agree_with_earley(shared, file):
    path, random = shared / "grammars/public" / file, Random(0)
    ours = load_grammar(path)
    theirs = earley(path.read_text(encoding="utf-8"), file.endswith("pcfg"))
    lengths = filter(ours._language.has_length, range(1, 9))
    members = [string.split() for length in lengths for string in ours.sample(length, 10)]
    assert members and all(map(theirs, members))
    damaged = [
        [random.choice(ours.tokens) if random.random() < 0.3 else word for word in s]
        for s in members
    ]
    for string in itertools.chain(damaged, strings_up_to(ours.tokens, 2)):
        assert ours.accepts(string) == theirs(string)


def test_empty_quotes_mean_epsilon_with_a_warning(caplog):
    assert parse_grammar("S -> 'a' | ''").rules[1].right == ()
    assert "line 1: reading '' as the empty string" in caplog.text


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.replace("->", "→").encode(),
        CLEAN.replace(" -> ", "::=").encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.encode("utf-16"),
        CLEAN.replace("é", "e\u0301").encode(),
        CLEAN.replace(" | ", " # note 'x\n   | ε ").encode(),
        "S\u00a0->\t‘é’ S “b” [1/4]\nS -> [0,75]".encode(),
        CLEAN.replace("0.25", "0.245").replace("0.75", "0.735").encode(),
    ],
)
def test_files_as_people_type_them(tmp_path, data):
    (path := tmp_path / "typed.cfg").write_bytes(data)
    assert format_grammar(load_grammar(path)._grammar) == format_grammar(parse_grammar(CLEAN))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            (AWKWARD / "undefined_symbol.cfg").read_text(),
            "line 1: Tial has no rule. Did you mean 'Tail'",
        ),
        ((AWKWARD / "empty_language.cfg").read_text(), "line 1: S derives no string"),
        ("%start S\n\nS[sem=?x] -> 'a'", "line 3: feature grammars are not supported"),
        ("S -> 'a'\nS -> 'b", "line 2: ' is never closed"),
        ("S -> a", "write 'a'"),
        ("S 'a'", "line 1: expected one non-terminal and an arrow"),
        ("S -> 'a' [0.5] | 'b'", "only some alternatives"),
        ("S -> 'a' [0.5] | 'b' [0.2]", "sum to 0.7"),
        ("S -> 'a' [nan]", "not a probability"),
        ("S -> 'a b'", "holds a space"),
        ("# nothing", "holds no rule"),
        ("S -> " + "'a' " * 101_000, "The limits are"),
    ],
    ids=lambda value: value[:20],
)
def test_errors_name_the_line_and_the_cause(text, message):
    with pytest.raises(InputError, match=rf"^g\.cfg.*{message}"):
        parse_grammar(text, "g.cfg")


@given(grammar_texts())
def test_a_written_grammar_reads_back(text):
    written = format_grammar(parse_grammar(text))
    assert [rule[:2] for rule in parse_grammar(written).rules] == [
        rule[:2] for rule in parse_grammar(text).rules
    ]


PIECES = [
    "S",
    "A",
    "S -> ",
    "\nA -> ",
    " | ",
    "'a'",
    '"\'"',
    "''",
    " ",
    "\n",
    "\\",
    "[",
    "]",
    "[0.5]",
    "[1]",
    "[1e-320]",
    "#",
    "%start ",
    "%tokens ",
    "ε",
    "→",
    "'",
    "-",
    ">",
]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=12))
def test_any_text_gives_a_grammar_or_a_message(pieces):
    try:
        grammar = parse_grammar("S -> " + "".join(pieces), "g.cfg")
    except InputError as error:
        assert str(error).startswith("g.cfg")
    else:
        again = Language(parse_grammar(format_grammar(grammar)))
        assert again.grammar.tokens == grammar.tokens
        assert any(map(again.has_length, range(40)))
