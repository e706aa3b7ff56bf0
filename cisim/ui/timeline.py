"""The timeline: every step reached so far, with a mark at each mid-run edit."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from cisim.ui import theme, widgets
from cisim.ui.painting import colour_of

INSET = 8
SNAP = 3


class Timeline(QWidget):
    sought = Signal(object)
    """A position, which may be beyond the 32 bits of Qt's int."""

    def __init__(self) -> None:
        super().__init__()
        self.position = self.end = 0
        self.edits: Sequence[tuple[int, str]] = ()
        widgets.describe(self, "Timeline", "Drag to any step reached so far")
        self.setMinimumSize(90, 26)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setMouseTracking(True)

    def show_run(self, position: int, end: int, edits: Sequence[tuple[int, str]]) -> None:
        moved = round(self.x_of(self.position)), self.edits and self.end, self.edits
        self.position, self.end, self.edits = position, end, edits
        if moved != (round(self.x_of(position)), edits and end, edits):
            self.update()

    def x_of(self, position: int) -> float:
        return INSET + (self.width() - 2 * INSET) * position / max(self.end, 1)

    def _edit_at(self, x: float) -> tuple[int, str] | None:
        return next((edit for edit in self.edits if abs(self.x_of(edit[0]) - x) <= SNAP), None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        x = event.position().x()
        edit = self._edit_at(x)
        self.setToolTip(theme.as_text(f"Step {edit[0]:,}: {edit[1]}" if edit else "Drag to any step reached so far"))
        if event.buttons() & Qt.MouseButton.LeftButton:
            share = min(max((x - INSET) / (self.width() - 2 * INSET), 0), 1)
            self.sought.emit(edit[0] if edit and 0 < share < 1 else round(share * self.end))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        jumps: dict[int, int] = {Qt.Key.Key_Up: 1, Qt.Key.Key_Down: -1}
        if event.key() in jumps:
            self.sought.emit(min(max(self.position + jumps[event.key()] * max(self.end // 20, 1), 0), self.end))
        else:
            event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        middle, here = self.height() / 2, self.x_of(self.position)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for right, colour in ((self.width() - INSET, colour_of("faint", 0.5)), (here, colour_of("accent"))):
                painter.setBrush(colour)
                painter.drawRoundedRect(QRectF(INSET, middle - 3, right - INSET, 6), 3, 3)
            painter.setBrush(colour_of("ink" if self.hasFocus() else "accent"))
            painter.drawEllipse(QPointF(here, middle), 7, 7)
            painter.setBrush(colour_of("focus"))
            for x in {round(self.x_of(position)) for position, _ in self.edits}:
                painter.drawPolygon([QPointF(x - 4, 1), QPointF(x + 4, 1), QPointF(x, middle - 3)])
