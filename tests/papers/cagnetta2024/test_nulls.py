"""Every rule passes planted results that bear the paper out, and fails those of its nulls."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from syntaxlab.papers.cagnetta2024 import claims as cagnetta2024
from syntaxlab.papers.cagnetta2024.figures import curves as figures
from syntaxlab.papers.cagnetta2024.figures.steps import second_step
from syntaxlab.papers.cagnetta2024.undertraining import capped_runs
from syntaxlab.papers.deciding import Vote, by_interval
from syntaxlab.report.results import Results
from syntaxlab.store.summary import SUMMARY

CLAIMS = list(cagnetta2024.claims())
YES, NO, OPEN = "reproduced", "not reproduced", "inconclusive"
SEEDS, SIZES = [0, 1, 2], 2 ** np.arange(3, 24)


class Frames(Results):
    """Results that are given as a data frame for each measure."""

    def __init__(self, **frames):
        super().__init__(Path(), {}, {})
        self.coordinates = ["study", "source", "model", "m", "t", "P", "samples", "seed", "run"]
        self.frames = {name: each.assign(study="s", source="x") for name, each in frames.items()}

    @property
    def runs(self):
        return self.get("summary")

    def get(self, measure):
        return self.frames.get(measure, pd.DataFrame()).copy()

    def published(self, *_):
        return np.nan


def grid(**axes):
    return pd.MultiIndex.from_product(axes.values(), names=axes).to_frame(index=False)


def noise(rows, size=0.002):
    return 1 + size * np.random.default_rng(100).standard_normal(len(rows))


def summary(rows, losses, kind="attention", capped_from=np.inf):
    """Return the summaries of runs, of which those from the size `capped_from` on are capped."""
    runs = rows.assign(model=kind, kind=kind, run=kind + rows.index.astype(str), test_loss=losses)
    runs["stopped_by"] = np.where(rows["P"] >= capped_from, "steps", "patience")
    runs["test_set"] = rows["seed"] * 100 + rows["t"]
    return runs.assign(**{name: np.nan for name in SUMMARY.names if name not in runs})


def threshold(m, level):
    return 16.0 * m ** (2.0 * level - 1)


def falling(P, at, sharpness=2):
    return 1 / (1 + (P / at) ** sharpness)


def theory(ms=(4,), depth=3):
    rows = grid(m=ms, level=range(depth + 1))
    sizes = threshold(rows["m"], rows["level"])
    plateaus = depth + 0.1 - rows["level"]
    rows = rows.assign(loss_bound=plateaus + 0.1)
    return rows.assign(P_level=sizes, bayes_loss=plateaus, context=rows["level"] > 0, alpha=0.5)


def learning(excess, ms=(8,), ts=(7,), depth=3, **training):
    """Return learning curves whose loss above the Bayes loss is `excess(rows)`."""
    rows = grid(seed=SEEDS, m=ms, t=ts, P=SIZES)
    runs = summary(rows, 0.1 + excess(rows) * noise(rows), **training)
    floors = grid(t=ts).assign(bayes_loss=0.1)
    return Frames(summary=runs, rhm_theory=theory(ms, depth), bayes_floor=floors)


def steps(at=lambda P, rows, level: P, levels=(1, 2, 3), **more):
    """Return curves that fall by 1 at each level, at the size that `at` makes of the threshold."""

    def excess(rows):
        sizes = (at(threshold(rows["m"], level), rows, level) for level in levels)
        return 3 - len(levels) + sum(falling(rows["P"], each) for each in sizes)

    return learning(excess, **more)


def delayed(*factors, **more):
    return steps(lambda P, _, level: factors[level - 1] * P, **more)


def power_law(alpha=0.15, **more):
    return learning(lambda rows: 5 * rows["P"] ** -alpha, **more)


def flat(**more):
    return learning(lambda rows: 3.0, **more)


def formulae(correlation=lambda level: 1.0, error=1.0, gap=0.1):
    rows = grid(grammar_seed=range(4), level=[1, 2, 3, 4])
    rows = rows.assign(exact=correlation(rows["level"]) * noise(rows), predicted=1, noise_floor=1)
    rows = rows.assign(error=error * noise(rows), loss_bound=1 + gap * noise(rows), bayes_loss=1)
    return Frames(token_correlations=rows, rhm_theory=rows)


def sensitivities(falls_at=lambda level: threshold(4, level + 1), every_layer=False, **training):
    runs = summary(grid(seed=SEEDS, m=[4], t=[15], P=SIZES), 1.0, **training)
    rows = runs[["seed", "m", "t", "P", "run"]].merge(
        grid(level=[1, 2, 3], layer=[1, 2, 3, 4]), "cross"
    )
    ratios = falling(rows["P"], falls_at(rows["level"]))
    ratios = ratios.where(every_layer | (rows["layer"] > rows["level"]), 1) * noise(rows)
    return Frames(summary=runs, sensitivity=rows.assign(ratio=ratios), rhm_theory=theory(depth=4))


def recovery(delay):
    rows = grid(seed=SEEDS, P=SIZES, level=[1, 2])
    predicted = threshold(4, rows["level"] + 1)
    accuracy = 1 - 0.8 * falling(rows["P"], delay * predicted) * noise(rows)
    return Frames(symbol_recovery=rows.assign(accuracy=accuracy, chance=0.2, P_predicted=predicted))


def decay(beta):
    return lambda t: 0.1 * t**-beta


def whole_text(correlation):
    rows = grid(distance=range(1, 17))
    return rows.assign(correlation=correlation(rows["distance"]) * noise(rows, 0.01))


def correlations(correlation):
    rows = grid(seed=SEEDS, samples=4 ** np.arange(4, 9), distance=range(1, 17))
    floor = rows["samples"] ** -0.5
    sampled = np.hypot(correlation(rows["distance"]), floor) * noise(rows, 0.01)
    rows = rows.assign(correlation=sampled, noise_floor=floor)
    return Frames(token_correlations=rows, text_correlations=whole_text(correlation))


def text(z=2.8, alpha=0.1, saturates=1.0, ngram=1.05, reach=15, **training):
    """Return an encoder's losses in the paper's scaling form, and `ngram` times those."""
    rows = grid(seed=SEEDS, t=[1, 2, 3, 15], P=4 ** np.arange(2, 12))
    usable = 1 / rows["P"] + saturates / (300 * rows["t"].clip(upper=reach + 0.02) ** z)
    losses, whole = 6 * usable**alpha * noise(rows, 0.0005), whole_text(decay(1.4))
    encoder = summary(rows, losses, "encoder", **training)
    counted = summary(rows, ngram * losses, "ngram")
    return [Frames(summary=runs, text_correlations=whole) for runs in (encoder, counted)]


NEAR, LOSSES = "takes step . near", "Losses on|usable context"
SHARING, ZIPF, LAYERS = "weight sharing", "Zipfian", "ignore the rules"
#: For each planted world, its results and the verdicts of the claims that match each pattern.
WORLDS = {
    "the formulae": (formulae, {"Eq. 8|Eq. 10|noise": YES}),
    "independent leaves": (lambda: formulae(lambda _: 0.0, gap=-1), {"Eq. 8|Eq. 10": NO}),
    "formulae that are 20% off": (
        lambda: formulae(lambda _: 0.8, 1.2, 0.3),
        {"Eq. 8|Eq. 10|noise": NO},
    ),
    "steps at P_l": (steps, {f"{NEAR}|has a plateau|saturates|reach the Bayes": YES}),
    "late steps": (lambda: delayed(8, 8, 2), {f"{NEAR}|before P_3|does not take": NO}),
    "early steps": (lambda: delayed(1 / 8, 1 / 8, 0.3), {NEAR: NO, "before P_3": YES}),
    "a flat curve": (flat, {f"{NEAR}|before P_3|saturates|reach the Bayes": NO}),
    "a smooth curve": (power_law, {"has a plateau": NO}),
    "a counting model": (
        lambda: steps(levels=(1, 2)),
        {"does not take": YES, "reach the Bayes|before P_3": NO},
    ),
    "capped runs": (
        lambda: delayed(1, 1, 0.3, capped_from=2**12),
        {"step 1 near": YES, "step 2 near|has a plateau|saturates|before P_3": OPEN},
    ),
    "steps that follow m": (lambda: steps(ms=(4, 8)), {"scales with m": YES}),
    "another power of m": (
        lambda: steps(lambda P, rows, _: P * (4 / rows["m"]) ** 1.5, ms=(4, 8)),
        {"scales with m": NO},
    ),
    "steps that follow t": (
        lambda: steps(lambda P, rows, _: P * (rows["t"] + 1) / 4, ts=(1, 7)),
        {"grows as t": YES},
    ),
    "steps that ignore t": (lambda: steps(ts=(1, 7)), {"grows as t": NO}),
    "falls at P_(l+1)": (sensitivities, {LAYERS: YES}),
    "falls at P_l": (
        lambda: sensitivities(lambda level: threshold(4, level)),
        {"last layer": NO},
    ),
    "an untrained network": (lambda: sensitivities(lambda _: np.inf), {LAYERS: NO}),
    "falls in every layer": (lambda: sensitivities(every_layer=True), {"Only the layers": NO}),
    "capped before the falls": (lambda: sensitivities(capped_from=2**9), {LAYERS: OPEN}),
    "recovery at P_(l+1)": (lambda: recovery(1), {"to recover": YES}),
    "early recovery": (lambda: recovery(1 / 12), {"to recover": NO}),
    "recovery at chance": (lambda: recovery(np.inf), {"to recover": NO}),
    "the exponent": (lambda: power_law(0.5, ms=(4,), depth=6), {"Eq. 13": YES}),
    "twice the exponent": (lambda: power_law(1.0, ms=(4,), depth=6), {"Eq. 13": NO}),
    "no exponent": (lambda: flat(ms=(4,), depth=6), {"Eq. 13": NO}),
    "power-law correlations": (
        lambda: correlations(decay(1.45)),
        {"Correlations in|exponent β": YES},
    ),
    "independent tokens": (
        lambda: correlations(lambda t: 1e-4 + 0 * t),
        {"power of distance|exponent β": NO, "Correlations.*collapse": OPEN},
    ),
    "sampling noise alone": (lambda: correlations(lambda t: 1e-6 * t**-1.4), {"ons.*collapse": NO}),
    "exponential decay": (
        lambda: correlations(lambda t: 0.1 * np.exp(-t / 4)),
        {"power of distance": NO},
    ),
    "scaling losses": (text, {f"{LOSSES}|exponent α": YES}),
    "half the z": (lambda: text(z=1.4), {LOSSES: NO}),
    "z of 4": (lambda: text(z=4), {LOSSES: NO}),
    "a context that never saturates": (lambda: text(reach=2), {"usable": NO}),
    "twice the α": (lambda: text(alpha=0.2), {"exponent α": NO}),
    "losses that ignore t": (lambda: text(saturates=0), {"Losses on": NO, "usable context": OPEN}),
    "an encoder that loses": (lambda: text(ngram=0.97), {f"{LOSSES}|exponent α": OPEN}),
    "a capped encoder": (lambda: text(capped_from=64), {f"{LOSSES}|exponent α": OPEN}),
    "sharing that matters": (lambda: [steps(), delayed(1, 1, 0.2)], {SHARING: YES}),
    "an lcn that is merely slow": (lambda: [delayed(3, 3, 3), steps()], {SHARING: NO}),
    "smoothing rules": (lambda: [power_law(), steps()], {ZIPF: YES}),
    "steps that remain": (lambda: [delayed(2, 2, 2), steps()], {ZIPF: NO}),
    "no steps to smooth": (lambda: [power_law(), power_law()], {ZIPF: OPEN}),
}


def matching(pattern):
    return [claim for claim in CLAIMS if re.search(pattern, claim.text)]


def decided(claim, results):
    unmet = tuple(each.text for each in claim.premises if not each.is_met(*results))
    return by_interval(claim, Vote(claim.measure(*results), None, unmet=unmet), len(SEEDS))


@pytest.mark.parametrize(
    ("world", "pattern", "lacking"),
    [
        ("no steps to smooth", ZIPF, "have a plateau under equally likely rules"),
        ("a capped encoder", LOSSES, "stop improving before their cap on steps"),
    ],
)
def test_a_reason_names_only_the_premise_that_is_not_met(world, pattern, lacking):
    reasons = {decided(claim, WORLDS[world][0]()).reason for claim in matching(pattern)}
    assert reasons == {f"its models do not all {lacking}; models that do would decide it"}


@pytest.mark.parametrize("world", WORLDS)
def test_the_rules_tell_the_papers_effects_from_their_nulls(world):
    make, expected = WORLDS[world]
    results = made if isinstance(made := make(), list) else [made]
    for pattern, verdict in expected.items():
        found = {claim.text: decided(claim, results).verdict for claim in matching(pattern)}
        assert found and found == dict.fromkeys(found, verdict)


@pytest.mark.parametrize("verdict", [YES, NO])
def test_every_claim_has_a_world_that_passes_it_and_one_that_fails_it(verdict):
    patterns = (k for _, expected in WORLDS.values() for k, v in expected.items() if v == verdict)
    assert matching("|".join(patterns)) == CLAIMS


def test_a_null_that_a_rule_cannot_exclude_is_shown_beside_the_verdict():
    for pattern, results in (
        ("Correlations in sotu collapse", correlations(lambda t: 0.1 * np.exp(-t / 4))),
        ("The transformer takes step 2", power_law(0.13)),
    ):
        (claim,) = matching(pattern)
        assert claim.null.measure(results) == pytest.approx(claim.measure(results).value, rel=0.2)


def test_only_a_run_that_is_still_improving_at_its_cap_is_capped():
    losses = {"improving": [2, 1.5, 1.4], "level": [2, 1.5, 1.49], "stopped": [2, 1.5, 1.0]}
    log = grid(run=losses, step=[30, 60, 100]).assign(validation_loss=np.ravel([*losses.values()]))
    runs = pd.DataFrame({"run": [*losses], "stopped_by": ["steps", "steps", "patience"]})
    assert capped_runs(Frames(summary=runs, log=log)) == {"improving"}


@pytest.mark.parametrize(
    ("make", "says"),
    [
        (steps, "shows this for attention"),
        (power_law, "shows its absence for attention"),
        (lambda: steps(capped_from=2**12), "does not decide it for attention (undertrained)"),
    ],
)
def test_a_caption_follows_the_curves_and_capped_runs_are_marked(make, says):
    results = make()
    results.frames["summary"]["optimizer"] = "muon"
    results._unswept = {("s", "x", "attention"): {"zipf": 0}}
    figure, caption = figures.steps(results)
    assert says in caption.partition("step 1 comes")[0]
    assert "trained with Muon, and the paper's with Adam" in caption
    rings = [
        x for line in figure.axes[0].lines if line.get_ls() == "None" for x in line.get_xdata()
    ]
    assert rings == ([*SIZES[SIZES >= 2**12]] if "undertrained" in says else [])


@pytest.mark.parametrize(("delay", "says"), [(1, "shows this"), (8, "shows its absence")])
def test_a_caption_tells_a_steps_scaling_from_its_position(delay, says):
    """A step that is 8 times too late for every m still scales with m as predicted."""
    caption = second_step(delayed(delay, delay, delay, ms=(8, 11, 16)))[1]
    scaling, _, position = caption.partition("step 2 comes near P_2")
    assert "shows this" in scaling
    assert re.findall(r"The figure (.*?) for", position) == [says]
    assert position.count("rules per symbol") == 3
