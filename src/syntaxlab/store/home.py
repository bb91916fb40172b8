"""The locations of the Snakefile, the presets and the reference results."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
#: The folder that holds them: one inside an installed package, or else the top of the checkout.
HOME = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parents[1]
REFERENCE = Path("results/reference")


def bundled(name: str) -> str:
    """Return the path of an example config, grammar or Snakemake profile shipped with syntaxlab.

    `name` is a path under `workflow/presets/` or `profiles/`. It is returned unchanged if it exists
    in the working directory, or if it lies under neither folder.
    """
    is_ours = name.removeprefix("./").startswith(("workflow/presets/", "profiles/"))
    return str(HOME / name) if is_ours and not Path(name).exists() else name
