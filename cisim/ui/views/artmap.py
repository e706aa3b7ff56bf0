"""Fuzzy ARTMAP: its boxes over the decision map, and the same boxes as rules."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from cisim.algorithms.prototypes import art
from cisim.algorithms.prototypes import artmap_story as story
from cisim.algorithms.prototypes.artmap import Artmap
from cisim.aliases import Floats, Ints
from cisim.core.explanation import num
from cisim.ui.plots.charts import charts
from cisim.ui.plots.colours import Colour
from cisim.ui.plots.maps import regions
from cisim.ui.plots.marks import (
    Axis,
    Boxes,
    Figure,
    Line,
    Mark,
    Message,
    Points,
    Segments,
    Table,
    Text,
    padded,
    round_up,
)
from cisim.ui.plots.plane import Plane
from cisim.ui.plots.scores import score_panels
from cisim.ui.view import Control, Panels, View
from cisim.ui.views.artmap_contest import ArtmapFrame, colours, contest, contest_of, map_field
from cisim.ui.views.artmap_forgetting import forgetting

MOST_BOXES = 500
MOST_NUMBERED = 20
MOST_RULES = 60
MAP_WORK = 6e6  # comparisons of an input with a weight that a decision map may take


class ArtmapView(View[Artmap]):
    speed = (20, "step")
    controls = (
        Control("map", "Map", "Colour the plane by what the network answers.", True),
        Control("boxes", "Boxes", "Draw every category's box.", True),
    )

    def main(self, model: Artmap) -> Panels:
        return {"Boxes": boxes, "Rules": rules}

    def upper(self, model: Artmap) -> Panels:
        curves = {name: panel for name, panel in charts(model).items() if name != "Categories"}
        return {"Categories": growth, **curves, **({"Forgetting": forgetting} if model.classifies else {})}

    def lower(self, model: Artmap) -> Panels:
        return {"Contest": contest, "Map field": map_field, **score_panels(model)}


def boxes(frame: ArtmapFrame) -> Figure:
    model, state, plane = frame.model, frame.shown, Plane.of(frame)
    w, links, _ = state.first()
    marks = _decision_map(frame, plane) if len(w) and frame.options.get("map", True) else []
    notes = [f"Boxes of the first of {model.params.voters} voters."] if model.params.voters > 1 else []
    numbers: list[Mark] = []
    if frame.options.get("boxes", True):
        drawn = np.arange(min(len(w), MOST_BOXES))
        tints = colours(model, state)[links[drawn]]
        fill = 0.25 if plane.projection.plots_target else 0.0
        for tint in np.unique(tints).tolist():
            chosen = drawn[tints == tint]
            marks.append(_outlines(frame, plane, w[chosen], chosen, tint, 2 if len(w) <= 60 else 1, fill=fill))
        if len(w) <= MOST_NUMBERED and plane.projection.pair:
            for j, (x, _, _, y) in enumerate(_rectangles(frame, plane, w, drawn)):
                numbers.append(
                    Text(x, y, str(j + 1), (1, 1), (-7, -4), 11, bold=True, backdrop=True, colour=int(tints[j]))
                )
        if len(w) > MOST_BOXES:
            notes.append(f"{MOST_BOXES} of the {len(w):,} boxes are drawn.")
    for mark in plane.points(model.held_out):  # Smaller than usual, or they would bury the boxes.
        marks.append(replace(mark, size=max(5, 0.75 * mark.size)) if isinstance(mark, Points) else mark)
    marks += numbers
    if len(state.rejected):
        xy = plane.projection.locate(model.data, model.train[state.rejected[:MOST_BOXES]])
        marks.append(Points(xy, "x", 14, colour="bad", label="rejected"))
    return plane.figure(marks + _highlights(frame, plane), probe=_probe(frame, plane), note=" ".join(notes))


def _decision_map(frame: ArtmapFrame, plane: Plane) -> list[Mark]:
    model, state = frame.model, frame.shown
    # Borders are sharp, so the grid is as fine as the number of weights allows.
    cell = max(6 if frame.hurried else 3.5, np.sqrt(frame.size[0] * frame.size[1] * state.w.size / MAP_WORK))
    if not model.classifies:
        return [mark for mark in plane.model_map(frame, min(cell, 60)) if mark.label or not isinstance(mark, Line)]
    grid = plane.grid(min(cell, 60))
    X = plane.lift(grid.points())
    votes = model.respond(state, model.scaler.scale(X))
    for k in plane.projection.pair:  # Beyond the training range the map only repeats its edge, so it is paler.
        scaler = model.scalers(state)[0]
        votes[(X[:, k] < scaler.offset[k]) | (X[:, k] > scaler.offset[k] + scaler.span[k])] *= 0.1
    return regions(grid, votes, None)


def _rectangles(frame: ArtmapFrame, plane: Plane, w: Floats, categories: Ints) -> Floats:
    """Where boxes with the weights `w` lie along the features that the plane shows."""
    model, state = frame.model, frame.state
    lower, upper = (plane.project(model.scalers(state)[0].unscale(corner)) for corner in art.corners(w))
    if plane.projection.plots_target:
        targets = state.links[categories]
        lower[:, 1], upper[:, 1] = (corner[targets, 0] for corner in model.target_boxes(state))
    elif len(plane.projection.pair) == 1:
        upper[:, 1] = 0.15 + 0.1 * (categories % 7)  # Intervals get different heights, so that each can be seen.
        lower[:, 1] = -upper[:, 1]
    return np.hstack([lower, upper])


def _outlines(
    frame: ArtmapFrame,
    plane: Plane,
    w: Floats,
    categories: Ints,
    colour: Colour,
    width: float,
    dashed: bool = False,
    fill: float = 0.0,
    label: str = "",
) -> Mark:
    if plane.projection.pair:
        return Boxes(_rectangles(frame, plane, w, categories), fill, width, dashed, colour=colour, label=label)
    # Seen at an angle, a box is a polygon: its edges in order of direction, and then the same edges backwards.
    lower, upper = (frame.model.scalers(frame.state)[0].unscale(corner) for corner in art.corners(w))
    axes = plane.projection.forward
    axes = np.where(axes[:, 1:] < 0, -axes, axes)
    edges = ((upper - lower)[:, :, None] * axes)[:, np.argsort(np.arctan2(np.abs(axes[:, 1]), axes[:, 0]))]
    bottom = plane.project((lower + upper) / 2) - edges.sum(axis=1) / 2
    path = np.cumsum(np.hstack([bottom[:, None], edges, -edges, np.full((len(w), 1, 2), np.nan)]), axis=1)
    return Line(path.reshape(-1, 2), width, dashed, colour=colour, label=label)


def _highlights(frame: ArtmapFrame, plane: Plane) -> list[Mark]:
    """The sample, and the candidate with the box that it would become or has become."""
    model, state, standing = frame.model, frame.state, contest_of(frame)
    if standing is None or frame.before is None:
        return []
    marks: list[Mark] = []
    J, name = standing.candidate, frame.phase.name
    if 0 <= J < len(state.choices):
        old, which = frame.before.w[[J]], np.array([J])
        if name == story.LEARN and state.outcome == art.GREW:
            marks.append(_outlines(frame, plane, state.w[[J]], which, "focus", 3, fill=0.1, label="after"))
            marks.append(_outlines(frame, plane, old, which, "ink", 1.5, dashed=True, label="before"))
        else:
            out = name in (story.RESET, story.TRACK, story.REJECT)
            colour: Colour = "bad" if out else "focus"
            label = f"box {J + 1}{', reset' if out else ''}"
            marks.append(_outlines(frame, plane, old, which, colour, 3, fill=0.1, label=label))
            if art.sizes(old)[0] < 0.01:
                centre = model.scalers(state)[0].unscale(np.mean(art.corners(old), axis=0))
                xy = _rectangles(frame, plane, old, which)[:, :2] if plane.projection.plots_target else None
                marks.append(Points(plane.project(centre) if xy is None else xy, "s", 20, hollow=True, colour=colour))
            stretched = np.minimum(old, model.coded(state)[0][state.sample])
            if name in (story.CHOOSE, story.TEST, story.MAP) and (stretched < old).any():
                marks.append(_outlines(frame, plane, stretched, which, "focus", 1.5, dashed=True, label="if it grew"))
    return [*marks, plane.ring([model.train[state.sample]], "sample")]


def _probe(frame: ArtmapFrame, plane: Plane) -> Callable[[float, float], str]:
    model, state, answer = frame.model, frame.shown, plane.model_probe(frame)

    def probe(x: float, y: float) -> str:
        w = state.first().w
        if not len(w):
            return "no category yet"
        a = model.scalers(state)[0].scale(plane.lift((x, y)))
        A = art.complement_code(a)
        J = art.winners(w, A, model.params.choice)[0]
        lines = [answer(x, y), f"box {J + 1} wins, with match {num(np.minimum(A, w[J]).sum() / a.size, 3)}"]
        if a.min() < 0 or a.max() > 1:
            lines.append("outside the training range: answered as on its edge")
        return "\n".join(lines)

    return probe


def growth(frame: ArtmapFrame) -> Figure:
    """Categories against samples seen: most are committed within the first epoch, which a curve by epoch would hide."""
    model, births, now = frame.model, frame.shown.births, frame.state.position
    reached = max(now, frame.all_curves[:, 0].max(initial=0))
    last = max(1, np.ceil(reached / len(model.X))) * len(model.X)
    top = round_up(max(10, len(births), frame.all_curves[:, 4].max(initial=0)))
    some = np.unique(np.linspace(0, len(births) - 1, min(len(births), 200)).astype(np.int64))
    x, y = np.repeat([0, *births[some], now], 2)[1:-1], np.repeat([0, *(some + 1)], 2)
    ends = frame.all_curves[1:50, 0]
    marks: list[Mark] = [
        Segments([(end, 0, end, top) for end in ends], dashed=True, colour="faint", label="end of an epoch"),
        Line(np.column_stack([x, y]), colour=0, label=f"ART_a {len(births):,}"),
        Points((now, len(births)), size=7, colour=0),
    ]
    x_axis = Axis("samples seen", (0, 1.02 * last), whole=True)
    return Figure(marks[not len(ends) :], x_axis, Axis("categories", padded(0, top), whole=True))


def rules(frame: ArtmapFrame) -> Table | Message:
    model, state, standing = frame.model, frame.shown, contest_of(frame)
    total = int(state.counts[0, 0])
    if not total:
        return Message("Each box will be a rule here. There are none yet.")
    listed = list(range(min(total, MOST_RULES)))
    if standing is not None and standing.candidate >= MOST_RULES:
        listed.append(standing.candidate)
    rows: list[list[str]] = []
    lit: list[int] = []
    for j, (condition, then) in zip(listed, story.rules(model, state, listed, most=4), strict=True):
        fits = 7 * (len(condition) + len(then)) < frame.diagram_size[0] - 100
        first, *others = [condition] if fits else condition.split(" AND ")
        if standing is not None and j == standing.candidate:
            lit = list(range(len(rows), len(rows) + 1 + len(others)))
        rows += [[str(j + 1), first, then], *(["", f"AND {other}", ""] for other in others)]
    if total > len(listed):
        rows.append(["…", f"{total - len(listed):,} more: see the variables lower and upper", ""])
    return Table(["Box", "IF", f"THEN {model.data.target}" if model.classifies else "THEN"], rows, lit)
