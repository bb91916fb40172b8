"""A recogniser's verdict on each test string, beside the verdicts of three surface baselines."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from random import Random

import pyarrow as pa
from scipy.special import expit

from syntaxlab.errors import NotApplicable
from syntaxlab.grammar.cfg import Tokens
from syntaxlab.grammar.language import Language
from syntaxlab.grammar.surface import Surface
from syntaxlab.measures.recognition.specs import GRID_VERDICTS
from syntaxlab.sources.surface import surface_of
from syntaxlab.store import Record
from syntaxlab.store.schema import from_rows, schema
from syntaxlab.tasks.membership.balanced import LEGAL, Drawn
from syntaxlab.tasks.membership.mixture import read_mixture
from syntaxlab.tasks.membership.negatives import Negatives, NoNegatives, NoRearrangements
from syntaxlab.training.run import Run
from syntaxlab.usercode.loading import load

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
    """Draw a legal and an illegal test string for each index in `numbers`, as (string, kind).

    The kind is "legal", or names the way in which an illegal string was made. `mixture` lists the
    illegal kinds to use and their shares, and `longest` limits the illegal strings' length. Calling
    `member` draws a legal string. If the language has no illegal strings, only the legal ones are
    returned.
    """
    negatives, tests = Negatives(language, random, longest), [(member(), LEGAL) for _ in numbers]
    kinds = read_mixture(mixture).kinds
    try:
        return tests + [negatives.draw(kinds(k * _GOLDEN % 1), k, member) for k in numbers]
    except NoNegatives:
        return tests
    except NoRearrangements as reason:
        raise NotApplicable(str(reason).rstrip(".")) from None


def _probabilities(
    run: Run, strings: list[Tokens], shortcuts: bool, untimed: Collection[Tokens]
) -> Iterator[tuple[Tokens, float, Record]]:
    """Yield (string, the model's probability that it is legal, details) for each string.

    The details are empty unless the model is a neural cellular automaton. Then they give its number
    of iterations and whether it converged, except on the strings in `untimed`. `shortcuts` lets the
    automaton use faster, slightly inexact arithmetic.
    """
    if hasattr(run.model, "grids"):
        # Loaded by name, so that an edit of the grid's code measures no other model again.
        yield from load(GRID_VERDICTS)(run.model, strings, shortcuts, untimed)
    else:
        logits = run.on_strings().verdict_logits(list(map(run.words, strings)))
        yield from ((s, p, {}) for s, p in zip(strings, expit(logits).tolist(), strict=True))


def judge(
    run: Run, strings: Sequence[Tokens], shortcuts: bool, untimed: Collection[Tokens] = ()
) -> list[dict[str, object]]:
    """Return a row for each string that says whether the trained model accepts it.

    The answer is missing if the model gives NaN or the string is too long for it. Two arguments
    affect only a neural cellular automaton: `shortcuts` allows faster, slightly inexact arithmetic,
    and its iterations are not counted on the strings in `untimed`.
    """
    distinct = [string for string in dict.fromkeys(strings) if not run.too_long(string)]
    found = {
        string: {
            "probability": belief,
            "accepted": None if math.isnan(belief) else belief > 0.5,
            **how,
        }
        for string, belief, how in _probabilities(run, distinct, shortcuts, untimed)
    }
    seen = run.seen_in_training(strings)
    return [
        {"string": run.decode(string), "tokens": len(string), "too_long": string not in found}
        | {"seen_in_training": string in seen}
        | found.get(string, {})
        for string in strings
    ]


def verdict_table(
    run: Run,
    tests: Sequence[Drawn],
    surface: Surface,
    has_length: Callable[[int], bool],
    length: int | None = None,
    shortcuts: bool = True,
    convergence: str = "none",
) -> pa.Table:
    """Return a table of whether the model, and each of three baselines, accepts each test string.

    One baseline checks the string's length with `has_length`. The other two check its token counts
    and its bigrams with `surface`. `length` is the string length that the test asked for. If it is
    None, the table omits the columns `length`, `iterations` and `converged`.

    Two arguments affect only a neural cellular automaton. `shortcuts` allows faster, slightly
    inexact arithmetic. `convergence` says on which strings to count the iterations that it takes to
    converge: "all", "legal" or "none".
    """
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
    """Return whether the model and the baselines accept each string of a test at one length.

    This is `verdict_table`, with baselines built from the language that the model was trained on.
    """
    known = surface_of(run.language), run.language.has_length
    return verdict_table(run, tests, *known, length, shortcuts, convergence)
