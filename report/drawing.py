"""Pictures, drawn with Matplotlib.

No text is drawn into them. Labels are laid over a picture in HTML, where the template escapes them
and the reader's own fonts cover any script.
"""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from .layout import Floats, Points

WIDTH = 1000
"""A picture's width on the page, in pixels, when there is room."""

PALETTE = (
    "#2f6fde", "#f08a24", "#1a9e6e", "#d6384f", "#8a55d1", "#e3bb1c", "#1fb3cf",
    "#ec74b8", "#8a5a34", "#8dbf2e", "#1b3a8c", "#8f1d5e", "#f7ae8c", "#9db8f5",
)  # fmt: skip
DARK, MID, LIGHT, PAPER = "#4a5363", "#aab1bd", "#dde1e7", "#f6f7f9"

_DPI = 72  # so that a point is a pixel
_LETTER = 6  # the usual width of a label's letter, in pixels
_LINE = [Path.MOVETO, Path.LINETO]
_UNSIGNED = dict.fromkeys(("Creator", "Date", "Format", "Type"))


class _Style(NamedTuple):
    facecolor: str
    edgecolor: str = "none"
    linewidth: float = 1
    alpha: float = 1


@dataclass(frozen=True)
class Label:
    """Text at a point. Lengths are shares of the picture, from its top left corner."""

    left: float
    top: float
    width: float
    title: str
    note: str
    centred: bool
    fits: bool
    """If not, the note only shows on hover: its first few letters would be noise."""


@dataclass(frozen=True)
class Picture:
    address: str
    labels: Sequence[Label]


class Canvas:
    """A drawing of the rectangle between two corners, scaled to the page's width."""

    def __init__(self, low: complex, high: complex) -> None:
        self._low, self._size = low, high - low
        self.pixel = self._size.real / WIDTH
        self._paths: dict[_Style, list[Path]] = {}
        self._labels: list[Label] = []

    @classmethod
    def around(cls, centres: Points, radii: Floats, least_width: float) -> "Canvas":
        """A landscape canvas that holds these discs, with room for labels at its edges."""
        low = complex((centres.real - radii).min(), (centres.imag - radii).min())
        high = complex((centres.real + radii).max(), (centres.imag + radii).max())
        size, middle = high - low, (low + high) / 2
        width = max(size.real * 1.08, size.imag * 1.45, least_width)
        half = complex(width, size.imag + 0.06 * width) / 2
        return cls(middle - half, middle + half)

    def disc(self, centre: complex, radius: float, fill: str, edge: str = "none") -> None:
        self._add(Path.circle((centre.real, centre.imag), radius), _Style(fill, edge))

    def box(self, low: complex, size: complex, fill: str) -> None:
        corners = low + np.array([0, size.real, size, 1j * size.imag])
        self._add(_path(corners, [Path.MOVETO, *[Path.LINETO] * 3]), _Style(fill))

    def join(self, centres: Points, weights: Floats, colour: str) -> None:
        """A line for each tie in a symmetric matrix, as wide as it is strong."""
        for tie in np.argwhere(np.triu(weights)):
            pixels = 1 + round(8 * weights[*tie] / weights.max())
            self._add(_path(centres[tie], _LINE), _Style("none", colour, pixels, alpha=0.5))

    def dots(self, centres: Points, diameter: float, colour: str) -> None:
        # Very short lines with round ends take a tenth of the bytes that circles do.
        ends = np.column_stack([centres, centres + self.pixel / 100]).ravel()
        self._add(_path(ends, _LINE * len(centres)), _Style("none", colour, diameter / self.pixel))

    def ribbon(self, start: complex, end: complex, height: float, fill: str) -> None:
        """A band of even height that eases from one lower corner to another."""
        bend = (end.real - start.real) / 2
        edge = np.array([start, start + bend, end - bend, end])
        codes = [Path.MOVETO, *[Path.CURVE4] * 3, Path.LINETO, *[Path.CURVE4] * 3]
        outline = np.concatenate([edge, edge[::-1] + 1j * height])
        self._add(_path(outline, codes), _Style(fill, alpha=0.4))

    def label(
        self, point: complex, width: float, title: str, note: str = "", *, centred: bool = True
    ) -> None:
        offset = point - self._low
        left, top = offset.real / self._size.real, 1 - offset.imag / self._size.imag
        fits = _LETTER * len(f"{title} · {note}".strip(" ·")) <= width / self.pixel or not centred
        self._labels.append(Label(left, top, width / self._size.real, title, note, centred, fits))

    def picture(self) -> Picture:
        low, scale = self._low, 1 / self.pixel
        transform = Affine2D().translate(-low.real, -low.imag).scale(scale)
        svg = io.BytesIO()
        with mpl.rc_context({"savefig.bbox": None, "path.simplify": False, "path.snap": False}):
            figure = Figure(figsize=(WIDTH / _DPI, self._size.imag * scale / _DPI), dpi=_DPI)
            for style, paths in self._paths.items():
                path = Path.make_compound_path(*paths)
                figure.add_artist(
                    PathPatch(path, transform=transform, capstyle="round", **style._asdict())
                )
            figure.savefig(svg, format="svg", metadata=_UNSIGNED)
        address = "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
        return Picture(address, self._labels)

    def _add(self, path: Path, style: _Style) -> None:
        """Shapes of one style are drawn as one, which is far quicker, in order of first use."""
        self._paths.setdefault(style, []).append(path)


def _path(points: Points, codes: Sequence[np.uint8]) -> Path:
    return Path(np.column_stack([points.real, points.imag]), codes)
