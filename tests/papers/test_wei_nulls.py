"""Whatever lacks a claimed property fails the rule, or is shown beside the verdict."""

import itertools
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from factory import plan_of, results_of, trained
from planted import Planted

from syntaxlab.measures.grid import alignment, variance
from syntaxlab.measures.grid.specs import Alignment, Variance
from syntaxlab.measures.recognition import depth, length
from syntaxlab.measures.recognition.specs import AtDepth, AtLength
from syntaxlab.papers import findings, published
from syntaxlab.papers.deciding import vote_on
from syntaxlab.papers.table import claims
from syntaxlab.papers.wei2026 import claims as wei2026
from syntaxlab.papers.wei2026.figures import verdicts
from syntaxlab.store.parquet import write_table

CLAIMS = {claim.text: claim for claim in wei2026.claims()}
NUMBERS = itertools.count()


def reading(*measures):
    return [text for text, claim in CLAIMS.items() if claim.selections[0].measure in measures]


def results(in_distribution=1.0, **tables):
    """Return one seed's results. The columns `depth` and `deep` become coordinates."""
    run = {"status": "trained", "test_accuracy": in_distribution, "test_examples": 2000}
    where, outputs = {"study": "s", "source": "x", "model": "y", "seed": 100, "run": "r"}, {}
    traits = {"builtin_source": None, "builtin_model": None, "given": {}}
    for measure, rows in {"summary": [run], **tables}.items():
        frame = pd.DataFrame(rows).reset_index(drop=True)
        axis = next((name for name in ("depth", "deep") if name in frame), None)
        for value, part in frame.groupby(axis) if axis else [(None, frame)]:
            file = f"null {next(NUMBERS)}"
            Planted.tables[file] = pa.Table.from_pandas(
                part.drop(columns=axis or []), preserve_index=False
            )
            place = where | ({axis: value} if axis else {})
            outputs.setdefault(f"s/{measure}", []).append((file, place, traits))
    return Planted(Path(), outputs, {})


def vote(text, *arguments, **tables):
    claim = CLAIMS[text]
    return vote_on(claim, [results(*arguments, **tables)] * len(claim.selections))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Return an NCA that is as good as untrained."""
    return trained(tmp_path_factory.mktemp("null"), seeds=[100], steps=1, negatives="paper")


@pytest.fixture(scope="module")
def tests(run):
    """Return real test strings for the claims about length, depth and interventions."""
    flat = length.measure(run, AtLength(length=13, count=60, negatives="paper")).to_pandas()
    nested = depth.measure(run, AtDepth(depth=2, inputs="pure", negatives="paper")).to_pandas()
    conditions = [(name, np.nan) for name in published.INTERVENTIONS]
    conditions += [("freeze random", share) for share in published.RANDOM_FREEZE]
    return {
        "length": flat,
        "depth": pd.concat(nested.assign(depth=k) for k in range(11)),
        "interventions": pd.concat(
            flat.assign(intervention=name, amount=amount, applied_at=1)
            for name, amount in conditions
        ),
    }


ACCURACIES = [
    t for t in reading("length", "depth", "interventions") if "accu" in CLAIMS[t].quantity
]
ACCURACIES.remove("Deep augmentation costs length generalisation")
GUESSES = {
    "accepts everything": lambda rows: True,
    "rejects everything": lambda rows: False,
    "answers at random": lambda rows: np.random.default_rng(100).random(len(rows)) < 0.5,
    "outputs NaN": lambda rows: pd.array([None] * len(rows), "boolean"),
}


@pytest.mark.parametrize("guess", GUESSES)
def test_a_model_that_learned_nothing_bears_out_neither_success_nor_failure(tests, guess):
    guessed = {name: rows.assign(accepted=GUESSES[guess]) for name, rows in tests.items()}
    of_model = results(0.5, **guessed)
    for text in *ACCURACIES, *reading("summary")[1:], "The grid converges at length 100":
        assert not vote_on(CLAIMS[text], [of_model]).holds, text


def test_a_surface_check_is_shown_beside_each_claim_of_generalisation_that_it_passes(tests):
    def check(rows):
        return rows["by_length"] & rows["by_counts"] & rows["by_bigrams"]

    of_model = results(**{name: tests[name].assign(accepted=check) for name in ("length", "depth")})
    texts = set(ACCURACIES) & set(reading("length", "depth"))
    votes = {text: vote_on(CLAIMS[text], [of_model]) for text in texts}
    passed = [each for each in votes.values() if each.holds]
    assert len(passed) >= 9
    assert all(each.null_value == pytest.approx(each.estimate.value) for each in passed)


def test_a_bigram_scanner_is_not_right_on_the_training_distribution(tests):
    scanner = (tests["length"]["by_bigrams"] == tests["length"]["legal"]).mean()
    assert scanner > 0.85
    assert not any(vote(text, scanner).holds for text in reading("summary")[1:])


def test_interventions_that_do_nothing_show_no_harm_and_stand_beside_recovery(tests):
    rows = tests["interventions"].assign(accepted=lambda rows: rows["legal"])
    stuck = np.arange(len(rows)) % 4 > 0  # three strings in four never converge anyway
    of_model = results(interventions=rows.assign(converged=~stuck))
    for text in reading("interventions"):
        claim, cast = CLAIMS[text], vote_on(CLAIMS[text], [of_model])
        if "recovers" in text or "stops" in text:
            assert cast.holds and cast.null_value in claim.band
        else:
            assert cast.holds == (claim.paper_value > 0.95)


def test_augmentation_that_changes_nothing_has_no_cost(tests):
    both = pd.concat(tests["length"].assign(deep=share) for share in (0, 0.3))
    assert not vote("Deep augmentation costs length generalisation", length=both).holds


@pytest.mark.parametrize(
    ("steps", "converged", "holds"),
    [
        (lambda n: 0 * n + 9, True, False),
        (lambda n: n, False, None),
        (lambda n: n // 2, True, True),
    ],
)
def test_neither_constant_steps_nor_the_cap_count_as_linear_convergence(steps, converged, holds):
    n = np.repeat([51, 101, 251], 4)
    rows = {"length": n, "iterations": steps(n), "converged": converged}
    assert vote("Steps to convergence grow about linearly with length", length=rows).holds is holds
    assert vote("The grid converges at length 100", length=rows).holds is converged


class Stripes:
    """A grid that ignores its string."""

    def __init__(self, string):
        self.length = len(string)

    def fixed_point(self):
        return np.indices((self.length, self.length, 2))[0] % 2 == 0


def test_stripes_pass_as_proto_cky_and_are_shown_beside_it(run, monkeypatch):
    monkeypatch.setattr(run, "model", SimpleNamespace(grids=lambda: Stripes))
    spec = Alignment(example="id + id * id", strings=20, untrained=0)
    aligned = alignment.measure(run, spec).to_pandas()
    assert aligned["r_with_stripes"].to_numpy() == pytest.approx(1)
    of_model = results(
        alignment=aligned, variance=variance.measure(run, Variance(strings=20)).to_pandas()
    )
    texts = [text for text in reading("alignment", "variance") if "untrained" not in text]
    votes = {text: vote_on(CLAIMS[text], [of_model]) for text in texts}
    example = votes["The grid correlates with the chart of id + id * id"]
    assert example.holds and example.null_value == pytest.approx(2 / 3)  # by hand, on 15 cells
    assert votes["The grid is ordered for arithmetic"].holds
    for text, cast in votes.items():
        assert not cast.holds or cast.null_value == pytest.approx(cast.estimate.value), text


def test_an_untrained_grid_is_flat_but_bears_out_no_claim(run):
    tables = {
        "variance": variance.measure(run, Variance(strings=20)).to_pandas(),
        "alignment": alignment.measure(run, Alignment(strings=20, untrained=0)).to_pandas(),
    }
    assert tables["variance"]["variance"][0] in CLAIMS["The grid is flat for a_star"].band
    of_model = results(0.5, **tables)
    for text in (text for text in reading(*tables) if "untrained" not in text):
        assert not vote_on(CLAIMS[text], [of_model]).holds, text


@pytest.mark.parametrize(("size", "holds"), [(0.6, False), (0.1, True)])
def test_correlations_of_either_sign_do_not_cancel(size, holds):
    rows = {"scope": "strings", "untrained": range(10), "r": [size, -size] * 5}
    assert (
        vote("An untrained grid does not correlate with the chart", alignment=rows).holds is holds
    )


def test_an_unsupervised_channel_is_averaged_without_its_sign():
    rows = pd.DataFrame({"r": [0.8, -0.8, 0.1], "low": [0.7, -0.9, -0.3], "high": [0.9, -0.6, 0.2]})
    assert findings._absolute(rows)[["|r|", "low", "high"]].values.tolist() == [
        [0.8, 0.7, 0.9],
        [0.8, 0.6, 0.9],
        [0.1, 0, 0.3],
    ]


@pytest.mark.parametrize(("reach", "holds"), [(1, False), (11, False), (None, True)])
def test_neither_local_nor_uniform_attention_is_a_sink(reach, holds):
    i, j = np.indices((11, 11))
    weights = 1.0 * (abs(i - j) <= reach) if reach else 1 + 50.0 * (j == 0)
    weights /= weights.sum(1, keepdims=True)
    cells = {"query": i.ravel(), "key": j.ravel(), "weight": weights.ravel()}
    rows = cells | {"probe": "flat", "string": " ".join("x" * 11), "layer": 1}
    assert vote(*reading("attention"), attention=rows).holds is holds


@pytest.mark.parametrize(
    ("accepted", "status", "verdict", "caption"),
    [
        (lambda rows: rows["legal"], "trained", "reproduced", "shows only part of the effect of"),
        (GUESSES["outputs NaN"], "trained", "not reproduced", "This does not show the effect"),
        (lambda rows: rows["legal"], "diverged", "not reproduced", "This does not show the effect"),
    ],
)
def test_the_table_and_the_caption_follow_the_data(
    tmp_path, tests, accepted, status, verdict, caption
):
    study = {"source": "arithmetic", "model": "nca", "negatives": "paper", "seeds": "100..104"}
    measures = {"length": {"length": 51, "negatives": "paper"}}
    plan = plan_of(tmp_path, **study, makes=["length"], measures=measures)
    tables = {
        "summary": pd.DataFrame([{"status": status, "test_accuracy": 1.0, "test_examples": 2000}]),
        "length": tests["length"].assign(accepted=accepted, length=51),
    }
    for measure, rows in tables.items():
        for each in plan.outputs["mine"][measure]:
            write_table(plan.root / each.file, pa.Table.from_pandas(rows), {})
    row = claims(results_of(plan)).set_index("claim").loc["The NCA is right at length 50"]
    assert (row["verdict"], row["figure"]) == (verdict, "length_generalization")
    if verdict == "reproduced":
        assert row["null_holds"] and f"{row['null_model']} also passes" in row["reason"]
        assert row["low"] < row["measured"] == 1
    assert caption in verdicts.length_generalization(results_of(plan)).caption


def test_four_ordered_grids_show_the_whole_effect_of_figure_4(tmp_path, monkeypatch):
    study = {"model": "nca", "negatives": "paper", "seeds": "100..104", "makes": ["variance"]}
    plan = plan_of(tmp_path, source=list(published.ALIGNMENT), **study)
    tables = {
        "summary": {"status": "trained", "test_accuracy": 1.0, "test_examples": 2000},
        "variance": {"variance": 0.2, "low": 0.19, "high": 0.21, "n": 100},
    }
    for measure, row in tables.items():
        for each in plan.outputs["mine"][measure]:
            write_table(plan.root / each.file, pa.Table.from_pylist([row]), {})
    monkeypatch.setattr(verdicts.grids, "grammar_grids", lambda _: verdicts.Captioned(None, ""))
    caption = verdicts.grammar_grids(results_of(plan)).caption
    assert caption.startswith("This shows the effect of Fig. 4") and "untested" not in caption


def test_one_string_for_each_seed_still_covers_every_kind_of_negative(run, monkeypatch):
    kinds = set()
    for seed in range(100, 104):
        monkeypatch.setattr(run, "seed", seed)
        kinds |= {
            *length.measure(run, AtLength(length=9, count=1, negatives="paper"))["kind"].to_pylist()
        }
    assert kinds == {"legal", "random", "brackets", "doubled", "missing"}
