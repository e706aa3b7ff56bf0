"""The path that a descent has taken, and arrows of a fixed length on the screen."""

from collections.abc import Callable

import numpy as np

from cisim.aliases import Floats
from cisim.ui.plots.marks import Line, Mark, Points, Window

EVERY_STEP = 100
"""The first and the last so many steps are all drawn, and as many again of those between."""


def trail(visited: Floats, project: Callable[[Floats], Floats] | None = None) -> list[Mark]:
    n = len(visited)
    if n > 3 * EVERY_STEP:
        between = np.geomspace(EVERY_STEP, n - EVERY_STEP - 1, EVERY_STEP).astype(int)
        visited = visited[np.concatenate([np.arange(EVERY_STEP), between, np.arange(n - EVERY_STEP, n)])]
    xy = project(visited) if project else visited
    return [Line(xy, 1.4, colour="accent", alpha=0.8), Points(xy, size=6, colour="accent", edge="accent", label="path")]


def arrow(foot: Floats, direction: Floats, window: Window, size: tuple[int, int], pixels: float) -> Floats:
    """x₁, y₁, x₂, y₂ of a segment along `direction` that is `pixels` long."""
    unit = np.ptp(window, axis=1) / size
    on_screen = direction / (np.abs(direction).max() or 1.0) / unit
    return np.append(foot, foot + pixels * unit * on_screen / (np.hypot(*on_screen) or 1.0))
