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
    """Return a legal and an illegal string for each of `numbers`, each with its kind.

    `mixture` is a value of the setting `negatives`. If every string is legal, only members are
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
    """Yield each string, its probability of being a member, and how any grid converged."""
    if hasattr(run.model, "grids"):
        # Loaded by name, so that an edit of the grid's code measures no other model again.
        yield from load(GRID_VERDICTS)(run.model, strings, shortcuts, untimed)
    else:
        logits = run.on_strings().verdict_logits(list(map(run.words, strings)))
        yield from ((s, p, {}) for s, p in zip(strings, expit(logits).tolist(), strict=True))


def judge(
    run: Run, strings: Sequence[Tokens], shortcuts: bool, untimed: Collection[Tokens] = ()
) -> list[dict[str, object]]:
    """Return a row for each string with the model's verdict, which is missing for NaN or length.

    A string that is repeated is run once. An NCA does not count its iterations on `untimed`
    strings.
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
    """Return the model's verdicts beside those of the length, count and bigram baselines.

    `length` is the length that names the test. Without one, the columns on convergence are dropped.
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
    """Return the table of verdicts for a test at one length of the run's own language."""
    known = surface_of(run.language), run.language.has_length
    return verdict_table(run, tests, *known, length, shortcuts, convergence)
