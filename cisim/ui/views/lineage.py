"""What the tabs with traced children share: a row of individuals to click, and the stages of the one chosen."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from cisim.algorithms.evolution import lineage_story, loop_story
from cisim.algorithms.evolution.lineage import LineageState
from cisim.algorithms.evolution.loop import CROSS, MUTATE, SELECT
from cisim.aliases import Array, Bools, Ints
from cisim.core.explanation import num
from cisim.ui.plots.charts import chart
from cisim.ui.plots.maps import tinted
from cisim.ui.plots.marks import Boxes, Diagram, Figure, Handle, Image, Mark, Option, Segments, Text, padded
from cisim.ui.view import Frame, Panels
from cisim.ui.views.ga_selection import SELECTING, focus

LineageFrame = Frame[Any, LineageState]
Box = tuple[float, float, float, float]
"""Left, top, width and height."""

OWN, MATE, REPAIRED, MUTATED = 0, 1, 2, 3
"""The colours of what came from the parent, from its mate, from repair and from mutation."""
MOST_BARS = 200
BARS = 24
"""The height of the row of individuals, in pixels."""


class Stage(NamedTuple):
    title: str
    genes: Array | None
    """None if it has not come yet, or did not happen."""
    origins: Ints | None = None
    """A colour for each gene."""
    cuts: Sequence[int] = ()


class Family(NamedTuple):
    parent: Stage
    mate: Stage
    crossed: Stage
    mutated: Stage
    repaired: Stage


def progress(frame: LineageFrame) -> int:
    """How many of selection, crossover, mutation and repair the phase in sight has reached."""
    state, name = frame.state, "" if frame.hurried else frame.phase.name
    if state.stage == CROSS or name == loop_story.PAIR:
        return 1
    return 2 if state.stage == MUTATE else 3 if name == lineage_story.MUTATE else 4


def chosen_row(frame: LineageFrame) -> int:
    """The individual that was clicked; otherwise the one that the explanation speaks of."""
    state, clicked = frame.state, frame.options.get("child")
    if isinstance(clicked, int | float) and 0 <= clicked < len(state.score):
        return int(clicked)
    if state.stage == SELECT and state.position:
        return lineage_story.telling_child(state)
    return 0 if frame.phase.name in SELECTING else [*focus(frame), 0][0]


def family(frame: LineageFrame, row: int, repair: str) -> Family:
    """`repair` is what the problem calls its repair."""
    state, reached = frame.state, progress(frame)
    length = state.pool.shape[1]
    origins, waiting = np.full(length, OWN), Stage("", None)
    mate = int(state.mates[row]) if state.stage != CROSS else -1
    cuts = state.cuts[row].tolist() if mate >= 0 and reached >= 2 else []
    parent = Stage(f"parent {state.chosen[row] + 1}" if state.position else "random", state.pool[row], origins, cuts)
    other, crossed, mutated, repaired = waiting, waiting, waiting, waiting
    if mate >= 0:
        other = Stage(f"parent {state.chosen[mate] + 1}", state.pool[mate], np.full(length, MATE), cuts)
    elif state.position and state.stage != CROSS:
        other = crossed = Stage("no mate", None)
    if cuts:
        origins = np.where((np.arange(length) >= cuts[0]) & (np.arange(length) < cuts[1]), OWN, MATE)
        crossed = Stage("crossed", state.crossed[row], origins, cuts)
    elif other.title == "no mate":
        crossed = Stage("not crossed", None)
    if reached >= 3 and state.position:
        changed = state.offspring[row] != state.crossed[row]
        origins = np.where(changed, MUTATED, origins)
        mutated = Stage("mutated", state.offspring[row], origins) if changed.any() else Stage("not mutated", None)
    if reached >= 4 and repair:
        changed = state.children[row] != state.offspring[row]
        origins = np.where(changed, REPAIRED, origins)
        repaired = Stage(repair, state.children[row], origins) if changed.any() else Stage("no change", None)
    return Family(parent, other, crossed, mutated, repaired)


def pending(frame: LineageFrame) -> Array:
    """The children as the phase in sight shows them."""
    state = frame.state
    return (state.pool, state.crossed, state.offspring, state.children)[progress(frame) - 1]


def strip(frame: LineageFrame, stage: Stage, box: Box) -> list[Mark]:
    """A chromosome as a row of cells, coloured by where each gene came from."""
    assert stage.genes is not None and stage.origins is not None
    (left, top, width, height), genes = box, frame.model.spelt(stage.genes)
    dx = width / len(genes)
    strength = 0.16 + 0.6 * genes if genes.dtype == np.uint8 else np.full(len(genes), 0.55)
    window = ((left, left + width), (top, top + height))
    marks: list[Mark] = [Image(tinted(stage.origins[None], strength[None]), window, smooth=False)]
    if dx >= 5 and not frame.hurried:
        marks.append(
            Segments([(x, top, x, top + height) for x in left + dx * np.arange(1, len(genes))], colour="paper")
        )
    if dx >= 3 + 6 * len(str(genes.max())) and height >= 11 and not frame.hurried:
        marks += [Text(left + (j + 0.5) * dx, top + height / 2, str(gene), size=10) for j, gene in enumerate(genes)]
    inner = [left + cut * dx for cut in stage.cuts if 0 < cut < len(genes)]
    return [*marks, Segments([(x, top - 3, x, top + height + 3) for x in inner], 2)] if inner else marks


def child_panel(frame: LineageFrame, draw: Callable[[int, Box], list[Mark]]) -> Diagram:
    """A bar for each child, to choose it by, above what `draw` makes of the chosen one."""
    (width, height), row = frame.diagram_size, chosen_row(frame)
    value, violation = frame.model.evaluate(pending(frame)[:MOST_BARS])
    n, left, top = len(value), 8, 20
    dx, merit = (width - 2 * left) / n, frame.model.sign * value
    tall = 4 + (BARS - 4) * (merit - merit.min()) / (np.ptp(merit) or 1)
    x = left + dx * np.arange(n)
    bars = np.column_stack([x, top + BARS - tall, x + dx * (0.75 if dx >= 4 else 1), np.full(n, top + BARS)])
    valid: Bools = violation == 0
    pinned = frame.options.get("child") == row
    of = f"first {n}" if n < len(frame.state.score) else str(n)
    marks: list[Mark] = [
        Text(left, 3, f"{'Child' if frame.state.position else 'Number'} {row + 1}", (0, 0), bold=True, colour="focus"),
        Text(
            left + 80, 4, f"{valid.sum()} of {of} are valid", (0, 0), size=11, colour="muted" if valid.all() else "bad"
        ),
        Text(width - left, 4, "click here to let go" if pinned else "click any bar", (1, 0), size=11, colour="muted"),
        Boxes(bars[valid], fill=0.9, width=0, colour="faint"),
        Boxes(bars[~valid], fill=0.6, width=0, colour="bad"),
        Boxes(bars[row : row + 1], fill=1, width=1.5, colour="focus"),
        *draw(row, (left, top + BARS + 5, width - 2 * left, height - top - BARS - 9)),
    ]

    def at(x: float) -> int:
        return int(np.clip((x - left) // dx, 0, n - 1))

    def probe(x: float, y: float) -> str:
        i = at(x)
        return f"no. {i + 1}: f = {num(value[i], 6)}{'' if valid[i] else ', not valid'}" * (top <= y <= top + BARS)

    handles = [Handle(0, 0, lambda x, _y: Option("child", at(x)), area=(0, top, width, top + BARS))]
    if pinned:
        tip = "Follow the explanation again"
        handles.append(Handle(0, 0, lambda _x, _y: Option("child", None), tip, (width / 2, 0, width, top)))
    return Diagram(marks, handles=handles, probe=probe)


def fitness(frame: LineageFrame, name: str, level: float | None, label: str) -> Figure:
    """The fitness curves, with a level to compare them with. Huge penalties are left off the scale."""
    log, extra = frame.all_curves, []
    heights = np.append(log[:, 2:6].ravel(), np.nan if level is None else level)
    heights = heights[np.isfinite(heights)].clip(0)
    if level is not None:
        reach = 2 * max(frame.model.planned_rounds(), log[-1, 1] if len(log) else 0, 10)
        extra.append(Segments([(0, level, reach, level)], 1.5, True, label=f"{label} {num(level, 6)}"))
    figure = chart(frame, name, extra, padded(heights.min(), heights.max()) if len(heights) else None)
    if np.array_equal(log[:, 2], log[:, 3]):  # An elite makes the best of each generation the best ever.
        return replace(figure, marks=[mark for mark in figure.marks if mark.colour != 0])
    return figure


def shares() -> Panels:
    return {name: partial(chart, name=name, y_range=padded(0, 1)) for name in ("Valid", "Diversity")}
