"""Fuzzy ARTMAP: its boxes over the decision map, and the same boxes as rules."""

from collections.abc import Callable

import numpy as np

from cisim.algorithms.prototypes import art
from cisim.algorithms.prototypes import artmap_story as story
from cisim.algorithms.prototypes.artmap import Artmap
from cisim.core.explanation import num
from cisim.ui.plots.charts import charts
from cisim.ui.plots.maps import regions
from cisim.ui.plots.marks import (
    Figure,
    Line,
    Mark,
    Message,
    Points,
    Table,
)
from cisim.ui.plots.plane import Plane
from cisim.ui.plots.scores import score_panels
from cisim.ui.view import Control, Panels, View
from cisim.ui.views.art_boxes import MOST_BOXES, Painter, growth, left_out, rule_table
from cisim.ui.views.artmap_contest import ArtmapFrame, colours, contest, map_field
from cisim.ui.views.artmap_forgetting import forgetting

BEATEN = (story.TRACK, story.REJECT)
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
    painter, boxed = _painter(frame, plane), w[: len(w) if frame.options.get("boxes", True) else 0]
    marks += painter.scene(boxed, colours(model, state)[links], plane.points(model.held_out))
    notes.append(left_out(boxed))
    if len(state.rejected):
        xy = plane.projection.locate(model.data, model.train[state.rejected[:MOST_BOXES]])
        marks.append(Points(xy, "x", 14, colour="bad", label="rejected"))
    sample = frame.state.sample
    marks += painter.highlights(frame, model.coded(frame.state)[0][sample], model.train[sample], BEATEN, (story.MAP,))
    return plane.figure(marks, probe=_probe(frame, plane), note=" ".join(filter(None, notes)))


def _painter(frame: ArtmapFrame, plane: Plane) -> Painter:
    model, state = frame.model, frame.state
    heights = None
    if plane.projection.plots_target:
        heights = np.hstack(model.target_boxes(state))[state.first().links]
    return Painter(plane, model.scalers(state)[0], heights)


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


def rules(frame: ArtmapFrame) -> Table | Message:
    model, state = frame.model, frame.shown
    heading = f"THEN {model.data.target}" if model.classifies else "THEN"
    return rule_table(frame, int(state.counts[0, 0]), lambda listed: story.rules(model, state, listed, most=4), heading)
