"""The genetic algorithm: its population on the function, its bits, its wheel, and two simpler searches beside it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from cisim.algorithms.evolution import function_story as story
from cisim.algorithms.evolution import loop_story
from cisim.algorithms.evolution.baselines import baselines
from cisim.algorithms.evolution.bitstring import Bits, written
from cisim.algorithms.evolution.function import FunctionState, GaFunction
from cisim.algorithms.evolution.loop import CROSS, MUTATE, SELECT
from cisim.aliases import Floats
from cisim.core.curves import decimate
from cisim.core.experiment import Change
from cisim.core.explanation import num, vec
from cisim.ui.plots.bitgrid import BitGrid
from cisim.ui.plots.charts import chart
from cisim.ui.plots.landscape import Landscape
from cisim.ui.plots.marks import (
    Axis,
    Diagram,
    Figure,
    Handle,
    Line,
    Mark,
    Message,
    Picture,
    Points,
    Segments,
    Table,
    Text,
    padded,
)
from cisim.ui.view import Frame, Panels, View
from cisim.ui.views.ga_selection import MOST_ROWS, SELECTING, focus, table, wheel

GaFrame = Frame[GaFunction, FunctionState]
MOST_DRAWN, MOST_ARROWS, MOST_HANDLES = 1000, 100, 200
BLUE, ORANGE, PURPLE = 0, 1, 4


class GaFunctionView(View[GaFunction]):
    def main(self, model: GaFunction) -> Panels:
        return {"Population": population}

    def upper(self, model: GaFunction) -> Panels:
        most_diverse = 0.55 if model.params.population >= 10 else 1
        panels: dict[str, Callable[[GaFrame], Picture]] = {"Fitness": fitness}
        panels["Diversity"] = partial(chart, name="Diversity", y_range=padded(0, most_diverse))
        if model.constrained:
            panels["Feasible"] = partial(chart, name="Feasible", y_range=padded(0, 1))
        if model.schema:
            panels["Schema"] = schema
        return panels | {"Baselines": rivals}

    def lower(self, model: GaFunction) -> Panels:
        return {"This step": this_step, "Bits": bits, "Wheel": wheel, "Table": chances}


class Scene(NamedTuple):
    """The individuals as one phase shows them."""

    genes: Bits
    caption: str
    origin: Bits | None = None
    """What they were before this phase changed them."""


def scene(frame: GaFrame) -> Scene:
    state, before, phase = frame.state, frame.before, frame.phase.name
    if frame.hurried:
        return Scene(state.current, f"Generation {state.round}")
    if before is not None:
        making = f"Generation {before.round} → {before.round + 1}"
        if phase == loop_story.WEIGH:
            return Scene(before.population, f"Generation {before.round}")
        if phase == loop_story.PAIR:
            return Scene(before.offspring, f"{making}: the pool")
        if phase in (story.SWAP, story.FLIP):
            operator = "crossover" if phase == story.SWAP else "mutation"
            return Scene(state.offspring, f"{making}: {operator}", before.offspring)
        if phase in (story.REPAIR, story.EVALUATE):
            # The population no longer holds the children whose places went to the elite.
            children = frame.model.judge(state.offspring, 0).genes if state.repaired.any() else state.offspring
            if phase == story.REPAIR:
                return Scene(children, f"{making}: repair", state.offspring)
            return Scene(children, f"{making}: the children")
    if state.stage == SELECT:
        return Scene(state.population, f"Generation {state.round}")
    done = "the pool" if state.stage == CROSS else "crossover"
    return Scene(state.offspring, f"Generation {state.round} → {state.round + 1}: {done}")


def population(frame: GaFrame) -> Figure:
    model, state, now, rows = frame.model, frame.state, scene(frame), focus(frame)
    editable = now.genes is state.current
    record = state if editable or frame.before is None else frame.before
    best = model.coding.decode(record.best[None])
    land = Landscape.of(model.objective, frame.size, frame.window, best[0])

    def placed(genes: Bits) -> Floats:
        return land.project(model.coding.decode(genes))

    X = model.coding.decode(now.genes[:MOST_DRAWN])
    xy, size = land.project(X), 10 if len(X) <= 100 else 7
    marks: list[Mark] = []
    if frame.phase.name in SELECTING[1:] and not frame.hurried:
        passed_over = np.setdiff1d(np.arange(len(X)), state.chosen)
        marks.append(Points(placed(state.population[passed_over]), "x", 8, colour="bad", label="not selected"))
    if now.origin is not None:
        moved = np.flatnonzero((now.origin != now.genes).any(axis=1))[:MOST_ARROWS]
        was = placed(now.origin[moved])
        marks.append(Points(was, size=size - 2, hollow=True, colour="muted", label="before"))
        marks.append(_arrows(land, was, placed(now.genes[moved]), Segments([], 1, colour="muted", alpha=0.45)))
    feasible = model.objective.violation(X) == 0
    marks.append(Points(xy[feasible], size=size, colour="accent", label="individual" if frame.size[0] > 400 else ""))
    if model.constrained:
        marks.append(Points(xy[~feasible], "t", size + 1, colour="bad", label="infeasible"))
    if model.schema:
        matching = xy[model.schema.matches(now.genes[:MOST_DRAWN])]
        marks.append(Points(matching, "s", size, colour=PURPLE, label=f"matches {model.schema.text[:12]}"))
    if record.best_violation == 0:
        label = f"best ever {num(record.best_value, 7)}"
        marks.append(Points(land.project(best), "star", 20, colour=ORANGE, edge="ink", label=label))
    if rows:
        told = placed(now.genes[rows])
        if now.origin is not None:
            marks.append(_arrows(land, placed(now.origin[rows]), told, Segments([], 2, colour="focus")))
        if frame.phase.name == loop_story.PAIR:
            marks.append(Line(told, dashed=True, colour="focus"))
        marks.append(Points(told, size=24, hollow=True, colour="focus"))
        numbers = state.chosen[rows] if frame.phase.name in SELECTING[1:] else rows
        for (x, y), row in zip(told, numbers, strict=True):
            below = (land.window[1][1] - y) / np.ptp(land.window[1]) * frame.size[1] < 32
            marks.append(
                Text(x, y, str(row + 1), offset=(0, 22 if below else -22), bold=True, colour="focus", backdrop=True)
            )
    handles = [
        Handle(x, y, partial(_move, model, row, X[row]), f"Drag to move number {row + 1}")
        for row, (x, y) in enumerate(xy[: MOST_HANDLES if editable and not frame.hurried else 0].tolist())
    ]
    return land.figure([*marks, land.caption(now.caption)], handles)


def _arrows(land: Landscape, starts: Floats, ends: Floats, style: Segments) -> Segments:
    """A move of a few pixels would be all arrowhead, and is left out."""
    pixels = np.abs(ends - starts) / np.ptp(land.window, axis=1) * land.size
    return replace(style, ends=np.hstack([starts, ends])[pixels.max(axis=1) > 8], arrow=True)


def _move(model: GaFunction, row: int, point: Floats, x: float, y: float) -> Change:
    moved = np.append([x, y][: len(point)], point[2:])
    return _rewrite(row, model.coding.encode(moved[None])[0], f"Moved number {row + 1}")


def _rewrite(row: int, chromosome: Bits, label: str) -> Change:
    return Change(state=lambda model, state: model.set_chromosome(state, row, chromosome), label=label)


def this_step(frame: GaFrame) -> Diagram:
    return wheel(frame) if frame.phase.name in SELECTING and not frame.hurried else bits(frame)


def bits(frame: GaFrame) -> Diagram:
    model, state, now, rows = frame.model, frame.state, scene(frame), focus(frame)
    (width, height), (n, length) = frame.diagram_size, now.genes.shape
    grid = BitGrid(n, length, (0, 8, width - 10, height - 32))
    genes, series, key = now.genes[: grid.rows], np.full((grid.rows, length), BLUE), "Filled is 1."
    over: list[Mark] = []
    if now.origin is not None and frame.phase.name != story.SWAP:
        changed = now.origin[: grid.rows] != genes
        series[changed], key = ORANGE, f"{key} Orange bits have changed."
        if frame.phase.name == story.FLIP:
            over.append(grid.ringed(changed, ORANGE))
    elif now.genes is state.offspring and state.stage == MUTATE and not frame.hurried:
        cuts = state.cuts[: grid.rows, None]
        series[(cuts > 0) & (np.arange(length) >= cuts)], key = ORANGE, f"{key} Orange tails came from the mate."
        over.append(grid.cuts(state.cuts))
    elif frame.phase.name == loop_story.PAIR and not frame.hurried:
        series[state.mates[: grid.rows] >= 0], key = ORANGE, f"{key} Orange rows will mate."
    elif model.schema:
        series[model.schema.matches(genes)], key = PURPLE, f"{key} Purple rows match the schema."
    elif now.genes is state.current:
        key += " Click a bit to flip it."
    if grid.rows < n:
        key = f"The first {grid.rows} of {n:,}. {key}"
    marks = [*grid.cells(genes, series, rows), grid.dividers(model.coding.k), *over, grid.outlined(rows, "focus")]
    marks.append(Text(width / 2, height - 5, key, (0.5, 1), size=11, colour="muted", room=width - 12))

    def probe(x: float, y: float) -> str:
        if (cell := grid.cell_at(x, y)) is None:
            return ""
        X = model.coding.decode(genes[cell[0]][None])
        return f"no. {cell[0] + 1}, bit {cell[1] + 1}\nf{vec(X[0], 5, 4)} = {num(model.objective.f(X)[0], 6)}"

    def flip(x: float, y: float) -> Change | None:
        if (cell := grid.cell_at(x, y)) is None:
            return None
        row, place = cell
        return _rewrite(row, genes[row] ^ (np.arange(length) == place), f"Flipped bit {place + 1} of number {row + 1}")

    handles = [Handle(0, 0, flip, area=(0, 0, width, height))] if now.genes is state.current else []
    return Diagram(marks, probe=probe, handles=handles)


def chances(frame: GaFrame) -> Table:
    """The roulette table, with the chromosomes and their points where there is room."""
    model, genes = frame.model, frame.state.population[:MOST_ROWS]
    length, room, described = model.coding.length, frame.diagram_size[0] - 300, {}
    if 8 * length <= room:
        described["bits"], room = [written(row) for row in genes], room - 8 * length
    for name, column in zip(model.objective.names[: max(room // 55, 0)], model.coding.decode(genes).T, strict=False):
        described[name] = [num(value) for value in column]
    return table(frame, described)


def fitness(frame: GaFrame) -> Figure:
    """While an elite makes the best of each generation the best ever, one line does for both."""
    figure = chart(frame, "Fitness")
    if not np.array_equal(frame.all_curves[:, 2], frame.all_curves[:, 3]):
        return figure
    return replace(figure, marks=[mark for mark in figure.marks if mark.colour != BLUE])


def schema(frame: GaFrame) -> Figure:
    followed = frame.model.schema
    assert followed is not None
    note = f"Order {followed.order}, defining length {followed.defining_length}: {followed.text}"
    return replace(chart(frame, "Schema", y_range=padded(0, frame.model.params.population)), note=note)


def rivals(frame: GaFrame) -> Figure | Message:
    """The best value so far of each search, up to the evaluations that the genetic algorithm has used."""
    model = frame.model
    found = frame.later("baselines", partial(baselines, model))
    if found is None:
        return Message("Running hill climbing and simulated annealing…")
    n, budget = model.params.population, len(found.annealing)
    used = min(model.evaluations(frame.state.round), budget)
    spent, best = n * (frame.curves[:, 1] + 1), frame.curves[:, 2]
    runs = {"GA": (spent[spent <= used], best[spent <= used])}
    for name, record in (("climbing", found.hill_climbing), ("annealing", found.annealing)):
        runs[name] = (np.arange(n, used + 1, dtype=float), record[n - 1 : used])
    marks: list[Mark] = []
    for colour, (name, (x, y)) in enumerate(runs.items()):
        points = decimate(np.log10(x), y, 256)
        label = f"{name} {num(y[-1], 5) if len(y) and np.isfinite(y[-1]) else 'none'}"
        marks += [Line(points, 1.6, colour=colour, label=label), Points(points[-1:], size=7, colour=colour)]
    values = np.concatenate([found.hill_climbing[n - 1 :], found.annealing[n - 1 :], frame.all_curves[:, 2]])
    values = values[np.isfinite(values)]
    # Most of the progress is made early, so the axis is logarithmic.
    steps = (1, 2, 5) if budget < 30 * n else (1,)
    ticks = [(power + np.log10(step), f"{step * 10**power:,}") for power in range(5) for step in steps]
    cut_short = budget < model.evaluations(model.params.generations)
    return Figure(
        marks,
        Axis("evaluations", padded(np.log10(n), np.log10(budget), 0.02), ticks),
        Axis("best so far", padded(values.min(), values.max()) if len(values) else (0, 1)),
        note=f"Compared over the first {budget:,} evaluations." if cut_short else "",
    )
