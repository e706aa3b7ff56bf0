"""The widget that shows a figure or a diagram."""

import html
import math
import time

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QScrollBar, QSizePolicy, QWidget

from cisim.core.explanation import num
from cisim.ui import theme
from cisim.ui.painting import LEGEND_ROW, Mapping, MarkPainter, colour_of, metrics
from cisim.ui.plots.marks import Axis, Diagram, Figure, Text, round_up
from cisim.ui.widgets import is_restyled

LEFT, TOP, RIGHT, BOTTOM = 60, LEGEND_ROW + 2, 12, 38


def ticks_of(axis: Axis, pixels: float, apart: float) -> list[tuple[float, str]]:
    """Each tick's place along the axis, from 0 to 1, and its text. They are about `apart` pixels apart."""
    low, high = sorted(axis.range)
    if not 0 < high - low < math.inf:
        return []
    ticks = axis.ticks
    if ticks is None:
        step = max(round_up((high - low) * apart / max(pixels, apart)), 1 if axis.whole else 0)
        digits = min(max(math.ceil(math.log10(max(abs(low), abs(high)) / step)) + 1, 4), 15)
        ticks = [(k * step, num(k * step, digits)) for k in range(math.ceil(low / step), math.floor(high / step) + 1)]
        if (longest := max((len(text) for _, text in ticks), default=0)) > 6 and digits == 4:
            ticks = [(value, num(value, 3) if longest > 8 or abs(value) < 1 else _short(value)) for value, _ in ticks]
    first, last = axis.range
    return [((value - first) / (last - first), text) for value, text in ticks if low <= value <= high]


def _short(value: float) -> str:
    return f"{num(value / 1e6)}M" if abs(value) >= 1e6 else f"{num(value / 1e3)}k"


class Canvas(QWidget):
    """pyqtgraph's axes and the grid are drawn once into a backdrop; only the marks are drawn for each frame."""

    resized = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.picture: Figure | Diagram = Diagram(())
        self.cursor_at: QPointF | None = None
        self.seconds = 0.0
        """How long the last painting took."""
        self.hint = ""
        """Text beside the cursor."""
        self.reach = 0.0
        """The radius of the brush or eraser, drawn around the cursor."""
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(160, 100)
        self.setMouseTracking(True)
        self.scroller = QScrollBar(Qt.Orientation.Vertical, self)
        self.scroller.setAccessibleName("Scroll the diagram")
        self.scroller.valueChanged.connect(lambda: self.update())
        self.scroller.hide()
        self._axes_view = pg.GraphicsView(self, background=None)  # Never shown, but an axis has no ticks without one.
        self._axes_view.hide()
        self._scene = self._axes_view.scene()
        self._axes = [pg.AxisItem(side, maxTickLength=0) for side in ("bottom", "left")]
        for item in self._axes:
            item.setRange(0, 1)  # Ticks are placed by share, so ranges of 1e12 or 1e-12 are nothing special.
            item.enableAutoSIPrefix(False)
            item.setStyle(tickFont=theme.font(11), hideOverlappingLabels=False, tickTextOffset=4)
            item.label.setFont(theme.font(12))
            self._scene.addItem(item)
        self._backdrop: tuple[object, QPixmap] | None = None

    def show_picture(self, picture: Figure | Diagram) -> None:
        self.picture = picture
        spare = round(picture.height - self.height()) if isinstance(picture, Diagram) else 0
        self.scroller.setRange(0, max(spare, 0))
        self.scroller.setVisible(spare > 0)
        self.update()

    def plot_rect(self) -> QRectF:
        return QRectF(LEFT, TOP, max(self.width() - LEFT - RIGHT, 20), max(self.height() - TOP - BOTTOM, 20))

    def mapping(self) -> Mapping:
        if isinstance(self.picture, Figure):
            return Mapping((self.picture.x.range, self.picture.y.range), self.plot_rect())
        top = self.scroller.value()
        return Mapping(((0, self.width()), (top + self.height(), top)), QRectF(self.rect()))

    def draw(self, painter: QPainter, vector: bool = False) -> None:
        """The whole picture in the widget's own coordinates, without the cursor's hint."""
        picture, mapping = self.picture, self.mapping()
        marks = MarkPainter(painter, mapping, vector)
        if isinstance(picture, Diagram):
            painter.fillRect(self.rect(), colour_of("paper"))
        elif vector or painter.transform().isScaling():
            self._draw_axes(painter, picture)
        else:
            painter.drawPixmap(0, 0, self._axes_backdrop(picture))
        painter.save()
        painter.setClipRect(
            mapping.rect.toRect(),
            Qt.ClipOperation.IntersectClip if painter.hasClipping() else Qt.ClipOperation.ReplaceClip,
        )
        marks.draw(picture.marks)
        painter.restore()
        if isinstance(picture, Figure):
            marks.legend(picture.marks, LEFT - 4, self.width() - 4)
            note = Text(
                0, 0, picture.note, (0, 1), size=11, colour="muted", backdrop=True, room=mapping.rect.width() - 12
            )
            marks.text(note, LEFT + 7, mapping.rect.bottom() - 4)
        else:
            marks.legend(picture.marks, 8, self.width() - 4)

    def _axes_backdrop(self, figure: Figure) -> QPixmap:
        ratio = self.devicePixelRatioF()
        key = (repr(figure.x), repr(figure.y), self.size(), ratio, theme.current())
        if self._backdrop is None or self._backdrop[0] != key:
            pixmap = QPixmap(self.size() * ratio)
            pixmap.setDevicePixelRatio(ratio)
            with QPainter(pixmap) as painter:
                self._draw_axes(painter, figure)
            self._backdrop = (key, pixmap)
        return self._backdrop[1]

    def _draw_axes(self, painter: QPainter, figure: Figure) -> None:
        rect, whole = self.plot_rect(), QRectF(self.rect())
        across, up = (
            ticks_of(figure.x, rect.width(), 56),
            ticks_of(figure.y, rect.height(), 30 if rect.height() < 250 else 48),
        )
        painter.fillRect(whole, colour_of("paper"))
        for share, _ in across:
            painter.fillRect(
                QRectF(round(rect.left() + share * rect.width()), TOP, 1, rect.height()), colour_of("grid")
            )
        for share, _ in up:
            painter.fillRect(
                QRectF(LEFT, round(rect.bottom() - share * rect.height()), rect.width(), 1), colour_of("grid")
            )
        places = (QRectF(LEFT, rect.bottom(), rect.width(), BOTTOM - 4), QRectF(2, TOP, LEFT - 2, rect.height()))
        self._axes[0].setHeight(BOTTOM - 4)
        self._axes[1].setWidth(LEFT - 2)
        for item, axis, ticks, place in zip(self._axes, (figure.x, figure.y), (across, up), places, strict=True):
            text = metrics(12).elidedText(
                axis.label, Qt.TextElideMode.ElideRight, max(place.width(), place.height()) + 30
            )
            item.setPen(colour_of("faint"))
            item.setTextPen(colour_of("muted"))
            item.setLabel(html.escape(text))
            item.setTicks([ticks])
            item.setGeometry(place)
            item.resizeEvent()
        painter.save()
        self._scene.render(painter, whole, whole)
        painter.restore()

    def paintEvent(self, event: QPaintEvent) -> None:
        began = time.perf_counter()
        with QPainter(self) as painter:
            self.draw(painter)
            if self.cursor_at is not None:
                self._draw_cursor(painter, self.cursor_at)
        self.seconds = time.perf_counter() - began

    def _draw_cursor(self, painter: QPainter, at: QPointF) -> None:
        if self.reach:
            painter.setPen(colour_of("muted"))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(at, self.reach, self.reach)
        if self.hint:
            lines = self.hint.split("\n")
            width = min(max(metrics(12).horizontalAdvance(line) for line in lines) + 1, self.width() - 16)
            height = metrics(12).height() * len(lines)
            x = float(np.clip(at.x() + 18, 8, self.width() - width - 8))
            y = at.y() + 20 if at.y() + height + 28 < self.height() else at.y() - height - 16
            painter.setPen(colour_of("faint"))
            painter.setBrush(colour_of("paper", 0.95))
            painter.drawRoundedRect(QRectF(x - 6, y - 4, width + 12, height + 8), 5, 5)
            MarkPainter(painter, self.mapping()).text(Text(0, 0, self.hint, (0, 0), room=width), x, y)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.scroller.setGeometry(self.width() - 8, 0, 8, self.height())
        self.scroller.setPageStep(self.height())
        self.resized.emit()

    def changeEvent(self, event: QEvent) -> None:
        if is_restyled(event):
            self.update()
