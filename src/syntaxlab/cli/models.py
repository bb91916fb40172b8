"""Commands that use a trained run."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from syntaxlab.cli.strings import StringFile, read_strings
from syntaxlab.errors import InputError

if TYPE_CHECKING:
    from syntaxlab.training.run import Run

RunFolder = Annotated[
    Path, Argument(help="A run's folder, under results/runs or results/reference/models.")
]
LONGEST_SHOWN = 128


def _load_membership_run(folder: Path) -> "Run":
    """Load the trained model in this folder, which must classify strings as legal or illegal.

    Raise `InputError` if it was trained on another task.
    """
    import torch

    from syntaxlab.api import load_run

    torch.set_flush_denormal(True)
    run = load_run(folder)
    if not run.is_recogniser:
        raise InputError(
            f"{folder}: its task is {run.settings['task']}, and this command is for membership."
        )
    return run


def predict(run: RunFolder, file: StringFile) -> None:
    """Print 1 or 0 as the model accepts or rejects each line, or nan if its output is NaN."""
    loaded = _load_membership_run(run)
    longest = getattr(loaded.model, "max_length", 1 << 20)
    strings = list(read_strings(file, set(loaded.vocabulary), longest))
    verdicts = iter(loaded.predict(tokens for tokens in strings if tokens is not None))
    for tokens in strings:
        verdict = 0 if tokens is None else next(verdicts)
        print("nan" if verdict is None else verdict)


def show(
    run: RunFolder,
    string: Annotated[str, Argument(help='Tokens separated by spaces, such as "id + id".')],
    output: Annotated[
        Path,
        Option(
            "--output", "-o", help="The image to write: an animated .gif, or a .png, .pdf or .svg."
        ),
    ] = Path("grid.png"),
) -> None:
    """Draw a trained NCA's grid of cells on a string, beside the string's CKY parse chart.

    The name of the image file is printed.
    """
    from syntaxlab.api import words
    from syntaxlab.measures.grid.figures.growth import save_growth
    from syntaxlab.measures.grid.grids import grid_table

    if output.suffix.lower() not in (".gif", ".png", ".pdf", ".svg"):
        raise InputError(f"{output}: the name must end in .gif, .png, .pdf or .svg.")
    if not 1 <= len(words(string)) <= LONGEST_SHOWN:
        raise InputError(f"the string must have from 1 to {LONGEST_SHOWN} tokens.")
    if not hasattr((loaded := _load_membership_run(run)).model, "grids"):
        raise InputError(f"{run}: its model has no grid.")
    save_growth(grid_table(loaded, loaded.encode(words(string))).to_pandas(), output)
    print(output)
