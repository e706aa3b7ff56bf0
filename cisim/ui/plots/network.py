"""A layered network as a diagram: signed weights, each neuron's own small map, and one sample's values and δs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cisim.aliases import Floats, Ints
from cisim.core.explanation import num, vec
from cisim.ui.plots.colours import Colour
from cisim.ui.plots.maps import signed, tinted
from cisim.ui.plots.marks import Boxes, Diagram, Image, Line, Mark, Points, Segments, Text

HEADER, FOOTER = 22, 18
SMALLEST_ROW, MOST_ROWS = 22, 12
STRENGTHS = 5
"""Weights are drawn in this many widths, since one mark per weight would be slow to paint."""


@dataclass(frozen=True)
class Layer:
    title: str
    size: int
    weights: Floats | None = None
    """(size, 1 + size of the layer before), bias first. None for the inputs."""
    maps: Floats | None = None
    """Each neuron's output over a plane (size, rows, columns), bottom row first, or along a line (size, points)."""
    names: Sequence[str] = ()
    """Shown beside the inputs and the outputs."""
    colours: Sequence[int] = ()
    """The class that each neuron stands for. Without them, maps are coloured by sign."""
    values: Floats | None = None
    deltas: Floats | None = None


@dataclass(frozen=True)
class Spotlight:
    """A lit layer, and the neuron in it that is being explained."""

    layer: int
    neuron: int
    backward: bool = False
    """Light the weights that leave the neuron, in place of those that enter it."""
    source: int | None = None
    """Light only the weight from this neuron of the layer before."""


def network_diagram(layers: Sequence[Layer], size: tuple[int, int], spot: Spotlight | None, note: str = "") -> Diagram:
    drawing = _Drawing(layers, size, spot)
    marks = [*drawing.band(), *drawing.edges()]
    for index in range(len(layers)):
        marks += drawing.neurons(index)
    for index in range(len(layers)):
        marks += drawing.labels(index)
    return Diagram([*marks, *drawing.weight_labels(), *drawing.key(note)], probe=drawing.probe)


def short(value: float) -> str:
    """A number in five characters or so."""
    if value == 0 or not 0.095 <= abs(value) < 10:
        return num(value, 1 if abs(value) < 0.001 or abs(value) >= 1e5 else 2).replace("e−", "e-")
    return f"{value:.2f}".replace("-", "−")


class _Drawing:
    def __init__(self, layers: Sequence[Layer], size: tuple[int, int], spot: Spotlight | None) -> None:
        self.layers, self.spot = layers, spot
        self.width, self.height = size
        room = max(self.height - HEADER - FOOTER, 2 * SMALLEST_ROW)
        fit = min(room // SMALLEST_ROW, MOST_ROWS)
        self.shown = [self._chosen(index, fit) for index in range(len(layers))]
        slots = [len(shown) + (len(shown) < layer.size) for shown, layer in zip(self.shown, layers, strict=True)]
        row = room / max(slots)
        self.side = float(np.clip(min(0.86 * row, 0.31 * self.width / len(layers)), 6, 64))
        longest = max(map(len, [*layers[0].names[:MOST_ROWS], *layers[-1].names[:MOST_ROWS]]), default=0)
        self.margin = self.side / 2 + max(54, min(6 * longest + 10, 0.6 * self.width / len(layers), 110))
        self.x = np.linspace(self.margin, self.width - self.margin, len(layers))
        self.gap = self.x[1] - self.x[0] - self.side
        self.y = []
        for shown, used in zip(self.shown, slots, strict=True):
            spacing = min(room / used, max(row, 2.2 * self.side))
            self.y.append(HEADER + room / 2 + (np.arange(len(shown)) - (used - 1) / 2) * spacing)
        self.font = 12 if self.side > 40 else 10

    def _chosen(self, index: int, fit: int) -> Ints:
        """The first neurons of a layer, with the last place given to a lit one from further down."""
        size, spot = self.layers[index].size, self.spot
        shown = np.arange(size if size <= fit else fit - 1)
        if spot is not None:
            lit = {spot.layer: spot.neuron, spot.layer - 1: spot.source}.get(index)
            shown[-1] = max(shown[-1], lit or 0)
        return shown

    def _links(self, index: int) -> tuple[Floats, Floats]:
        """The ends (neurons, sources, 4) and the weights (neurons, sources) of the drawn links into a layer."""
        matrix = self.layers[index].weights
        assert matrix is not None
        weights = matrix[np.ix_(self.shown[index], self.shown[index - 1] + 1)]
        ends = np.empty((*weights.shape, 4))
        ends[..., 0], ends[..., 1] = self.x[index - 1] + self.side / 2, self.y[index - 1]
        ends[..., 2], ends[..., 3] = self.x[index] - self.side / 2, self.y[index][:, None]
        return ends, weights

    def _lit(self, index: int) -> np.ndarray:
        """Which of the drawn links into a layer are being explained."""
        spot, neurons, sources = self.spot, self.shown[index], self.shown[index - 1]
        if spot is None or index != spot.layer + spot.backward:
            return np.zeros((len(neurons), len(sources)), bool)
        if spot.backward:
            return np.outer(neurons >= 0, sources == spot.neuron)
        return np.outer(neurons == spot.neuron, sources >= 0 if spot.source is None else sources == spot.source)

    def band(self) -> list[Mark]:
        if self.spot is None:
            return []
        x, half = self.x[self.spot.layer], self.side / 2 + 6
        return [Boxes([x - half, HEADER - 3, x + half, self.height - FOOTER + 1], 0.13, 0, radius=6, colour="focus")]

    def edges(self) -> list[Mark]:
        after_inputs = range(1, len(self.layers))
        links = [self._links(index) for index in after_inputs]
        ends = np.concatenate([ends.reshape(-1, 4) for ends, _ in links])
        weights = np.concatenate([weights.ravel() for _, weights in links])
        lit = np.concatenate([self._lit(index).ravel() for index in after_inputs])
        # The floor on the scale lets young weights be seen to grow.
        strength = np.minimum(STRENGTHS * np.abs(weights) / max(np.abs(weights).max(), 1.5), STRENGTHS - 1).astype(int)
        kinds = (lit * STRENGTHS + strength) * 2 + (weights < 0)
        marks: list[Mark] = []
        for kind in np.unique(kinds).tolist():
            bright, level = divmod(kind // 2, STRENGTHS)
            alpha = 1.0 if bright else (0.35 + 0.13 * level) * (0.4 if lit.any() and len(lit) > 20 else 1)
            width = (1 + bright * 0.6 + level * 0.65) if self.side > 20 or bright else 1 + 0.3 * level
            marks.append(Segments(ends[kinds == kind], width, colour="minus" if kind % 2 else "plus", alpha=alpha))
        return marks

    def neurons(self, index: int) -> list[Mark]:
        layer, shown, x, y, half = self.layers[index], self.shown[index], self.x[index], self.y[index], self.side / 2
        boxes = np.column_stack([np.full(len(y), x - half), y - half, np.full(len(y), x + half), y + half])
        marks: list[Mark] = [Boxes(boxes, 1.0, 0, colour="paper")]
        if layer.maps is not None and layer.maps.ndim == 3:
            maps = layer.maps[shown]
            if layer.colours:
                rgba = tinted(np.array(layer.colours)[shown, None, None], 0.85 * maps)
            else:
                rgba = signed(maps, np.abs(maps).max(), 0.85)
            marks += [Image(image, ((a, c), (d, b))) for image, (a, b, c, d) in zip(rgba, boxes, strict=True)]
        elif layer.maps is not None:
            curves = layer.maps[shown]
            low, high = curves.min(axis=1, keepdims=True), curves.max(axis=1, keepdims=True)
            xy = np.full((len(shown), curves.shape[1] + 1, 2), np.nan)
            xy[:, :-1, 0] = np.linspace(x - half + 2, x + half - 2, curves.shape[1])
            xy[:, :-1, 1] = y[:, None] - 1.5 * half * (curves - (low + high) / 2) / np.maximum(high - low, 1e-9)
            marks.append(Line(xy.reshape(-1, 2), 1.6, colour="accent"))
        marks.append(Boxes(boxes, width=1, colour="muted"))
        if self.spot is not None and self.spot.layer == index:
            marks.append(Boxes(boxes[shown == self.spot.neuron], width=2.5, colour="focus"))
        if layer.weights is not None and self.side > 16:
            biases, corners = layer.weights[shown, 0], boxes[:, [0, 3]]
            sides: tuple[tuple[Colour, np.ndarray], ...] = (("plus", biases > 0), ("minus", biases < 0))
            marks += [Points(corners[which], size=self.font - 3, colour=colour) for colour, which in sides]
        return marks

    def _numbers(self, index: int, neuron: int) -> tuple[str, str]:
        """A neuron's output and δ. Where the layers are close, only those that the lit calculation uses."""
        layer, spot, inner = self.layers[index], self.spot, 0 < index < len(self.layers) - 1
        value = "" if layer.values is None else short(layer.values[neuron])
        delta = "" if layer.deltas is None else short(layer.deltas[neuron])
        if spot is None or self.gap >= 10 * self.font:
            return value, delta
        if spot.source is not None:
            used = not inner or (index, neuron) == (spot.layer - 1, spot.source)
            return value if used else "", delta if (index, neuron) == (spot.layer, spot.neuron) else ""
        if self.gap < 4 * self.font and index != spot.layer:
            return "" if inner else value, ""
        return "" if inner and self.layers[-1].deltas is not None else value, delta

    def labels(self, index: int) -> list[Mark]:
        layer, shown, x, half = self.layers[index], self.shown[index], self.x[index], self.side / 2
        lit, last = self.spot is not None and self.spot.layer == index, index == len(self.layers) - 1
        colour: Colour = "focus" if lit else "muted"
        room = min(self.gap + self.side - 4, 2 * self.margin) if index == 0 or last else self.gap + self.side - 4
        marks: list[Mark] = [Text(x, 10, layer.title, size=self.font + 1, bold=lit, colour=colour, room=room)]
        if len(shown) < layer.size:
            more = f"+{layer.size - len(shown)} more"
            marks.append(Text(x, self.y[index][-1] + half + 10, more, size=10, colour="muted", backdrop=True))
        outer, outwards = (x + half + 4, (0, 0.5)) if last else (x - half - 4, (1, 0.5))
        name_room, line = self.margin - half - 5, self.font + 2
        for neuron, y in zip(shown, self.y[index], strict=True):
            value, delta = self._numbers(index, neuron)
            if layer.names:
                spacing = self.y[index][1] - self.y[index][0] if len(shown) > 1 else np.inf
                texts: list[tuple[str, Colour]] = [(layer.names[neuron], "muted"), (value, "ink")]
                texts = [text for text in texts if text[0]]
                if value and spacing < 2 * line + 2:
                    name = layer.names[neuron]
                    texts = [(f"{name}: {value}" if last and len(name) <= 2 else value, "ink")]
                for k, (text, ink) in enumerate(texts):
                    at = y + (k - (len(texts) - 1) / 2) * (line - 1)
                    marks.append(Text(outer, at, text, outwards, size=self.font, colour=ink, room=name_room))
            elif value:
                marks.append(Text(x + half + 3, y, value, (0, 0.5), size=self.font, backdrop=True))
            if layer.weights is not None and self.side > 56:
                bias = f"b {num(layer.weights[neuron, 0], 3)}"
                marks.append(Text(x + 2, y + half - 10, bias, size=10, backdrop=True, room=self.side - 8))
            if delta:
                marks.append(Text(x - half - 4, y, delta, (1, 0.5), size=self.font, colour="focus", backdrop=True))
        return marks

    def weight_labels(self) -> list[Mark]:
        """Every weight of a small network, if there is room, and otherwise the one being updated."""
        marks: list[Mark] = []
        for index in range(1, len(self.layers)):
            ends, weights = self._links(index)
            single = self._lit(index) & (self.spot is not None and self.spot.source is not None)
            few = weights.size <= 6 and self.gap > 90
            for k, j in np.argwhere(single | few):
                slanting = few and abs(ends[k, j, 1] - ends[k, j, 3]) > 1  # Such links cross in the middle.
                x, y = ends[k, j, :2] + (0.3 if slanting else 0.5) * (ends[k, j, 2:] - ends[k, j, :2])
                if self.gap < 10 * self.font and not few:  # Clear of the output and the δ at the link's two ends
                    y = y if abs(ends[k, j, 1] - ends[k, j, 3]) > 30 else min(ends[k, j, 1], ends[k, j, 3]) - 14
                colour: Colour = "focus" if single[k, j] else "minus" if weights[k, j] < 0 else "plus"
                marks.append(Text(x, y, num(weights[k, j], 3), size=self.font, bold=True, colour=colour, backdrop=True))
        return marks

    def key(self, note: str) -> list[Mark]:
        entries: list[tuple[str, Colour]] = [("w > 0", "plus"), ("w < 0", "minus"), ("● bias", "muted")]
        if any(layer.values is not None for layer in self.layers):
            entries += [("output o", "ink"), ("δ", "focus")]
        y, marks = self.height - 8, []
        for x, (text, colour) in zip((8, 46, 84, 128, 180), entries, strict=False):
            marks.append(Text(x, y, text, (0, 0.5), size=11, colour=colour))
        return [*marks, Text(self.width - 8, y, note, (1, 0.5), size=11, colour="muted", room=max(self.width - 204, 1))]

    def probe(self, x: float, y: float) -> str:
        """A neuron's numbers, or the weight of the link under the cursor."""
        index = int(np.abs(self.x - x).argmin())
        slot = int(np.abs(self.y[index] - y).argmin())
        if max(abs(self.x[index] - x), abs(self.y[index][slot] - y)) <= self.side / 2 + 2:
            layer, neuron = self.layers[index], self.shown[index][slot]
            lines = [layer.names[neuron] if layer.names else f"Layer {index}, neuron {neuron + 1}"]
            if layer.weights is not None:
                lines += [f"b = {num(layer.weights[neuron, 0])}", f"w = {vec(layer.weights[neuron, 1:], 3)}"]
            known = (("o", layer.values), ("δ", layer.deltas))
            return "\n".join(lines + [f"{name} = {num(float(row[neuron]))}" for name, row in known if row is not None])
        index = int(np.searchsorted(self.x, x))
        if not 0 < index < len(self.layers):
            return ""
        ends, weights = self._links(index)
        along = (x - ends[0, 0, 0]) / max(self.gap, 1)
        distances = np.abs(ends[..., 1] + along * (ends[..., 3] - ends[..., 1]) - y)
        k, j = divmod(int(distances.argmin()), distances.shape[1])
        link = f"from {self.shown[index - 1][j] + 1} to {self.shown[index][k] + 1}"
        return f"w = {num(weights[k, j])}\n{link}" if distances[k, j] < 6 and 0 <= along <= 1 else ""
