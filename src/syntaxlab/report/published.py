"""Values that the papers print. They are shown beside ours, and never enter a measurement."""

import math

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
UNTRAINED_ALIGNMENT = -0.087
PARAMETERS = (1_210, 4_722, 18_658, 74_178, 9_121, 23_057, 58_401, 165_953)

# Wei 2026, Table 3.
RANDOM_FREEZE = {0.3: 0.987, 0.5: 0.923, 0.7: 0.847, 0.9: 0.603}
_INTERVENTIONS = {
    "none": 1.0, "noise": 1.0, "reset": 1.0, "shuffle": 1.0, "sustained shuffle": 0.54,
    "freeze upper": 0.853, "freeze lower": 1.0, "freeze diagonal": 0.927,
}  # fmt: skip

# Cagnetta & Wyart 2024, Figs. 4 and 5.
BETA = {"tiny-shakespeare": 1.4, "wikitext-103": 1.55}
COLLAPSE = {"tiny-shakespeare": (2.8, 0.1), "wikitext-103": (3.1, 0.095)}  # z and alpha


def intervention_accuracy(name: str, amount: float) -> float:
    return RANDOM_FREEZE.get(amount, math.nan) if name == "freeze random" else _INTERVENTIONS[name]
