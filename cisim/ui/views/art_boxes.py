"""An ART module's categories: as boxes on the plane, as a count that grows, and as rules."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cisim.algorithms.prototypes import art
from cisim.algorithms.prototypes import art_story as story
from cisim.aliases import Floats, Ints
from cisim.data.scaling import Scaler
from cisim.ui.plots.colours import Colour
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
from cisim.ui.view import AnyFrame
from cisim.ui.views.art_contest import contest_of

MOST_BOXES = 500
MOST_NUMBERED = 20
MOST_RULES = 60


@dataclass(frozen=True)
class Painter:
    plane: Plane
    scaler: Scaler
    heights: Floats | None = None
    """The lowest and highest target of each category, where the plane's height is the target."""

    def rectangles(self, w: Floats, categories: Ints) -> Floats:
        """Where boxes with the weights `w` lie along the features that the plane shows."""
        lower, upper = (self.plane.project(self.scaler.unscale(corner)) for corner in art.corners(w))
        if self.heights is not None:
            lower[:, 1], upper[:, 1] = self.heights[categories].T
        elif len(self.plane.projection.pair) == 1:
            upper[:, 1] = 0.15 + 0.1 * (categories % 7)  # Intervals get different heights, so that each can be seen.
            lower[:, 1] = -upper[:, 1]
        return np.hstack([lower, upper])

    def outlines(
        self,
        w: Floats,
        categories: Ints,
        colour: Colour,
        width: float,
        dashed: bool = False,
        fill: float = 0.0,
        label: str = "",
    ) -> Mark:
        if self.plane.projection.pair:
            return Boxes(self.rectangles(w, categories), fill, width, dashed, colour=colour, label=label)
        # Seen at an angle, a box is a polygon: its edges in order of direction, and then the same edges backwards.
        lower, upper = (self.scaler.unscale(corner) for corner in art.corners(w))
        axes = self.plane.projection.forward
        axes = np.where(axes[:, 1:] < 0, -axes, axes)
        edges = ((upper - lower)[:, :, None] * axes)[:, np.argsort(np.arctan2(np.abs(axes[:, 1]), axes[:, 0]))]
        bottom = self.plane.project((lower + upper) / 2) - edges.sum(axis=1) / 2
        path = np.cumsum(np.hstack([bottom[:, None], edges, -edges, np.full((len(w), 1, 2), np.nan)]), axis=1)
        return Line(path.reshape(-1, 2), width, dashed, colour=colour, label=label)

    def scene(self, w: Floats, tints: Ints, points: Sequence[Mark]) -> list[Mark]:
        """The boxes in their `tints`, the data over them, and their numbers on top."""
        drawn, fill = np.arange(min(len(w), MOST_BOXES)), 0.0 if self.heights is None else 0.25
        marks: list[Mark] = []
        for tint in np.unique(tints[drawn]).tolist():
            chosen = drawn[tints[drawn] == tint]
            marks.append(self.outlines(w[chosen], chosen, tint, 2 if len(w) <= 60 else 1, fill=fill))
        for mark in points:  # Smaller than usual, or they would bury the boxes.
            marks.append(replace(mark, size=max(5, 0.75 * mark.size)) if isinstance(mark, Points) else mark)
        if len(w) <= MOST_NUMBERED and self.plane.projection.pair:
            for j, (x, _, _, y) in enumerate(self.rectangles(w, drawn)):
                marks.append(
                    Text(x, y, str(j + 1), (1, 1), (-7, -4), 11, bold=True, backdrop=True, colour=int(tints[j]))
                )
        return marks

    def highlights(
        self, frame: AnyFrame, A: Floats, row: int, beaten: Sequence[str] = (), weighed: Sequence[str] = ()
    ) -> list[Mark]:
        """The sample, and the candidate with the box that it would become or has become.

        `beaten` and `weighed` name further phases in which the candidate is out, or is still being considered.
        """
        state, standing = frame.state, contest_of(frame)
        if standing is None or frame.before is None:
            return []
        marks: list[Mark] = []
        J, name = standing.candidate, frame.phase.name
        if 0 <= J < len(state.choices):
            old, which = frame.before.w[[J]], np.array([J])
            if name == story.LEARN and state.outcome == art.GREW:
                marks.append(self.outlines(state.w[[J]], which, "focus", 3, fill=0.1, label="after"))
                marks.append(self.outlines(old, which, "ink", 1.5, dashed=True, label="before"))
            else:
                out = name in (story.RESET, *beaten)
                colour: Colour = "bad" if out else "focus"
                marks.append(
                    self.outlines(old, which, colour, 3, fill=0.1, label=f"box {J + 1}{', reset' if out else ''}")
                )
                if art.sizes(old)[0] < 0.01:
                    centre = self.plane.project(self.scaler.unscale(np.mean(art.corners(old), axis=0)))
                    xy = centre if self.heights is None else self.rectangles(old, which)[:, :2]
                    marks.append(Points(xy, "s", 20, hollow=True, colour=colour))
                stretched = np.minimum(old, A)
                if name in (story.CHOOSE, story.TEST, *weighed) and (stretched < old).any():
                    marks.append(self.outlines(stretched, which, "focus", 1.5, dashed=True, label="if it grew"))
        return [*marks, self.plane.ring([row], "sample")]


def left_out(w: Floats) -> str:
    return f"{MOST_BOXES} of the {len(w):,} boxes are drawn." if len(w) > MOST_BOXES else ""


def growth(frame: AnyFrame) -> Figure:
    """Categories against samples seen: most are committed within the first epoch, which a curve by epoch would hide."""
    model, births, now = frame.model, frame.shown.births, frame.state.position
    column, curve = next(found for found in enumerate(model.curves, 2) if found[1].name == "categories")
    reached = max(now, frame.all_curves[:, 0].max(initial=0))
    last = max(1, np.ceil(reached / len(model.X))) * len(model.X)
    top = round_up(max(10, len(births), frame.all_curves[:, column].max(initial=0)))
    some = np.unique(np.linspace(0, len(births) - 1, min(len(births), 200)).astype(np.int64))
    x, y = np.repeat([0, *births[some], now], 2)[1:-1], np.repeat([0, *(some + 1)], 2)
    ends = frame.all_curves[1:50, 0]
    marks: list[Mark] = [
        Segments([(end, 0, end, top) for end in ends], dashed=True, colour="faint", label="end of an epoch"),
        Line(np.column_stack([x, y]), colour=0, label=f"{curve.label} {len(births):,}"),
        Points((now, len(births)), size=7, colour=0),
    ]
    x_axis = Axis("samples seen", (0, 1.02 * last), whole=True)
    return Figure(marks[not len(ends) :], x_axis, Axis("categories", padded(0, top), whole=True))


def rule_table(
    frame: AnyFrame, total: int, rules: Callable[[list[int]], list[tuple[str, str]]], heading: str
) -> Table | Message:
    """`rules` gives the IF and THEN parts of some of the `total` categories."""
    standing = contest_of(frame)
    if not total:
        return Message("Each box will be a rule here. There are none yet.")
    listed = list(range(min(total, MOST_RULES)))
    if standing is not None and standing.candidate >= MOST_RULES:
        listed.append(standing.candidate)
    rows: list[list[str]] = []
    lit: list[int] = []
    for j, (condition, then) in zip(listed, rules(listed), strict=True):
        fits = 7 * (len(condition) + len(then)) < frame.diagram_size[0] - 100
        first, *others = [condition] if fits else condition.split(" AND ")
        if standing is not None and j == standing.candidate:
            lit = list(range(len(rows), len(rows) + 1 + len(others)))
        rows += [[str(j + 1), first, then], *(["", f"AND {other}", ""] for other in others)]
    if total > len(listed):
        rows.append(["…", f"{total - len(listed):,} more: see the variables lower and upper", ""])
    return Table(["Box", "IF", heading], rows, lit)
