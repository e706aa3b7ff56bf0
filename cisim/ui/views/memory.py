"""The panels that the two memories share: weights, nets, Hamming distances and capacity."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from cisim.algorithms.memories.patterns import Match
from cisim.aliases import Floats, Ints
from cisim.core.experiment import Change
from cisim.core.explanation import count, num, sub
from cisim.ui.plots.maps import signed
from cisim.ui.plots.marks import (
    Axis,
    Boxes,
    Diagram,
    Figure,
    Image,
    Line,
    Mark,
    Message,
    Points,
    Segments,
    Text,
    padded,
)
from cisim.ui.plots.pixels import Redraw


def redraw_row(name: str, rows: Floats, k: int) -> Redraw:
    def change(drawn: list[float]) -> Change:
        return Change({name: np.vstack([rows[:k], drawn, rows[k + 1 :]]).astype(int).tolist()}, label="Drew a pattern")

    return change


def redraw_start(name: str) -> Callable[[list[float]], Change]:
    return lambda drawn: Change({name: drawn}, label="Drew the cue")


def with_blank(rows: Floats) -> list[list[int]]:
    return [*rows.astype(int).tolist(), [-1] * rows.shape[1]]


def without(rows: Floats, k: int) -> list[list[int]]:
    return [row for place, row in enumerate(rows.astype(int).tolist()) if place != k]


def cue_without(cue: int, k: int) -> int:
    """The cue's number once pattern `k`, from 0, has been removed."""
    return 1 if cue == k + 1 else cue - (cue > k + 1)


def verdict(match: Match | None, noun: str) -> str:
    if match is None:
        return ""
    return (
        f"{count(match.distance, 'unit')} from {match.name(noun)}" if match.distance else f"This is {match.name(noun)}"
    )


def weights(
    W: Floats,
    size: tuple[int, int],
    names: tuple[str, str],
    row: int | None = None,
    column: int | None = None,
    preview: str = "",
) -> Diagram:
    """W as a heat map, with its numbers if they fit. `names` are the layers down and across; `preview` fades it."""
    (m, n), limit = W.shape, float(np.abs(W).max())
    dx, dy = min((size[0] - 56) / n, 64), min((size[1] - 46) / m, 48)
    left, top = 40 + (size[0] - 56 - n * dx) / 2, 20 + (size[1] - 46 - m * dy) / 2
    right, bottom = left + n * dx, top + m * dy
    key = f"blue up to {num(limit, 3)}, orange down to {num(-limit, 3)}" if limit else "every weight is 0"
    marks: list[Mark] = [
        Image(signed(W, limit, 0.3 if preview else 0.75), ((left, right), (top, bottom)), smooth=False),
        Boxes([left, top, right, bottom], 0, 1, colour="faint"),
        Text(size[0] / 2, bottom + 14, preview or f"W, {m} × {n}: {key}", size=11, colour="muted"),
    ]
    for i in range(m) if dy >= 14 else {0, m - 1}:
        marks.append(Text(left - 5, top + (i + 0.5) * dy, names[0] + sub(i + 1), (1, 0.5), colour="muted"))
    for j in range(n) if dx >= 24 else {0, n - 1}:
        marks.append(Text(left + (j + 0.5) * dx, top - 10, names[1] + sub(j + 1), colour="muted"))
    if dx >= 22 and dy >= 14 and W.size <= 200:
        marks += [
            Text(left + (j + 0.5) * dx, top + (i + 0.5) * dy, num(w, 2), room=dx) for (i, j), w in np.ndenumerate(W)
        ]
    if row is not None:
        marks.append(Boxes([left - 1, top + row * dy - 1, right + 1, top + (row + 1) * dy + 1], colour="focus"))
    if column is not None:
        marks.append(Boxes([left + column * dx - 1, top - 1, left + (column + 1) * dx + 1, bottom + 1], colour="focus"))

    def probe(x: float, y: float) -> str:
        i, j = int((y - top) // dy), int((x - left) // dx)
        return f"w{sub(i + 1)},{sub(j + 1)} = {num(W[i, j])}" if 0 <= i < m and 0 <= j < n else ""

    return Diagram(marks, probe=None if preview else probe)


def nets(net: Floats, values: Floats, layer: str, reach: float, unit: int | None) -> Figure:
    """A bar for each unit's net. Those that differ in sign from their unit are about to change it."""
    places, reach = np.arange(1.0, len(net) + 1), max(reach, float(np.abs(net).max())) or 1.0
    bars = np.column_stack([places - 0.4, 0 * net, places + 0.4, net])
    against = (net != 0) & (np.sign(net) != np.sign(values))
    marks: list[Mark] = [
        Boxes(bars[~against], 0.8, 0, colour="faint", label="agrees with its unit"),
        Boxes(bars[against], 0.9, 0, colour="bad", label=f"will change it: {against.sum()}"),
        Segments([0, 0, len(net) + 1, 0], colour="muted"),
    ]
    if unit is not None:
        marks.append(Points((unit + 1, net[unit]), size=11, hollow=True, colour="focus"))
    return Figure(
        marks, Axis(f"unit of {layer}", (0.3, len(net) + 0.7), whole=True), Axis("net", padded(-reach, reach))
    )


def distances(layers: Mapping[str, Ints], units: int, noun: str) -> Figure:
    """The Hamming distance from the state to each stored pattern, with a bar for each layer stacked."""
    total = np.sum(list(layers.values()), axis=0)
    places, base = np.arange(1.0, len(total) + 1), np.zeros(len(total))
    marks: list[Mark] = []
    for colour, (name, part) in enumerate(layers.items()):
        bars = np.column_stack([places - 0.3, base, places + 0.3, base + part])
        marks.append(Boxes(bars, 0.8, 0, colour="accent" if colour == 0 else "faint", label=name))
        base = base + part
    marks.append(Segments([0, units, len(total) + 1, units], dashed=True, colour="muted", label="its complement"))
    if len(total) <= 14:
        marks += [Text(k + 1, d, str(d), (0.5, 1), (0, -2), bold=True) for k, d in enumerate(total.tolist())]
    return Figure(
        marks, Axis(noun, (0.4, len(total) + 0.6), whole=True), Axis("Hamming distance", (0, 1.16 * units), whole=True)
    )


def capacity(
    rows: Floats | None, limits: Sequence[tuple[float, str]], stored: int, noise: float, noun: str
) -> Figure | Message:
    if rows is None:
        return Message("Storing random patterns…")
    marks: list[Mark] = [Boxes([0, -10, stored, 200], 0.08, 0, colour="accent", label=f"here: {stored}")]
    last = max(rows[-1, 0], stored) * 1.04
    for place, (limit, name) in enumerate(limits):
        right = limit > 0.6 * last
        marks.append(Segments([limit, -10, limit, 200], dashed=True, colour="muted"))
        marks.append(Text(limit, 110 - 18 * place, name, (right, 0.5), (-4 if right else 4, 0), 11, colour="muted"))
    for column, label in ((1, "stable"), (2, f"recalled at {noise:.0%} noise")):
        points = rows[:, [0, column]] * (1, 100)
        marks += [Line(points, colour=column - 1, label=label), Points(points, size=5, colour=column - 1)]
    return Figure(
        marks,
        Axis(f"random {noun}s stored", (0, last), whole=True),
        Axis(f"% of {noun}s", (-4, 120), [(v, str(v)) for v in (0, 25, 50, 75, 100)]),
    )
