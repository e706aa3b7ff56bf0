"""The travelling salesman: the best tour over the roads that the population uses, and the making of one child."""

from functools import partial

import numpy as np

from cisim.algorithms.evolution.lineage import LineageState
from cisim.algorithms.evolution.tsp import Tsp
from cisim.aliases import Array, Floats, Ints
from cisim.core.explanation import num
from cisim.ui.plots.colours import Colour
from cisim.ui.plots.marks import Diagram, Figure, Line, Mark, Points, Segments, Text
from cisim.ui.plots.plane import Plane
from cisim.ui.view import Frame, Panels, View
from cisim.ui.views import lineage
from cisim.ui.views.ga_selection import wheel
from cisim.ui.views.lineage import MATE, MUTATED, OWN, REPAIRED, Box

TspFrame = Frame[Tsp, LineageState]
MOST_TALLIED, MOST_ROADS, MOST_NAMED = 60, 250, 60


class TspView(View[Tsp]):
    speed = (50, "step")

    def main(self, model: Tsp) -> Panels:
        return {"Map": tour_map}

    def upper(self, model: Tsp) -> Panels:
        length = partial(lineage.fitness, name="Length", level=model.known_length, label="known")
        return {"Length": length, **lineage.shares()}

    def lower(self, model: Tsp) -> Panels:
        return {"Child": child, "Wheel": wheel}


def roads(model: Tsp, tour: Array) -> Ints:
    """Each road as one number, the same in both directions. Cities that do not exist are passed over."""
    here = tour[tour < model.n].astype(np.int64)
    there = np.roll(here, -1)
    codes: Ints = np.minimum(here, there) * model.n + np.maximum(here, there)
    return codes


def _ends(xy: Floats, codes: Ints) -> Floats:
    return np.hstack([xy[codes // len(xy)], xy[codes % len(xy)]])


def _open_sides(xy: Floats, tour: Array) -> Floats:
    """For each city, the direction that lies furthest from both of its roads. Its name goes there."""
    angles = np.zeros(len(xy))
    back, on = (np.arctan2(*(xy[np.roll(tour, by)] - xy[tour]).T[::-1]) for by in (1, -1))
    angles[tour] = (back + on) / 2 + np.pi * (np.abs(back - on) < np.pi)
    return np.column_stack([np.cos(angles), np.sin(angles)])


def tour_map(frame: TspFrame) -> Figure:
    model, state = frame.model, frame.state
    plane, xy = Plane(model.data, frame.size, frame.window, None, False), model.data.X
    tours = model.decode(state.population[:MOST_TALLIED])
    used, counts = np.unique(np.concatenate([roads(model, tour) for tour in tours]), return_counts=True)
    common = np.argsort(-counts, kind="stable")[:MOST_ROADS]
    used, grades = used[common], np.digitize(counts[common] / len(tours), (0.15, 0.4))
    marks: list[Mark] = [
        Segments(_ends(xy, used[grades == grade]), width, colour=MATE, alpha=alpha, label=label)
        for grade, (width, alpha, label) in enumerate(((1, 0.18, ""), (3, 0.3, "popular roads"), (7, 0.35, "")))
    ]
    if model.known_length is not None and model.params.known:
        known = _ends(xy, roads(model, np.array(model.params.known) - 1))
        marks.append(Segments(known, 1.2, True, label=f"known {num(model.known_length, 7)}"))
    tour = model.best_tour(state)
    label = f"best tour {num(state.best_value, 7)}"
    marks.append(Line(xy[np.append(tour, tour[0])], 2.5 if model.n <= 100 else 1.5, colour="accent", label=label))
    marks.append(Points(xy, size=11 if model.n <= 40 else 7))
    if model.n <= MOST_NAMED and frame.size[0] > 400:
        pixels = xy / np.ptp(plane.window, axis=1) * frame.size
        alone = (np.abs(pixels[:, None] - pixels).max(axis=2) < 14).sum(axis=1) == 1
        sides = (_open_sides(pixels, tour) * (1, -1)).tolist()
        marks += [
            Text(x, y, name, ((1 - dx) / 2, (1 - dy) / 2), (8 * dx, 6 * dy), size=11, colour="muted", room=80)
            for (x, y), (dx, dy), name, has_room in zip(xy.tolist(), sides, model.names(), alone, strict=True)
            if has_room
        ]
    explicit = model.params.distance == "matrix"
    note = "Distances come from the table. The map only places the cities." if explicit else ""

    def probe(x: float, y: float) -> str:
        city = int(np.hypot(*(xy - (x, y)).T).argmin())
        return f"nearest city: {model.names()[city]}"

    return plane.figure(marks, probe=probe, note=note)


def child(frame: TspFrame) -> Diagram:
    return lineage.child_panel(frame, partial(_stages, frame))


def _stages(frame: TspFrame, row: int, box: Box) -> list[Mark]:
    """Each road keeps the colour of the stage at which it came into the family."""
    model, (left, top, width, height) = frame.model, box
    stages = lineage.family(frame, row, "2-opt" if model.params.local_search == "2-opt" else "")
    dx, dy = width / 3, height / 2
    colours: tuple[Colour, ...] = (OWN, MATE, "ink", MUTATED, REPAIRED)
    births: dict[int, Colour] = {}
    marks: list[Mark] = []
    for i, (stage, colour) in enumerate(zip(stages, colours, strict=True)):
        x, y = left + i % 3 * dx, top + i // 3 * dy
        if stage.genes is None:
            marks.append(Text(x + dx / 2, y + dy / 2, stage.title, size=11, colour="faint"))
            continue
        tour = model.decode(stage.genes[None])[0]
        codes, xy = roads(model, tour), _fitted(model.data.X, (x + 4, y + 17, dx - 14, dy - 34))
        painted = [colour if stage is stages.mate else births.get(code, colour) for code in codes.tolist()]
        births = dict(zip(codes.tolist(), painted, strict=True)) | (births if stage is stages.mate else {})
        for each in dict.fromkeys(painted):
            fresh = each == colour and i >= 2
            marks.append(Segments(_ends(xy, codes[[c == each for c in painted]]), 2 if fresh else 1, colour=each))
        (length,), (missed,) = model.evaluate(stage.genes[None])
        if model.n <= MOST_NAMED:
            marks.append(Points(xy, size=4 if dx < 150 else 6))
        if missed:
            marks.append(Points(xy[model.missed(tour[None])[0]], "x", 8, colour="bad"))
        marks.append(Text(x, y + 1, stage.title, (0, 0), size=11, bold=True, colour=colour))
        result = "no tour" if missed else num(length)
        marks.append(Text(x + dx - 10, y + 1, result, (1, 0), size=11, colour="bad" if missed else "muted"))
        marks += lineage.strip(frame, stage, (x, y + dy - 14, dx - 10, 8 if dx < 150 and model.n > 12 else 11))
    key: list[tuple[str, Colour]] = [("— of its parent", OWN), ("— of the mate", MATE), ("— of neither", "ink")]
    key += [("× city missed", "bad")] if model.constrained else []
    x, y = left + 2 * dx + 6, top + 1.5 * dy - 8 * len(key)
    return marks + [Text(x, y + 16 * i, text, (0, 0), size=11, colour=c) for i, (text, c) in enumerate(key)]


def _fitted(xy: Floats, box: Box) -> Floats:
    """The map in the middle of `box`, with north up."""
    corner, size = np.array(box[:2]), np.maximum(box[2:], 1)
    low, high = xy.min(axis=0), xy.max(axis=0)
    unit = ((high - low) / size).max() or 1.0
    fitted: Floats = corner + size / 2 + (xy - (low + high) / 2) / unit * (1, -1)
    return fitted
