"""The knapsack: the best sack beside the shelf of items, the making of one child, and all the variants together."""

from dataclasses import replace
from functools import partial

import numpy as np

from cisim.algorithms.evolution.knapsack import Knapsack
from cisim.algorithms.evolution.knapsack_variants import compare
from cisim.algorithms.evolution.lineage import LineageState
from cisim.aliases import Floats, Ints
from cisim.core.experiment import Change
from cisim.core.explanation import num
from cisim.ui.plots.colours import Colour
from cisim.ui.plots.marks import (
    Area,
    Boxes,
    Diagram,
    Figure,
    Handle,
    Line,
    Mark,
    Message,
    Points,
    Segments,
    Text,
    padded,
    round_up,
)
from cisim.ui.plots.plane import Plane
from cisim.ui.view import Frame, Panels, View
from cisim.ui.views import lineage
from cisim.ui.views.ga_selection import wheel
from cisim.ui.views.lineage import MATE, MUTATED, OWN, REPAIRED, Box

SackFrame = Frame[Knapsack, LineageState]
MOST_SHELVED = 300
CANVAS = 8  # The brown of the palette.


class KnapsackView(View[Knapsack]):
    speed = (50, "step")

    def main(self, model: Knapsack) -> Panels:
        return {"Sack": sack_and_shelf, "Items": items}

    def upper(self, model: Knapsack) -> Panels:
        return {"Value": value, **lineage.shares()}

    def lower(self, model: Knapsack) -> Panels:
        return {"Child": child, "Variants": variants, "Wheel": wheel}


def _optimum(frame: SackFrame) -> float | None:
    model = frame.model
    if model.m <= 50:
        return model.optimum
    found = frame.later("optimum", lambda _progress: [model.optimum])
    return found[0] if found else None


def value(frame: SackFrame) -> Figure:
    return lineage.fitness(frame, "Value", _optimum(frame), "optimum")


def _by_ratio(model: Knapsack) -> Ints:
    return np.argsort(-model.ratios, kind="stable")


def sack_and_shelf(frame: SackFrame) -> Diagram:
    model, (width, height) = frame.model, frame.diagram_size
    split = min(0.36 * width, 260)
    marks, handle = _sack(frame, (10, 8, split - 20, height - 16))
    shelf, cells, shown = _shelf(frame, (split + 4, 8, width - split - 12, height - 16))

    def probe(x: float, y: float) -> str:
        under = (cells[:, :2] <= (x, y)).all(axis=1) & (cells[:, 2:] >= (x, y)).all(axis=1)
        if not under.any():
            return ""
        i = shown[under.argmax()]
        ratio = f"\n{num(model.ratios[i], 3)} per unit of weight" * bool(model.weights[i])
        return f"{model.names()[i]}: value {num(model.values[i], 7)}, weight {num(model.weights[i], 7)}{ratio}"

    return Diagram([*marks, *shelf], handles=[handle], probe=probe)


def _sack(frame: SackFrame, box: Box) -> tuple[list[Mark], Handle]:
    """Items are as high as they are heavy, and the rim is the capacity."""
    model, (left, top, width, height) = frame.model, box
    order = _by_ratio(model)
    packed = order[model.best_sack(frame.state)[order]]
    worth, load, optimum = model.values[packed].sum(), model.weights[packed].sum(), _optimum(frame)
    bottom, middle, room = top + height - 22, left + width / 2, max(height - 82, 10)
    step = round_up(model.capacity / 25)
    unit = (np.floor(1.08 * model.capacity / step) + 1) * step / room
    rim = bottom - model.capacity / unit

    along = np.linspace(0, 1, 30)
    bulge = width * (0.42 + 0.075 * np.sin(np.pi * along**1.6) ** 0.7 - 0.025 * along**12)
    side = rim + (bottom + 6 - rim) * along
    outline = np.column_stack([np.r_[middle - bulge, (middle + bulge)[::-1]], np.r_[side, side[::-1]]])
    tops = bottom - np.cumsum(model.weights[packed]) / unit
    bases = np.append(bottom, tops)[:-1]
    half = np.full(len(packed), 0.37 * width)
    stack = np.column_stack([middle - half, tops, middle + half, bases])[:MOST_SHELVED]
    against = (
        ""
        if optimum is None
        else "the exact optimum"
        if worth >= optimum * (1 - 1e-12)
        else f"optimum {num(optimum, 7)}"
    )
    marks: list[Mark] = [
        Text(middle, top, f"Best sack: {num(worth, 7)}", (0.5, 0), size=16, bold=True, room=width + 16),
        Text(middle, top + 22, against, (0.5, 0), colour="good" if "exact" in against else "muted"),
        Area(outline, colour=CANVAS, alpha=0.2),
        Line(outline, 3, colour=CANVAS),
        Boxes(stack, fill=0.35, width=1, radius=3 if len(packed) <= 40 else 0, colour="accent"),
        Segments([(middle - 0.42 * width, rim, middle + 0.42 * width, rim)], 1.5, True, colour=CANVAS),
        Points((middle + 0.42 * width, rim), size=14, colour=CANVAS),
        Text(middle, rim - 3, f"capacity {num(model.capacity, 7)}", (0.5, 1), colour="muted"),
        Text(middle, bottom + 10, f"weight {num(load, 7)}", (0.5, 0), colour="muted"),
    ]
    names = [f"no. {name}" if name.isdigit() else name for name in model.names()]  # Or it looks like an amount.
    for i, (x1, y1, x2, y2) in zip(packed.tolist(), stack.tolist(), strict=False):
        if y2 - y1 >= 11:
            marks.append(Text(x1 + 6, (y1 + y2) / 2, names[i], (0, 0.5), size=11, room=0.45 * width))
            marks.append(Text(x2 - 6, (y1 + y2) / 2, num(model.values[i]), (1, 0.5), size=11, bold=True))

    def resize(_x: float, y: float) -> Change:
        capacity = max(bottom - y, 0) * unit
        return Change({"capacity": float(round(capacity) if unit * room >= 30 else f"{capacity:.2g}")})

    return marks, Handle(middle + 0.42 * width, rim, resize, "Drag to change the capacity")


def _shelf(frame: SackFrame, box: Box) -> tuple[list[Mark], Floats, Ints]:
    """The marks, the corners of the cards, and the items on them."""
    model, (left, top, width, height) = frame.model, box
    shown = _by_ratio(model)[:MOST_SHELVED]
    columns = int(np.ceil(np.sqrt(len(shown) * width / max(height, 1) / 1.3)))
    dx, dy = width / columns, min(max(height - 42, 10) / -(-len(shown) // columns), 80)
    down, across = np.divmod(np.arange(len(shown)), columns)
    x, y, gap = left + across * dx, top + 22 + down * dy, min(5, dx / 8)
    cards = np.column_stack([x, y, x + dx - gap, y + dy - gap])
    packed = model.best_sack(frame.state)[shown]
    share = model.sacks(frame.state.population)[:, shown].mean(axis=0)
    bars = np.column_stack([x + 2, y + dy - gap - 7, x + 2 + share * (dx - gap - 4), y + dy - gap - 2])
    which = "Items" if len(shown) == model.m else f"{len(shown)} of {model.m:,} items"
    popular = "share of sacks that pack it" if width >= 280 else "how often packed"
    radius = 4 if len(shown) <= 60 else 0
    marks: list[Mark] = [
        Text(left, top + 1, f"{which}, by value / weight, best first", (0, 0), colour="muted", room=width),
        Boxes(cards[~packed], fill=0.12, width=1, radius=radius, colour="faint"),
        Boxes(cards[packed], fill=0.25, width=1.5, radius=radius, colour="accent"),
        Boxes(bars[share > 0], fill=0.9, width=0, colour=MATE),
        Text(left, top + height, "■ in the best sack", (0, 1), size=11, colour="accent"),
        Text(left + 112, top + height, f"▬ {popular}", (0, 1), size=11, colour=MATE, room=width - 112),
    ]
    if dx >= 30 and dy >= 26:
        names = model.names()
        if model.decodes:  # Its genes count through the list of items, which the shelf has sorted.
            names = [name if name == str(i) else f"{i}. {name}" for i, name in enumerate(names, 1)]
        for i, (x1, y1, x2, y2) in zip(shown.tolist(), cards.tolist(), strict=True):
            centre, middle, full = (x1 + x2) / 2, (y1 + y2 - 6) / 2, dx >= 52 and dy >= 44
            marks.append(Text(centre, middle - 8 * full, names[i], size=11, bold=full, room=dx - 8))
            if full and not frame.hurried:
                amounts = f"{num(model.values[i], 3)} / {num(model.weights[i], 3)}"
                marks.append(Text(centre, middle + 8, amounts, size=11, colour="muted", room=dx - 6))
    return marks, cards, shown


def items(frame: SackFrame) -> Figure:
    """Where items are painted, moved and erased."""
    model = frame.model
    # Weight and value have different units, so the axes do not share a scale.
    across, up = (padded(0, 1.08 * most, 0.03) for most in model.data.extent[1, :2].tolist())
    plane, packed = (
        Plane(model.data, frame.size, frame.window or (across, up), None, False),
        model.best_sack(frame.state),
    )
    xy, packed, size = model.data.X[plane.drawn], packed[plane.drawn], 12 if model.m <= 60 else 8
    marks: list[Mark] = [
        Points(xy[packed], size=size, colour="accent", label="in the best sack"),
        Points(xy[~packed], size=size - 1, hollow=True, colour="muted", label="left out"),
    ]
    if model.m <= 60:
        apart = (xy - xy[:, None]) / np.ptp(plane.window, axis=1) * frame.size
        in_the_way = ((apart[..., 0] > 0) & (apart[..., 0] < 50) & (np.abs(apart[..., 1]) < 10)).any(axis=1)
        marks += [
            Text(x, y, name, (0, 0.5), (9, 0), size=11, colour="muted", room=80)
            for (x, y), name, hidden in zip(xy.tolist(), model.names(), in_the_way, strict=True)
            if not hidden
        ]

    def probe(x: float, y: float) -> str:
        item = int(np.hypot(*((model.data.X - (x, y)) / np.ptp(plane.window, axis=1)).T).argmin())
        return f"nearest item: {model.names()[item]}"

    return plane.figure(marks, probe=probe)


def child(frame: SackFrame) -> Diagram:
    return lineage.child_panel(frame, partial(_stages, frame))


def _stages(frame: SackFrame, row: int, box: Box) -> list[Mark]:
    """Each stage is its genes above its sack, which lies on its side. What does not fit sticks out."""
    model, (left, top, width, height) = frame.model, box
    stages = lineage.family(frame, row, "repaired" if model.repairs else "")
    sacks = [None if stage.genes is None else model.sacks(stage.genes[None])[0] == 1 for stage in stages]
    heaviest = max(float(model.weights[sack].sum()) for sack in sacks if sack is not None)
    start, room, dy = left + 72, max(width - 72, 10), height / len(stages)
    unit = max(heaviest, 1.3 * model.capacity) / room or 1.0
    rim, cells = start + model.capacity / unit, min(max(0.36 * dy, 4), 18)
    colours: tuple[Colour, ...] = (OWN, MATE, "ink", MUTATED, REPAIRED)
    marks: list[Mark] = []
    for i, (stage, sack, colour) in enumerate(zip(stages, sacks, colours, strict=True)):
        y = top + i * dy
        if sack is None or stage.origins is None:
            marks.append(Text(left, y + dy / 2, stage.title, (0, 0.5), size=11, colour="faint"))
            continue
        high, low = y + cells + 4, y + min(dy - 4, 60)
        over = model.weights[sack].sum() > model.limit
        verdict = f"{num(model.values[sack].sum())}{' ✗' * bool(over)}"
        marks += [
            Text(left, y, stage.title, (0, 0), size=11, bold=True, colour=colour),
            Text(left, y + 13, f"f = {verdict}", (0, 0), size=11, colour="bad" if over else "muted", room=70),
            *lineage.strip(frame, stage, (start, y + 1, room, cells)),
        ]
        packed = np.flatnonzero(sack)
        ends = start + np.cumsum(model.weights[packed]) / unit
        boxes = np.column_stack([np.append(start, ends)[:-1], 0 * ends + high + 1, ends, 0 * ends + low - 1])
        origins = _inherited(packed, sacks, i) if model.decodes else stage.origins[packed]
        blocks = Boxes([], fill=0.5, width=1 if len(packed) <= 60 else 0)
        marks += [replace(blocks, corners=boxes[origins == c], colour=c) for c in np.unique(origins).tolist()]
        if over:
            marks.append(Boxes([(rim, high, ends[-1], low)], fill=0.35, colour="bad"))
        marks.append(
            Line([(rim, high - 1), (start - 1, high - 1), (start - 1, low + 1), (rim, low + 1)], colour=CANVAS)
        )
        marks.append(Segments([(rim, high - 1, rim, low + 1)], 1, True))
    return marks


def _inherited(packed: Ints, sacks: list[np.ndarray | None], stage: int) -> Ints:
    """A decoder's genes are not items, so an item takes the colour of a parent that also packs it."""
    origins = np.full(len(packed), MUTATED)
    for colour in (MATE,) if stage == 1 else (MATE, OWN):
        if (sack := sacks[colour]) is not None:
            origins[sack[packed]] = colour
    return origins


def variants(frame: SackFrame) -> Diagram | Message:
    model, (width, height) = frame.model, frame.diagram_size
    records = frame.later("variants", partial(compare, model))
    if records is None:
        return Message("Running every variant on these items…")
    at = min(frame.state.round, min(len(record.best) for record in records.values()) - 1)
    optimum = _optimum(frame)
    full = optimum or max(record.best[-1] for record in records.values()) or 1.0
    left, right, dy = 130, width - 50, min((height - 26) / len(records), 40)
    title = "best sack" if optimum is None else f"best sack, of {num(optimum, 7)}"
    marks: list[Mark] = [
        Text(8, 4, f"Generation {at}", (0, 0), size=11, bold=True),
        Text(left, 4, title, (0, 0), size=11, colour="muted"),
        Text(width - 8, 4, "valid", (1, 0), size=11, colour="muted"),
    ]
    handles = []
    for i, (name, record) in enumerate(records.items()):
        y, best, current = 22 + i * dy, float(record.best[at]), name == model.params.handling
        colour = REPAIRED if name.endswith("repair") else 4 if name == "decoder" else MATE
        bar = (left, y + 1.5, left + (right - left) * best / full, y + dy - 1.5)
        marks += [
            Text(8, y + dy / 2, name, (0, 0.5), size=11, bold=current, colour="focus" if current else "ink"),
            Boxes([bar], fill=0.4, width=0, colour=colour),
            Text(left + 4, y + dy / 2, num(best, 7) if best else "none that fits", (0, 0.5), size=11),
            Text(width - 8, y + dy / 2, f"{record.feasible[at]:.0%}", (1, 0.5), size=11),
        ]
        handles.append(Handle(0, 0, partial(_use, name), f"Click to watch {name}", (0, y, left, y + dy)))
    if optimum is not None:
        marks.append(Segments([(right, 20, right, 24 + len(records) * dy)], 1.5, True))
    return Diagram(marks, handles=handles)


def _use(handling: str, _x: float, _y: float) -> Change:
    return Change({"handling": handling})
