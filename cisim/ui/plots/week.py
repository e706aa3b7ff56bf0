"""A week as a grid of pixels: a row for each teacher or class, a column for each hour, and space between days."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cisim.aliases import Array, Bools, Floats
from cisim.ui.plots.colours import SERIES_RGB, Colour
from cisim.ui.plots.marks import Boxes, Image, Mark, Text

MOST_LABELS, MOST_BOXES = 400, 1500


@dataclass(frozen=True)
class WeekGrid:
    left: float
    top: float
    width: float
    height: float
    rows: int
    days: int
    per_day: int

    @property
    def space(self) -> float:
        return min(5.0, self.width / 80)

    @property
    def across(self) -> float:
        return (self.width - self.space * (self.days - 1)) / (self.days * self.per_day)

    @property
    def down(self) -> float:
        return self.height / self.rows

    @property
    def area(self) -> tuple[float, float, float, float]:
        return self.left, self.top, self.left + self.width, self.top + self.height

    def x(self, hour: Any) -> Any:
        return self.left + hour * self.across + hour // self.per_day * self.space

    def y(self, row: Any) -> Any:
        return self.top + row * self.down

    def span(self, rows: tuple[int, int], hours: tuple[int, int]) -> tuple[float, float, float, float]:
        """The corners of a block of cells. The ends of both ranges are excluded."""
        return self.x(hours[0]), self.y(rows[0]), self.x(hours[1] - 1) + self.across, self.y(rows[1])

    def corners(self, cells: Bools, inset: float = 0) -> Floats:
        rows, hours = np.nonzero(cells)
        x, y = self.x(hours), self.y(rows)
        seam = 1 if min(self.across, self.down) >= 7 else 0
        return np.column_stack([x + inset, y + inset, x + self.across - seam - inset, y + self.down - seam - inset])

    def cell_at(self, x: float, y: float) -> tuple[int, int] | None:
        if not (0 <= x - self.left < self.width and 0 <= y - self.top < self.height):
            return None
        day, within = divmod(x - self.left, self.per_day * self.across + self.space)
        return int((y - self.top) / self.down), int(day) * self.per_day + min(
            int(within / self.across), self.per_day - 1
        )

    def lessons(self, classes: Array, alarming: Bools) -> list[Mark]:
        """Cells in the colours of their classes, which count from 1; and in solid red where `alarming`."""
        days = [self.span((0, self.rows), (h, h + self.per_day)) for h in range(0, classes.shape[1], self.per_day)]
        marks: list[Mark] = [Boxes(days, 0.6, 0, colour="grid")]
        colours = class_colour(classes.astype(np.int64))
        if min(self.across, self.down) >= 7 and np.count_nonzero(classes) <= MOST_BOXES:
            for colour in np.unique(colours[classes > 0]).tolist():
                marks.append(Boxes(self.corners((colours == colour) & (classes > 0)), 0.45, 0, colour=colour))
        else:
            rgba = np.dstack([SERIES_RGB[colours], (classes > 0) * np.uint8(135)])
            for (x1, y1, x2, y2), day in zip(days, np.split(rgba, self.days, axis=1), strict=True):
                marks.append(Image(day, ((x1, x2), (y1, y2)), smooth=False))
        return [*marks, Boxes(self.corners(alarming)[:MOST_BOXES], 1, 0, colour="bad")]

    def outlines(self, cells: Bools, colour: Colour, width: float = 1.5, inset: float = 0) -> Mark:
        return Boxes(self.corners(cells, inset)[:MOST_BOXES], 0, width, colour=colour)

    def labels(self, codes: Array, names: Sequence[str], alarming: Bools) -> list[Mark]:
        """`names[code − 1]` in each cell with a code, shortened to fit; or nothing, if the cells are too small."""
        if self.across < 13 or self.down < 10 or np.count_nonzero(codes) > MOST_LABELS:
            return []
        size = int(np.clip(min(self.across / 2, self.down - 3), 8, 13))
        letters, dx, dy = max(int(self.across / (0.75 * size)), 2), self.across / 2 - 0.5, self.down / 2 - 0.5
        short = shortened(names, letters)
        rows, hours = np.nonzero(codes)
        cells = zip(
            *(v.tolist() for v in (self.x(hours), self.y(rows), codes[rows, hours], alarming[rows, hours])), strict=True
        )
        return [
            Text(x + dx, y + dy, short[code - 1], size=size, colour="paper" if red else "ink")
            for x, y, code, red in cells
        ]

    def row_names(self, names: Sequence[str], room: float) -> list[Mark]:
        every = int(np.ceil(11 / self.down))
        return [
            Text(self.left - 5, self.y(row + 0.5), names[row], (1, 0.5), size=11, room=room)
            for row in range(0, self.rows, every)
        ]

    def day_names(self, names: Sequence[str]) -> list[Mark]:
        half = self.per_day * self.across / 2
        return [
            Text(self.x(day * self.per_day) + half, self.top - 1, names[day], (0.5, 1), size=11, colour="muted")
            for day in range(self.days)
        ]


def class_colour(code: Any) -> Any:
    """The series of a class counted from 1. The red one is left out, since red means a clash."""
    index = (code - 1) % (len(SERIES_RGB) - 1)
    return index + (index >= 5)


def shortened(names: Sequence[str], letters: int) -> list[str]:
    """The names' beginnings, or their ends if that tells more of them apart."""
    return max([name[:letters] for name in names], [name[-letters:] for name in names], key=lambda cut: len(set(cut)))
