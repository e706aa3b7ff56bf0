"""The mouse on a canvas: handles, paint tools, panning, zooming and the probe."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QWheelEvent

from cisim.aliases import Floats
from cisim.errors import Problem
from cisim.ui.canvas import Canvas
from cisim.ui.data_tools import REACH, DataTools
from cisim.ui.painting import Mapping
from cisim.ui.plots.marks import Figure, Handle, Window

HANDLE_GRIP = 12


class Pointer(QObject):
    acted = Signal(object, object)
    """A `Change` or an `Option`, and the gesture that it is part of."""
    zoomed = Signal()

    def __init__(self, canvas: Canvas, tools: DataTools) -> None:
        super().__init__(canvas)
        self._canvas, self._tools = canvas, tools
        self.window: Window | None = None
        self._drag: Callable[[Floats, bool], object] | None = None
        self._gesture = object()
        canvas.installEventFilter(self)

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.Leave:
            self._canvas.cursor_at = None
            self._canvas.update()
        elif isinstance(event, QWheelEvent):
            self._wheel(event)
            return True
        elif isinstance(event, QMouseEvent):
            pixel = np.array(event.position().toTuple())
            left = event.button() == Qt.MouseButton.LeftButton
            if kind == QEvent.Type.MouseButtonDblClick and self.window and self._tools.tool == "Move":
                self.zoom(None)
            elif kind in (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick) and left:
                self._drag, self._gesture = self._begin(pixel), object()
                self._follow(pixel, True)
            elif kind == QEvent.Type.MouseButtonRelease and left:
                self._drag = None
            elif kind == QEvent.Type.MouseMove:
                self._follow(pixel, False)
            self._canvas.cursor_at = event.position()
            self.refresh()
            self._canvas.update()
            return left or kind == QEvent.Type.MouseMove
        return False

    def zoom(self, window: Window | None) -> None:
        self.window = window
        self.zoomed.emit()

    def _follow(self, pixel: Floats, pressed: bool) -> None:
        action = self._drag(pixel, pressed) if self._drag else None
        if action is not None:
            self.acted.emit(action, self._gesture)

    def _painting(self) -> bool:
        picture = self._canvas.picture
        return isinstance(picture, Figure) and picture.brush is not None and self._tools.tool != "Move"

    def _handle_at(self, pixel: Floats, mapping: Mapping) -> Handle | None:
        handles = () if self._painting() else self._canvas.picture.handles
        if spots := [handle for handle in handles if handle.area is None]:
            distances = np.hypot(*(mapping([(handle.x, handle.y) for handle in spots]) - pixel).T)
            if (distances <= HANDLE_GRIP).any():
                return spots[int(np.nanargmin(distances))]
        x, y = mapping.inverse(pixel)[0]
        for handle in handles:
            if (
                (a := handle.area)
                and min(a[0], a[2]) <= x <= max(a[0], a[2])
                and min(a[1], a[3]) <= y <= max(a[1], a[3])
            ):
                return handle
        return None

    def _begin(self, pixel: Floats) -> Callable[[Floats, bool], object] | None:
        self._canvas.window().setFocus()
        picture, mapping = self._canvas.picture, self._canvas.mapping()
        if (handle := self._handle_at(pixel, mapping)) is not None:
            at_once = handle.area is not None
            return lambda at, pressed: handle.drag(*mapping.inverse(at)[0].tolist()) if at_once or not pressed else None
        if not isinstance(picture, Figure) or not mapping.rect.contains(*pixel):
            return None
        if picture.brush and (stroke := self._tools.stroke(picture.brush, mapping, pixel)):
            return stroke
        if not picture.zoomable:
            return None

        def pan(at: Floats, _pressed: bool) -> None:
            if np.hypot(*(at - pixel)) > 3:
                self._set_window(np.array(mapping.window) + (mapping.inverse(pixel) - mapping.inverse(at)).T)

        return pan

    def _wheel(self, event: QWheelEvent) -> None:
        picture, turn = self._canvas.picture, event.angleDelta().y()
        if isinstance(picture, Figure) and picture.zoomable:
            mapping = Mapping(self.window or (picture.x.range, picture.y.range), self._canvas.plot_rect())
            pivot = mapping.inverse(np.array(event.position().toTuple())).T
            self._set_window(pivot + (np.array(mapping.window) - pivot) * 0.85 ** (turn / 120))
        else:
            self._canvas.scroller.setValue(self._canvas.scroller.value() - turn // 3)

    def _set_window(self, ranges: Floats) -> None:
        spans = ranges[:, 1] - ranges[:, 0]
        if (spans > np.maximum(1e-9 * np.abs(ranges).max(axis=1), 1e-90)).all() and np.abs(ranges).max() < 1e90:
            (left, right), (bottom, top) = ranges.tolist()
            self.zoom(((left, right), (bottom, top)))

    def refresh(self) -> None:
        """Bring the cursor's shape and hint up to date with the picture."""
        canvas = self._canvas
        at: QPointF | None = canvas.cursor_at
        if at is None:
            return
        picture, mapping, pixel = canvas.picture, canvas.mapping(), np.array(at.toTuple())
        inside, handle = mapping.rect.contains(at), self._handle_at(pixel, mapping)
        canvas.reach = REACH[self._tools.tool] if inside and self._painting() else 0
        hints, shape = [], Qt.CursorShape.CrossCursor if inside and self._painting() else Qt.CursorShape.ArrowCursor
        if handle is not None:
            hints, shape = [handle.tip], Qt.CursorShape.OpenHandCursor
        elif isinstance(picture, Figure) and picture.brush and not self._painting():
            row = self._tools.row_at(picture.brush, mapping, pixel)
            if row is not None:
                hints, shape = [f"Sample {row + 1}"], Qt.CursorShape.OpenHandCursor
        if picture.probe and inside and not self._drag and (handle is None or handle.area):
            try:
                hints.append(picture.probe(*mapping.inverse(pixel)[0].tolist()))
            except Problem as problem:
                hints.append(str(problem))
        canvas.hint = "" if self._drag else "\n".join(filter(None, hints))
        canvas.setCursor(shape)
