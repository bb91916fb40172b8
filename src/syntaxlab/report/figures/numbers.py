"""Read the numbers that a figure shows from the figure itself, as a tidy table.

The values come from the lines, dots, bars and images that were drawn, so the table cannot differ
from the picture, and a figure needs no code to have one. `describe` adds what the drawing does not
hold, such as the seed of each dot.
"""

import re
from collections.abc import Iterator
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.category import StrCategoryFormatter
from matplotlib.collections import LineCollection, PathCollection, PolyCollection, QuadMesh
from matplotlib.colors import to_hex
from matplotlib.container import BarContainer, ErrorbarContainer
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedFormatter, FuncFormatter

_DESCRIPTIONS: WeakKeyDictionary[Artist, dict[str, Any] | None] = WeakKeyDictionary()
_COLUMN_NAMES: WeakKeyDictionary[Axes, dict[str, str]] = WeakKeyDictionary()
_SYMBOLS = {"alpha": "α", "ell": "ℓ", "sqrt": "√", "tilde": "", "times": "×"}
#: The columns that follow the plotted quantities, because they say how certain those are.
_SPREAD = ["low", "high", "min", "max", "seeds"]


def describe(artist: Artist, **columns: Any) -> None:
    """Add columns to the rows that a line, a collection of marks or an image gives to the table.

    Each is one value, or a sequence with a value for each point. `series` replaces the artist's
    label, and `x` or `y` replaces a position that was shifted to keep marks apart.
    """
    arrays = {name: v if np.ndim(v) == 0 else list(v) for name, v in columns.items()}
    _DESCRIPTIONS[artist] = (_DESCRIPTIONS.get(artist) or {}) | arrays


def leave_out(*artists: Artist) -> None:
    """Give these artists no rows, since they are decoration or another artist has their values."""
    _DESCRIPTIONS.update(dict.fromkeys(artists))


def name_columns(ax: Axes, **names: str) -> None:
    """Name the columns for a panel's `x`, `y` or colour `value`, in place of its axis labels."""
    _COLUMN_NAMES[ax] = names


def _without_tex(formula: re.Match[str]) -> str:
    """Return a formula in plain characters, such as 'P^(1/z)' for '$P^{1/z}$'."""
    text = re.sub(r"\\([a-z]+| )", lambda command: _SYMBOLS.get(command[1], command[1]), formula[1])
    return re.sub(r"\{(\w+)\}", r"\1", text).translate(str.maketrans("{}", "()"))


def _plain(text: str) -> str:
    """Return a label on one line, without the markup and the escapes that Matplotlib reads."""
    text = re.sub(r"(?<!\\)\$(.*?)(?<!\\)\$", _without_tex, text)
    return " ".join(text.replace(r"\$", "$").split())


def _floats(values: Any) -> np.ndarray:
    """Return the values as an array, with NaN for any that are masked."""
    return np.asarray(np.ma.filled(np.ma.asarray(values, float), np.nan))


def _xy(points: Any) -> pd.DataFrame:
    return pd.DataFrame(_floats(points).reshape(-1, 2), columns=["x", "y"])


def _ends(lines: LineCollection) -> np.ndarray:
    """Return the first and last point of each line, as an array [line, 2 ends, 2 coordinates]."""
    return np.array([_floats(path.vertices)[[0, -1]] for path in lines.get_paths()]).reshape(
        -1, 2, 2
    )


def _of_error_bars(bars: ErrorbarContainer) -> pd.DataFrame:
    line, _, (*_, stems) = bars.lines
    ends = _ends(stems)
    points = _xy(line.get_xydata() if line else ends.mean(1))
    if len(ends) == len(points):
        points[["low", "high"]] = ends[:, :, int(bars.has_yerr)]
    return points


def _of_bars(bars: BarContainer) -> pd.DataFrame:
    points = _xy([bar.get_center() for bar in bars])
    return points.assign(**{"x" if bars.orientation == "horizontal" else "y": bars.datavalues})


def _of_band(outline: np.ndarray) -> pd.DataFrame:
    """Return the edges of a band that `fill_between` drew. Any other shape gives no rows.

    `outline` has the shape [vertices, 2], and runs along one edge and back along the other.
    """
    count = (len(outline) - 3) // 2
    out, back = outline[1 : count + 1], outline[count + 2 : -1][::-1]
    if not np.array_equal(out[:, 0], back[:, 0]):
        return _xy([])
    low, high = np.sort([out[:, 1], back[:, 1]], axis=0)
    return pd.DataFrame({"x": out[:, 0], "low": low, "high": high})


def _of_cells(cells: AxesImage | QuadMesh) -> pd.DataFrame:
    """Return the centre and the value of each cell of a heat map. A photograph gives no rows."""
    values = _floats(cells.get_array())
    if values.ndim != 2:
        return _xy([])
    if isinstance(cells, QuadMesh):
        corners = np.asarray(cells.get_coordinates())
        is_flat = corners.shape[:2] != values.shape  # otherwise the values lie at the corners
        centres = (corners[:-1, :-1] + corners[1:, 1:]) / 2 if is_flat else corners
    else:
        left, right, bottom, top = cells.get_extent()
        first, last = (top, bottom) if cells.origin == "upper" else (bottom, top)
        sides = (left, right, values.shape[1]), (first, last, values.shape[0])
        middles = (np.linspace(a, b, 2 * count + 1)[1::2].round(12) for a, b, count in sides)
        centres = np.stack(np.meshgrid(*middles), axis=-1)
    return _xy(centres).assign(value=values.ravel())


def _of_artist(ax: Axes, artist: Artist) -> pd.DataFrame:
    """Return the points of one artist, in the columns `x` and `y`.

    A line across the whole panel has only one of them. If such a line, or a set of short ones, has
    no name, it is taken for a guide to the eye and has no rows.
    """
    is_named = artist in _DESCRIPTIONS or not str(artist.get_label()).startswith("_")
    if isinstance(artist, Line2D):
        points, transform = _xy(artist.get_xydata()), artist.get_transform()
        across = {"y": ax.get_yaxis_transform(), "x": ax.get_xaxis_transform()}
        if name := next((name for name in across if across[name] is transform), None):
            return points[[name]][: int(is_named)]
        return points if transform is ax.transData else _xy([])
    if isinstance(artist, PathCollection):
        return _xy(artist.get_offsets())
    if isinstance(artist, LineCollection) and is_named:
        return _xy(_ends(artist).mean(1))
    if isinstance(artist, PolyCollection):
        bands = (_of_band(_floats(each.vertices)) for each in artist.get_paths())
        return pd.concat([each for each in bands if len(each)] or [_xy([])], ignore_index=True)
    return _of_cells(artist) if isinstance(artist, AxesImage | QuadMesh) else _xy([])


def marks(ax: Axes) -> Iterator[tuple[Artist, str, pd.DataFrame]]:
    """Yield each artist that shows data in a panel, with its label and its points."""
    found: dict[Artist, tuple[Any, pd.DataFrame]] = {}
    parts: set[Artist] = set()
    for container in ax.containers:
        if isinstance(container, BarContainer) and len(container):
            found[container[0]] = container.get_label(), _of_bars(container)
        elif isinstance(container, ErrorbarContainer):
            line, caps, stems = container.lines
            parts |= {line, *caps, *stems}
            points = _of_error_bars(container) if stems else _of_artist(ax, line)
            found[line or stems[0]] = container.get_label(), points
    for artist in *ax.lines, *ax.collections, *ax.images:
        if artist not in parts:
            found[artist] = artist.get_label(), _of_artist(ax, artist)
    for artist, (label, points) in found.items():
        if len(points) and _DESCRIPTIONS.get(artist, {}) is not None:
            yield artist, "" if str(label or "_").startswith("_") else label, points


def data_panels(figure: Figure) -> list[Axes]:
    """Return the figure's visible axes of two dimensions, other than colour bars."""
    flat = (ax for ax in figure.axes if ax.get_visible() and ax.name != "3d")
    return [ax for ax in flat if ax.get_label() != "<colorbar>"]


def categories(axis: Axis) -> dict[float, str]:
    """Return the name at each tick of an axis of categories, or {} for an axis of numbers."""
    formatter = axis.get_major_formatter()
    by_name = isinstance(formatter, FixedFormatter | FuncFormatter | StrCategoryFormatter)
    if not by_name or axis.get_scale() != "linear":
        return {}
    places = list(axis.get_majorticklocs())
    names = dict(zip(places, map(str, formatter.format_ticks(places)), strict=True))
    is_numbered = all(name == f"{place:g}" for place, name in names.items())
    return {} if is_numbered or (np.diff(places) % 1).any() else names


def _named(positions: pd.Series, names: dict[float, str]) -> pd.Series:
    """Return the category at each position, if each has one and no two categories share a name."""
    if not names or len(set(names.values())) < len(names):
        return positions
    distances = np.abs(positions.to_numpy()[:, None] - np.array(list(names)))
    if (distances.min(1) > 0.5).any():
        return positions
    return pd.Series([_plain(name) for name in names.values()]).iloc[distances.argmin(1)].array


def _axis_label(ax: Axes, name: str) -> str:
    """Return the label of the x or y axis, which may stand on another panel that shares it."""
    siblings = getattr(ax, f"get_shared_{name}_axes")().get_siblings(ax)
    labels = (getattr(each, f"get_{name}label")() for each in (ax, *siblings))
    return _plain(next(filter(None, labels), name))


def _colour(artist: Any) -> str | None:
    """Return the one colour of a line, a bar or a band, or None if it has none or several."""
    if isinstance(artist, Line2D):
        return to_hex(artist.get_color())
    colours = _floats(getattr(artist, "get_facecolor", list)()).reshape(-1, 4)
    return to_hex(colours[0]) if len(colours) == 1 else None


def _legend_by_colour(ax: Axes) -> dict[str | None, str]:
    """Return the legend's text for each colour that has one entry. seaborn names series only so."""
    legends = [legend for legend in (ax.get_legend(), *ax.figure.legends) if legend]
    entries = [
        (_colour(handle), text.get_text())
        for legend in legends[:1]
        for handle, text in zip(legend.legend_handles, legend.get_texts(), strict=True)
    ]
    colours = [colour for colour, _ in entries]
    return {colour: text for colour, text in entries if colour and colours.count(colour) == 1}


def _rows_of(ax: Axes) -> Iterator[pd.DataFrame]:
    """Yield the rows of each artist in a panel, with columns that are named after its axes."""
    ticks, legend = {"x": categories(ax.xaxis), "y": categories(ax.yaxis)}, _legend_by_colour(ax)
    names = {name: _axis_label(ax, name) for name in "xy"} | _COLUMN_NAMES.get(ax, {})
    if names["x"] == names["y"]:
        names |= {name: f"{names[name]} ({name})" for name in "xy"}
    for artist, label, points in marks(ax):
        rows = points.assign(**{n: _named(points[n], ticks[n]) for n in "xy" if n in points})
        about = {"series": label or legend.get(_colour(artist), "")}
        about |= _DESCRIPTIONS.get(artist) or {}
        rows = rows.assign(**about | {"series": _plain(about["series"]) or None})
        rows = rows.dropna(subset=rows.columns.intersection(["x", "y", "value"]))
        leading = [name for name in about if name not in (*points, *_SPREAD)]
        rows = rows[[*leading, *rows.columns.difference(leading, sort=False)]]
        rows = rows.rename(columns=names)
        yield rows.loc[:, ~rows.columns.duplicated(keep="last")]


def numbers_of(figure: Figure) -> pd.DataFrame:
    """Return a row for each point that the figure shows.

    `panel` counts the panels in reading order, and `title` and `series` say what the point belongs
    to. The quantities are named by the axes' labels. Columns that would be empty are left out.
    """
    panels, parts = data_panels(figure), []
    for number, ax in enumerate(panels, 1):
        title = (
            _plain(" ".join([ax.get_title("left"), ax.get_title(), ax.get_title("right")])) or None
        )
        place = {"panel": number if len(panels) > 1 else None, "title": title}
        parts += [rows.assign(**place | dict(rows)) for rows in _rows_of(ax) if len(rows)]
    if not parts:
        return pd.DataFrame()
    table = pd.concat([rows.astype(object) for rows in parts], ignore_index=True)
    table = table.dropna(axis=1, how="all").infer_objects().convert_dtypes()
    table = table.astype({name: "string" for name in table if table[name].dtype == object})
    first = ["panel", "title", "source", "series", "seed"]
    fullest = max(parts, key=lambda rows: rows.shape[1])  # which has x before y
    middle = [n for n in dict.fromkeys([*fullest, *table]) if n not in (*first, *_SPREAD)]
    # A score stays after the quantity that it is drawn against, though another panel has it on x.
    numeric = (rows.drop(columns=[*first, *_SPREAD], errors="ignore") for rows in parts)
    plotted = (list(rows.select_dtypes("number")) for rows in numeric)
    middle.sort(key={names[-1] for names in plotted if len(names) > 1}.__contains__)
    return table.filter([*first, *middle, *_SPREAD])
