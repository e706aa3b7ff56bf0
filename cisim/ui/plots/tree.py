"""A rooted tree, given by its nodes' depths in prefix order."""

from collections.abc import Sequence

import numpy as np

from cisim.aliases import Floats, Ints
from cisim.ui.plots.colours import Colour
from cisim.ui.plots.marks import Line, Mark, Points, Segments, Text

Box = tuple[float, float, float, float]
SMALLEST_LABELLED = 11
"""Pixels across a node. Smaller ones are dots."""


class Tree:
    """Subtrees are pushed together as far as their outlines allow, and a parent stands midway over its children."""

    def __init__(self, depths: Ints, box: Box, largest: float = 26) -> None:
        self.depths = depths
        self.parents, across = _arrange(depths.tolist())
        left, top, right, bottom = box
        span, levels = float(np.ptp(across)), int(depths.max())
        dx = min(max(right - left, 1) / (span + 1), 1.9 * largest)
        dy = min(max(bottom - top, 1) / (levels + 1), 1.7 * largest)
        self.pitch, self.size = dx, max(min(largest, 0.95 * dx, 0.85 * dy), 3)
        x = (left + right) / 2 + dx * (across - across.min() - span / 2)
        self.xy: Floats = np.column_stack([x, (top + bottom) / 2 + dy * (depths - levels / 2)])

    def marks(self, labels: Sequence[str] | None, parts: Sequence[tuple[int, int, Colour]]) -> list[Mark]:
        """`parts` colour the nodes from one index up to another; later ones lie on top."""
        owner = np.zeros(len(self.xy), dtype=np.int64)
        for k, (first, end, _) in enumerate(parts):
            owner[first:end] = k
        labelled = labels is not None and self.size >= SMALLEST_LABELLED
        edges: list[Mark] = []
        nodes: list[Mark] = [Points(self.xy, size=self.size, colour="paper")] if labelled else []
        for k, (_, _, colour) in enumerate(parts):
            own = np.flatnonzero(owner == k)
            ends = np.hstack([self.xy[own], self.xy[self.parents[own]]])[own > 0]
            edges.append(Segments(ends, 1.4 if labelled else 1, colour=colour))
            size, alpha = (self.size, 0.35) if labelled else (min(self.size, 7), 1)
            nodes.append(Points(self.xy[own], size=size, colour=colour, edge=colour, alpha=alpha))
        if labels is not None and labelled:
            for (x, y), label in zip(self.xy.tolist(), labels, strict=True):
                size = int(np.clip(self.size * (0.72 if len(label) < 3 else 0.48), 9, 15))
                nodes.append(Text(x, y, label, size=size, room=max(self.pitch + 4, 20) * (len(label) > 3)))
        return edges + nodes

    def cut(self, node: int) -> Line:
        """A stroke across the branch above `node`."""
        x, y = (self.xy[node] + self.xy[self.parents[node]]) / 2 if node else self.xy[0] - (0, self.size / 2)
        return Line([(x - 9, y), (x + 9, y)], 2.5, colour="focus")

    def node_at(self, x: float, y: float) -> int | None:
        distances = np.hypot(*(self.xy - (x, y)).T)
        return int(distances.argmin()) if distances.min() <= max(self.size / 2, 6) else None


def _arrange(depths: list[int]) -> tuple[Ints, Floats]:
    """Each node's parent, and its place across in units of one node."""
    n = len(depths)
    parents, offsets = [0] * n, [0.0] * n
    done: list[tuple[int, list[float], list[float]]] = []  # Subtrees, with their left and right edge at each level.
    for node in reversed(range(n)):
        children: list[int] = []
        lefts: list[float] = []
        rights: list[float] = []
        while done and depths[done[-1][0]] == depths[node] + 1:
            child, its_lefts, its_rights = done.pop()
            shift = max((a - b + 1 for a, b in zip(rights, its_lefts, strict=False)), default=0.0)
            lefts += [x + shift for x in its_lefts[len(lefts) :]]
            rights[: len(its_rights)] = [x + shift for x in its_rights]
            parents[child], offsets[child] = node, shift
            children.append(child)
        middle = offsets[children[-1]] / 2 if children else 0.0
        for child in children:
            offsets[child] -= middle
        done.append((node, [0.0, *(x - middle for x in lefts)], [0.0, *(x - middle for x in rights)]))
    for node in range(1, n):
        offsets[node] += offsets[parents[node]]
    return np.array(parents), np.array(offsets)
