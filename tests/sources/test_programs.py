"""Languages that are programs: FLaRe's, and a user's."""

import random
import re
from random import Random

import numpy as np
import pytest
from factory import compute, plan_of
from oracles import strings_up_to

from syntaxlab import InputError, load_grammar
from syntaxlab.sources.flare import LANGUAGES
from syntaxlab.sources.generated import from_text

OWN = """
TOKENS = ["a", "b", "c"]
def accepts(string):
    n = len(string) // 3
    return string == ["a"] * n + ["b"] * n + ["c"] * n
def sample(length, random):
    return None if length % 3 else sorted(TOKENS * (length // 3))
"""
#: A member and a near miss, worked out from the definitions.
EXAMPLES = {
    "even_pairs": ("0 1 1 0", "0 1 1"),
    "repeat_01": ("0 1 0 1", "0 1 0"),
    "flare_parity": ("1 0 1 1", "1 0 1"),
    "cycle_navigation": ("< = < 3", "< = < 2"),
    "modular_arithmetic_simple": ("1 + 2 * 3 = 4", "1 + 2 * 3 = 2"),
    "dyck_2_3": ("(0 (1 (0 )0 )1 )0", "(0 (0 (0 (0 )0 )0 )0 )0"),
    "first": ("1 0", "0 1"),
    "majority": ("1 0 1", "1 0"),
    "unmarked_reversal": ("0 1 1 0", "0 1 0"),
    "missing_duplicate_string": ("0 _ 0 1", "_ 1 0 1"),
    "stack_manipulation": ("0 1 POP PUSH 0 PUSH 1 # 1 0 0", "POP #"),
    "marked_reversal": ("0 1 # 1 0", "0 1 # 0 1"),
    "marked_copy": ("0 1 # 0 1", "0 1 # 1 0"),
    "odds_first": ("0 1 0 # 0 0 1", "0 1 0 # 1 0 0"),
    "bucket_sort": ("3 1 # 1 3", "3 1 # 3 1"),
    "binary_addition": ("1 1 + 1 0 = 0 0 1 0", "1 1 + 1 = 1 0 0"),
    "binary_multiplication": ("1 1 × 0 1 = 0 1 1", "1 × 0 ="),
    "compute_sqrt": ("0 0 0 1 = 0 1", "0 0 0 1 = 1 1"),
}


@pytest.mark.parametrize("name", LANGUAGES)
def test_a_sampler_and_next_tokens_agree_with_the_membership_test(name):
    ours, (member, other) = load_grammar(name), EXAMPLES[name]
    assert ours.accepts(member) and not ours.accepts(other)
    definition, longest = LANGUAGES[name], 4 if len(ours.tokens) > 4 else 6
    members = {s for s in strings_up_to(ours.tokens, longest) if ours.accepts(s)}
    for length in range(longest + 1):
        drawn = {definition.sample(length, Random(k)) is not None for k in range(3)}
        assert drawn == {any(len(string) == length for string in members)}
    long = ours.sample(ours._language.nearest_length(200), 3)
    for string in [*map(list, members), *map(str.split, long)]:
        assert all(token in definition.next_tokens(string[:k]) for k, token in enumerate(string))


def test_a_users_language_gets_the_measures_that_need_no_grammar(tmp_path, command):
    (path := tmp_path / "abc.py").write_text(OWN)
    assert command("sample", path, "--length=6")[1] == "a a b b c c\n"
    measures = {"length": {"length": 9, "strings": 4}, "near_misses": {"length": 9, "strings": 4}}
    study = {"source": "abc.py", "model": "lstm", "steps": 2, "held_out": 8, "measures": measures}
    results = compute(plan_of(tmp_path, **study))
    assert {*results.outputs} == {"summary", "log", "length", "near_misses", "whole_test"}
    strings = results["whole_test"]
    pattern = [re.fullmatch(r"(a*)(b*)(c*)", s.replace(" ", "")) for s in strings["string"]]
    assert [bool(m) and len({*map(len, m.groups())}) == 1 for m in pattern] == list(
        strings["legal"]
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("sorted(", "list(", r"sample\(6\) gave .* which accepts\(\) rejects"),
        ("None if length % 3 else ", "", "Give None for a length with no member"),
        ("TOKENS = [", "LETTERS = [", "needs its alphabet"),
        ("len(string) // 3", "1 // 0", "raised ZeroDivisionError"),
    ],
)
def test_a_faulty_language_is_refused_in_planning(tmp_path, old, new, message):
    (tmp_path / "abc.py").write_text(OWN.replace(old, new))
    with pytest.raises(InputError, match=message):
        plan_of(tmp_path, source="abc.py", model="lstm")


@pytest.mark.parametrize(
    ("imports", "choice"),
    [("import random as r", "r.choice"), ("import numpy as np", "np.random.choice")],
)
def test_a_program_that_uses_a_global_generator_follows_the_seed(tmp_path, imports, choice):
    (path := tmp_path / "any.py").write_text(
        f"{imports}\nTOKENS = ['a', 'b']\ndef accepts(string): return True\n"
        f"def sample(length, random): return [{choice}(TOKENS) for _ in range(length)]"
    )

    def callers_draws():
        return random.random(), np.random.normal()  # noqa: NPY002

    def start():
        random.seed(5)
        np.random.seed(5)  # noqa: NPY002
        callers_draws()

    start()
    first, after = load_grammar(path).sample(30, 3, seed=100), callers_draws()
    assert len(set(first)) == 3
    assert first == load_grammar(path).sample(30, 3, seed=100)
    assert first != load_grammar(path).sample(30, 3, seed=101)
    start()
    assert callers_draws() == after


def test_an_alphabet_given_as_a_set_is_numbered_in_sorted_order():
    """A set's own order changes from one process to the next, and so would the numbers."""
    text = OWN.replace('TOKENS = ["a", "b", "c"]', 'TOKENS = set("abcdefghijklmnop")')
    assert from_text(text, "abc.py").tokens == tuple("abcdefghijklmnop")
