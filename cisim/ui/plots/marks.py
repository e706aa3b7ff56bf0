"""The vocabulary of pictures. A view returns these plain values; `ui.canvas` and `ui.painting` draw them.

Positions are in the picture's coordinates; widths, sizes and offsets are in pixels. Later marks lie on top. A mark
with a `label` gets an entry in the legend. All text is plain.
"""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass

import numpy as np
from numpy.typing import ArrayLike

from cisim.aliases import Array, Floats
from cisim.core.experiment import Change
from cisim.ui.plots.colours import Colour

Range = tuple[float, float]
Window = tuple[Range, Range]
"""The ranges of x and y."""


@dataclass(frozen=True)
class Mark:
    _: KW_ONLY
    colour: Colour = "ink"
    alpha: float = 1.0
    label: str = ""


@dataclass(frozen=True)
class Points(Mark):
    xy: ArrayLike
    """One point or (n, 2)."""
    shape: str = "o"
    """One of `colours.SHAPES`, or "x"."""
    size: float = 9
    hollow: bool = False
    edge: Colour = "paper"
    """The rim of a filled point."""


@dataclass(frozen=True)
class Line(Mark):
    xy: ArrayLike
    """(n, 2). A row that is not finite breaks the line."""
    width: float = 2
    dashed: bool = False


@dataclass(frozen=True)
class Segments(Mark):
    ends: ArrayLike
    """(n, 4): x₁, y₁, x₂, y₂."""
    width: float = 1
    dashed: bool = False
    arrow: bool = False


@dataclass(frozen=True)
class Area(Mark):
    """A filled polygon."""

    xy: ArrayLike


@dataclass(frozen=True)
class Boxes(Mark):
    corners: ArrayLike
    """(n, 4): x₁, y₁, x₂, y₂."""
    fill: float = 0.0
    """The opacity of the inside."""
    width: float = 1.5
    """Of the outline; 0 for none."""
    dashed: bool = False
    radius: float = 0


@dataclass(frozen=True)
class Text(Mark):
    x: float
    y: float
    text: str
    anchor: tuple[float, float] = (0.5, 0.5)
    """The point of the text that lies at (x, y): (0, 0) is its top left corner and (1, 1) its bottom right."""
    offset: tuple[float, float] = (0, 0)
    """Pixels to the right and down."""
    size: int = 12
    bold: bool = False
    backdrop: bool = False
    room: float = 0
    """The most pixels of width; longer text ends in an ellipsis. 0 for no limit."""


@dataclass(frozen=True)
class Image(Mark):
    rgba: Array
    """(rows, columns, 4) of uint8. Partly transparent colours suit both themes. Row 0 lies at the first y."""
    window: Window
    """The outer edges of the cells."""
    smooth: bool = True


@dataclass(frozen=True)
class Option:
    """A setting of the view that leaves the run alone, such as a selected rule. It comes back in `frame.options`."""

    name: str
    value: str | float | bool | None


Action = Callable[[float, float], Change | Option | None]
"""Called on the window's thread with a position in the picture's coordinates."""


@dataclass(frozen=True)
class Handle:
    """Something to drag. It is not drawn: add a mark for it. A whole drag is one step of Undo."""

    x: float
    y: float
    drag: Action
    tip: str = ""
    area: tuple[float, float, float, float] | None = None
    """x₁, y₁, x₂, y₂ of a region in which a press acts at once, in place of the 12 pixels around (x, y)."""


@dataclass(frozen=True)
class Axis:
    label: str
    range: Range
    ticks: Sequence[tuple[float, str]] | None = None
    """None for automatic ticks."""
    whole: bool = False
    """Automatic ticks fall on whole numbers only."""


@dataclass(frozen=True)
class Brush:
    """What the paint tools need in order to turn the plot's coordinates into rows of data, and back."""

    project: Callable[..., Floats]
    """(Dataset, rows = all) -> (n, 2)."""
    place: Callable[..., tuple[Floats, Array | None]]
    """(xy, X or None) -> the rows that lie there, with the hidden features of X; and their targets if plotted."""
    drawn: Array
    """The rows that have a marker."""
    features: tuple[str, ...]
    """Of the data that it was made for. Other data may have been chosen since the picture was drawn."""


@dataclass(frozen=True)
class Diagram:
    """A picture with no axes, in pixels from the top left of `frame.size`."""

    marks: Sequence[Mark]
    _: KW_ONLY
    handles: Sequence[Handle] = ()
    probe: Callable[[float, float], str] | None = None
    """The text to show beside the cursor, with newlines if need be."""
    height: float = 0
    """If it is more than the panel has, the diagram scrolls."""


@dataclass(frozen=True)
class Figure:
    """A plot with axes and a legend."""

    marks: Sequence[Mark]
    x: Axis
    y: Axis
    _: KW_ONLY
    note: str = ""
    """A line of small print along the bottom."""
    handles: Sequence[Handle] = ()
    probe: Callable[[float, float], str] | None = None
    brush: Brush | None = None
    zoomable: bool = False
    """The wheel zooms. The figure must then take its ranges from `frame.window` whenever that is set."""


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    """At most a few hundred. The last column takes the spare width."""
    highlight: Sequence[int] = ()


@dataclass(frozen=True)
class Message:
    """Shown in place of a picture, such as "Working…"."""

    text: str


Picture = Figure | Diagram | Table | Message


def padded(low: float, high: float, share: float = 0.06) -> Range:
    """A range with a margin, which is never empty."""
    margin = max(share * (high - low), 1e-9 * abs(high)) if high > low else 0.5 * (abs(high) or 2.0)
    return float(low - margin), float(high + margin)


def round_up(value: float) -> float:
    """The next of 1, 2, 5, 10, 20...: an axis that grows in such jumps is still for most of a run."""
    if not 0 < value < np.inf:
        return 1.0
    power = 10.0 ** np.floor(np.log10(value))
    return float(next(step * power for step in (1, 2, 5, 10, 20) if step * power >= value))
