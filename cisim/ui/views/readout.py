"""Pictures of a hidden layer under linear outputs, for the RBF network and the extreme learning machine."""

from collections.abc import Sequence

import numpy as np

from cisim.aliases import Floats, Ints
from cisim.core.explanation import num, sub
from cisim.ui.plots.maps import regions, signed
from cisim.ui.plots.marks import Boxes, Diagram, Image, Line, Mark, Segments, Text
from cisim.ui.plots.network import short
from cisim.ui.plots.plane import Plane
from cisim.ui.view import AnyFrame

MOST_MATRIX_ROWS = 160


def some_rows(total: int, most: int, wanted: int | None = None) -> Ints:
    """Evenly spaced rows, among them the `wanted` one."""
    rows = np.linspace(0, total - 1, min(total, most)).astype(np.int64)
    return rows if wanted is None else np.union1d(rows, [wanted])


def answer_map(frame: AnyFrame, plane: Plane, cell: float) -> list[Mark]:
    """`Plane.model_map`, with the border of two classes traced on the output itself: clipped scores make it jagged."""
    model = frame.model
    if not model.classifies or len(model.data.classes) != 2:
        return plane.model_map(frame, cell)
    grid = plane.grid(cell)
    o = model.outputs(frame.shown, model.scaler.scale(plane.lift(grid.points())))
    return [*regions(grid, model.class_scores(o), None), Line(grid.contours(o, [0.5]), 1.8)]


def residual_sticks(frame: AnyFrame, plane: Plane) -> list[Mark]:
    """From the training points to the fitted curve, where the plot shows one."""
    if not plane.projection.plots_target:
        return []
    model = frame.model
    rows = some_rows(len(model.X), 400)
    xy = plane.projection.locate(model.data, model.train[rows])
    ends = np.column_stack([xy, xy[:, 0], model.outputs(frame.shown, model.X[rows])[:, 0]])
    return [Segments(ends, 1.2, colour="bad", alpha=0.8, label="residual")]


def equations(
    frame: AnyFrame,
    matrix: Floats,
    rows: Ints,
    weights: Floats | None,
    names: tuple[str, str],
    columns: Sequence[str],
    lit: tuple[int | None, int | None],
) -> Diagram:
    """matrix · weights = o ≈ d, for some training `rows` and the first output. NaN is a cell still to be filled.

    `names` are those of the matrix and the weights; `lit` is a training row and a column.
    """
    model, (width, height) = frame.model, frame.diagram_size
    order = np.arange(len(rows))
    if len(rows) > 12:  # Sorted rows let the eye see each column's shape.
        order = np.lexsort((model.X[rows, 0], model.data.codes[model.train[rows]] if model.classifies else 0 * rows))
    rows, matrix = rows[order], matrix[order]
    d, top, bottom = model.D[rows, :1], 24.0, height - 36.0
    narrow, gap = max(0.11 * width, 40), 18
    right = width - 10 - 3 * (narrow + gap)
    w, o = np.full((matrix.shape[1], 1), np.nan), np.full_like(d, np.nan)
    if weights is not None:
        w[: len(weights)] = weights[:, :1]
        o = matrix[:, : len(weights)] @ weights[:, :1]
    limit = float(np.abs(d).max())
    blocks = [(names[0], matrix, 10.0, right, 0.0)]
    for place, (name, values, scale) in enumerate(((names[1], w, 0.0), ("o", o, limit), ("d", d, limit))):
        left = right + gap + place * (narrow + gap)
        blocks.append((name, values, left, left + narrow, scale))
    marks: list[Mark] = []
    for (name, values, left, end, scale), sign in zip(blocks, ("", "·", "=", "≈"), strict=True):
        marks += [
            *_block(values, (left, top, end, bottom), scale),
            Text((left + end) / 2, 12, name, bold=True, size=13),
            Text(left - gap / 2, (top + bottom) / 2, sign, size=15, bold=True),
        ]
    across, down = (right - 10) / len(columns), (bottom - top) / len(rows)
    for j in range(0, len(columns), int(np.ceil(23 / across))):
        marks.append(Text(10 + (j + 0.5) * across, bottom + 9, columns[j], size=11, colour="muted"))
    if lit[0] is not None:
        y = top + down * int((rows == lit[0]).argmax())
        marks.append(Boxes([[10, y, right, y + down], [blocks[2][2], y, blocks[3][3], y + down]], colour="focus"))
    if lit[1] is not None:
        marks.append(Boxes([10 + lit[1] * across, top, 10 + (lit[1] + 1) * across, bottom], colour="focus"))
    note = "a row per training point" if len(rows) == len(model.X) else f"{len(rows)} of {len(model.X):,} rows"
    if len(rows) > 12:
        note += f", sorted by {'class, then ' if model.classifies else ''}{model.data.features[0]}"
    if model.D.shape[1] > 1:
        note += f"; output {model.output_names()[0]}"
    marks.append(Text(10, height - 9, note, (0, 0.5), size=11, colour="muted", room=width - 20))

    def probe(x: float, y: float) -> str:
        for name, values, left, end, _ in blocks:
            if left <= x < end and top <= y < bottom:
                i, j = int((y - top) / (bottom - top) * len(values)), int((x - left) / (end - left) * values.shape[1])
                value = "not yet known" if np.isnan(values[i, j]) else num(values[i, j])
                if values is w:
                    return f"weight of {columns[i]}: {value}"
                return f"point {model.train[rows[i]] + 1}\n{columns[j] if values is matrix else name}: {value}"
        return ""

    return Diagram(marks, probe=probe)


def _block(values: Floats, box: tuple[float, float, float, float], scale: float) -> list[Mark]:
    left, top, right, bottom = box
    known = np.nan_to_num(values)
    across, down = (right - left) / values.shape[1], (bottom - top) / len(values)
    written = across >= 38 and down >= 14 and values.size <= 150
    rgba = signed(known, scale or float(np.abs(known).max()), 0.5 if written else 0.9)
    marks: list[Mark] = [Image(rgba, ((left, right), (top, bottom)), smooth=False), Boxes(box, width=1, colour="faint")]
    if np.isnan(values).all():
        marks.append(Text((left + right) / 2, (top + bottom) / 2, "?", size=18, colour="muted"))
    elif written:
        shown = np.where(np.abs(known) < 1e-12 * np.abs(known).max(), 0, known)  # Rounding error reads better as 0.
        for i, j in np.argwhere(~np.isnan(values)):
            text = num(shown[i, j], 4) if across > 52 else short(shown[i, j])
            x, y = left + (j + 0.5) * across, top + (i + 0.5) * down
            marks.append(Text(x, y, text, size=12 if across > 52 else 10, room=across + 8))
    return marks


def numbered(letter: str, count: int) -> list[str]:
    return [f"{letter}{sub(j + 1)}" for j in range(count)]
