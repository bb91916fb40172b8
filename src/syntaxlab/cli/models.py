"""Commands that use a trained run or a pretrained model."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from syntaxlab.cli.strings import StringFile, read_lines, read_strings
from syntaxlab.errors import InputError

if TYPE_CHECKING:
    from syntaxlab.training.run import Run

RunFolder = Annotated[
    Path, Argument(help="A run's folder, under results/runs or results/reference/models.")
]
LONGEST_SHOWN = 128


def _load_run(folder: Path, *tasks: str) -> "Run":
    """Load the trained model in this folder, or raise `InputError` unless it has one of `tasks`."""
    import torch

    from syntaxlab.api import load_run

    torch.set_flush_denormal(True)
    run = load_run(folder)
    if (task := run.settings["task"]) not in tasks:
        cause = f"its task is {task}, and this command is for {' or '.join(tasks)}."
        raise InputError(f"{folder}: {cause}")
    return run


def _print_outputs(run: "Run", file: str) -> None:
    """Print a transducer's output for each line, or nan if it has none or cannot read the line."""
    from syntaxlab.sources.string_columns import MAX_LENGTH

    strings = list(read_strings(file, set(run.vocabulary), MAX_LENGTH))
    outputs = iter(run.transduce(tokens for tokens in strings if tokens is not None))
    for tokens in strings:
        output = None if tokens is None else next(outputs)
        print("nan" if output is None else output or "ε")


def predict(run: RunFolder, file: StringFile) -> None:
    """Print 1 or 0 as the model accepts or rejects each line, or nan if its output is NaN.

    A model of the task transduction gives its output for each line instead.
    """
    if not (loaded := _load_run(run, "membership", "transduction")).is_recogniser:
        _print_outputs(loaded, file)
        return
    longest = getattr(loaded.model, "max_length", 1 << 20)
    strings = list(read_strings(file, set(loaded.vocabulary), longest))
    verdicts = iter(loaded.predict(tokens for tokens in strings if tokens is not None))
    for tokens in strings:
        verdict = 0 if tokens is None else next(verdicts)
        print("nan" if verdict is None else verdict)


def score(
    model: Annotated[str, Argument(help="A run's folder, or hf:NAME for a pretrained model.")],
    file: Annotated[
        str, Argument(help="A file with a sentence on each line, or - for standard input.")
    ],
    words: Annotated[
        bool, Option("--words", help="Print each word's surprisal in nats, as CSV.")
    ] = False,
    end: Annotated[bool, Option("--end", help="Also score the end of each sentence.")] = False,
    start_token: Annotated[
        bool, Option(help="Whether a pretrained model reads a start token first.")
    ] = True,
    revision: Annotated[
        str | None, Option(help="A pretrained model's branch, tag or commit on the hub.")
    ] = None,
    device: Annotated[Literal["cpu", "cuda"], Option(help="Where to compute.")] = "cpu",
) -> None:
    """Print each line's log-probability in nats, or nan if the model cannot read the line."""
    import torch

    from syntaxlab import api
    from syntaxlab.numerics.devices import prepare_process

    lines = read_lines(file)
    prepare_process(device, torch.get_num_threads())
    options: dict[str, Any] = {"start_token": start_token, "revision": revision, "device": device}
    if words:
        table = api.surprisals(model, lines, end=end, **options)
        table.to_csv(sys.stdout, index=False, lineterminator="\n", na_rep="nan")
    else:
        for value in api.score(model, lines, end=end, **options):
            print(value)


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
    if not hasattr((loaded := _load_run(run, "membership")).model, "grids"):
        raise InputError(f"{run}: its model has no grid.")
    save_growth(grid_table(loaded, loaded.encode(words(string))).to_pandas(), output)
    print(output)
