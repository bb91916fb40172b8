"""Every built-in table and figure by name, gathered from the `specs.py` that declares it."""

from syntaxlab.measures.grid import specs as grid
from syntaxlab.measures.language_model import specs as language_model
from syntaxlab.measures.probing import specs as probing
from syntaxlab.measures.recognition import specs as recognition
from syntaxlab.measures.registry import MEASURES
from syntaxlab.measures.statistics import specs as statistics
from syntaxlab.measures.test_sets import specs as test_sets
from syntaxlab.measures.transduction import specs as transduction
from syntaxlab.papers.cagnetta2024 import specs as cagnetta2024
from syntaxlab.papers.wei2026 import specs as wei2026
from syntaxlab.report import specs as general
from syntaxlab.spec.artifacts import as_measured

#: The report shows figures in this order, and leads with the first one of each study.
_MODULES = (
    test_sets, recognition, language_model, grid, wei2026, cagnetta2024, probing, statistics,
    transduction, general,
)  # fmt: skip

FIGURES = {name: figure for module in _MODULES for name, figure in module.FIGURES.items()}
FIGURES = {name: FIGURES[name] for name in ("sweep", "tests", "fine_tuning")} | FIGURES  # first
FIGURES |= wei2026.JUDGED_FIGURES
TABLES = {name: table for module in _MODULES for name, table in module.TABLES.items()}
# A measure's rows are published under its own name, unless its family gives them another name.
TABLES |= {
    name: as_measured(name)
    for name in MEASURES
    if name not in TABLES and as_measured(name) not in TABLES.values()
}
