"""Chromosomes as rows of cells, in as many blocks side by side as give the largest cells."""

from collections.abc import Sequence

import numpy as np

from cisim.aliases import Array, Bools, Floats, Ints
from cisim.ui.plots.colours import Colour
from cisim.ui.plots.maps import tinted
from cisim.ui.plots.marks import Boxes, Image, Mark, Segments, Text

GUTTER = 26
"""Pixels on the left of each block, for the row numbers."""
MOST_DIGITS = 240


class BitGrid:
    def __init__(self, rows: int, length: int, box: tuple[float, float, float, float]) -> None:
        """`box` is the left, top, width and height to fill. Rows that would be under 2 pixels high are left out."""
        self.left, self.top, width, height = box
        self.length = length

        def cell(blocks: int) -> tuple[float, float]:
            return min((width / blocks - GUTTER) / length, 44), min(height / -(-rows // blocks), 40)

        blocks = max(range(1, 5), key=lambda blocks: min(cell(blocks)))
        self.dx, self.dy = max(cell(blocks)[0], 1e-3), max(cell(blocks)[1], 2)
        self.per_block = max(1, min(-(-rows // blocks), int(height / self.dy + 1e-6)))
        self.rows = min(rows, blocks * self.per_block)
        self.pitch = GUTTER + length * self.dx
        self.left += (width - blocks * self.pitch) / 2

    def corners(self, rows: Array, first: Array | int, end: Array | int) -> Floats:
        """Of the bits first..end − 1 in each of `rows`."""
        x, y = self.left + GUTTER + rows // self.per_block * self.pitch, self.top + rows % self.per_block * self.dy
        return np.column_stack([x + first * self.dx, y, x + end * self.dx, y + self.dy])

    def cells(self, bits: Array, series: Array | int = 0, spelt: Sequence[int] = ()) -> list[Mark]:
        """Ones are filled. `series` colours each cell. If digits would be too many, only the rows `spelt` get them."""
        rgba = tinted(series, 0.1 + 0.55 * bits[: self.rows])
        marks: list[Mark] = []
        every = next((n for n in (1, 5, 10) if n * self.dy >= 13), 25)
        for first in range(0, self.rows, self.per_block):
            block = rgba[first : first + self.per_block]
            left, top, right, _ = self.corners(np.array([first]), 0, self.length)[0]
            bottom = top + len(block) * self.dy
            marks.append(Image(block, ((left, right), (top, bottom)), smooth=False))
            if min(self.dx, self.dy) >= 5:
                lines = [(x, top, x, bottom) for x in left + self.dx * np.arange(1, self.length)]
                lines += [(left, y, right, y) for y in top + self.dy * np.arange(1, len(block))]
                marks.append(Segments(lines, colour="paper"))
            for row in range(first, first + len(block)):
                if (row + 1) % every == 0:
                    y = top + (row - first + 0.5) * self.dy
                    marks.append(Text(left - 4, y, str(row + 1), (1, 0.5), size=10, colour="muted"))
        if self.dx >= 8 and self.dy >= 11:
            for row in range(self.rows) if self.rows * self.length <= MOST_DIGITS else self._seen(spelt).tolist():
                left, top = self.corners(np.array([row]), 0, 0)[0, :2]
                size = int(min(16, self.dy - 2, self.dx + 2))
                marks += [
                    Text(left + (j + 0.5) * self.dx, top + self.dy / 2, str(bit), size=size)
                    for j, bit in enumerate(bits[row])
                ]
        return marks

    def _seen(self, rows: Array | Sequence[int]) -> Ints:
        rows = np.asarray(rows, dtype=np.int64)
        return rows[rows < self.rows]

    def dividers(self, every: int) -> Segments:
        """Lines between the variables."""
        places = np.arange(every, self.length, every)
        firsts = np.arange(0, self.rows, self.per_block).repeat(len(places))
        places = np.resize(places, len(firsts))
        ends = self.corners(firsts, places, places)
        ends[:, 3] = self.top + np.minimum(self.per_block, self.rows - firsts) * self.dy
        return Segments(ends, colour="muted")

    def cuts(self, cuts: Ints) -> Segments:
        rows = self._seen(np.flatnonzero(cuts))
        return Segments(self.corners(rows, cuts[rows], cuts[rows]), 2)

    def ringed(self, cells: Bools, colour: Colour) -> Boxes:
        rows, places = (found[:500] for found in np.nonzero(cells[: self.rows]))
        return Boxes(self.corners(rows, places, places + 1), width=1.5, colour=colour)

    def outlined(self, rows: Array | Sequence[int], colour: Colour) -> Boxes:
        return Boxes(self.corners(self._seen(rows), 0, self.length), width=1.5, colour=colour)

    def cell_at(self, x: float, y: float) -> tuple[int, int] | None:
        block, across = divmod(x - self.left, self.pitch)
        down, place = (y - self.top) // self.dy, (across - GUTTER) // self.dx
        row = int(block * self.per_block + down)
        inside = 0 <= down < self.per_block and 0 <= place < self.length and 0 <= row < self.rows
        return (row, int(place)) if inside else None
