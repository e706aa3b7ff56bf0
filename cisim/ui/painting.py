"""Draws marks with a QPainter, the same way on the screen and into files."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPainter, QPen, QPixmap, QPolygonF, QTransform

from cisim.aliases import Floats
from cisim.ui import theme
from cisim.ui.plots.colours import Colour
from cisim.ui.plots.marks import Area, Boxes, Image, Line, Mark, Points, Segments, Text, Window

FAR = 1e6
"""Pixels. Qt's rasteriser works in fixed point, and goes wrong much beyond this."""
LEGEND_ROW = 20
_OPTICAL_SIZE = {"s": 0.86, "t": 1.1, "t1": 1.1, "d": 1.25, "star": 1.3}


@dataclass(frozen=True)
class Mapping:
    """From a picture's coordinates to pixels. The first y of the window lies at the bottom."""

    window: Window
    rect: QRectF

    def _affine(self) -> tuple[Floats, Floats, Floats]:
        (left, right), (bottom, top) = self.window
        scale = np.array([self.rect.width() / (right - left or 1), -self.rect.height() / (top - bottom or 1)])
        return np.array([left, bottom]), scale, np.array([self.rect.left(), self.rect.bottom()])

    def __call__(self, xy: ArrayLike) -> Floats:
        origin, scale, corner = self._affine()
        with np.errstate(all="ignore"):
            pixels = (np.asarray(xy, dtype=float).reshape(-1, 2) - origin) * scale + corner
        return np.minimum(np.maximum(pixels, -FAR), FAR)

    def inverse(self, pixels: ArrayLike) -> Floats:
        origin, scale, corner = self._affine()
        return (np.asarray(pixels, dtype=float).reshape(-1, 2) - corner) / scale + origin


def colour_of(colour: Colour, alpha: float = 1.0) -> QColor:
    return _colour(theme.current().hex(colour), round(min(max(alpha, 0.0), 1.0), 2))


@lru_cache(1024)
def _colour(code: str, alpha: float) -> QColor:
    colour = QColor(code)
    colour.setAlphaF(alpha)
    return colour


@lru_cache(64)
def metrics(size: int, bold: bool = False) -> QFontMetricsF:
    return QFontMetricsF(theme.font(size, bold))


class MarkPainter:
    """With `vector` set it uses no bitmaps but for images, which suits SVG and PDF."""

    _lines = PrimitiveArray(QLineF, 4)
    _stamps = PrimitiveArray(QPainter.PixmapFragment, 10)

    def __init__(self, painter: QPainter, mapping: Mapping, vector: bool = False) -> None:
        self.painter, self.to_pixels, self.vector = painter, mapping, vector
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def draw(self, marks: Sequence[Mark]) -> None:
        for mark in marks:
            match mark:
                case Points():
                    self._points(mark, self.to_pixels(mark.xy))
                case Line():
                    self._line(mark)
                case Segments():
                    self._segments(mark)
                case Area():
                    self._fill(self.to_pixels(mark.xy), colour_of(mark.colour, mark.alpha))
                case Boxes():
                    self._boxes(mark, self.to_pixels(mark.corners).reshape(-1, 4))
                case Text():
                    self.text(mark, *self.to_pixels((mark.x, mark.y))[0])
                case Image():
                    self._image(mark)

    def _pen(self, mark: Line | Segments | Boxes) -> QPen:
        pen = QPen(colour_of(mark.colour, mark.alpha), mark.width)
        pen.setJoinStyle(Qt.PenJoinStyle.MiterJoin if isinstance(mark, Boxes) else Qt.PenJoinStyle.BevelJoin)
        if mark.dashed:
            pen.setCapStyle(Qt.PenCapStyle.FlatCap)
            pen.setDashPattern([6 / max(mark.width, 1), 4 / max(mark.width, 1)])
        return pen

    def _points(self, mark: Points, xy: Floats) -> None:
        xy, painter = xy[np.abs(xy).max(axis=1, initial=0) < FAR], self.painter
        colour, edge = colour_of(mark.colour, mark.alpha), colour_of(mark.edge, mark.alpha)
        if self.vector or (len(xy) < 4 and mark.size > 60):
            for x, y in xy.tolist():
                _symbol(painter, x, y, mark.shape, mark.size, mark.hollow, colour, edge)
        elif len(xy):
            # Stamping a bitmap on whole pixels is many times faster than filling a path per point.
            ratio = painter.device().devicePixelRatioF()
            sprite = _sprite(mark.shape, round(mark.size, 1), mark.hollow, colour.rgba(), edge.rgba(), ratio)
            self._stamps.resize(len(xy))
            stamps = self._stamps.ndarray()
            stamps[:, :2] = np.round(xy * ratio) / ratio
            stamps[:, 2:] = (0, 0, sprite.width(), sprite.height(), 1 / ratio, 1 / ratio, 0, 1)
            painter.drawPixmapFragments(*self._stamps.drawargs(), sprite)

    def _line(self, mark: Line) -> None:
        xy = self.to_pixels(mark.xy)
        if len(xy) > 24 and not (self.vector or mark.dashed):
            # Qt draws separate thick lines far faster than it strokes one long path.
            pen = self._pen(mark)
            pen.setCapStyle(Qt.PenCapStyle.SquareCap if mark.alpha == 1 else Qt.PenCapStyle.FlatCap)
            self._draw_lines(np.hstack([xy[:-1], xy[1:]]), pen)
        elif len(xy) > 1:
            self.painter.strokePath(pg.arrayToQPath(xy[:, 0], xy[:, 1], connect="finite"), self._pen(mark))

    def _draw_lines(self, ends: Floats, pen: QPen) -> None:
        ends = ends[np.isfinite(ends).all(axis=1)]
        if len(ends):
            self._lines.resize(len(ends))
            self._lines.ndarray()[:] = ends
            self.painter.setPen(pen)
            self.painter.drawLines(*self._lines.drawargs())

    def _segments(self, mark: Segments) -> None:
        ends = self.to_pixels(mark.ends).reshape(-1, 4)
        for line in ends if mark.arrow else ():
            tip, along = line[2:].copy(), line[2:] - line[:2]
            length = np.hypot(*along)
            if length > 3:
                head = along / length * min(5 + 2.5 * mark.width, length)
                across = 0.42 * np.array([-head[1], head[0]])
                self._fill(
                    np.array([tip, tip - head + across, tip - head - across]), colour_of(mark.colour, mark.alpha)
                )
                line[2:] = tip - 0.9 * head
        self._draw_lines(ends, self._pen(mark))

    def _fill(self, xy: Floats, colour: QColor) -> None:
        xy = xy[np.isfinite(xy).all(axis=1)]
        if len(xy) > 2:
            polygon: QPolygonF = pg.functions.arrayToQPolygonF(xy[:, 0], xy[:, 1])
            self.painter.setPen(Qt.PenStyle.NoPen)
            self.painter.setBrush(colour)
            self.painter.drawPolygon(polygon)

    def _boxes(self, mark: Boxes, corners: Floats) -> None:
        painter = self.painter
        painter.setPen(self._pen(mark) if mark.width else Qt.PenStyle.NoPen)
        painter.setBrush(colour_of(mark.colour, mark.fill * mark.alpha) if mark.fill else Qt.BrushStyle.NoBrush)
        rects = [
            QRectF(a, b, c - a, d - b).normalized() for a, b, c, d in corners[np.isfinite(corners).all(1)].tolist()
        ]
        if mark.radius:
            for rect in rects:
                painter.drawRoundedRect(rect, mark.radius, mark.radius)
        elif rects:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, self.vector or len(rects) < 12)
            painter.drawRects(rects)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def text(self, mark: Text, x: float, y: float) -> None:
        if not mark.text or not abs(x) + abs(y) < FAR:
            return
        measure, lines = metrics(mark.size, mark.bold), mark.text.split("\n")
        if mark.room:
            lines = [measure.elidedText(line, Qt.TextElideMode.ElideRight, mark.room) for line in lines]
        widths = [measure.horizontalAdvance(line) for line in lines]
        pitch, painter = measure.height(), self.painter
        x, top = x + mark.offset[0], y + mark.offset[1] - mark.anchor[1] * pitch * len(lines)
        if mark.backdrop:
            box = QRectF(x - mark.anchor[0] * max(widths) - 3, top - 1, max(widths) + 6, pitch * len(lines) + 2)
            painter.fillRect(box, colour_of("paper", 0.86))
        painter.setFont(theme.font(mark.size, mark.bold))
        painter.setPen(colour_of(mark.colour, mark.alpha))
        for i, (line, width) in enumerate(zip(lines, widths, strict=True)):
            painter.drawText(QPointF(x - mark.anchor[0] * width, top + i * pitch + measure.ascent()), line)

    def _image(self, mark: Image) -> None:
        (x1, y1), (x2, y2) = self.to_pixels(np.transpose(mark.window))
        rgba = np.ascontiguousarray(mark.rgba[:: 1 if y1 < y2 else -1, :: 1 if x1 < x2 else -1])
        if rgba.size == 0:
            return
        image = QImage(rgba.data, rgba.shape[1], rgba.shape[0], 4 * rgba.shape[1], QImage.Format.Format_RGBA8888)
        image = image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
        target = QRectF(x1, y1, x2 - x1, y2 - y1).normalized()
        if self.vector and not mark.smooth:
            # Viewers of SVG and PDF smooth a small image whatever the file asks.
            image = image.scaled((2 * target.size()).toSize().boundedTo(image.size() * 64))
        self.painter.save()
        self.painter.setOpacity(mark.alpha)
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        self.painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, mark.smooth)
        self.painter.drawImage(target, image)
        self.painter.restore()

    def legend(self, marks: Sequence[Mark], left: float, right: float) -> None:
        """A row along the top. What does not fit goes on below it, over the plot."""
        x, y = left, LEGEND_ROW / 2
        for mark in {mark.label: mark for mark in marks if mark.label}.values():
            width = min(metrics(12).horizontalAdvance(mark.label) + 1, right - left - 20)
            if x > left and x + 18 + width > right:
                x, y = left, y + LEGEND_ROW - 2
            if y > LEGEND_ROW:
                self.painter.fillRect(QRectF(x - 4, y - 9, width + 30, 18), colour_of("paper", 0.86))
            if isinstance(mark, Points):
                self._points(replace(mark, size=min(max(mark.size, 9), 12)), np.array([[x + 7, y]]))
            elif isinstance(mark, Line | Segments):
                self._draw_lines(np.array([[x, y, x + 14, y]]), self._pen(replace(mark, width=min(mark.width, 3))))
            else:
                box = mark if isinstance(mark, Boxes) else Boxes((), max(mark.alpha, 0.3), 0, colour=mark.colour)
                self._boxes(box, np.array([[x + 2, y - 5, x + 13, y + 5]]))
            self.text(Text(0, 0, mark.label, (0, 0.5), room=width), x + 18, y)
            x += width + 29


def _symbol(
    painter: QPainter, x: float, y: float, shape: str, size: float, hollow: bool, colour: QColor, edge: QColor
) -> None:
    size *= _OPTICAL_SIZE.get(shape, 1.0)
    rim = (2.4 if size >= 18 else 1.5) if hollow else 1.6 if size > 10.9 and edge != colour_of("paper") else 0.8
    painter.setPen(QPen(colour if hollow else edge, rim))
    painter.setBrush(Qt.BrushStyle.NoBrush if hollow else colour)
    painter.drawPath(QTransform(size, 0, 0, size, x, y).map(Symbols[shape]))


@lru_cache(512)
def _sprite(shape: str, size: float, hollow: bool, colour: int, edge: int, ratio: float) -> QPixmap:
    half = int(np.ceil((0.7 * size + 2) * ratio))
    sprite = QPixmap(2 * half, 2 * half)
    sprite.fill(Qt.GlobalColor.transparent)
    with QPainter(sprite) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(ratio, ratio)
        _symbol(
            painter, half / ratio, half / ratio, shape, size, hollow, QColor.fromRgba(colour), QColor.fromRgba(edge)
        )
    return sprite
