"""Each of DeepMind's tasks agrees with an oracle that shares no code with it."""

import re
from collections import Counter
from random import Random

import pytest

from syntaxlab import sample_pairs
from syntaxlab.sources.deepmind import TRANSDUCERS
from syntaxlab.sources.transducers import Transducer


def value(text):
    return eval(text) % 5


def little_endian(text):
    return sum(2**k for k, bit in enumerate(text) if bit == "1")


def is_result(text, output, sign):
    left, right = map(little_endian, text.split(sign))
    due = left + right if sign == "+" else left * right
    return left > 0 < right and output.endswith("1") and little_endian(output) == due


def is_root(text, output):
    root, number = int(output, 2), int(text, 2)
    return 0 < root**2 <= number < (root + 1) ** 2 and 2 * len(output) - len(text) in (0, 1)


def final_stack(text):
    """Cancel each pop against the bit before it, until none is left."""
    text = text.replace("push", "")
    while "pop" in text:
        text = re.sub(r"[01]?pop", "", text, count=1)
    return text[::-1]


def solutions(text):
    left, right = text.split("=")
    return [str(x) for x in range(5) if value(left.replace("x", str(x))) == int(right)]


OPERAND = r"-?[0-4x]|\(-?[0-4x]\)"


def is_bracketed(text):
    """Return whether the text is an operand, or a binary operation in brackets on two such."""
    shorter = re.sub(rf"\((?:{OPERAND})[-+*](?:{OPERAND})\)", "0", text)
    return bool(re.fullmatch(OPERAND, text)) if shorter == text else is_bracketed(shorter)


#: For each task, a pattern for its inputs and a test of an output. Both are written with no spaces.
ORACLES = {
    "parity_check": ("[01]+", lambda s, o: o == str(sum(map(int, s)) % 2)),
    "even_pairs": ("[01]+", lambda s, o: o == str(len(re.findall("(?=01|10)", s)) % 2)),
    "cycle_navigation": (
        "(left|stay|right)+",
        lambda s, o: o == str((s.count("right") + 4 * s.count("left")) % 5),
    ),
    "modular_arithmetic": ("[0-4]([-+*][0-4])*", lambda s, o: o == str(value(s))),
    "modular_arithmetic_brackets": (
        "[-+*()0-4]+",
        lambda s, o: is_bracketed(s) and o == str(value(s)),
    ),
    "solve_equation": (
        "[-+()0-4]*x[-+()0-4]*=[0-4]",
        lambda s, o: is_bracketed(s[:-2]) and solutions(s) == [o],
    ),
    "reverse_string": ("[01]+", lambda s, o: list(o) == [s[-k - 1] for k in range(len(s))]),
    "stack_manipulation": ("[01]|[01]+(pop|push0|push1)+", lambda s, o: o == final_stack(s)),
    "duplicate_string": ("[01]+", lambda s, o: re.fullmatch(f"({s}){{2}}", o)),
    "missing_duplicate_string": (
        r"[01]*\?[01]*_?",
        lambda s, o: len(o) == 1 and re.fullmatch(r"(.+)\1_?", s.replace("?", o)),
    ),
    "odds_first": (
        "[01]+",
        lambda s, o: list(o) == [s[k] for k in sorted(range(len(s)), key=lambda k: 1 - k % 2)],
    ),
    "bucket_sort": (
        "[0-4]+",
        lambda s, o: re.fullmatch("0*1*2*3*4*", o) and Counter(o) == Counter(s),
    ),
    "binary_addition": (r"[01]+\+[01]+", lambda s, o: is_result(s, o, "+")),
    "binary_multiplication": (r"[01]+\*[01]+", lambda s, o: is_result(s, o, "*")),
    "compute_sqrt": ("[01]+", is_root),
}
SHORTEST = {
    "solve_equation": 3,
    "missing_duplicate_string": 2,
    "binary_addition": 3,
    "binary_multiplication": 3,
}


def test_every_task_has_an_oracle():
    assert {f"deepmind_{name}" for name in ORACLES} == set(TRANSDUCERS) and len(ORACLES) == 15


@pytest.mark.parametrize("name", ORACLES)
def test_a_task_agrees_with_its_oracle(name):
    (pattern, is_right), random, used = ORACLES[name], Random(100), set()
    transducer = Transducer(TRANSDUCERS[f"deepmind_{name}"], name)
    for length in *range(1, 14), 40, 201:
        exists = length >= SHORTEST.get(name, 1) and (name != "modular_arithmetic" or length % 2)
        assert transducer.has_length(length) == bool(exists)
        for _ in range(12 * exists):
            tokens, output, _ = transducer.pair(length, random)
            assert len(tokens) == length and re.fullmatch(pattern, "".join(tokens))
            assert is_right("".join(tokens), "".join(output)), (tokens, output)
            used.update(tokens, output)
    assert used == set(transducer.tokens)


def test_sample_prints_the_input_a_tab_and_the_output(command):
    status, output, _ = command("sample", "deepmind_reverse_string", "--length", 6, "--count", 5)
    pairs = [tuple(line.split("\t")) for line in output.splitlines()]
    assert not status and pairs == sample_pairs("deepmind_reverse_string", 6, 5)
    assert all(len(string.split()) == 6 and string[::-1] == output for string, output in pairs)
    assert (
        "1 pop\tε"
        in command("sample", "deepmind_stack_manipulation", "--length", 2, "--count", 30)[1]
    )
    assert (
        "no input has 4 tokens"
        in command("sample", "deepmind_modular_arithmetic", "--length", 4)[2]
    )
