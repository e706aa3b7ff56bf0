"""Hopfield networks that are small enough to see whole: every wire, and every state."""

from collections.abc import Callable

import numpy as np

from cisim.algorithms.memories.hopfield import Hopfield, HopfieldState
from cisim.algorithms.memories.patterns import threshold
from cisim.aliases import Floats
from cisim.core.experiment import Change
from cisim.core.explanation import num, sub
from cisim.ui.plots.colours import Colour
from cisim.ui.plots.marks import Boxes, Diagram, Handle, Mark, Segments, Text
from cisim.ui.view import Frame

MOST_IN_RING, MOST_IN_MAP = 8, 5

HopfieldFrame = Frame[Hopfield, HopfieldState]


def _starting(o: Floats) -> Callable[[float, float], Change]:
    return lambda _x, _y: Change({"start": o.tolist()}, label="Changed the start")


def network(frame: HopfieldFrame) -> Diagram:
    model, shown, (width, height) = frame.model, frame.shown, frame.diagram_size
    W, radius, focus = model.W, min(30, height / 12), None if model.together else frame.phase.focus
    angles = np.pi * (1 + (model.n > 2) / model.n + 2 * np.arange(model.n) / model.n)
    outward = np.column_stack([np.cos(angles), np.sin(angles)])
    xy = (width / 2, height / 2 - 10) + outward * (0.33 * width, height / 2 - radius - 44)
    symmetric = bool((W == W.T).all())
    marks: list[Mark] = []
    labels: list[Mark] = []
    for i, j in np.argwhere(np.tril(W, -1) if symmetric else W - np.diag(W.diagonal())).tolist():
        along = (xy[i] - xy[j]) / max(np.hypot(*(xy[i] - xy[j])), 1)
        aside = 0 if symmetric else 0.4 * radius * np.array([-along[1], along[0]])
        tail, tip = xy[j] + radius * along + aside, xy[i] - radius * along + aside
        lit = focus in (None, i) or (symmetric and focus == j)
        sign: Colour = "plus" if W[i, j] > 0 else "minus"
        thickness = 1 + 3 * abs(W[i, j]) / np.abs(W).max()
        marks.append(Segments([*tail, *tip], thickness, arrow=not symmetric, colour=sign, alpha=1 if lit else 0.25))
        if model.n <= 5 or (lit and focus is not None):
            spot = tail + (0.5 if model.n < 4 else 0.62) * (tip - tail)
            labels.append(Text(spot[0], spot[1], num(W[i, j], 3), size=14, bold=True, backdrop=True, colour=sign))
    handles = []
    for i, (x, y) in enumerate(xy.tolist()):
        box, on = (x - radius, y - radius, x + radius, y + radius), shown.o[i] > 0
        caption = f"o{sub(i + 1)}:  net = {num(shown.net[i], 3)}" + f",  self {num(W[i, i], 3)}" * bool(W[i, i])
        below = 1 if outward[i, 1] > 0.01 else -1
        labels += [
            Boxes(box, 1, 0, radius=radius, colour="accent" if on else "grid"),
            Boxes(box, 0, 4 if i == focus else 1, radius=radius, colour="focus" if i == focus else "faint"),
            Text(
                x,
                y,
                "+1" if on else num(shown.o[i]),
                size=max(10, int(0.7 * radius)),
                bold=True,
                colour="paper" if on else "ink",
            ),
            Text(
                x, y + below * (radius + 13), caption, size=13, backdrop=True, colour="focus" if i == focus else "ink"
            ),
        ]
        flipped = model.first.copy()
        flipped[i] = -1 if flipped[i] > 0 else 1
        handles.append(Handle(x, y, _starting(flipped), f"Click to start this unit at {num(flipped[i])}", box))
    hint = Text(width / 2, height - 12, "Click a unit to flip its value at the start.", colour="muted")
    return Diagram([*marks, *labels, hint], handles=handles)


def states(frame: HopfieldFrame) -> Diagram:
    """Every state, higher for more energy, with an arrow for each update that changes it."""
    model, (width, height), n = frame.model, frame.diagram_size, frame.model.n
    bits = 1 << np.arange(n)[::-1]
    every = np.where(np.arange(2**n)[:, None] & bits, 1.0, -1.0)
    nets = model.nets(every)
    goals = (threshold(nets, every) > 0) @ bits
    scale = np.abs(model.W).max() or 1.0
    levels, level = np.unique(np.round(-(every * nets).sum(axis=1) / 2 / scale, 9), return_inverse=True)
    crowd, rank = np.bincount(level), np.array([np.sum(level[:k] == level[k]) for k in range(2**n)])
    rows = 18 + (height - 58) * (1 - (level / (len(levels) - 1) if len(levels) > 1 else level + 1))
    xy = np.column_stack([52 + (width - 60) * (rank + 0.5) / crowd[level], rows])
    if len(levels) == 1:  # In one row the arrows would hide each other.
        turn = 2 * np.pi * (np.arange(2**n) ^ (np.arange(2**n) >> 1)) / 2**n
        xy = (width / 2, height / 2 - 10) + np.column_stack([np.cos(turn), np.sin(turn)]) * (0.3 * width, 0.32 * height)
    half = np.array([min(6 * n + 4, (width - 60) / crowd.max() / 2 - 1) if len(levels) > 1 else 6 * n + 4, 9])
    moves = [
        (k, end)
        for k, goal in enumerate(goals.tolist())
        for end in ([goal] if model.together else [k ^ bit for bit in bits.tolist() if (k ^ goal) & bit])
        if end != k
    ]
    here = int((frame.shown.o > 0) @ bits) if frame.shown.o.all() else -1
    marks: list[Mark] = []
    for k, end in sorted(moves, key=lambda move: move[0] == here):
        along = xy[end] - xy[k]
        clear = along / max(np.max(np.abs(along) / (half + 3)), 2)
        ends = [*(xy[k] + clear), *(xy[end] - clear)]
        marks.append(Segments(ends, 2 if k == here else 1, arrow=True, colour="focus" if k == here else "faint"))
    handles = []
    for k, (x, y) in enumerate(xy.tolist()):
        box, fixed = (x - half[0], y - half[1], x + half[0], y + half[1]), goals[k] == k
        text = "".join("+" if value > 0 else "−" for value in every[k])
        marks += [
            Boxes(box, 1, 0, radius=4, colour="good" if fixed else "grid"),
            Text(x, y, text, size=int(np.clip(2.6 * half[0] / n, 7, 14)), colour="paper" if fixed else "ink"),
        ]
        if k == here:
            marks.append(Boxes(box, 0, 2.5, radius=4, colour="focus"))
        if rank[k] == 0 and (len(levels) - 1) * 14 < height - 86:
            marks.append(Text(6, rows[k], f"E = {num(levels[level[k]] * scale, 3)}", (0, 0.5), size=11, colour="muted"))
        handles.append(Handle(x, y, _starting(every[k]), f"Click to start from {text}", box))
    marks.append(
        Text(
            width / 2,
            height - 12,
            "Green states are fixed points. Click any state to start there.",
            size=11,
            colour="muted",
        )
    )
    return Diagram(marks, handles=handles)
