from factory import plan_of


def test_estimates_grow_with_the_rules_that_the_oracle_must_read(tmp_path):
    def seconds(symbols):
        """Return each unit's estimate, for a grammar of two tokens and about symbols³ rules."""
        names = [f"N{k}" for k in range(symbols)]
        pairs = " | ".join(f"{b} {c} [{0.4 / symbols**2:.9f}]" for b in names for c in names)
        rules = (f"{a} -> {pairs} | 'a' [0.3] | 'b' [0.3]\n" for a in names)
        (tmp_path / "g.pcfg").write_text("".join(rules))
        plan = plan_of(tmp_path, source="g.pcfg", task="next_token", model="lstm")
        return {u.settings.get("kind", u.stage): u.cost.seconds for u in plan.units.values()}

    small, large = seconds(1), seconds(7)
    for unit in "data", "train", "language_model", "minimal_pairs", "probes":
        assert large[unit] > small[unit] + 0.1, unit


def test_early_stopping_cuts_the_estimate_of_a_small_sample_only(tmp_path):
    def seconds(**settings):
        plan = plan_of(tmp_path, source="rhm", v=32, m=8, model="cnn", steps=50_000, **settings)
        return sum(unit.cost.seconds for unit in plan.units.values() if unit.stage == "train")

    assert (
        seconds(P=128, patience=3)
        < seconds(P=128, patience=10)
        < seconds(P=128, patience=None) / 20
    )
    assert seconds(P=2**18, patience=3) == seconds(P=2**18, patience=None)
