"""The complex neuron: its sum among the sectors of the unit circle, its weights, and the regions that follow."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from cisim.algorithms.neurons import mvn_story as story
from cisim.algorithms.neurons.mvn import Mvn, MvnState, as_complex
from cisim.aliases import Floats
from cisim.core.experiment import Change
from cisim.core.explanation import num, sub
from cisim.ui.plots.charts import charts
from cisim.ui.plots.colours import shape_of
from cisim.ui.plots.marks import Area, Axis, Figure, Handle, Line, Mark, Points, Segments, Text, round_up
from cisim.ui.plots.plane import Plane
from cisim.ui.plots.scores import score_panels
from cisim.ui.view import Frame, Panels, View

MvnFrame = Frame[Mvn, MvnState]
MOST_SUMS, MOST_ARROWS, MOST_NAMED = 400, 8, 12
RIM = 1.65
"""Half the height of the main picture."""
CIRCLE = np.exp(1j * np.linspace(0, 2 * np.pi, 121))


class MvnView(View[Mvn]):
    speed = (20, "step")

    def main(self, model: Mvn) -> Panels:
        return {"Sectors": sectors}

    def upper(self, model: Mvn) -> Panels:
        return {"Regions": regions, **charts(model)}

    def lower(self, model: Mvn) -> Panels:
        return {"Weights": weights, **score_panels(model)}


def _xy(z: ArrayLike) -> Floats:
    numbers = np.ravel(np.asarray(z, complex))
    return np.column_stack([numbers.real, numbers.imag])


def _ends(tails: ArrayLike, tips: ArrayLike) -> Floats:
    return np.hstack([_xy(part) for part in np.broadcast_arrays(tails, tips)])


def _label(z: complex, text: str, away: complex, pixels: float = 16, size: int = 13) -> Text:
    """Text beside z, in the direction `away`."""
    shift = pixels * np.exp(1j * np.angle(away))
    return Text(z.real, z.imag, text, offset=(shift.real, -shift.imag), size=size, bold=True)


def _axes(frame: MvnFrame, half: float) -> tuple[Axis, Axis]:
    """One scale for both, so that the circle is round."""
    x, y = (half * side / min(frame.size) for side in frame.size)
    return Axis("real part", (-x, x)), Axis("imaginary part", (-y, y))


def _stepping(frame: MvnFrame) -> bool:
    return frame.before is not None and not frame.hurried and frame.phase.name != story.END_EPOCH


def sectors(frame: MvnFrame) -> Figure:
    model, k = frame.model, len(frame.model.roots)
    marks: list[Mark] = []
    for sector, root in enumerate(model.roots):
        code, fan = int(model.owners[sector]), root * np.exp(2j * np.pi / k * np.linspace(0, 1, 9))
        lit = _stepping(frame) and frame.phase.name != story.SUM and sector == frame.state.desired
        marks.append(Area(_xy([0, *20 * fan]), colour=code, alpha=0.26 if lit else 0.11))
        if k <= MOST_NAMED:
            # The picture is wide, so names move sideways, clear of the samples and of z; roots are named inside.
            x, y = _xy(fan[4])[0] * (1.42, 1.2)
            aside = (0 if abs(x) < 0.1 else np.copysign(38, x), -14 if y > 1.19 else 0)
            name = f"sector {sector}\nclass {model.data.classes[code]}"
            marks.append(Text(x, y, name, offset=aside, colour="muted", room=110))
            marks.append(_label(root, story.root_name(sector), -root * np.exp(-0.6j), 19, 14))
    marks += [
        Segments(_ends(0, 20 * model.roots), colour="faint"),
        Line(_xy(CIRCLE), 1.5, colour="muted"),
        Points(_xy(model.roots), size=8 if k <= 40 else 4),
        *_sums(frame),
    ]
    note = "Each sample lies at the angle of its sum z; only that angle counts."
    if _stepping(frame):
        step, shrink = _step(frame)
        marks += step
        note = note if shrink == 1 else f"The sum z and its terms are drawn at {num(shrink)} times their length."

    def probe(x: float, y: float) -> str:
        sector = int(model.sectors_of(np.array([complex(x, y)]))[0])
        return f"{story.written(complex(x, y), 2)}\nsector {sector}: class {model.data.classes[model.owners[sector]]}"

    return Figure(marks, *_axes(frame, RIM), note=note, probe=probe)


def _sums(frame: MvnFrame) -> list[Mark]:
    """The training samples, on the circle."""
    model = frame.model
    some = np.arange(len(model.train))
    if len(some) > MOST_SUMS:
        some = np.random.default_rng(0).integers(0, len(some), MOST_SUMS)
    xy = _xy(np.exp(1j * np.angle(model.circled[some] @ as_complex(frame.shown.w))))
    codes, size = model.data.codes[model.train[some]], 14 if len(some) <= 12 else 11 if len(some) <= 100 else 7
    return [
        Points(xy[codes == code], shape_of(code), size, colour=code, label=str(model.data.classes[code]) * (i < 8))
        for i, code in enumerate(model.present.tolist())
    ]


def _step(frame: MvnFrame) -> tuple[list[Mark], float]:
    """The sum, term by term, and its correction; and the factor by which they had to shrink to fit."""
    model, state = frame.model, frame.state
    assert frame.before is not None
    x, z = model.circled[state.sample], complex(*state.z)
    chain, after = np.cumsum(as_complex(frame.before.w) * x), complex(x @ as_complex(state.w))
    shrink = 1 / round_up(max(1, max(np.abs(chain).max(), abs(after)) / RIM))
    chain, z, after = shrink * chain, shrink * z, shrink * after
    marks: list[Mark] = []
    if frame.phase.name == story.SUM and len(chain) <= MOST_ARROWS:
        tails = np.append(0, chain[:-1])
        marks.append(Segments(_ends(tails, chain), 2, arrow=True, colour="accent", label="terms"))
        for j, (tail, tip) in enumerate(zip(tails, chain, strict=True)):
            if abs(tip - tail) > 0.15:
                name = f"w{sub(j)}x{sub(j)}" if j else "w₀"
                marks.append(_label((tail + tip) / 2, name, 1j * (tip - tail), size=12))
    marks += [
        Segments(_ends(0, z), 3, arrow=True, colour="focus", label="z"),
        _label(z, "z", z, 11, 15),
        Points(_xy(np.exp(1j * np.angle(after if frame.phase.applied else z))), size=24, hollow=True, colour="focus"),
    ]
    if frame.phase.name != story.SUM:
        o, d = model.roots[state.output], model.roots[state.desired]
        right = state.output == state.desired
        marks.append(Points(_xy(o), size=13, colour="good" if right else "bad", label="o = d" if right else "o"))
        if not right:
            marks += [
                Points(_xy(d), "s", 13, colour="good", label="d"),
                Segments(_ends(o, d), 1.5, dashed=True, arrow=True, label="d − o"),
            ]
    if frame.phase.name == story.UPDATE:
        marks += [
            Segments(_ends(z, after), 2.5, arrow=True, colour="accent", label="α·(d − o)"),
            Segments(_ends(0, after), 1.5, dashed=True, colour="focus"),
            _label(after, "new z", after, 24),
        ]
    return marks, shrink


def regions(frame: MvnFrame) -> Figure:
    model, plane = frame.model, Plane.of(frame)
    marks = [*plane.model_map(frame, 5), *plane.points(model.held_out)]
    if _stepping(frame):
        marks.append(plane.ring([model.train[frame.state.sample]]))
    return plane.figure(marks, probe=partial(_probe, frame, plane))


def _probe(frame: MvnFrame, plane: Plane, x: float, y: float) -> str:
    return f"{frame.model.data.target}: {frame.model.predict(frame.shown, plane.lift((x, y)))[0]}"


def weights(frame: MvnFrame) -> Figure:
    w = as_complex(frame.shown.w)[:MOST_ARROWS]
    marks: list[Mark] = [Line(_xy(CIRCLE), 1, colour="faint")]
    if _stepping(frame) and frame.before is not None:
        x = frame.model.circled[frame.state.sample, 1:MOST_ARROWS]
        marks.append(Points(_xy(x), size=8, colour="focus", label="inputs"))
        marks += [_label(value, f"x{sub(j)}", -value * np.exp(-0.8j), 14, 11) for j, value in enumerate(x, 1)]
        if frame.phase.name == story.UPDATE:
            old = as_complex(frame.before.w)[:MOST_ARROWS]
            marks.append(Segments(_ends(old, w), 1.5, dashed=True, colour="focus", label="Δw"))
    marks.append(Segments(_ends(0, w), 2, arrow=True, colour="accent", label="weights (drag them)"))
    marks += [Points(_xy(w), size=8, hollow=True), *(_label(value, f"w{sub(j)}", value) for j, value in enumerate(w))]
    handles = [
        Handle(value.real, value.imag, partial(_move, frame, j), story.written(value)) for j, value in enumerate(w)
    ]
    note = "" if len(w) == len(frame.shown.w) else f"The first {len(w)} of {len(frame.shown.w)} weights."
    return Figure(
        marks,
        *_axes(frame, 1.3 * 1.5 ** np.ceil(np.log(max(1, np.abs(w).max() / 1.1)) / np.log(1.5))),
        note=note,
        handles=handles,
    )


def _move(frame: MvnFrame, j: int, x: float, y: float) -> Change:
    w = frame.state.w.copy()
    w[j] = x, y
    if frame.state.position == 0:
        return Change({"weights": [[float(f"{part:.4g}") for part in row] for row in w]}, label="Moved a weight")
    return Change(state=lambda model, state: model.set_weights(state, w), label="Moved a weight")
