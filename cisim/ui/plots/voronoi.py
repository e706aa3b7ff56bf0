"""The regions of the plane that lie nearest to each of some prototypes."""

import numpy as np

from cisim.aliases import Floats
from cisim.data.scaling import Scaler
from cisim.ui.plots.maps import tinted
from cisim.ui.plots.marks import Area, Line, Mark
from cisim.ui.plots.plane import Plane

MOST_POLYGONS = 60
SQUARE = [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)]


def voronoi(plane: Plane, prototypes: Floats, scaler: Scaler, alpha: float = 0.1) -> list[Mark]:
    """Tinted cells and their borders. `prototypes` are scaled rows, and distance is measured among those."""
    (left, right), (bottom, top) = plane.window
    corner, across, up = scaler.scale(plane.lift([(left, bottom), (right, bottom), (left, top)]))
    # At (u, v) in the unit square, ‖z − μ‖² is a term common to every μ plus this linear function of (1, u, v).
    away = corner - prototypes
    linear = np.column_stack([(away**2).sum(axis=1), 2 * away @ (across - corner), 2 * away @ (up - corner)])
    origin, span = np.array([left, bottom]), np.array([right - left, top - bottom])
    if len(prototypes) > MOST_POLYGONS:
        grid = plane.grid(5)
        owner = (np.insert((grid.points() - origin) / span, 0, 1, axis=1) @ linear.T).argmin(axis=1)
        return [grid.image(tinted(owner, np.full(len(owner), 2 * alpha)), smooth=False)]
    marks: list[Mark] = []
    borders = [np.empty((0, 2))]
    for j in range(len(prototypes)):
        if len(cell := _cell(linear, j)) > 2:
            xy = origin + np.array(cell) * span
            marks.append(Area(xy, colour=j, alpha=alpha))
            for a, b in zip(range(-1, len(cell) - 1), range(len(cell)), strict=True):
                # Each border has two cells, which walk it in opposite directions: one of them draws it.
                if cell[a] < cell[b] and not any(p == q and p in (0, 1) for p, q in zip(cell[a], cell[b], strict=True)):
                    borders.append(np.array([xy[a], xy[b], (np.nan, np.nan)]))
    return [*marks, Line(np.concatenate(borders), 1.3, colour="muted")]


def _cell(linear: Floats, j: int) -> list[tuple[float, float]]:
    """The part of the unit square where function j is least, cut down by one rival at a time."""
    polygon = SQUARE
    for rival, (c, a, b) in enumerate((linear[j] - linear).tolist()):
        excess = [c + a * u + b * v for u, v in polygon]
        if rival < j and a == b == c == 0:
            return []  # Of two equal prototypes, the first wins.
        if max(excess) <= 0:
            continue
        cut = []
        for i, (u, v) in enumerate(polygon):
            if (excess[i - 1] > 0) != (excess[i] > 0):
                t = excess[i] / (excess[i] - excess[i - 1])
                cut.append((u + t * (polygon[i - 1][0] - u), v + t * (polygon[i - 1][1] - v)))
            if excess[i] <= 0:
                cut.append((u, v))
        if not (polygon := cut):
            break
    return polygon
