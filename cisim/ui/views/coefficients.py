"""What the views of linear and logistic regression share: their coefficients as bars, and setting them by hand."""

import numpy as np

from cisim.aliases import Floats
from cisim.core.experiment import Change
from cisim.core.explanation import num
from cisim.ui.plots.colours import Colour
from cisim.ui.plots.marks import Boxes, Diagram, Mark, Segments, Text
from cisim.ui.view import AnyFrame

MOST_BARS = 60


def move_to(frame: AnyFrame, w: Floats, label: str) -> Change:
    """Before the first step this sets the start; later the run goes on from `w`, which is scaled."""
    if frame.state.position == 0:
        return Change({"theta": [float(f"{c:.12g}") for c in frame.model.design.to_raw(w).ravel()]}, label=label)
    return Change(state=lambda model, state: model.set_weights(state, w.copy()), label=label)


def coefficients(frame: AnyFrame) -> Diagram:
    """A bar per term, of its scaled coefficient so that terms can be compared, beside θ in the data's units."""
    model, width = frame.model, frame.diagram_size[0]
    w = np.atleast_2d(frame.shown.w)
    theta, names = model.design.to_raw(w), model.design.names(model.data.features)
    cells = [(k, j) for k in range(min(len(w), MOST_BARS)) for j in range(min(model.size, MOST_BARS))][:MOST_BARS]
    row = float(np.clip((frame.diagram_size[1] - 34) / len(cells), 18, 34))
    middle, reach, largest = 0.56 * width, 0.18 * width, np.abs(w).max() or 1.0
    bottom = 28 + row * len(cells)
    marks: list[Mark] = [
        Text(10, 13, "term", (0, 0.5), colour="muted"),
        Text(middle, 13, "scaled θ" if model.design.scaled else "θ", colour="muted"),
        Text(width - 16, 13, "θ, data's units", (1, 0.5), colour="muted"),
        Segments([middle, 26, middle, bottom], colour="faint"),
    ]
    for i, (k, j) in enumerate(cells):
        y, name = 28 + (i + 0.5) * row, names[j]
        colour: Colour = "plus" if w[k, j] > 0 else "minus"
        if len(w) > 1:
            name, colour = f"{model.data.classes[model.present[k]]}: {name}", int(model.present[k])
        elif model.classifies:  # The class that a larger term speaks for.
            colour = int(model.present[int(w[k, j] > 0)])
        bar = [middle, y - 0.3 * row, middle + reach * w[k, j] / largest, y + 0.3 * row]
        marks += [
            Text(10, y, name, (0, 0.5), room=middle - reach - 14),
            Boxes(bar, 0.85, 0, colour=colour),
            Text(width - 16, y, num(theta[k, j], 5), (1, 0.5)),
        ]
    if len(cells) < w.size:
        marks.append(Text(10, bottom + 10, f"and {w.size - len(cells):,} more", (0, 0.5), colour="muted"))
        bottom += 20
    return Diagram(marks, height=bottom + 4)
