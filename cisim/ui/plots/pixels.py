"""Patterns as grids of pixels that can be drawn on, and a shelf of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from cisim.aliases import Array, Floats
from cisim.core.experiment import Change
from cisim.core.explanation import num
from cisim.ui.plots.colours import Colour
from cisim.ui.plots.maps import signed
from cisim.ui.plots.marks import Boxes, Handle, Image, Mark, Points, Segments, Text

Box = tuple[float, float, float, float]
"""Left, top, width and height."""
Redraw = Callable[[list[float]], Change]
"""Turns a pattern as it has been drawn into the edit that keeps it."""

HEADING = 20


class PixelGrid:
    """Units row by row, as large as fits in the middle of `box`. +1 is filled, −1 is pale and 0 has a dot."""

    def __init__(self, units: int, columns: int, box: Box, largest: float = 56) -> None:
        left, top, width, height = box
        self.columns, self.rows = columns, units // columns
        cell = min(width / columns, height / self.rows, largest)
        self.cell = float(int(cell)) if cell >= 3 else max(cell, 0.01)
        self.width, self.height = columns * self.cell, self.rows * self.cell
        self.left, self.top = round(left + (width - self.width) / 2), round(top + (height - self.height) / 2)
        self.right, self.bottom = self.left + self.width, self.top + self.height
        self.middle = self.left + self.width / 2

    def corners(self, units: Array | Sequence[int], inset: float = 0) -> Floats:
        row, column = np.divmod(np.asarray(units, int), self.columns)
        x, y = self.left + column * self.cell, self.top + row * self.cell
        return np.column_stack([x + inset, y + inset, x + self.cell - inset, y + self.cell - inset])

    def centres(self, units: Array | Sequence[int]) -> Floats:
        return self.corners(units)[:, :2] + self.cell / 2

    def cells(self, values: Floats, colour: Colour = "ink", alpha: float = 1) -> list[Mark]:
        """Values between −1 and 1 get shades between."""
        shades = np.where(values == 0, 0, np.round(8 * (np.clip(values, -1, 1) + 1)) / 16)
        marks: list[Mark] = [Boxes([self.left, self.top, self.right, self.bottom], 1, 0, colour="grid")]
        for shade in np.unique(shades[shades > 0]).tolist():
            marks.append(Boxes(self.corners(np.flatnonzero(shades == shade)), shade * alpha, 0, colour=colour))
        if self.cell >= 6:
            lines = [(x, self.top, x, self.bottom) for x in self.left + self.cell * np.arange(1, self.columns)]
            lines += [(self.left, y, self.right, y) for y in self.top + self.cell * np.arange(1, self.rows)]
            marks.append(Segments(np.reshape(lines, (-1, 4)), colour="paper", alpha=1 if self.cell > 14 else 0.5))
        if not values.all():
            marks.append(Boxes(self.corners(np.flatnonzero(values == 0), 0.42 * self.cell), 1, 0, colour="faint"))
        return marks

    def signed(self, values: Floats) -> list[Mark]:
        """Any numbers, in the colours `plus` and `minus`."""
        rgba = signed(values.reshape(self.rows, self.columns), float(np.abs(values).max()))
        image = Image(rgba, ((self.left, self.right), (self.top, self.bottom)), smooth=False)
        return [image, Boxes([self.left, self.top, self.right, self.bottom], 0, 1, colour="faint")]

    def numbers(self, numbers: Floats, values: Floats) -> list[Mark]:
        """A number in each cell, if there is room. `values` are what the cells show."""
        texts = [num(round(number, 1 if self.cell < 40 else 2), 3) for number in numbers.tolist()]
        size = int(min(15, 1.3 * self.cell / max(2, *map(len, texts))))
        if size < 8 or len(texts) > 150:
            return []
        places = self.centres(np.arange(len(texts))).tolist()
        return [
            Text(x, y, text, size=size, colour="paper" if value > 0.2 else "ink")
            for (x, y), text, value in zip(places, texts, values.tolist(), strict=True)
        ]

    def ringed(self, units: Array | Sequence[int], colour: Colour, width: float = 2) -> Boxes:
        return Boxes(self.corners(units, width / 2), 0, min(width, self.cell / 4), colour=colour)

    def unit_at(self, x: float, y: float) -> int | None:
        column, row = (x - self.left) // self.cell, (y - self.top) // self.cell
        return int(row * self.columns + column) if 0 <= column < self.columns and 0 <= row < self.rows else None

    def pen(self, values: Floats, redraw: Redraw) -> Handle:
        """A press flips a pixel, and a drag spreads its new value."""
        # The window keeps the handle that was pressed for the whole drag, so the stroke builds up here.
        drawn: list[float] = values.tolist()
        ink, last = 0.0, np.zeros(2)

        def drag(x: float, y: float) -> Change | None:
            nonlocal ink, last
            here = np.array([x, y])
            if not ink:
                if (first := self.unit_at(x, y)) is None:
                    return None
                ink, last = -1.0 if drawn[first] > 0 else 1.0, here
            for point in np.linspace(last, here, 2 + min(int(2 * np.hypot(*(here - last)) / self.cell), 1000)):
                if (unit := self.unit_at(*point)) is not None:
                    drawn[unit] = ink
            last = here
            return redraw(drawn.copy())

        return Handle(
            self.left, self.top, drag, "Click or drag to draw", (self.left, self.top, self.right, self.bottom)
        )


@dataclass(frozen=True)
class Button:
    sign: str
    tip: str
    change: Change


@dataclass(frozen=True)
class Card:
    """One stored pattern, or one pair."""

    title: str
    layers: Sequence[tuple[Floats, int, Redraw]]
    """The values and the columns of each grid, and what drawing on it does."""
    choose: Change
    buttons: Sequence[Button]
    colour: Colour
    rim: Colour | None = None
    faded: bool = False


def _button(x: float, y: float, size: float, button: Button) -> tuple[list[Mark], Handle]:
    marks = [Points((x, y), size=size, colour="grid", edge="faint"), Text(x, y, button.sign, size=int(0.75 * size))]
    return marks, Handle(
        x, y, lambda _x, _y: button.change, button.tip, (x - size / 2, y - size / 2, x + size / 2, y + size / 2)
    )


def shelf(cards: Sequence[Card], add: Button | None, box: Box) -> tuple[list[Mark], list[Handle]]:
    """The cards in as many rows as give the largest pixels, and a button that adds one."""
    left, top, width, height = box
    width -= 30
    columns = [across for _, across, _ in cards[0].layers]
    tallest = max(len(values) // across for values, across, _ in cards[0].layers)
    span = sum(columns) + len(columns) - 1

    def cell_for(per_row: int) -> float:
        return min((width / per_row - 16) / span, (height / -(-len(cards) // per_row) - HEADING - 12) / tallest, 34)

    per_row = max(range(len(cards), 0, -1), key=cell_for)
    cell, rows = max(cell_for(per_row), 0.5), -(-len(cards) // per_row)
    cell = int(cell) if cell >= 3 else cell
    dx = min(width / per_row, max(span * cell + 28, 90 + 35 * len(columns)))
    dy = min(height / rows, tallest * cell + HEADING + 14)
    left, top = left + (width - per_row * dx) / 2, top + (height - rows * dy) / 2
    marks: list[Mark] = []
    handles = []
    for k, card in enumerate(cards):
        x, y = left + k % per_row * dx, top + k // per_row * dy
        marks.append(
            Boxes([x + 3, y + 1, x + dx - 3, y + dy - 2], 0, 2 if card.rim else 1, radius=6, colour=card.rim or "grid")
        )
        at = x + (dx - span * cell) / 2
        for values, across, redraw in card.layers:
            grid = PixelGrid(len(values), across, (at, y + HEADING + 3, across * cell + 1e-6, tallest * cell + 1e-6))
            marks += grid.cells(values, card.colour, 0.3 if card.faded else 1)
            handles.append(grid.pen(values, redraw))
            at += (across + 1) * cell
        buttons = card.buttons if dx >= 30 + 18 * len(card.buttons) else ()
        for place, button in enumerate(buttons[::-1]):
            drawn, handle = _button(x + dx - 15 - 18 * place, y + 12, 14, button)
            marks += drawn
            handles.append(handle)
        room = max(dx - 16 - 18 * len(buttons), 14)
        title = card.title if room > 56 else str(k + 1)
        marks.append(Text(x + 10, y + 12, title, (0, 0.5), bold=True, colour=card.rim or "muted", room=room))
        handles.append(Handle(x, y, _always(card.choose), "Click to use it as the cue", (x, y, x + dx, y + HEADING)))
    if add is not None:
        drawn, handle = _button(left + per_row * dx + 16, top + rows * dy / 2, 24, add)
        marks += drawn
        handles.append(handle)
    return marks, handles


def _always(change: Change) -> Callable[[float, float], Change]:
    return lambda _x, _y: change
