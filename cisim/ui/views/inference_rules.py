"""One row of plots per rule: its conditions, its strength and its conclusions, which add up in the last row."""

from dataclasses import dataclass

import numpy as np

from cisim.algorithms.fuzzy.conclusions import Sets, Spikes, Votes
from cisim.algorithms.fuzzy.inference_story import amount, answer
from cisim.algorithms.fuzzy.stages import Stage
from cisim.aliases import Floats
from cisim.core.explanation import count, num, sub
from cisim.ui.plots.colours import Colour
from cisim.ui.plots.marks import Boxes, Diagram, Mark, Points, Segments, Table, Text
from cisim.ui.plots.membership import Cell, clipped
from cisim.ui.views import inference_parts as parts
from cisim.ui.views.inference_parts import InferenceFrame, in_focus, reached

MARGIN, NUMBERS, GAP, STRENGTH, HEADER = 6, 22, 14, 58, 26
NARROWEST, LOWEST, HIGHEST, MOST_ROWS = 72, 33, 150, 16

Span = tuple[float, float]


@dataclass(frozen=True)
class Layout:
    inputs: list[Span]
    strength: Span
    outputs: list[Span]
    rows: dict[int, Span]
    """The rules in sight."""
    foot: Span
    size: int
    """Of text."""

    @classmethod
    def of(cls, frame: InferenceFrame) -> "Layout":
        system, (width, height) = frame.model.system, frame.diagram_size
        room = width - 2 * MARGIN - NUMBERS - STRENGTH - GAP
        fit = max(2, int(room / NARROWEST))
        outputs = min(len(system.outputs), max(fit // 3, fit - len(system.inputs), 1))
        inputs = min(len(system.inputs), fit - outputs)
        unit = max(room / (inputs + 1.2 * outputs), 2 * GAP)
        widths = [unit] * inputs + [STRENGTH + GAP] + [1.2 * unit] * outputs
        edges = (MARGIN + NUMBERS + np.cumsum([0, *widths])).tolist()
        spans = [(edges[k], edges[k + 1] - GAP) for k in range(len(widths))]

        least_foot = min(max(0.25 * height, 62), 170)
        rules = _in_sight(frame, min(max(1, int((height - HEADER - least_foot) / LOWEST)), MOST_ROWS))
        pitch = min(max((height - HEADER - least_foot) / len(rules), LOWEST), HIGHEST)
        rows = {r: (HEADER + k * pitch, HEADER + (k + 1) * pitch) for k, r in enumerate(rules)}
        end = HEADER + len(rules) * pitch
        foot = (end, end + min(max(height - end, least_foot), 200))
        size = 14 if unit > 190 and pitch > 70 else 12 if unit > 100 and pitch > 50 else 11
        return cls(spans[:inputs], spans[inputs], spans[inputs + 1 :], rows, foot, size)


def _in_sight(frame: InferenceFrame, most: int) -> list[int]:
    """All rules if they fit; otherwise the page that is being fired, and after that the strongest."""
    strengths = frame.state.strengths
    if parts.stage_of(frame) > Stage.FIRE:
        return sorted(np.argsort(-strengths, kind="stable")[:most].tolist())
    first = max(0, min(max(frame.state.position - 2, 0) // most * most, len(strengths) - most))
    return list(range(len(strengths))[first : first + most])


def rule_rows(frame: InferenceFrame) -> Diagram:
    model, layout = frame.model, Layout.of(frame)
    marks = _backdrop(frame, layout)
    for r in layout.rows:
        marks += _conditions(frame, layout, r) + _strength(frame, layout, r)
        for o in range(len(layout.outputs)):
            marks += _conclusion(frame, layout, r, o)
    handles = []
    for i, (left, right) in enumerate(layout.inputs):
        variable = model.system.inputs[i]
        column = Cell(left, HEADER, right, layout.foot[0] + 16, variable.low, variable.high)
        marks += _slider(frame, layout, i, column)
        handles.append(parts.input_handle(model, i, column))
    for o in range(len(layout.outputs)):
        marks += _result(frame, layout, o)

    def probe(_x: float, y: float) -> str:
        return next((str(model.system.rules[r]) for r, (top, bottom) in layout.rows.items() if top <= y < bottom), "")

    return Diagram(marks + _footnote(frame, layout), handles=handles, probe=probe)


def _backdrop(frame: InferenceFrame, layout: Layout) -> list[Mark]:
    """The bands of the rows, the frame around what the sentence speaks of, and the headings."""
    system, edge = frame.model.system, layout.outputs[-1][1] + GAP / 2
    bands: list[tuple[float, ...]] = [(MARGIN, top + 1.5, edge, bottom - 1.5) for top, bottom in layout.rows.values()]
    marks: list[Mark] = [Boxes(bands, 0.45, 0, radius=6, colour="grid")]
    lit = [band for r, band in zip(layout.rows, bands, strict=True) if in_focus(frame, Stage.FIRE, r)]
    end, foot = layout.foot
    for i, (left, right) in enumerate(layout.inputs):
        if in_focus(frame, Stage.FUZZIFY, i):
            lit.append((left - 6, HEADER, right + 6, end))
    for o, (left, right) in enumerate(layout.outputs):
        if in_focus(frame, Stage.IMPLY, o):
            lit.append((left - 6, HEADER, right + 6, end))
        elif in_focus(frame, Stage.AGGREGATE, o) or in_focus(frame, Stage.DEFUZZIFY, o):
            lit.append((left - 6, end + 2, right + 6, foot - 3))
    if lit:
        marks.append(Boxes(lit, 0.04, 1.5, radius=6, colour="focus"))
    for word, variables, spans in (("IF", system.inputs, layout.inputs), ("THEN", system.outputs, layout.outputs)):
        for k, (left, right) in enumerate(spans):
            name = f"{word} {variables[k].name}" if k == 0 else variables[k].name
            marks.append(Text(left, HEADER / 2, name, (0, 0.5), size=layout.size + 1, bold=True, room=right - left + 8))
    marks.append(Text(sum(layout.strength) / 2, HEADER / 2, "strength", size=min(layout.size, 12), colour="muted"))
    return marks


def _plot_span(layout: Layout, r: int) -> Span:
    """The top and bottom of a row's plots, under their captions."""
    top, bottom = layout.rows[r]
    return (top + layout.size + 11, bottom - 7) if bottom - top > 50 else (top + layout.size + 5, bottom - 4)


def _caption(layout: Layout, r: int, cell: Cell, words: str, value: str, colour: Colour = "ink") -> list[Mark]:
    y = (layout.rows[r][0] + cell.top) / 2 + 1
    room = max(cell.width + 6 - 0.6 * layout.size * len(value), 10)
    marks: list[Mark] = [Text(cell.left, y, words, (0, 0.5), size=layout.size, colour=colour, room=room)]
    if value:
        marks.append(Text(cell.right + 3, y, value, (1, 0.5), size=layout.size, bold=True, colour=colour))
    return marks


def _brief(grade: float) -> str:
    return "≈ 0" if 0 < grade < 0.005 else num(round(grade, 2))


def _conditions(frame: InferenceFrame, layout: Layout, r: int) -> list[Mark]:
    model, rule, (top, bottom) = frame.model, frame.model.system.rules[r], _plot_span(layout, r)
    truths = model.truths(r, frame.state.grades)
    marks: list[Mark] = [Text(MARGIN + 10, sum(layout.rows[r]) / 2, str(r + 1), bold=True, colour="muted", size=11)]
    for i, (left, right) in enumerate(layout.inputs):
        variable, told = model.system.inputs[i], reached(frame, Stage.FUZZIFY, i)
        clauses = [(c, truth) for c, truth in zip(rule.when, truths, strict=True) if c.variable == variable.name]
        if not clauses:
            continue
        cell = Cell(left, top, right, bottom, variable.low, variable.high)
        at, names = cell.x(model.x[i]), [term.name for term in variable.terms]
        marks += [cell.axis(), Segments([at, top - 2, at, bottom + 3], 1.5)]
        for clause, truth in clauses:
            k = names.index(clause.term)
            x, mu = parts.trace(variable, variable.terms[k])
            mu = clause.modify(mu)
            marks += [cell.fill(x, mu, k, 0.1), cell.curve(x, mu, k)]
            if told:
                y = cell.y(truth)
                if truth > 0:
                    marks.append(cell.fill(*clipped(x, mu, truth), k, 0.45))
                marks.append(Points((at, y), size=8))
        words = f" {rule.join} ".join(clause.words for clause, _ in clauses)
        grades = ", ".join(_brief(truth) for _, truth in clauses) if told else ""
        if grades and bottom - top > 26:  # A tall plot holds its own grade, which leaves the caption to the term.
            marks.append(_in_corner(cell, x, mu, at, grades, layout.size))
            grades = ""
        marks += _caption(layout, r, cell, words, grades)
    return marks


def _in_corner(cell: Cell, x: Floats, mu: Floats, at: float, text: str, size: int) -> Text:
    """Text in whichever top corner is clearer of the set, and of the input's line at the pixel `at`."""
    pixels, reach = cell.xy(x, mu)[:, 0], 0.6 * size * len(text) + 5
    left = mu[pixels < cell.left + reach].max() + 0.5 * (at < cell.left + reach)
    right = mu[pixels > cell.right - reach].max() + 0.5 * (at > cell.right - reach)
    edge, anchor = (cell.left, 0) if left + 0.1 < right else (cell.right, 1)
    return Text(edge, cell.top + 2, text, (anchor, 0), size=size, bold=True)


def _strength(frame: InferenceFrame, layout: Layout, r: int) -> list[Mark]:
    rule, w = frame.model.system.rules[r], frame.state.strengths[r]
    (left, right), (top, bottom) = layout.strength, layout.rows[r]
    middle, centre, roomy = (left + right) / 2, (top + bottom) / 2, bottom - top > 50
    how = [rule.join.upper()] * (len(rule.when) > 1) + [f"×{num(rule.weight, 2)}"] * (rule.weight != 1)
    fired = reached(frame, Stage.FIRE, r)
    colour: Colour = "focus" if in_focus(frame, Stage.FIRE, r) else "ink" if w > 0 else "muted"
    value = _brief(w) if fired else f"w{sub(r + 1)}"
    marks: list[Mark] = [
        Text(middle, centre - (16 if roomy else 7), " ".join(how), size=10, colour="muted"),
        Text(middle, centre + (0 if roomy else 6), value, size=layout.size + 2 * roomy, bold=fired, colour=colour),
    ]
    if roomy:
        marks.append(Boxes([left + 4, centre + 12, right - 4, centre + 17], 0.4, 0, radius=2, colour="faint"))
        if w > 0:
            end = left + 4 + w * (right - left - 8)
            marks.append(Boxes([left + 4, centre + 12, end, centre + 17], 1, 0, radius=2, colour="accent"))
    return marks


def _conclusion(frame: InferenceFrame, layout: Layout, r: int, o: int) -> list[Mark]:
    output, state = frame.model.conclusions[o], frame.state
    if r not in output.rules:
        return []
    k, (left, right), (top, bottom) = int(np.searchsorted(output.rules, r)), layout.outputs[o], _plot_span(layout, r)
    cell, clause, code = parts.output_cell(output, left, top, right, bottom), output.clauses[k], output.terms[k]
    w, implied, words = state.strengths[r], state.implied[o, r], clause.words
    acts = w > 0 and reached(frame, Stage.IMPLY, o)
    idle = w == 0 and reached(frame, Stage.FIRE, r)
    marks: list[Mark] = [cell.axis()]
    if frame.model.system.kind == "mamdani":
        x, mu = parts.trace(output.variable, output.variable.terms[code])
        mu = clause.modify(mu)
        marks += [cell.fill(x, mu, code, 0.1), cell.curve(x, mu, code, alpha=0.4 if idle else 1)]
        if acts and isinstance(output, Sets):
            marks.append(cell.fill(*(clipped(x, mu, w) if output.clip else (x, output.cut(w, mu))), code, 0.75))
    if isinstance(output, Votes):
        words += f" ×{num(output.grades[k], 2)}"
        marks += [parts.bar(cell, code, output.grades[k], 0.1), *([parts.bar(cell, code, implied, 0.7)] * int(acts))]
    elif isinstance(output, Spikes):
        at = cell.x(output.coefficients[k, 0] + output.coefficients[k, 1:] @ frame.model.x)
        marks.append(Segments([at, top, at, bottom], 1.5, dashed=True, colour=code))
        if acts:
            marks += parts.spike(cell, implied, w, code)
    if w > 0:
        marks.append(Segments([left - 5, cell.y(w), right, cell.y(w)], dashed=True, colour="muted"))
    value = "" if not acts or isinstance(output, Sets) else num(implied, 3)
    return marks + _caption(layout, r, cell, words, value, "muted" if idle else "ink")


def _slider(frame: InferenceFrame, layout: Layout, i: int, column: Cell) -> list[Mark]:
    variable, value = frame.model.system.inputs[i], frame.model.x[i]
    x, y = column.x(value), column.bottom
    return [
        Segments([x, HEADER + layout.size + 9, x, y], alpha=0.22),
        Segments([column.left, y, column.right, y], 4, colour="faint"),
        Segments([column.left, y, x, y], 4, colour="accent"),
        Points((x, y), size=16, colour="accent"),
        *column.ends(8),
        Text(column.middle, y + 19, amount(variable, value), size=layout.size + 1, bold=True),
    ]


def _result(frame: InferenceFrame, layout: Layout, o: int) -> list[Mark]:
    model, state, (left, right), (top, bottom) = frame.model, frame.state, layout.outputs[o], layout.foot
    output = model.conclusions[o]
    cell = parts.with_headroom(frame, o, parts.output_cell(output, left, top + 10, right, bottom - 32))
    marks: list[Mark] = [cell.axis(), *([] if isinstance(output, Votes) else cell.ends())]
    if o == 0:
        marks.append(Text(left - GAP + 2, cell.bottom - 8, "all rules", (1, 0.5), size=11, colour="muted"))
    if reached(frame, Stage.AGGREGATE, o):
        marks += parts.aggregate_marks(frame, o, cell)
    else:
        marks.append(Boxes([left, cell.top, right, cell.bottom], 0, 1, dashed=True, colour="faint"))
    text = "?"
    if reached(frame, Stage.DEFUZZIFY, o):
        text = answer(model, state, o)
        if state.defined[o]:
            marks += parts.pointer(cell, state.outputs[o], line=not isinstance(output, Votes))
    colour: Colour = "muted" if text == "?" else "focus" if state.defined[o] else "bad"
    return [
        *marks,
        Text(cell.middle, bottom - 13, text, size=layout.size + 2, bold=True, colour=colour, room=cell.width),
    ]


def _footnote(frame: InferenceFrame, layout: Layout) -> list[Mark]:
    system = frame.model.system
    left_out = [
        count(len(whole) - len(shown), f"more {noun}")
        for noun, whole, shown in (
            ("rule", system.rules, layout.rows),
            ("input", system.inputs, layout.inputs),
            ("output", system.outputs, layout.outputs),
        )
        if len(whole) > len(shown)
    ]
    text = f"Not in sight: {', '.join(left_out)}." if left_out else "Drag an input, on its slider or in any row."
    room = layout.strength[1] - MARGIN - NUMBERS
    return [Text(MARGIN + NUMBERS, layout.foot[1] - 3, text, (0, 1), size=11, colour="muted", room=room)]


def rule_table(frame: InferenceFrame) -> Table:
    rules, shown = frame.model.system.rules, _in_sight(frame, 300)
    rows = []
    for r in shown:
        factors = (("weight", rules[r].weight), ("grade", rules[r].grade))
        words = str(rules[r]) + "".join(f" ({name} {num(value)})" for name, value in factors if value != 1)
        rows.append([str(r + 1), num(frame.state.strengths[r], 3) if reached(frame, Stage.FIRE, r) else "", words])
    return Table(["#", "w", "Rule"], rows, [k for k, r in enumerate(shown) if in_focus(frame, Stage.FIRE, r)])
