"""Values that the papers print. They are shown beside ours, and never enter a measurement."""

# Wei 2026, Tables 1 and 2, and the counts in its text.
GRID_VARIANCE = {
    "a_star": 0.003,
    "a_star_b_star": 0.005,
    "dyck1": 0.101,
    "dyck2": 0.145,
    "arithmetic": 0.191,
    "agreement": 0.204,
}
ALIGNMENT = {"dyck1": 0.22, "dyck2": 0.25, "arithmetic": 0.71, "agreement": 0.22}
IN_DISTRIBUTION = {4: 0.974, 8: 0.996, 16: 1.0, 32: 1.0}
UNTRAINED_ALIGNMENT, UNTRAINED_ALIGNMENT_SD = -0.087, 0.077
PARAMETERS = (1_210, 4_722, 18_658, 74_178, 9_121, 23_057, 58_401, 165_953)

# Wei 2026, Table 3.
RANDOM_FREEZE = {0.3: 0.987, 0.5: 0.923, 0.7: 0.847, 0.9: 0.603}
INTERVENTIONS = {
    "none": 1.0, "noise": 1.0, "reset": 1.0, "shuffle": 1.0, "sustained shuffle": 0.54,
    "freeze upper": 0.853, "freeze lower": 1.0, "freeze diagonal": 0.927,
}  # fmt: skip

# Cagnetta & Wyart 2024, Figs. 4 and 5.
BETA = {"tiny-shakespeare": 1.4, "wikitext-103": 1.55}
COLLAPSE = {"tiny-shakespeare": (2.8, 0.1), "wikitext-103": (3.1, 0.095)}  # z and alpha

# Delétang et al. 2023: token accuracy over lengths 41 to 500, for the best of 10 seeds.
_DEEPMIND_MODELS = "rnn", "stack_rnn", "tape_rnn", "transformer", "lstm"
DEEPMIND = {
    "parity_check": (1.0, 1.0, 1.0, 0.52, 1.0),
    "cycle_navigation": (1.0, 1.0, 1.0, 0.619, 1.0),
    "reverse_string": (0.62, 1.0, 1.0, 0.623, 0.609),
    "stack_manipulation": (0.56, 1.0, 1.0, 0.575, 0.591),
    "duplicate_string": (0.503, 0.528, 1.0, 0.528, 0.576),
}

#: The values that tables and figures show. Each quantity's keys are "source" or "source model",
#: followed by any setting that the value depends on.
VALUES = {
    "variance": {f"{source} nca": value for source, value in GRID_VARIANCE.items()},
    "r": {f"{source} nca": value for source, value in ALIGNMENT.items()},
    "untrained_r": {"arithmetic nca": UNTRAINED_ALIGNMENT},
    "in_distribution": {f"arithmetic nca {d}": value for d, value in IN_DISTRIBUTION.items()},
    "intervention": {
        **{f"arithmetic nca {name}": value for name, value in INTERVENTIONS.items()},
        **{f"arithmetic nca freeze random {k}": value for k, value in RANDOM_FREEZE.items()},
    },
    "beta": BETA,
    "collapse": COLLAPSE,
    "token_accuracy": {
        f"deepmind_{task} {model} blanks 40": value
        for task, values in DEEPMIND.items()
        for model, value in zip(_DEEPMIND_MODELS, values, strict=True)
    },
}
#: Each paper's title, and the caveat that the report prints above its claims.
PAPERS = {
    "wei2026": {"title": "Wei 2026", "caveat": "docs/wei2026.md has our reading of the paper."},
    "cagnetta2024": {
        "title": "Cagnetta & Wyart 2024",
        "caveat": "The default networks are narrower than the paper's, and train on less data. "
        "Each study's settings are listed below, and docs/cagnetta2024.md compares them.",
    },
}
