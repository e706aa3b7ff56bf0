"""Genetic programming: how each tree was made, the population as a forest, and the best formula over the data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from cisim.algorithms.evolution import loop_story
from cisim.algorithms.evolution import programs_story as story
from cisim.algorithms.evolution.loop import CROSS, MUTATE, SELECT
from cisim.algorithms.evolution.programs import Programs, ProgramsState
from cisim.algorithms.evolution.programs_text import shortened, written
from cisim.algorithms.evolution.programs_trees import Trees, depths, end_of
from cisim.core.explanation import count, num
from cisim.ui.plots.charts import chart
from cisim.ui.plots.colours import SERIES_RGB, Colour
from cisim.ui.plots.log_chart import log_chart
from cisim.ui.plots.marks import Boxes, Diagram, Figure, Handle, Image, Line, Mark, Option, Text, padded
from cisim.ui.plots.plane import Plane
from cisim.ui.plots.scores import residuals
from cisim.ui.plots.tree import Box, Tree
from cisim.ui.view import Frame, Panels, View
from cisim.ui.views.ga_selection import wheel

ProgramsFrame = Frame[Programs, ProgramsState]
BLUE, ORANGE, GREEN, PURPLE, GREY = 0, 1, 2, 4, 9
STRIP, STRIP_COLUMNS, MOST_IN_STRIP = 66, 100, 500
RIVALS = 25


class ProgramsView(View[Programs]):
    speed = (2, "phase")

    def main(self, model: Programs) -> Panels:
        return {"Breeding": breeding, "Forest": forest, "Fit": fit}

    def upper(self, model: Programs) -> Panels:
        shares = {name: partial(chart, name=name, y_range=padded(0, 1)) for name in ("Valid", "Diversity")}
        return {"Best": fit, "Error": error, "Nodes": partial(chart, name="Nodes"), **shares}

    def lower(self, model: Programs) -> Panels:
        return {"Best tree": best_tree, "Wheel": wheel, "Residuals": residuals}


@dataclass(frozen=True)
class Card:
    """A titled tree, or a few words in its place."""

    title: str
    tree: Trees | None = None
    parts: Sequence[tuple[int, Colour]] = ((0, BLUE),)
    """Subtrees by their roots, with their colours."""
    cut: int | None = None
    foot: str = ""
    """In place of the formula."""
    rim: Colour = "faint"


def cards(model: Programs, shown: Sequence[Card], box: Box, columns: int) -> Diagram:
    left, top, right, bottom = box
    across, down = (right - left) / columns, (bottom - top) / -(-len(shown) // columns)
    marks: list[Mark] = []
    drawn: list[tuple[Tree, Trees]] = []
    for k, card in enumerate(shown):
        x, y, room = left + k % columns * across, top + k // columns * down, across - 16
        marks.append(Boxes([x + 3, y + 2, x + across - 3, y + down - 2], width=1, radius=6, colour=card.rim))
        ink: Colour = "ink" if card.rim == "faint" else card.rim
        marks.append(Text(x + 10, y + 5, card.title, (0, 0), bold=True, size=11, room=room, colour=ink))
        if card.tree is None:
            marks.append(Text(x + across / 2, y + down / 2, card.foot, colour="muted", room=room))
            continue
        tree = Tree(depths(card.tree), (x + 8, y + 19, x + across - 8, y + down - 19))
        parts = [(root, end_of(card.tree, root), colour) for root, colour in card.parts]
        marks += tree.marks([model.names[symbol] for symbol in card.tree[: len(tree.xy)].tolist()], parts)
        if card.cut is not None:
            marks.append(tree.cut(card.cut))
        foot = shortened(card.foot or written(card.tree, model.names), 120)
        marks.append(Text(x + across / 2, y + down - 4, foot, (0.5, 1), size=11, colour="muted", room=room))
        drawn.append((tree, card.tree))

    def probe(x: float, y: float) -> str:
        for tree, genes in drawn:
            if (node := tree.node_at(x, y)) is not None:
                return f"{shortened(written(genes, model.names, node), 70)}\ndepth {tree.depths[node]}"
        return ""

    return Diagram(marks, probe=probe)


def _member(state: ProgramsState, i: int) -> Card:
    return Card(f"Tree {i + 1}: error {num(state.value[i], 3)}", state.population[i])


def forest(frame: ProgramsFrame) -> Diagram:
    """The fittest trees that differ from each other."""
    state, (width, height) = frame.shown, frame.diagram_size
    columns, rows = int(np.clip(width // 185, 1, 5)), int(np.clip(height // 130, 1, 4))
    firsts: dict[bytes, int] = {}
    for i in np.argsort(-state.score, kind="stable").tolist():
        firsts.setdefault(state.population[i].tobytes(), i)
        if len(firsts) == columns * rows:
            break
    picture = cards(frame.model, [_member(state, i) for i in firsts.values()], (4, 22, width - 4, height - 4), columns)
    heading = f"Generation {state.round}: the best {len(firsts)} of {count(len(state.score), 'tree')}"
    return replace(picture, marks=[*picture.marks, Text(10, 3, heading, (0, 0), bold=True, room=width - 20)])


def breeding(frame: ProgramsFrame) -> Diagram:
    """One child's story, over a strip that has a cell for every child."""
    model, state, (width, height) = frame.model, frame.state, frame.diagram_size
    if state.stage == SELECT and frame.before is None:
        return forest(frame)
    told, picked = frame.phase.focus, frame.options.get("child")
    i = told.rows[0] if isinstance(told, loop_story.Rows) and told.rows and state.stage != CROSS else 0
    if isinstance(picked, int | float) and 0 <= picked < len(state.chosen):
        i = int(picked)
    shown = _selection(model, state, i) if state.stage == CROSS else _family(frame, i)
    picture = cards(model, shown, (4, 0, width - 4, height - STRIP), 1 if len(shown) == 1 else 2)
    marks, handle = _strip(frame, i, picked)
    return replace(picture, marks=[*picture.marks, *marks], handles=[handle])


def _selection(model: Programs, state: ProgramsState, place: int) -> list[Card]:
    winner = int(state.chosen[place])
    rivals = state.entrants[place].tolist() if model.params.selection == "tournament" else [winner]
    if winner not in rivals[:4]:
        rivals[0] = winner
    shown = [replace(_member(state, i), parts=((0, GREY),)) for i in rivals[:4]]
    won = _member(state, winner)
    shown[rivals.index(winner)] = replace(won, title=f"{won.title}, gets place {place + 1}", rim="focus")
    return shown


def _family(frame: ProgramsFrame, i: int) -> list[Card]:
    model, state = frame.model, frame.state
    old = state if state.stage == MUTATE or frame.before is None else frame.before
    crossed, own = story.crossing(old, state, i), int(state.chosen[i])
    parent = Card(f"Parent: tree {own + 1}, error {num(old.value[own], 3)}", old.population[own])
    mate, child = Card("Mate", foot="none: r ≥ p_c, or the odd one out"), Card(f"Child {i + 1}: a copy", parent.tree)
    mutant = Card("Mutation", foot="comes in the next step")
    if crossed:
        other = int(state.chosen[state.mates[i]])
        mate = Card(f"Mate: tree {other + 1}, error {num(old.value[other], 3)}", crossed.donor, ((0, ORANGE),))
        child = Card(f"Child {i + 1}", foot="comes next")
        if frame.phase.name != loop_story.PAIR:
            parent = replace(parent, parts=((0, BLUE), (crossed.cut, GREY)), cut=crossed.cut)
            mate = replace(mate, parts=((0, GREY), (crossed.start, ORANGE)), cut=crossed.start)
            child = _grafted(model, f"Child {i + 1}", crossed, ORANGE, "the parent stays")
    if state.stage == SELECT:
        mutated = story.mutating(old, state, i)
        mutant = (
            _grafted(model, "Mutated", mutated, GREEN, "undone") if mutated else Card("Not mutated", state.offspring[i])
        )
        if frame.phase.name != story.REGROW and not (mutated and mutated.refused):
            fate = "; gives way to the elite" if state.elite[i] >= 0 and frame.phase.applied else ""
            mutant = replace(
                mutant, title=f"{mutant.title}: error {num(model.fits(state.offspring[i][None])[0, 0], 3)}{fate}"
            )
    return [parent, mate, child, mutant]


def _grafted(model: Programs, title: str, made: story.Graft, colour: Colour, repair: str) -> Card:
    card = Card(title, made.child, ((0, BLUE), (made.cut, colour)))
    if made.refused:
        return replace(card, title=f"{title}: {story.excess(model, made.child)}, so {repair}", rim="bad")
    return card


def _strip(frame: ProgramsFrame, lit: int, picked: object) -> tuple[list[Mark], Handle]:
    state, (width, height) = frame.state, frame.diagram_size
    n = min(len(state.chosen), MOST_IN_STRIP)
    series = np.full(len(state.chosen), BLUE)
    if state.stage != CROSS:
        series[state.mates >= 0] = ORANGE
        if state.stage == SELECT:
            series[state.sites >= 0] = GREEN
            series[state.mutation_refused] = PURPLE
        series[state.cross_refused] = PURPLE
    columns = min(n, STRIP_COLUMNS)
    rows = -(-n // columns)
    left, top, right, bottom = 8.0, height - STRIP + 4.0, width - 8.0, height - 22.0
    across, down = (right - left) / columns, (bottom - top) / rows
    cells = np.zeros((rows * columns, 4), np.uint8)
    cells[:n, :3], cells[:n, 3] = SERIES_RGB[series[:n]], 170
    rgba = cells.reshape(rows, columns, 4).repeat(6, axis=0).repeat(6, axis=1)
    rgba[5::6] = rgba[:, 5::6] = 0
    marks: list[Mark] = [Image(rgba, ((left, right), (top, bottom)), smooth=False)]
    if lit < n:
        x, y = left + lit % columns * across, top + lit // columns * down
        marks.append(Boxes([x - 1, y - 1, x + across, y + down], width=2, colour="focus"))
    key = (("copied", BLUE), ("crossed", ORANGE), ("mutated", GREEN), ("past the limit", PURPLE))
    for k, (name, colour) in enumerate(key):
        marks.append(Text(left + 72 * k, height - 4, f"■ {name}", (0, 1), size=11, colour=colour))
    hint = "Click it again to follow the story" if picked is not None else "Click any child"
    if picked is None and n < len(state.chosen):
        hint += f" of the first {n}"
    if width > 500:
        marks.append(Text(right, height - 4, hint, (1, 1), size=11, colour="muted"))

    def pick(x: float, y: float) -> Option:
        i = int(np.clip((y - top) // down, 0, rows - 1) * columns + np.clip((x - left) // across, 0, columns - 1))
        return Option("child", None if i == picked or i >= n else i)

    return marks, Handle(0, 0, pick, "Click to see how this child was made", (left, top, right, bottom))


def best_tree(frame: ProgramsFrame) -> Diagram:
    model, state, (width, height) = frame.model, frame.shown, frame.diagram_size
    title = f"Best ever: error {num(state.best_value, 3)}, {count(end_of(state.best, 0), 'node')}"
    card = Card(title, state.best, foot=f"{model.data.target} = {model.simplified(state.best)}")
    return cards(model, [card], (4, 0, width - 4, height - 4), 1)


def fit(frame: ProgramsFrame) -> Figure:
    """The best formula over the data, with some of the population behind it."""
    model, state, plane = frame.model, frame.shown, Plane.of(frame)
    marks: list[Mark] = []
    if plane.projection.plots_target:
        x, (bottom, top) = np.linspace(*plane.window[0], 160), plane.window[1]
        X = plane.lift(np.column_stack([x, x]))

        def curve(tree: Trees, every: int) -> np.ndarray:
            y = np.clip(model.outputs(tree, X[::every]), 2 * bottom - top, 2 * top - bottom)
            y[1:][np.abs(np.diff(y)) > 1.5 * (top - bottom)] = np.nan  # A pole is a gap, not a wall.
            return np.vstack([np.column_stack([x[::every], y]), [np.nan, np.nan]])

        others = np.vstack([curve(tree, 3) for tree in state.population[:RIVALS]])
        marks.append(Line(others, 1, colour="faint", alpha=0.6, label="others"))
        marks.append(Line(curve(state.best, 1), 2.5, colour=ORANGE, label="best"))
    else:
        marks += plane.model_map(frame, 9)
    formula = f"{model.data.target} = {shortened(model.simplified(state.best), 120)}"
    corner = plane.window[0][0], plane.window[1][1]
    caption = Text(*corner, formula, (0, 0), (8, 6), bold=True, backdrop=True, room=frame.size[0] - 16)
    return plane.figure([*marks, *plane.points(model.held_out), caption], probe=plane.model_probe(frame))


def error(frame: ProgramsFrame) -> Figure:
    """An exact fit is left off the scale, where its rounding error would squeeze the rest into a corner."""

    def floored(rows: np.ndarray) -> np.ndarray:
        return np.where(np.abs(rows) <= frame.model.exact, 0, rows)

    return log_chart(replace(frame, curves=floored(frame.curves), all_curves=floored(frame.all_curves)), "Error")
