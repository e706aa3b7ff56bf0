"""Every term of each variable on one axis: the inputs with their grades, the outputs with what was concluded."""

import numpy as np

from cisim.algorithms.fuzzy.conclusions import Sets, Spikes, Votes
from cisim.algorithms.fuzzy.inference_story import amount, answer
from cisim.algorithms.fuzzy.stages import Stage
from cisim.algorithms.fuzzy.system import Variable
from cisim.core.explanation import num
from cisim.ui.plots.colours import Colour
from cisim.ui.plots.marks import Diagram, Mark, Points, Segments, Text
from cisim.ui.plots.membership import Cell, clipped
from cisim.ui.views import inference_parts as parts
from cisim.ui.views.inference_parts import InferenceFrame, in_focus, reached

LOWEST, HIGHEST, MOST_TERMS = 58, 320, 12
SIDE = 88  # Pixels left of an input's plot, for its name and value.


def in_hand(frame: InferenceFrame) -> Diagram:
    return input_sets(frame) if parts.stage_of(frame) <= Stage.FIRE else output_sets(frame)


def _pitch(frame: InferenceFrame, plots: int, lowest: float) -> float:
    return min(max((frame.diagram_size[1] - 2) / plots, lowest), HIGHEST)


def _terms(variable: Variable, cell: Cell, alpha: float = 1.0) -> list[Mark]:
    """The sets, each under its name."""
    marks: list[Mark] = []
    centres = []
    for k, term in enumerate(variable.terms[:MOST_TERMS]):
        x, mu = parts.trace(variable, term)
        marks += [cell.fill(x, mu, k, 0.1 * alpha), cell.curve(x, mu, k, alpha=alpha)]
        top = x[mu >= 0.9 * mu.max()]
        centres.append(cell.x((top[0] + top[-1]) / 2))
    return marks + _names([term.name for term in variable.terms], centres, cell)


def _names(names: list[str], centres: list[float], cell: Cell) -> list[Mark]:
    """Names above a cell, on two lines if one would cut them short."""
    size = 11 if cell.width < 450 else 13
    order = sorted(range(len(centres)), key=lambda k: centres[k])
    widths = [0.56 * size * len(names[k]) for k in order]
    wanted = [centres[k] for k in order]
    lines = 2 if sum(widths) + 8 * len(order) > cell.width and cell.bottom - cell.top > 50 else 1
    marks: list[Mark] = []
    for line in range(lines):
        ks, at, room = order[line::lines], wanted[line::lines], np.array(widths[line::lines]) + 6
        room = room * min(1, cell.width / max(room.sum(), 1))
        edge = cell.left
        for n, k in enumerate(ks):
            # As near to its set as the names before it, and the room for those after it, allow.
            start = min(max(at[n] - room[n] / 2, edge), cell.right - room[n:].sum())
            edge = start + room[n]
            y = cell.top - 2 - line * (size + 2)
            marks.append(Text(start + room[n] / 2, y, names[k], (0.5, 1), size=size, colour=k, room=room[n] + 4))
    return marks


def input_sets(frame: InferenceFrame) -> Diagram:
    model, width = frame.model, frame.diagram_size[0]
    pitch = _pitch(frame, len(model.x), LOWEST)
    marks: list[Mark] = []
    handles = []
    for i, (variable, value) in enumerate(zip(model.system.inputs, model.x, strict=True)):
        top, bottom = i * pitch + (34 if pitch > 100 else 18), (i + 1) * pitch - 15
        cell = Cell(SIDE, top, max(width - 12, SIDE + 20), bottom, variable.low, variable.high)
        x, middle = cell.x(value), (top + bottom) / 2
        colour: Colour = "focus" if in_focus(frame, Stage.FUZZIFY, i) else "ink"
        marks += [cell.axis(), *cell.ends(), *_terms(variable, cell), Segments([x, top, x, bottom], 1.5, colour=colour)]
        marks += [
            Text(8, middle, variable.name, (0, 1), bold=True, colour=colour, room=SIDE - 10),
            Text(8, middle, amount(variable, value), (0, 0), colour="muted", room=SIDE - 10),
            Points((x, bottom + 4), "t1", size=11, colour="accent"),
        ]
        if reached(frame, Stage.FUZZIFY, i):
            grades = [frame.state.grades[model.term_index[variable.name, term.name]] for term in variable.terms]
            holding = [k for k in np.argsort(grades)[::-1][:3].tolist() if grades[k] >= 0.005]
            for n, k in enumerate(holding):
                side, y = (1 if n % 2 == 0 else -1), cell.y(grades[k])
                label = Text(
                    x + 8 * side, y, num(grades[k], 2), (0.5 - side / 2, 0.5), size=11, bold=True, backdrop=True
                )
                marks += [label, Points((x, y), size=9, colour=k)]
        handles.append(parts.input_handle(model, i, cell))
    return Diagram(marks, handles=handles, height=pitch * len(model.x))


def output_sets(frame: InferenceFrame) -> Diagram:
    model, width = frame.model, frame.diagram_size[0]
    pitch = _pitch(frame, len(model.conclusions), 1.5 * LOWEST)
    marks: list[Mark] = []
    for o, output in enumerate(model.conclusions):
        top, bottom = o * pitch + (34 if pitch > 130 else 18), (o + 1) * pitch - (36 if pitch > 130 else 27)
        cell = parts.with_headroom(frame, o, parts.output_cell(output, 30, top, max(width - 14, 50), bottom))
        marks += [
            Segments([cell.left, cell.y(1), cell.right, cell.y(1)], colour="grid"),
            Text(cell.left - 6, cell.y(1), "1", (1, 0.5), size=10, colour="muted"),
            Text(cell.left - 6, bottom, "0", (1, 0.5), size=10, colour="muted"),
            cell.axis(),
            *_vocabulary(frame, o, cell),
            *_concluded(frame, o, cell),
        ]
        text: str = output.variable.name
        colour: Colour = "ink"
        if reached(frame, Stage.DEFUZZIFY, o):
            text, colour = f"{text} = {answer(model, frame.state, o)}", "focus" if frame.state.defined[o] else "bad"
            if frame.state.defined[o]:
                marks += parts.pointer(cell, frame.state.outputs[o], line=not isinstance(output, Votes))
        marks.append(Text(cell.middle, (o + 1) * pitch - 9, text, size=13, bold=True, colour=colour, room=cell.width))
    return Diagram(marks, height=pitch * len(model.conclusions))


def _vocabulary(frame: InferenceFrame, o: int, cell: Cell) -> list[Mark]:
    """The output's terms, before any rule has spoken."""
    output = frame.model.conclusions[o]
    variable = output.variable
    names = [term.name for term in variable.terms[:MOST_TERMS]]
    if isinstance(output, Votes):
        return _names(names, [cell.x(k) for k in range(len(names))], cell)
    if frame.model.system.kind == "mamdani":
        return [*cell.ends(), *_terms(variable, cell, 0.45 if reached(frame, Stage.IMPLY, o) else 1.0)]
    inputs = np.append(1, frame.model.x)
    at = [cell.x(inputs[: len(term.parameters)] @ term.parameters) for term in variable.terms[:MOST_TERMS]]
    guides = [Segments([x, cell.top, x, cell.bottom], dashed=True, colour=k) for k, x in enumerate(at)]
    return [*cell.ends(), *guides, *_names(names, at, cell)]


def _concluded(frame: InferenceFrame, o: int, cell: Cell) -> list[Mark]:
    output, state = frame.model.conclusions[o], frame.state
    if reached(frame, Stage.AGGREGATE, o):
        return parts.aggregate_marks(frame, o, cell)
    if not reached(frame, Stage.IMPLY, o):
        return []
    if isinstance(output, Spikes):
        return parts.spikes(frame, o, cell)
    marks: list[Mark] = []
    for k, r in parts.strongest(frame, o):
        code, w = output.terms[k], state.strengths[r]
        if isinstance(output, Sets):
            x, mu = parts.trace(output.variable, output.variable.terms[code])
            mu = output.clauses[k].modify(mu)
            x, mu = clipped(x, mu, w) if output.clip else (x, output.cut(w, mu))
            marks += [cell.fill(x, mu, code, 0.35), cell.curve(x, mu, code)]
        else:
            marks.append(parts.bar(cell, code, state.implied[o, r], 0.35))
    return marks
