"""The paint tools: what a press or a drag on the plane does to the data."""

from collections.abc import Callable
from string import ascii_uppercase

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QButtonGroup, QWidget

from cisim.aliases import Floats
from cisim.core.experiment import Change
from cisim.data.dataset import Dataset, Label
from cisim.errors import Problem
from cisim.ui import widgets
from cisim.ui.painting import Mapping, MarkPainter
from cisim.ui.plots.colours import shape_of
from cisim.ui.plots.marks import Brush, Points

Stroke = Callable[[Floats, bool], Change | None]
"""Given the cursor's pixel, and whether this is the press itself."""

GRIP = 10
REACH = {"Move": 0, "Point": 0, "Brush": 26, "Erase": 18}
TIPS = {
    "Move": "Move: drag a point, a handle, or the plane itself",
    "Point": "Point: click to add one point of the chosen class",
    "Brush": "Brush: drag to spray points of the chosen class",
    "Erase": "Erase: drag over points to remove them",
}
MOST_OFFERED_CLASSES = 30


class DataTools(QWidget):
    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.data: Dataset | None = None
        self._labels: list[Label] = []
        self._spray = np.random.default_rng()
        self.classes = widgets.Choice(
            "Class to paint", "The class of the points that Point and Brush add", characters=9
        )
        self.classes.activated.connect(self._class_chosen)
        self.buttons = {name: widgets.tool(name, TIPS[name], lambda: None, name.lower()) for name in TIPS}
        group = QButtonGroup(self)
        for button in self.buttons.values():
            button.setCheckable(True)
            group.addButton(button)
        self.buttons["Move"].setChecked(True)
        clear = widgets.tool("Clear", "Remove every point", self._clear, "clear")
        self.setLayout(widgets.row(*self.buttons.values(), clear, self.classes, gap=2))

    @property
    def tool(self) -> str:
        return next(name for name, button in self.buttons.items() if button.isChecked())

    def show_data(self, data: Dataset | None, labelled: bool) -> None:
        self.setVisible(data is not None)
        self.data = data
        labels: list[Label] = []
        if data is not None and data.y is not None and labelled and len(data.classes) <= MOST_OFFERED_CLASSES:
            labels = [*data.classes, *_new_label(data)]
        self.classes.setVisible(bool(labels))
        if labels != self._labels and data is not None:
            self._labels, chosen = labels, self.classes.currentIndex()
            self.classes.clear()
            for code, name in enumerate(labels):
                self.classes.addItem(_swatch(code), str(name) if code < len(data.classes) else f"{name} (new)")
            self.classes.setCurrentIndex(chosen if 0 <= chosen < len(labels) else 0)

    def _class_chosen(self) -> None:
        if self.tool not in ("Point", "Brush"):
            self.buttons["Point"].setChecked(True)

    def _clear(self) -> None:
        self.edited.emit(Change(rows=lambda data: data.without(np.ones(len(data), bool)), label="Cleared the points"))
        self._class_chosen()

    def row_at(self, brush: Brush, mapping: Mapping, pixel: Floats) -> int | None:
        """The row whose marker is under the cursor."""
        if self.data is None or self.data.features != brush.features:
            return None
        if len(brush.drawn) == 0 or brush.drawn[-1] >= len(self.data):
            return None
        distances = np.hypot(*(mapping(brush.project(self.data, brush.drawn)) - pixel).T)
        return int(brush.drawn[distances.argmin()]) if distances.min() <= GRIP else None

    def stroke(self, brush: Brush, mapping: Mapping, pixel: Floats) -> Stroke | None:
        """What a press here begins. None if it has nothing to do with the data."""
        if self.data is None:
            return None
        if self.tool == "Erase":
            return lambda at, _pressed: _erase(brush, mapping, at)
        if self.tool == "Move":
            row = self.row_at(brush, mapping, pixel)
            if row is None:
                return None
            identity, inside = int(self.data.ids[row]), _inside(mapping.rect)
            return lambda at, pressed: None if pressed else _move(brush, identity, mapping.inverse(inside(at)))
        label = self._labels[self.classes.currentIndex()] if self._labels else None
        if self.tool == "Point":
            return lambda at, pressed: _add(brush, mapping.inverse(at), label) if pressed else None
        last = pixel.copy()

        def spray(at: Floats, pressed: bool) -> Change | None:
            if not pressed and (np.hypot(*(at - last)) < 9 or not mapping.rect.contains(*at)):
                return None
            last[:] = at
            dots = at + self._spray.normal(0, REACH["Brush"] / 2.2, (4 if pressed else 2, 2))
            return _add(brush, mapping.inverse(_inside(mapping.rect)(dots)), label)

        return spray


def _inside(rect: QRectF) -> Callable[[Floats], Floats]:
    return lambda pixels: np.clip(pixels, (rect.left(), rect.top()), (rect.right(), rect.bottom()))


def _change(brush: Brush, edit: Callable[[Dataset], Dataset], label: str) -> Change:
    return Change(rows=lambda data: edit(data) if data.features == brush.features else data, label=label)


def _add(brush: Brush, xy: Floats, label: Label | None) -> Change:
    def add(data: Dataset) -> Dataset:
        X, plotted = brush.place(xy, None)
        if data.y is None or plotted is not None:
            return data.with_rows(X, plotted)
        if label is None and data.names_rows:
            return data.with_rows(X, data.unused_names(len(X)))
        if label is not None:
            return data.with_rows(X, [label] * len(X))
        if len(data) == 0 and data.has_classes:
            return data.with_rows(X, data.classes[:1] * len(X))
        if len(data) == 0:
            raise Problem("There is no point to take a target value from. Add a row in the Data table.")
        # The plane has no axis or chooser for this target, so a new point takes its nearest neighbour's.
        there = brush.project(data)
        return data.with_rows(X, data.y[[np.hypot(*(there - point).T).argmin() for point in xy]])

    return _change(brush, add, "Added points")


def _move(brush: Brush, identity: int, xy: Floats) -> Change:
    def move(data: Dataset) -> Dataset:
        row, X = data.ids == identity, data.X.copy()
        if not row.any():
            return data
        X[row], plotted = brush.place(xy, X[row])
        if plotted is None or data.y is None:
            return data.replaced(X=X)
        return data.replaced(X=X, y=np.where(row, plotted, data.y))

    return _change(brush, move, "Moved a point")


def _erase(brush: Brush, mapping: Mapping, pixel: Floats) -> Change:
    def erase(data: Dataset) -> Dataset:
        hit = np.hypot(*(mapping(brush.project(data)) - pixel).T) <= REACH["Erase"]
        return data.without(hit) if hit.any() else data

    return _change(brush, erase, "Erased points")


def _new_label(data: Dataset) -> list[Label]:
    """One label that is not in use, of the same type as the others."""
    if data.y is not None and data.y.dtype.kind == "b":
        return [label for label in (False, True) if label not in data.classes]
    if data.numeric_target:
        return [int(max(map(float, data.classes), default=-1)) + 1]
    return [next(name for name in (*ascii_uppercase, *map(str, range(99))) if name not in data.classes)]


def _swatch(code: int) -> QIcon:
    pixmap = QPixmap(32, 32)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        mapping = Mapping(((-1, 1), (-1, 1)), QRectF(0, 0, 32, 32))
        MarkPainter(painter, mapping, vector=True).draw([Points((0, 0), shape_of(code), 22, colour=code)])
    return QIcon(pixmap)
