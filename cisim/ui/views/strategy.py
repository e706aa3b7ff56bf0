"""Evolution strategies: parents with their mutation ellipses on the map, one child's making, and who survives."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from cisim.algorithms.evolution import strategy_story as story
from cisim.algorithms.evolution.loop import CROSS, MUTATE, SELECT
from cisim.algorithms.evolution.strategy import SMALLEST_STEP, Strategy, StrategyState, normals
from cisim.algorithms.evolution.strategy_params import COMMA, PROGRAMMING
from cisim.aliases import Floats
from cisim.core.experiment import Change
from cisim.core.explanation import num
from cisim.ui.plots.charts import chart
from cisim.ui.plots.colours import Colour
from cisim.ui.plots.landscape import Landscape
from cisim.ui.plots.log_chart import log_chart
from cisim.ui.plots.marks import Axis, Figure, Handle, Line, Mark, Option, Points, Segments, Text, Window, padded
from cisim.ui.view import Control, Frame, Panels, View
from cisim.ui.views.ga_selection import wheel

StrategyFrame = Frame[Strategy, StrategyState]
MOST_DRAWN, MOST_ELLIPSES, MOST_HANDLES = 1000, 40, 200
ORANGE, GREEN, PURPLE = 1, 2, 4
_TURN = np.append(np.linspace(0, 2 * np.pi, 33), np.nan)
CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN)])
COPIED, RECOMBINED, ADAPTED, MOVED, EVALUATED, CHOSEN = range(6)


class StrategyView(View[Strategy]):
    controls = (Control("follow", "Follow", "Zoom in on the parents as their steps shrink.", True),)

    def main(self, model: Strategy) -> Panels:
        return {"Population": population}

    def upper(self, model: Strategy) -> Panels:
        panels: dict[str, Callable[[StrategyFrame], Figure]] = {
            "Fitness": fitness,
            "Steps": partial(log_chart, name="Steps"),
        }
        if model.mu > 1:
            panels["Diversity"] = partial(log_chart, name="Diversity")
        if model.constrained:
            panels["Feasible"] = partial(chart, name="Feasible", y_range=padded(0, 1))
        return panels

    def lower(self, model: Strategy) -> Panels:
        panels: Panels = {"One child": family, "Survival": survival}
        return {**panels, "Wheel": wheel} if model.mating and model.params.selection != "uniform" else panels


class Scene(NamedTuple):
    """A generation in the making, as far as one phase has got."""

    old: StrategyState
    """The state whose population are the parents."""
    done: int
    """COPIED to CHOSEN, or −1 if there are no children."""
    children: Floats
    child: int
    """The one to tell about."""


def scene(frame: StrategyFrame) -> Scene:
    model, state = frame.model, frame.state
    old, done, children = state, -1, state.offspring
    if state.stage == CROSS:
        done = COPIED
    elif state.stage == MUTATE:
        done, children = (RECOMBINED, state.recombined) if frame.phase.name == story.RECOMBINE else (ADAPTED, children)
    elif frame.before is not None:
        old, done = frame.before, {story.MOVE: MOVED, story.EVALUATE: EVALUATED}.get(frame.phase.name, CHOSEN)
        if done > MOVED:
            children = children.copy()
            model.repair(children, 0)
    picked, told = frame.options.get("child"), frame.phase.focus
    if isinstance(picked, int | float) and 0 <= picked < model.lam:
        told = int(picked)
    return Scene(old, done, children, told if isinstance(told, int) else 0)


def ellipses(land: Landscape, genes: Floats) -> Floats:
    """One σ around each individual, as a broken line. On a curve it is a bar."""
    X, sigma = np.hsplit(genes[:MOST_ELLIPSES], 2)
    radii = np.hstack([sigma, 0 * sigma]) if land.is_curve else sigma[:, :2]
    outline = CIRCLE[[0, 16, -1]] if land.is_curve else CIRCLE
    return (land.project(X)[:, None] + radii[:, None] * outline).reshape(-1, 2)


def around(model: Strategy, genes: Floats, size: tuple[int, int]) -> Window:
    """A window on `genes` and their ellipses. It moves in jumps, so that its map can be kept for a while."""
    X, sigma = (part[:, :2] for part in np.hsplit(genes, 2))
    low, high, width = (X - sigma).min(axis=0), (X + sigma).max(axis=0), model.width[:2]
    aspect = np.array([size[0] / size[1], 1])[: len(width)]
    floor = 1e-11 * np.maximum(np.abs(X).max(axis=0) / width, 1e-3)
    reach = 2 ** (np.ceil(4 * np.log2(np.maximum(0.66 * (high - low) / width / aspect, floor).max())) / 4)
    half = reach * width * aspect
    centre = np.round((low + high) / 2 / (half / 3)) * half / 3
    ranges = [(float(a), float(b)) for a, b in zip(centre - half, centre + half, strict=True)]
    if model.d == 1:
        domain = model.objective.low[0], model.objective.high[0]
        f = model.objective.f(np.clip(np.linspace(*ranges[0], 100), *domain)[:, None])
        f = f[np.abs(f) < 1e100]
        ranges.append(padded(f.min(), f.max(), 0.2) if len(f) else (0, 1))
    return ranges[0], ranges[1]


def population(frame: StrategyFrame) -> Figure:
    model, state, now, d = frame.model, frame.state, scene(frame), frame.model.d
    record = state if now.done == CHOSEN else now.old
    parents = record.population[:MOST_DRAWN]
    window = frame.window
    if window is None and frame.options.get("follow", True):
        close = around(model, parents * np.repeat([1, 2], d), frame.size)
        window = close if np.ptp(close[0]) < 0.3 * model.width[0] else None
    land = Landscape.of(model.objective, frame.size, window, record.best[:d])
    pixel = np.ptp(land.window, axis=1) / frame.size
    at = land.project(parents[:, :d])
    marks: list[Mark] = []
    handles: list[Handle] = []
    if d > 1:
        path = frame.curves[: record.round + 1, -2:][-6 if window and not frame.window else 0 :]
        marks.append(Line(path[:: len(path) // 500 + 1], 1.5, colour="ink", alpha=0.6, label="leader's path"))
    if now.done >= RECOMBINED:
        xy = land.project(now.children[:MOST_DRAWN, :d])
        if now.done == ADAPTED:
            marks.append(Line(ellipses(land, now.children), 1, colour=GREEN, alpha=0.55))
        elif now.done == MOVED:
            jumps = np.hstack([land.project(now.old.offspring[:MOST_DRAWN, :d]), xy])
            marks.append(Segments(jumps[:MOST_HANDLES], colour=GREEN, alpha=0.7))
        marks.append(Points(xy, size=7, colour=GREEN, label="child"))
        if now.child < len(xy) and not frame.hurried:
            marks.append(Points(xy[now.child], size=20, hollow=True, colour="focus"))

        def pick(x: float, y: float) -> Option:
            return Option("child", int(np.hypot(*((xy - (x, y)) / pixel).T).argmin()))

        for area in np.hstack([xy - 7 * pixel, xy + 7 * pixel])[: 0 if frame.hurried else MOST_HANDLES].tolist():
            handles.append(Handle(0, 0, pick, "Click to see how this child was made", tuple(area)))
    if record.best_violation == 0:
        label = f"best ever {num(record.best_value, 7)}"
        marks.append(Points(land.project(record.best[None, :d]), "star", 24, colour=ORANGE, edge="ink", label=label))
    marks.append(Line(ellipses(land, parents), 1.8, colour="accent"))
    marks.append(Points(at, size=10, colour="accent", label="parent and its σ"))
    if record is state and state.stage == SELECT and not frame.hurried:
        grips = []
        for row, genes in enumerate(parents[:MOST_ELLIPSES]):
            handles.append(Handle(at[row, 0], at[row, 1], partial(_move, model, row, genes), f"Drag parent {row + 1}"))
            for j in range(min(d, 2)):
                if genes[d + j] > 14 * pixel[j]:
                    grips.append(at[row] + genes[d + j] * np.eye(2)[j])
                    stretch = partial(_stretch, model, row, genes, j)
                    handles.append(Handle(grips[-1][0], grips[-1][1], stretch, "Drag to change the step size"))
        marks.append(Points(np.reshape(grips, (-1, 2)), "s", 6, colour="accent"))
    name = f"({model.mu}{',' if model.params.strategy == COMMA else '+'}{model.lam})"
    caption = f"{'EP' if model.params.strategy == PROGRAMMING else name}, generation {record.round}"
    zoom = model.width[0] / np.ptp(land.window[0])
    figure = land.figure(
        [*marks, land.caption(caption + f", zoomed ×{num(float(f'{zoom:.2g}'), 2)}" * int(zoom > 2))], handles
    )
    return figure if zoom < 1000 else replace(figure, x=_scale(figure.x), y=_scale(figure.y))


def _scale(axis: Axis) -> Axis:
    """Deep in, tick numbers would need a dozen digits, so the label says where the axis is."""
    low, high = axis.range
    return Axis(f"{axis.label} = {num((low + high) / 2, 3)} ± {num((high - low) / 2, 2)}", axis.range, ticks=())


def _move(model: Strategy, row: int, genes: Floats, x: float, y: float) -> Change:
    moved, seen = genes.copy(), min(model.d, 2)
    moved[:seen] = np.clip([x, y][:seen], model.objective.low[:seen], model.objective.high[:seen])
    return Change(state=lambda model, state: model.set_parent(state, row, moved), label=f"Moved parent {row + 1}")


def _stretch(model: Strategy, row: int, genes: Floats, j: int, x: float, y: float) -> Change:
    changed = genes.copy()
    changed[model.d + j] = np.clip(abs((x, y)[j] - genes[j]), SMALLEST_STEP * model.width[j], model.width[j])
    label = f"Changed σ of parent {row + 1}"
    return Change(state=lambda model, state: model.set_parent(state, row, changed), label=label)


def family(frame: StrategyFrame) -> Figure:
    """A close-up of one child: its parents, their blend, its new ellipse, its jump, and any repair."""
    model, state, now, d = frame.model, frame.state, scene(frame), frame.model.d
    i = now.child
    rows = [int(state.chosen[i]) if now.done >= COPIED else int(state.score.argmax())]
    if now.done >= RECOMBINED and state.mates[i] >= 0:
        rows.append(int(state.chosen[state.mates[i]]))
    parents = now.old.population[rows]
    stages = [state.recombined[i], now.old.offspring[i], state.offspring[i], now.children[i]][: max(now.done, 0)]
    land = Landscape.of(
        model.objective, frame.size, around(model, np.vstack([parents, *stages]), frame.size), parents[0, :d]
    )
    at, made = land.project(parents[:, :d]), [land.project(genes[None, :d])[0] for genes in stages]
    marks: list[Mark] = [Line(ellipses(land, parents), 1.5, colour="accent")]
    if land.is_curve:
        left, right = np.clip(land.window[0], model.objective.low, model.objective.high)
        x = np.linspace(left, right, 200)
        marks.insert(0, Line(land.project(x[:, None]), 1.5, colour="faint"))
    if now.done <= COPIED:
        likely = land.project(parents[0, :d] + parents[0, d:] * normals(0, 150, d))
        marks.insert(0, Points(likely, size=5, colour="faint", label="possible mutations"))
    if now.done >= RECOMBINED and len(rows) == 2:
        marks.append(Segments([[*start, *made[0]] for start in at], 1, dashed=True, colour="muted"))
        marks.append(Line(ellipses(land, stages[0][None]), 1.2, dashed=True, colour=PURPLE))
        marks.append(Points(made[0], "d", 10, colour=PURPLE, label="recombined"))
    if now.done >= ADAPTED:
        marks.append(Line(ellipses(land, stages[1][None]), 2, colour=GREEN, label="new σ"))
    marks.append(Points(at, size=10, colour="accent", label="parent"))
    for row, (x, y) in dict(zip(rows, at, strict=True)).items():
        marks.append(Text(x, y, str(row + 1), offset=(-11, -11), bold=True, colour="accent"))
    if now.done >= MOVED:
        marks.append(Segments([[*made[1], *made[2]]], 2, arrow=True, colour="focus"))
        if not np.array_equal(made[2], made[-1]):
            marks.append(Segments([[*made[2], *made[-1]]], 2, dashed=True, arrow=True, colour="bad", label="repair"))
        marks.append(Points(made[-1], size=9, colour="focus", label="child"))
    caption = f"Child {i + 1}" if now.done >= COPIED else "The best parent"
    if now.done >= EVALUATED:
        caption += f": f = {num(state.child_value[i])}"
    if now.done == CHOSEN:
        caption += ", survives" if model.mu + i in state.survivors else ", dies"
    names = [*model.objective.names, "f"]
    x_axis, y_axis = (_scale(Axis(name, span)) for name, span in zip(names, land.window, strict=False))
    return Figure([*marks, land.caption(caption)], x_axis, y_axis)


def survival(frame: StrategyFrame) -> Figure:
    """Parents and children from best to worst, with the survivors ringed."""
    model, state, now = frame.model, frame.state, scene(frame)
    score = np.append(now.old.score, state.child_score) if now.done >= EVALUATED else now.old.score
    order = np.argsort(-score, kind="stable")
    place = np.argsort(order) + 1
    defined = model.sign * score[score > -np.inf]
    low, high = padded(defined.min(), defined.max(), 0.15) if len(defined) else (0.0, 1.0)
    xy = np.column_stack([place, np.clip(model.sign * score, low, high)])
    marks: list[Mark] = []
    groups: list[tuple[Floats, Colour, str]] = [(xy[model.mu :], GREEN, "child"), (xy[: model.mu], "accent", "parent")]
    for points, colour, label in groups:
        marks.append(Points(points[:: len(points) // MOST_DRAWN + 1], size=8, colour=colour, label=label))
    if now.done == CHOSEN:
        marks.append(Points(xy[state.survivors[:MOST_DRAWN]], size=15, hollow=True, colour="focus", label="survives"))

    def nearest(x: float) -> int:
        return int(order[int(np.clip(round(x) - 1, 0, len(order) - 1))])

    def probe(x: float, y: float) -> str:
        i = nearest(x)
        told = f"{f'parent {i + 1}' if i < model.mu else f'child {i - model.mu + 1}'}: {num(model.sign * score[i], 7)}"
        return f"{told}\nwins: {state.wins[i]}" if model.params.strategy == PROGRAMMING and now.done == CHOSEN else told

    def pick(x: float, y: float) -> Option:
        return Option("child", nearest(x) - model.mu if nearest(x) >= model.mu else None)

    last = len(score) + 1
    handles = [Handle(0, 0, pick, area=(0, low, last, high))]
    x_axis = Axis("place, best first", (0, last), whole=True)
    return Figure(marks, x_axis, Axis("fitness", (low, high)), probe=probe, handles=handles)


def fitness(frame: StrategyFrame) -> Figure:
    """The parents' best, mean and worst. The best ever is in the main plot's legend."""
    figure = log_chart(frame, "Fitness")
    shown = (1,) if frame.model.mu == 1 else (1, 2, 3)
    return replace(figure, marks=[mark for mark in figure.marks if mark.colour in shown])
