"""Store a figure in 256 colours, which makes its PNG file about a third as large."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL.PngImagePlugin import PngInfo
from scipy.spatial import KDTree


def _palette(colours: NDArray[np.uint8], counts: NDArray[np.intp]) -> NDArray[np.uint8]:
    """Return the 128 commonest of these colours, and 128 more that are spread over all of them.

    The first half keeps every line and band exact, and the second serves edges and colour bars.
    Pillow's own methods do only one or the other, and can turn a pale pink band grey.
    """
    spread = Image.fromarray(colours[None]).quantize(128, Image.Quantize.MAXCOVERAGE)
    commonest = colours[np.argsort(-counts, kind="stable")[:128]]
    return np.vstack([commonest, np.array(spread.getpalette(), np.uint8).reshape(-1, 3)[:128]])


def copy_in_256_colours(figure: Path, target: Path) -> None:
    """Copy an opaque PNG figure and its caption, giving each pixel the nearest palette colour."""
    with Image.open(figure) as image:
        pixels, info = np.asarray(image.convert("RGBA")), image.info
    codes, which, counts = np.unique(
        pixels.view(np.uint32), return_inverse=True, return_counts=True
    )
    colours = codes.view(np.uint8).reshape(-1, 4)[:, :3]
    palette = _palette(colours, counts)
    nearest = KDTree(palette).query(colours)[1].astype(np.uint8)
    small = Image.fromarray(nearest[which].reshape(pixels.shape[:2]))
    small.putpalette(palette.tobytes())
    (caption := PngInfo()).add_text("Description", info["Description"])
    small.save(target, pnginfo=caption, dpi=info["dpi"])
