"""Values on a grid as pictures: class regions, heat maps and contour lines."""

from collections.abc import Sequence
from dataclasses import dataclass

import contourpy
import numpy as np

from cisim.aliases import Array, Floats
from cisim.ui.plots.colours import SERIES_RGB, Colour
from cisim.ui.plots.marks import Image, Line, Mark, Window


@dataclass(frozen=True)
class Grid:
    """Points whose outermost ones lie on the edges of `window`, so that contour lines reach those edges."""

    window: Window
    columns: int
    rows: int

    @property
    def x(self) -> Floats:
        return np.linspace(*self.window[0], self.columns)

    @property
    def y(self) -> Floats:
        return np.linspace(*self.window[1], self.rows)

    def points(self) -> Floats:
        """(rows × columns, 2), row by row."""
        return np.column_stack([np.tile(self.x, self.rows), np.repeat(self.y, self.columns)])

    def image(self, rgba: Array, smooth: bool = True) -> Image:
        """An image with one cell centred on each point."""
        (left, right), (bottom, top) = self.window
        dx, dy = (right - left) / (self.columns - 1) / 2, (top - bottom) / (self.rows - 1) / 2
        window = ((left - dx, right + dx), (bottom - dy, top + dy))
        return Image(rgba.reshape(self.rows, self.columns, 4), window, smooth)

    def contours(self, values: Array, levels: Sequence[float]) -> Floats:
        """The lines along which `values` crosses each level, as the points of one broken `Line`."""
        z = values.reshape(self.rows, self.columns)
        generator = contourpy.contour_generator(self.x, self.y, z, line_type="ChunkCombinedNan")
        parts = [np.empty((0, 2))]
        for level in levels:
            points = generator.lines(level)[0][0]
            if points is not None:
                parts += [np.asarray(points, dtype=float), np.full((1, 2), np.nan)]
        return np.concatenate(parts)


def tinted(codes: Array | int, opacity: Array) -> Array:
    """RGBA in the colours of the series `codes`, with opacities from 0 to 1."""
    rgba = np.empty((*opacity.shape, 4), np.uint8)
    rgba[..., :3] = SERIES_RGB.take(np.asarray(codes) % len(SERIES_RGB), axis=0)
    rgba[..., 3] = 255 * np.clip(np.nan_to_num(opacity), 0, 1)
    return rgba


def signed(values: Array, limit: float, strength: float = 0.9) -> Array:
    """RGBA that runs from the colour `minus` at −limit through clear to `plus` at +limit."""
    return tinted((values < 0).astype(int), strength * np.minimum(np.abs(values) / (limit or 1.0), 1))


def heat(values: Array, low: float, high: float, strength: float = 0.6) -> Array:
    """RGBA that runs from blue at `low` through clear to orange at `high`. NaN is clear."""
    return signed((low + high) / 2 - values, (high - low) / 2, strength)


def regions(grid: Grid, scores: Floats, boundary: Colour | None = "ink", width: float = 1.6) -> list[Mark]:
    """Each class's region, paler where its lead over the runner-up is small, and the lines between them.

    `scores` has a row per grid point and a column per class, in [0, 1].
    """
    columns = np.ascontiguousarray(scores.T)
    winner, best, second = np.zeros(len(scores), int), columns[0], np.zeros(len(scores))
    for code in range(1, len(columns)):
        winner[columns[code] > best] = code
        second, best = np.maximum(second, np.minimum(best, columns[code])), np.maximum(best, columns[code])
    lead = best - second
    marks: list[Mark] = [grid.image(tinted(winner, 0.05 + 0.2 * lead))]
    present = np.flatnonzero(np.bincount(winner))
    if boundary is not None and len(present) > 1:
        # The last class's outline is already made of the others'.
        lines = [grid.contours(np.where(winner == code, lead, columns[code] - best), [0.0]) for code in present[:-1]]
        marks.append(Line(np.concatenate(lines), width, colour=boundary))
    return marks
