"""Commands that read a results folder."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from syntaxlab.cli.housekeeping import Overlays, Results
from syntaxlab.errors import InputError, suggestion
from syntaxlab.store.home import HOME, bundled


class Format(StrEnum):
    """A format in which a table can be exported."""

    CSV = "csv"
    LATEX = "latex"
    MARKDOWN = "markdown"


_BY_SUFFIX = {".csv": Format.CSV, ".tex": Format.LATEX, ".md": Format.MARKDOWN}


def _folder(overlays: list[str] | None, results: Path | None) -> Path:
    """Return `results` if it is given, and otherwise the results folder that the config names.

    The config is the default one, merged with the config files that `overlays` names.
    """
    from syntaxlab.config.document import read_document
    from syntaxlab.config.reading import results_folder

    files = [HOME / "config.yaml", *(Path(bundled(name)) for name in overlays or [])]
    return results or results_folder(read_document(files))


def report(
    configfile: Overlays = None,
    results: Results = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            help="The file to write. By default, report.partial.html in the results folder.",
        ),
    ] = None,
) -> None:
    """Make a report of the runs that have finished so far, and print its path.

    It is safe to use while a sweep is running. With no --configfile or --results, it shows the
    config that last ran in this folder.
    """
    from syntaxlab.config.reading import results_folder
    from syntaxlab.jobs.publish import report_so_far
    from syntaxlab.schedule.configuring import last_config

    if configfile or results:
        root = _folder(configfile, results)
    else:
        root = results_folder(last_config().read(HOME / "config.yaml"))
    report_so_far(root, page := output or root / "report.partial.html")
    print(page)


def export(
    table: Annotated[str, Argument(help="A table's name, such as comparison.")],
    form: Annotated[
        Format | None,
        Option(
            "--format", help="The format. By default it follows the output's ending, or is csv."
        ),
    ] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="The file to write. By default, the table is printed."),
    ] = None,
    columns: Annotated[str, Option(help="The columns to keep, separated by commas.")] = "",
    mean_sd: Annotated[
        bool,
        Option(
            "--mean-sd",
            help="Give each score's mean ± standard deviation over seeds, in one row for the "
            "runs that differ in nothing else.",
        ),
    ] = False,
    verbatim: Annotated[
        bool, Option("--verbatim", help="In CSV, put no ' before text that looks like a formula.")
    ] = False,
    configfile: Overlays = None,
    results: Results = None,
) -> None:
    """Print or save a results table as CSV, LaTeX or Markdown."""
    from syntaxlab.api import load_table
    from syntaxlab.report import export as formats
    from syntaxlab.report.tables.seed_means import seed_means, with_plus_minus
    from syntaxlab.store.parquet import read_metadata

    if output and not (form := form or _BY_SUFFIX.get(output.suffix.lower())):
        raise InputError(f"{output}: the name must end in .csv, .tex or .md. Or give --format.")
    frame = load_table(table, folder := _folder(configfile, results))
    wanted = [name.strip() for name in columns.split(",") if name.strip()]
    if unknown := next((name for name in wanted if name not in frame), None):
        raise InputError(f"{table} has no column {unknown!r}.{suggestion(unknown, frame)}")
    is_csv = form in (None, Format.CSV)
    if mean_sd:
        choose = read_metadata(folder / f"tables/{table}.parquet").get("choose", {})
        frame, scores = seed_means(frame, choose, wanted)
        frame = frame if is_csv else with_plus_minus(frame, scores)
    elif wanted:
        frame = frame[wanted]
    if is_csv:
        text = formats.csv(frame, verbatim)
    else:
        text = (formats.latex if form == Format.LATEX else formats.markdown)(frame)
    if output:
        output.write_text(text, encoding="utf-8")
    else:
        print(text, end="")
