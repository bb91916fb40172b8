"""Find installed fonts for the characters that Matplotlib's default font lacks."""

from contextlib import suppress
from typing import NamedTuple
from unicodedata import name

from matplotlib import font_manager, rcParams
from matplotlib.figure import Figure
from matplotlib.text import Text

_BUNDLED_FONT = "DejaVu Sans"  # which comes with Matplotlib


class Coverage(NamedTuple):
    """The font families that a figure needs, and the characters that no installed font has."""

    families: list[str]  # in the order in which Matplotlib tries them
    lacking: set[str]

    @property
    def notice(self) -> str:
        """Return a message that names the fonts to install for the missing characters."""
        scripts = {name(character, "?").split()[0] for character in self.lacking}
        east_asian = {"CJK", "HIRAGANA", "KATAKANA", "HANGUL", "IDEOGRAPHIC", "FULLWIDTH"}
        fonts = {"Noto Sans " + ("CJK" if s in east_asian else s.title()) for s in scripts}
        return (
            f"No installed font has {len(self.lacking)} of its characters. Install one such as "
            f"{' and '.join(sorted(fonts))}, and run with --forceall."
        )


def _drawn_by(path: str, characters: set[str]) -> set[str]:
    """Return those of the characters that the font file at `path` can draw."""
    with suppress(OSError, RuntimeError):  # a font that cannot be read
        font = font_manager.get_font(path)
        if font.scalable and not font.family_name.startswith("Last Resort"):
            return {each for each in characters if ord(each) in font.get_charmap()}
    return set()


def _plainest_first(path: str) -> tuple[bool, int, str]:
    """Return a sort key that puts upright fonts of regular weight first."""
    entry = font_manager.ttfFontProperty(font_manager.get_font(path))
    return entry.style != "normal", abs(int(entry.weight) - 400), path


def coverage(figure: Figure) -> Coverage:
    """Return the fonts that the figure's text needs, after registering them with Matplotlib."""
    texts = [each.get_text() for each in figure.findobj(Text)]
    texts += [label.get_text() for ax in figure.axes for label in ax.get_xticklabels()]
    lacking = {c for text in texts for c in text if not c.isspace()}
    families: list[str] = []
    for family in *rcParams["font.family"], _BUNDLED_FONT:
        file = font_manager.findfont(font_manager.FontProperties(family=[family]))
        if (found := _drawn_by(file, lacking)) or family in rcParams["font.family"]:
            families, lacking = [*dict.fromkeys([*families, family])], lacking - found
    installed = font_manager.findSystemFonts() if lacking else []
    drawn = {path: found for path in installed if (found := _drawn_by(path, lacking))}
    for path in sorted(drawn, key=_plainest_first):
        if drawn[path] & lacking:
            font_manager.fontManager.addfont(path)
            families.append(font_manager.get_font(path).family_name)
            lacking -= drawn[path]
    return Coverage(families, lacking)
