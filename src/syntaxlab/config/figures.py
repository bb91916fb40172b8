"""Reading the config's keys for figures: plots of a table's columns, and the style file."""

import re
from collections.abc import Collection
from pathlib import Path

from syntaxlab.config.document import Document
from syntaxlab.config.keys import OfPlot
from syntaxlab.config.study import TablePlot
from syntaxlab.config.values import parse_value
from syntaxlab.errors import InputError, suggestion
from syntaxlab.readers.textfile import read_text

#: A line of a style file up to its comment, which starts at a # outside double quotes.
_BEFORE_COMMENT = re.compile(r'(?:"[^"]*"|[^#])*')
#: The values of these settings that would make Matplotlib misread the names in a figure.
_REFUSED = {"text.usetex": True, "text.parse_math": False}
#: These settings concern Matplotlib's windows, and have no part in a saved figure.
_IGNORED = "backend", "backend_fallback", "interactive", "toolbar"


def read_plot(document: Document, name: str, tables: Collection[str]) -> TablePlot:
    """Return the figure that `figures: <name>` describes by a table and its columns.

    `tables` names every table that it may draw.
    """
    key, values = ("figures", name), {}
    for setting, value in document.mapping(key, [*OfPlot.settings(), "kind"]).items():
        with document.blaming((*key, setting)):
            values[setting] = None if value is None else parse_value(setting, value, [OfPlot])
    if lacking := [axis for axis in "xy" if not values.get(axis)]:
        cause = f"give a column for {lacking[0]}, as in {{x: lr, y: test_loss}}. Or name a function"
        document.refuse(key, f"{cause}, as in plots.py:draw.")
    if (table := values.get("table") or "runs") not in tables:
        hint = suggestion(table, tables) or f" Choose from {', '.join(sorted(tables))}."
        document.refuse((*key, "table"), f"there is no table {table!r} to draw.{hint}")
    columns = {role: str(values[role]) for role in ("x", "y", "hue", "panel") if values.get(role)}
    for role, column in columns.items():
        if (first := next(each for each in columns if columns[each] == column)) != role:
            document.refuse((*key, role), f"the column {column} is already used for {first}.")
    return TablePlot(table, columns, values.get("fit"))


def _style_setting(line: str) -> tuple[str, str]:
    """Return the name and the value that a line of a style file sets, after checking them."""
    import matplotlib as mpl  # which is slow to import

    name, colon, value = (part.strip() for part in line.partition(":"))
    if not colon:
        raise InputError("expected a setting and its value, such as `font.size: 9`.")
    if name not in mpl.rcParams:
        raise InputError(f"Matplotlib has no setting {name!r}.{suggestion(name, mpl.rcParams)}")
    if not value:
        raise InputError(f'{name} has no value. Put a colour in quotes, as in "#0072B2".')
    value = value[1:-1] if re.fullmatch('"[^"]*"', value) else value
    try:
        checked = name in _IGNORED or next(iter(mpl.RcParams({name: value}).values()))
    except (ValueError, TypeError, SyntaxError) as error:
        cause = str(error).removeprefix(f"Key {name}: ").rstrip(".")
        raise InputError(f"{name} cannot be {value!r}: {cause}.") from None
    if name in _REFUSED and checked == _REFUSED[name]:
        raise InputError(
            f"{name} cannot be {value}, since the names in a figure would be misread. For the look "
            "of LaTeX, set `font.family: serif` and `mathtext.fontset: cm`."
        )
    return name, value


def read_style(path: Path) -> dict[str, str]:
    """Return the settings in a Matplotlib style file, as text.

    Matplotlib itself would skip a bad line with a warning. Here it raises `InputError`.
    """
    style = {}
    for number, whole in enumerate(read_text(path).splitlines(), 1):
        if line := _BEFORE_COMMENT.findall(whole)[0].strip():
            try:
                name, value = _style_setting(line)
            except InputError as error:
                raise InputError(f"{path}, line {number}: {error}") from None
            style[name] = value
    return {name: value for name, value in style.items() if name not in _IGNORED}
