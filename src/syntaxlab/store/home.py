"""The locations of the Snakefile, the presets and the reference results."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
#: The folder that holds them: one inside an installed package, or else the top of the checkout.
HOME = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parents[1]
REFERENCE = Path("results/reference")
_EXAMPLES = "workflow/presets/", "profiles/", "results/reference/models/paper"


def bundled(name: str) -> str:
    """Return the path of an example config, grammar, profile or model that comes with syntaxlab.

    `name` is returned unchanged if it exists in the working directory, or if it is not the path of
    such an example within a checkout.
    """
    is_ours = name.removeprefix("./").startswith(_EXAMPLES)
    return str(HOME / name) if is_ours and not Path(name).exists() else name
