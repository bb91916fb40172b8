"""A model's verdict on each test string, beside those of three shortcuts."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from random import Random

import pyarrow as pa

from syntaxlab.errors import NotApplicable
from syntaxlab.grammar.cfg import Tokens
from syntaxlab.grammar.language import Language
from syntaxlab.grammar.surface import Surface
from syntaxlab.models.nca.grid import decide, settle_all
from syntaxlab.sources.surface import surface_of
from syntaxlab.store.schema import from_rows, schema
from syntaxlab.tasks.membership.balanced import LEGAL, Drawn
from syntaxlab.tasks.membership.mixture import read_mixture
from syntaxlab.tasks.membership.negatives import Negatives, NoNegatives, NoRearrangements
from syntaxlab.training.run import Run

#: Its multiples, modulo 1, spread evenly. So a test set follows a mixture's shares closely.
_GOLDEN = (5**0.5 - 1) / 2
SCHEMA = schema(
    "length:int string:str tokens:int kind:str legal:bool accepted:bool probability:float "
    "iterations:int converged:bool too_long:bool by_length:bool by_counts:bool by_bigrams:bool "
    "seen_in_training:bool"
)


def draw_tests(
    language: Language,
    member: Callable[[], Tokens],
    mixture: str,
    numbers: range,
    random: Random,
    longest: int | None = None,
) -> list[Drawn]:
    """A legal and an illegal string for each of `numbers`; only legal ones if all strings are."""
    negatives, tests = Negatives(language, random, longest), [(member(), LEGAL) for _ in numbers]
    kinds = read_mixture(mixture).kinds
    try:
        return tests + [negatives.draw(kinds(k * _GOLDEN % 1), k, member) for k in numbers]
    except NoNegatives:
        return tests
    except NoRearrangements as reason:
        raise NotApplicable(str(reason).rstrip(".")) from None


def _beliefs(
    run: Run, strings: list[Tokens], shortcuts: bool, untimed: Collection[Tokens]
) -> Iterator[tuple[Tokens, float, dict]]:
    """Each string, the probability that it is legal, and how the model got there."""
    if hasattr(run.model, "grids"):
        blank = run.model.grids(shortcuts)
        for string, end in settle_all(blank, (s for s in strings if s not in untimed)):
            yield string, end.probability, {"iterations": end.steps, "converged": end.converged}
        for string, belief in decide(blank, [s for s in strings if s in untimed]):
            yield string, belief, {}
    elif strings:
        for string, belief in zip(
            strings, run.logits(strings)[:, 0].sigmoid().tolist(), strict=True
        ):
            yield string, belief, {}


def judge(
    run: Run, strings: Sequence[Tokens], shortcuts: bool, untimed: Collection[Tokens] = ()
) -> list[dict[str, object]]:
    """Repeated strings are run once. One that is too long, or gives NaN, gets no verdict."""
    distinct = [string for string in dict.fromkeys(strings) if not run.too_long(string)]
    found = {
        string: {
            "probability": belief,
            "accepted": None if math.isnan(belief) else belief > 0.5,
            **how,
        }
        for string, belief, how in _beliefs(run, distinct, shortcuts, untimed)
    }
    seen = run.seen_in_training(strings)
    return [
        {"string": run.decode(string), "tokens": len(string), "too_long": string not in found}
        | {"seen_in_training": string in seen}
        | found.get(string, {})
        for string in strings
    ]


def beside_shortcuts(
    run: Run,
    tests: Sequence[Drawn],
    surface: Surface,
    has_length: Callable[[int], bool],
    length: int | None = None,
    shortcuts: bool = True,
    convergence: str = "none",
) -> pa.Table:
    """`length` is the one that the test is named by, if it has one."""
    untimed = {s for s, kind in tests if convergence != "all" and convergence != kind}
    rows = judge(run, [string for string, _ in tests], shortcuts, untimed)
    for row, (string, kind) in zip(rows, tests, strict=True):
        row.update(
            length=length,
            kind=kind,
            legal=kind == LEGAL,
            by_length=has_length(len(string)),
            by_counts=surface.counts_fit(string),
            by_bigrams=surface.bigrams_fit(string),
        )
    table = from_rows(rows, SCHEMA)
    return table.drop_columns(["length", "iterations", "converged"]) if length is None else table


def verdicts(
    run: Run, tests: Sequence[Drawn], length: int, shortcuts: bool, convergence: str = "all"
) -> pa.Table:
    known = surface_of(run.language), run.language.has_length
    return beside_shortcuts(run, tests, *known, length, shortcuts, convergence)
