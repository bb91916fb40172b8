"""The 15 string-to-string tasks of Delétang et al. 2023, Neural Networks and the Chomsky Hierarchy.

Where the paper and its published code differ, these follow the code. Each has the interface of a
transducer that a user writes in Python, which `sources/transducers.py` describes.
"""

from typing import Any

from syntaxlab.sources.deepmind import arithmetic, binary, strings

TRANSDUCERS: dict[str, Any] = {
    f"deepmind_{name}": task
    for module in (strings, arithmetic, binary)
    for name, task in module.TASKS.items()
}
