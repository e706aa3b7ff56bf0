"""Fuzzy ART: its boxes over the regions in which each resonates, and the contest among them."""

from collections.abc import Callable
from functools import partial

import numpy as np

from cisim.algorithms.prototypes import art
from cisim.algorithms.prototypes.art_story import condition
from cisim.algorithms.prototypes.fuzzy_art import FuzzyArt, FuzzyArtState
from cisim.core.experiment import Change
from cisim.core.explanation import count, num, sub
from cisim.ui.plots.charts import charts
from cisim.ui.plots.maps import tinted
from cisim.ui.plots.marks import (
    Axis,
    Boxes,
    Diagram,
    Figure,
    Handle,
    Line,
    Mark,
    Message,
    Points,
    Segments,
    Table,
    Text,
    padded,
)
from cisim.ui.plots.plane import Plane
from cisim.ui.view import Control, Frame, Panels, View
from cisim.ui.views.art_boxes import Painter, growth, left_out, rule_table
from cisim.ui.views.art_contest import contest_bars, contest_of

ArtFrame = Frame[FuzzyArt, FuzzyArtState]

MAP_WORK = 6e6  # comparisons of an input with a weight that the map may take
MOST_TINTS = 90  # Colours and shapes repeat after so many, so points share marks.
MOST_FEATURES = 16


class FuzzyArtView(View[FuzzyArt]):
    speed = (20, "step")
    controls = (
        Control("map", "Map", "Colour where each box would resonate. In the blank parts a new box would start.", True),
        Control("limit", "Size limit", "Draw the largest square that ρ allows. Drag its corner to set ρ.", True),
    )

    def main(self, model: FuzzyArt) -> Panels:
        return {"Boxes": boxes, "Rules": rules}

    def upper(self, model: FuzzyArt) -> Panels:
        return {"Vigilance": vigilance, **charts(model), "Categories": growth}

    def lower(self, model: FuzzyArt) -> Panels:
        return {"Contest": contest, "Overlap": overlap}


def boxes(frame: ArtFrame) -> Figure:
    model, state, plane = frame.model, frame.shown, Plane.of(frame)
    painter = Painter(plane, model.scaler)
    marks = _resonance_map(frame, plane) if len(state.w) and frame.options.get("map", True) else []
    groups = np.where(state.labels < 0, -1, state.labels % MOST_TINTS)
    marks += painter.scene(state.w, np.arange(len(state.w)) % MOST_TINTS, plane.points(groups=groups))
    marks += painter.highlights(frame, model.A[frame.state.sample], frame.state.sample)
    limit, handles = _size_limit(model, painter) if frame.options.get("limit", True) else ([], [])
    return plane.figure(marks + limit, handles, _probe(frame, plane), left_out(state.w))


def _resonance_map(frame: ArtFrame, plane: Plane) -> list[Mark]:
    model, w = frame.model, frame.shown.w
    grid = plane.grid(min(60, max(5 if frame.hurried else 3, np.sqrt(np.prod(frame.size) * w.size / MAP_WORK))))
    a = model.scaler.scale(plane.lift(grid.points()))
    winners = art.winners(w, art.complement_code(a), model.params.choice, model.params.vigilance)
    for k in plane.projection.pair:  # Beyond the data's range the map would only repeat its edge.
        winners[(a[:, k] < 0) | (a[:, k] > 1)] = -1
    return [grid.image(tinted(winners, 0.16 * (winners >= 0)))]


def _size_limit(model: FuzzyArt, painter: Painter) -> tuple[list[Mark], list[Handle]]:
    """The largest box with equal sides, in the top left corner of the data's range, and a handle on it."""
    pair, n, rho = painter.plane.projection.pair, model.X.shape[1], model.params.vigilance
    if len(pair) < 2:
        return [], []
    left, bottom, right, top = painter.rectangles(np.zeros((1, 2 * n)), np.zeros(1, np.int64))[0]
    x, y = left + (1 - rho) * (right - left), top - (1 - rho) * (top - bottom)
    if not (left < right and bottom < top):
        return [], []

    def resize(x: float, y: float) -> Change:
        return _set_vigilance(1 - ((x - left) / (right - left) + (top - y) / (top - bottom)) / 2)

    marks: list[Mark] = [
        Boxes([left, top, x, y], 0, 1.2, dashed=True, colour="accent", label=f"size limit at ρ = {num(rho)}"),
        Points((x, y), "s", 11, colour="accent"),
        Text(x, y, "ρ", (0, 0), (6, 2), bold=True, colour="accent"),
    ]
    return marks, [Handle(x, y, resize, "Drag to set the vigilance and start again")]


def _set_vigilance(value: float, _height: float = 0) -> Change:
    # Boxes never shrink or merge, so only a new run shows what this vigilance gives.
    return Change({"vigilance": round(float(np.clip(value, 0, 1)), 2)}, restart=True)


def _probe(frame: ArtFrame, plane: Plane) -> Callable[[float, float], str]:
    model, w = frame.model, frame.shown.w

    def probe(x: float, y: float) -> str:
        a = model.scaler.scale(plane.lift((x, y)))
        A = art.complement_code(a)
        J = art.winners(w, A, model.params.choice, model.params.vigilance)[0]
        told = "no box resonates: a sample here would start a new one"
        if J >= 0:
            told = f"box {J + 1} resonates, with match {num(np.minimum(A, w[J]).sum() / a.size, 3)}"
        return told + ("\noutside the data's range: answered as on its edge" if a.min() < 0 or a.max() > 1 else "")

    return probe


def vigilance(frame: ArtFrame) -> Figure | Message:
    """How many categories one pass gives at each ρ."""
    model, rho = frame.model, frame.model.params.vigilance
    found = model.sweep() if model.X.size <= 1000 else frame.later("sweep", model.sweep)
    if found is None:
        return Message("Trying each vigilance in turn…")
    seen, levels, counts = found
    here = counts[levels == rho][0]
    low, high = padded(0, np.log10(max(10, seen)))
    ticks = [
        (float(np.log10(value)), f"{value:,}") for value in (1, 3, 10, 30, 100, 300, 1000) if value <= max(10, seen)
    ]
    marks: list[Mark] = [
        Line(np.column_stack([levels, np.log10(counts)]), colour=0, label=f"one pass over {count(seen, 'sample')}"),
        Segments([rho, low, rho, high], 1.5, dashed=True, colour="accent"),
        Points((rho, np.log10(here)), size=11, colour="accent", label=f"{here:,} at ρ = {num(rho)}"),
    ]
    handle = Handle(rho, 0, _set_vigilance, "Click to start again with this vigilance", (-0.02, low, 1.02, high))
    return Figure(marks, Axis("vigilance ρ", (-0.02, 1.02)), Axis("categories", (low, high), ticks), handles=[handle])


def contest(frame: ArtFrame) -> Diagram | Message:
    if frame.before is None or not len(frame.state.choices):
        return overlap(frame)
    return contest_bars(frame, np.arange(len(frame.state.w)), frame.model.params.vigilance)


def overlap(frame: ArtFrame) -> Diagram:
    """A and the candidate's w side by side, component by component. The solid parts add up to |A∧w|."""
    model, state, standing = frame.model, frame.state, contest_of(frame)
    row = int(model.order(state)[state.cursor]) if frame.before is None else state.sample
    A, n = model.A[row], model.X.shape[1]
    J = state.category if standing is None else standing.candidate
    w = frame.before.w[J] if frame.before is not None and 0 <= J < len(frame.before.w) else None
    heading = f"{'Next, sample' if frame.before is None else 'Sample'} {row + 1}: A = (a, 1 − a), so |A| = {n}"
    if w is not None:
        heading = f"Solid parts: |A∧w{sub(J + 1)}| = {num(state.matches[J] * n)},  match = {num(state.matches[J])}"
    shown = min(n, MOST_FEATURES)
    width, height = frame.diagram_size
    pitch, floor, tall = (width - 24) / (2 * shown), height - 28, height - 76
    marks: list[Mark] = [Text(12, 14, heading, (0, 0.5), bold=True, room=width - 24)]
    write = partial(Text, size=11, room=pitch)
    for place, k in enumerate([*range(shown), *range(n, n + shown)]):
        middle, bar = 12 + (place + 0.5) * pitch, min(0.4 * pitch, 38)
        least = A[k] if w is None else min(A[k], w[k])
        bars = [(middle - bar / 2, A[k], "A")] if w is None else [(middle - bar, A[k], "A"), (middle, w[k], "w")]
        for x, value, name in bars:
            for top, fill, rim in ((value, 0.08, 1), (least, 0.65, 0)):
                corners = [x + 1, floor, x + bar - 1, floor - tall * top]
                marks.append(Boxes(corners, fill, rim, colour="muted" if name == "A" else J))
            if bar >= 28:
                marks.append(write(x + bar / 2, floor - tall * value - 9, f"{value:.2f}"))
                marks.append(write(x + bar / 2, floor - 9, name if w is not None and tall * value > 18 else ""))
        if pitch >= 34:
            marks.append(write(middle, floor + 13, f"{'1 − ' if k >= n else ''}a{sub(k % n + 1)}", colour="muted"))
    if pitch < 34:
        part = f", first {shown} of {n:,}" if shown < n else ""
        marks += [
            Text(width * x, floor + 13, name + part, size=11, colour="muted")
            for x, name in ((0.25, "a"), (0.75, "1 − a"))
        ]
    return Diagram([*marks, Segments([12, floor, width - 12, floor], colour="faint")])


def rules(frame: ArtFrame) -> Table | Message:
    model, state = frame.model, frame.shown
    (lower, upper), members = model.boxes(state), model.members(state)

    def parts(listed: list[int]) -> list[tuple[str, str]]:
        conditions = [condition(state.w[j], lower[j], upper[j], model.data.features, 4) for j in listed]
        return [(text, f"{members[j]:,}") for text, j in zip(conditions, listed, strict=True)]

    return rule_table(frame, len(state.w), parts, "Samples")
