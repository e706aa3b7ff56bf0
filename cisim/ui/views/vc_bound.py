"""What the VC dimension implies: a bound on the test error, and a limit to the number of labellings."""

import numpy as np

from cisim.algorithms.margins import risk
from cisim.algorithms.margins.vc import MOST_POINTS, Shattering, ShatteringState
from cisim.core.experiment import Change
from cisim.core.explanation import num
from cisim.ui.plots.colours import Colour
from cisim.ui.plots.marks import Axis, Figure, Handle, Line, Mark, Points, Text
from cisim.ui.view import Frame

SIZES = (10, 15, 22, 32, 46, 68, 100, 150, 220, 320, 460, 680, 1000, 2200, 4600, 10_000)


def bound(frame: Frame[Shattering, ShatteringState]) -> Figure:
    model, N = frame.model, frame.model.params.samples
    sizes = sorted({*SIZES, N})
    x, here = np.log10(sizes), sizes.index(N)
    training, test = np.transpose([model.errors(size) for size in sizes])
    limit = training + [risk.confidence(model.h, size, model.params.eta) for size in sizes]
    top = max(1.05, 1.15 * limit[here])
    marks: list[Mark] = [Line([(x[here], 0), (x[here], top)], 1.5, dashed=True, colour="focus")]
    curves: tuple[tuple[str, np.ndarray, Colour], ...] = (
        ("bound", limit, "bad"),
        ("test", test, 1),
        ("training", training, 0),
    )
    for name, values, colour in curves:
        marks.append(Line(np.column_stack([x, values]), colour=colour, label=f"{name} {num(values[here], 3)}"))
        marks.append(Points((x[here], values[here]), size=8, colour=colour))
    side = 1 if here < len(sizes) - 4 else -1
    marks += [
        Points((x[here], 0.93 * top), size=12, colour="paper", edge="focus"),
        Text(x[here], 0.93 * top, f"N = {N:,}, h = {model.h}", (side < 0, 0.5), (11 * side, 0), colour="focus"),
    ]
    ticks = [(power, f"{10**power:,}") for power in range(6)]
    return Figure(
        marks,
        Axis("training samples N", (x[0] - 0.08, x[-1] + 0.2), ticks),
        Axis("error", (-0.03, top)),
        handles=[Handle(x[here], 0.93 * top, _resize, "Drag to change N")],
    )


def _resize(x: float, _y: float) -> Change:
    return Change({"samples": round(float(f"{10 ** min(max(x, 1), 4):.2g}"))})


def growth(frame: Frame[Shattering, ShatteringState]) -> Figure:
    """Up to h points a family can give every labelling; beyond, only polynomially many."""
    model, counts = frame.model, np.arange(1, MOST_POINTS + 1)
    realised = np.flatnonzero(frame.shown.realised)
    most = [risk.most_labellings(model.dimension, n) for n in counts.tolist()]
    found = [(n, np.log2(len(np.unique(realised % 2**n)))) for n in range(1, model.n + 1) if len(realised)]
    marks: list[Mark] = [
        Line([(model.dimension, 0), (model.dimension, MOST_POINTS)], 1, dashed=True, colour="muted"),
        Text(model.dimension, MOST_POINTS - 1, f"h = {model.dimension}", (1, 0.5), (-5, 0), colour="muted"),
        Line(np.column_stack([counts, counts]), colour="faint", label="all 2ⁿ"),
        Line(np.column_stack([counts, np.log2(most)]), colour="bad", label="Sauer's limit"),
        Points(np.reshape(found, (-1, 2)), colour="good", label="realised"),
    ]
    ticks = [(power, f"{2**power:,}") for power in range(0, MOST_POINTS + 1, 2)]
    x = Axis("the first n points", (0.5, MOST_POINTS + 0.5), whole=True)
    return Figure(marks, x, Axis("labellings", (-0.5, MOST_POINTS + 0.5), ticks))
