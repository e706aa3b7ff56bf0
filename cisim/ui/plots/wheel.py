"""The roulette wheel, which runs clockwise from 0 at the top."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from cisim.aliases import Floats
from cisim.ui.plots.marks import Area, Mark, Points, Segments, Text

COLOURS = (0, 1, 2, 4)
MOST_SLICES = 200
"""Beyond this they blur into grey, and neighbours are drawn as one."""


@dataclass(frozen=True)
class Roulette:
    q: Floats
    """Where each slice ends, from 0 to 1."""
    x: float
    y: float
    radius: float

    def at(self, turn: ArrayLike, radius: float) -> Floats:
        angle = 2 * np.pi * np.asarray(turn)
        return np.stack([self.x + radius * np.sin(angle), self.y - radius * np.cos(angle)], axis=-1)

    def slices(self, lit: Sequence[int] = ()) -> list[Mark]:
        q = np.append(0, self.q)
        edges = np.append(q[: -1 : -(-len(self.q) // MOST_SLICES)], 1)
        marks: list[Mark] = [
            Area(self._fan(edges[k : -1 : len(COLOURS)], edges[k + 1 :: len(COLOURS)]), colour=colour, alpha=0.55)
            for k, colour in enumerate(COLOURS[: len(edges) - 1])
        ]
        marks += [Area(self._fan(q[i : i + 1], q[i + 1 : i + 2]), colour="focus") for i in set(lit)]
        if len(self.q) <= 100:
            spokes = np.hstack([self.at(self.q, 0), self.at(self.q, self.radius)])
            marks.append(Segments(spokes, colour="paper"))
        for i in np.flatnonzero(np.diff(q) * 2 * np.pi * 0.84 * self.radius >= 13).tolist():
            x, y = self.at((q[i] + q[i + 1]) / 2, 0.84 * self.radius)
            marks.append(Text(x, y, str(i + 1), size=10, colour="paper" if i in lit else "ink"))
        return [*marks, Points((self.x, self.y), size=0.3 * self.radius, colour="paper")]

    def _fan(self, starts: Floats, ends: Floats) -> Floats:
        """Slices that meet at the hub, as one polygon."""
        steps = 2 + int(90 * (ends - starts).max())
        arcs = self.at(np.linspace(starts, ends, steps, axis=1), self.radius)
        return np.concatenate([np.tile([self.x, self.y], (len(starts), 1, 1)), arcs], axis=1).reshape(-1, 2)

    def spins(self, draws: Floats, pointed: int) -> list[Mark]:
        """A dot where each spin stopped, and a numbered arrow for the first few."""
        first = draws[:pointed]
        arrows = np.hstack([self.at(first, self.radius + 16), self.at(first, self.radius + 1)])
        return [
            Points(self.at(draws[pointed:500], self.radius + 5), size=5),
            Segments(arrows, 2, arrow=True, colour="focus"),
            *(
                Text(x, y, str(i + 1), size=11, bold=True, colour="focus")
                for i, (x, y) in enumerate(self.at(first, self.radius + 22))
            ),
        ]

    def slice_at(self, x: float, y: float) -> int | None:
        if np.hypot(x - self.x, y - self.y) > self.radius:
            return None
        turn = np.arctan2(x - self.x, self.y - y) / (2 * np.pi) % 1
        return min(int(self.q.searchsorted(turn)), len(self.q) - 1)
