"""Shapes and labels, in pixels from the top left corner. Points are complex numbers."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal

import numpy as np

from ..blocks import Link
from .layout import NARROW, WIDE, Floats, Points, place_discs

PALETTE = (
    "#2f6fde", "#f08a24", "#1a9e6e", "#d6384f", "#8a55d1", "#e3bb1c", "#1fb3cf",
    "#ec74b8", "#8a5a34", "#8dbf2e", "#1b3a8c", "#8f1d5e", "#f7ae8c", "#9db8f5",
)  # fmt: skip
DARK, MID, LIGHT, PAPER = "#4a5363", "#aab1bd", "#dde1e7", "#f3f5f8"

LINE = 15
"""The height of a label, whose letters are 13 pixels in the style sheet."""

_LETTER = 7.2
"""Somewhat more than their mean width, since the reader's font is not known."""

Anchor = Literal["start", "middle", "end"]


@dataclass(frozen=True)
class Shape:
    path: str
    fill: str = "none"
    stroke: str = "none"
    width: float = 1
    opacity: float = 1
    tip: str = ""
    """What the pointer or a touch reveals."""
    link: Link | None = None
    keys: Sequence[int] = ()
    """Pointing at a shape with a tip brings out all that share a key with it."""


@dataclass(frozen=True)
class Label:
    at: complex
    text: str
    anchor: Anchor
    strong: bool
    link: Link | None


@dataclass
class Canvas:
    width: float
    height: float
    omits: str = ""
    """What is left out, in a sentence."""
    shapes: list[Shape] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    _taken: list[tuple[complex, complex]] = field(default_factory=list)

    @classmethod
    def for_discs(
        cls,
        radii: Floats,
        ties: Floats,
        width: int,
        *,
        gap: float,
        largest_scale: float,
        extent: float = 1,
    ) -> tuple["Canvas", Points, float]:
        """A canvas for these discs, their centres on it, and its pixels to one of their units.

        `extent` is the share of each radius that has to lie on the canvas.
        """
        centres = place_discs(radii, ties, gap, aspect=2.1 if width == WIDE else 0.8)
        radii = extent * radii
        low = complex((centres.real - radii).min(), (centres.imag - radii).min())
        size = complex((centres.real + radii).max(), (centres.imag + radii).max()) - low
        margin, tallest = 1.5 * LINE, 620
        scale = min((width - 2 * margin) / size.real, tallest / size.imag, largest_scale)
        canvas = cls(width, size.imag * scale + 2 * margin)
        corner = complex((width - size.real * scale) / 2, margin)
        return canvas, (centres - low) * scale + corner, scale

    def add(self, shape: Shape) -> None:
        self.shapes.append(shape)

    def join(self, centres: Points, weights: Floats) -> None:
        """A line for each tie in a symmetric matrix, as wide as it is strong."""
        for tie in np.argwhere(np.triu(weights)):
            pixels = 1 + round(6 * weights[*tie] / weights.max())
            self.add(Shape(line(*centres[tie]), stroke=MID, width=pixels, opacity=0.5))

    def keep_clear(self, centre: complex, radius: float) -> None:
        """Have later labels avoid a disc."""
        self._taken.append((centre - radius * (1 + 1j), centre + radius * (1 + 1j)))

    def label(
        self,
        at: complex,
        text: str,
        room: float = 170,
        anchor: Anchor = "middle",
        *,
        rise: float = 0.5,
        strong: bool = False,
        link: Link | None = None,
    ) -> bool:
        """Write a text, broken between words to fit `room`, unless it would cover another or leave
        the canvas. Says whether it did. `rise` is the share of further lines that go above `at`."""
        lines = _wrap(text, room)
        width, height = max(map(_width, lines)) * (1.08 if strong else 1), LINE * len(lines)
        left = at.real - width * {"start": 0, "middle": 0.5, "end": 1}[anchor]
        shift = float(np.clip(left, 0, self.width - width)) - left
        low = complex(left + shift, at.imag - LINE / 2 - rise * (height - LINE))
        high = low + complex(width, height)
        outside = width > self.width or low.imag < -2 or high.imag > self.height + 2
        if outside or any(_overlap((low, high), other) for other in self._taken):
            return False
        self._taken.append((low, high))
        for row, words in enumerate(lines):
            place = complex(at.real + shift, low.imag + LINE * (row + 0.5))
            self.labels.append(Label(place, words, anchor, strong, link))
        return True

    def label_beside(
        self, centre: complex, radius: float, text: str, room: float, link: Link | None = None
    ) -> bool:
        """Label a disc on the first side that is free."""
        upright, across = 1j * (radius + LINE / 2 + 1), radius + 3
        sides: list[tuple[complex, Anchor, float]] = [
            (upright, "middle", 0),
            (-upright, "middle", 1),
            (across, "start", 0.5),
            (-across, "end", 0.5),
        ]
        return any(
            self.label(centre + offset, text, room, anchor, rise=rise, link=link)
            for offset, anchor, rise in sides
        )


class Picture:
    kind: ClassVar[str] = "picture"

    def __init__(
        self,
        description: str,
        draw: Callable[[int], Canvas],
        legend: Mapping[str, str] | None = None,
    ) -> None:
        """`draw` takes a width, and `legend` gives colours by what they mean."""
        self.description, self.legend = description, legend
        self.wide, self.narrow = draw(WIDE), draw(NARROW)


def disc(centre: complex, radius: float) -> str:
    arc = f"a{radius:.1f} {radius:.1f} 0 1 0"
    return f"M{_xy(centre - radius)}{arc} {2 * radius:.1f} 0{arc} {-2 * radius:.1f} 0z"


def box(corner: complex, size: complex) -> str:
    return f"M{_xy(corner)}h{size.real:.1f}v{size.imag:.1f}h{-size.real:.1f}z"


def line(*points: complex) -> str:
    return "M" + "L".join(map(_xy, points))


def dots(centres: Points) -> str:
    """Lines of no length, whose round ends take a fifth of the bytes that discs do."""
    return "".join(f"M{_xy(centre)}h0" for centre in centres.tolist())


def ribbon(start: complex, end: complex, height: float) -> str:
    """A band of even height that eases from one upper corner to another."""
    bend, down = (end.real - start.real) / 2, 1j * height
    there = " ".join(map(_xy, (start + bend, end - bend, end)))
    back = " ".join(map(_xy, (end - bend + down, start + bend + down, start + down)))
    return f"M{_xy(start)}C{there}v{height:.1f}C{back}z"


def _xy(point: complex) -> str:
    return f"{point.real:.1f} {point.imag:.1f}"


def _overlap(one: tuple[complex, complex], other: tuple[complex, complex]) -> bool:
    ahead, behind = one[1] - other[0], other[1] - one[0]
    return min(ahead.real, ahead.imag, behind.real, behind.imag) > 0


def _width(text: str) -> float:
    def of(letter: str) -> float:
        broad = letter in "MWmw@" or unicodedata.east_asian_width(letter) in "WF"
        return 1.8 if broad else 1.25 if letter.isupper() else 0.6 if letter in " ijl.,:'" else 1.05

    return _LETTER * sum(map(of, text))


def _wrap(text: str, room: float) -> list[str]:
    lines: list[str] = []
    for word in text.split(" "):
        if lines and _width(f"{lines[-1]} {word}") <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines
