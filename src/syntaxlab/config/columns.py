"""The guide to every built-in table by name, gathered from the `columns.py` that holds it."""

from collections import defaultdict
from collections.abc import Iterable

from syntaxlab.measures.grid import columns as grid
from syntaxlab.measures.language_model import columns as language_model
from syntaxlab.measures.probing import columns as probing
from syntaxlab.measures.recognition import columns as recognition
from syntaxlab.measures.statistics import columns as statistics
from syntaxlab.measures.test_sets import columns as test_sets
from syntaxlab.measures.transduction import columns as transduction
from syntaxlab.papers import columns as papers
from syntaxlab.papers.cagnetta2024 import columns as cagnetta2024
from syntaxlab.papers.wei2026 import columns as wei2026
from syntaxlab.report import columns as general
from syntaxlab.spec.settings import Spec

#: The families of tables, under their headings in the manual.
FAMILIES = {
    "Any study": general.GUIDES,
    "Language models and minimal pairs": language_model.GUIDES,
    "Recognisers": recognition.GUIDES,
    "String-to-string tasks": transduction.GUIDES,
    "Test sets": test_sets.GUIDES,
    "Inner states": probing.GUIDES,
    "An NCA's grid": grid.GUIDES,
    "Statistics of a source": statistics.GUIDES,
    "Claims and findings": papers.GUIDES,
    "Wei 2026": wei2026.GUIDES,
    "Cagnetta & Wyart 2024": cagnetta2024.GUIDES,
}
GUIDES = {name: guide for guides in FAMILIES.values() for name, guide in guides.items()}


def setting_meanings(specs: Iterable[type[Spec]]) -> dict[str, str]:
    """Return the description of each setting of these specs, by the setting's name.

    If the specs describe a setting in several ways, the descriptions follow one another.
    """
    found: dict[str, dict[str, None]] = defaultdict(dict)
    for spec in specs:
        for name, field in spec.model_fields.items():
            if field.description:
                found[name][field.description.removesuffix(".") + "."] = None
    return {name: " ".join(texts) for name, texts in found.items()}
