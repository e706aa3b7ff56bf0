"""Draws marks with a QPainter, the same way on the screen and into files."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFontMetricsF, QImage, QPainter, QPen, QPixmap, QTransform

from cisim.aliases import Floats
from cisim.ui import theme
from cisim.ui.plots.colours import Colour
from cisim.ui.plots.marks import Area, Boxes, Image, Line, Mark, Points, Segments, Text, Window

Rows = list[list[float]] | Floats

FAR = 1e6
"""Pixels. Qt's rasteriser works in fixed point, and goes wrong much beyond this."""
LEGEND_ROW = 20
_OPTICAL_SIZE = {"s": 0.86, "t": 1.1, "t1": 1.1, "d": 1.25, "star": 1.3}
# Looking an enum up through Qt takes longer than drawing a short line.
_NO_PEN, _NO_BRUSH = QPen(Qt.PenStyle.NoPen), QBrush()
_ANTIALIASING = QPainter.RenderHint.Antialiasing
FEW = 8
"""Up to this many points, plain Python is quicker than numpy."""


class Mapping:
    """From a picture's coordinates to pixels. The first y of the window lies at the bottom."""

    def __init__(self, window: Window, rect: QRectF) -> None:
        self.window, self.rect = window, rect
        (left, right), (bottom, top) = window
        self._x = (float(left), rect.width() / float(right - left or 1), rect.left())
        self._y = (float(bottom), -rect.height() / float(top - bottom or 1), rect.bottom())
        self._origin, self._scale, self._corner = np.transpose([self._x, self._y]).copy()

    def __call__(self, xy: ArrayLike) -> Floats:
        pixels = (np.asarray(xy, dtype=float).reshape(-1, 2) - self._origin) * self._scale + self._corner
        return np.minimum(np.maximum(pixels, -FAR), FAR)

    def point(self, x: float, y: float) -> tuple[float, float]:
        (left, across, x0), (bottom, up, y0) = self._x, self._y
        return (x - left) * across + x0, (y - bottom) * up + y0

    def inverse(self, pixels: ArrayLike) -> Floats:
        return (np.asarray(pixels, dtype=float).reshape(-1, 2) - self._corner) / self._scale + self._origin


def colour_of(colour: Colour, alpha: float = 1.0) -> QColor:
    return _colour(theme.current().hex(colour), alpha)


@lru_cache(2048)
def _colour(code: str, alpha: float) -> QColor:
    colour = QColor(code)
    colour.setAlphaF(min(max(alpha, 0.0), 1.0))
    return colour


@lru_cache(2048)
def _brush(code: str, alpha: float) -> QBrush:
    return QBrush(_colour(code, alpha))


@lru_cache(2048)
def _pen(code: str, alpha: float, width: float = 1, dashed: bool = False, sharp: bool = False) -> QPen:
    pen = QPen(_colour(code, alpha), width)
    pen.setJoinStyle(Qt.PenJoinStyle.MiterJoin if sharp else Qt.PenJoinStyle.BevelJoin)
    if dashed or alpha < 1:  # Square caps would overlap, and show as darker dots along a pale line.
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    if dashed:
        pen.setDashPattern([6 / max(width, 1), 4 / max(width, 1)])
    return pen


@lru_cache(64)
def metrics(size: int, bold: bool = False) -> QFontMetricsF:
    return QFontMetricsF(theme.font(size, bold))


@lru_cache(4096)
def _set_type(text: str, size: int, bold: bool, room: float) -> tuple[list[tuple[str, float]], float, float]:
    """Each line as it fits with its width, then the height of a line and of its part above the baseline."""
    measure, lines = metrics(size, bold), []
    for line in text.split("\n"):
        width = measure.horizontalAdvance(line)
        if room and width > room:
            line = measure.elidedText(line, Qt.TextElideMode.ElideRight, room)
            width = measure.horizontalAdvance(line)
        lines.append((line, width))
    return lines, measure.height(), measure.ascent()


def _width(text: str, size: int) -> float:
    return max(width for _, width in _set_type(text, size, False, 0)[0])


class MarkPainter:
    """With `vector` set it uses no bitmaps but for images, which suits SVG and PDF."""

    _lines = PrimitiveArray(QLineF, 4)
    _stamps = PrimitiveArray(QPainter.PixmapFragment, 10)

    def __init__(self, painter: QPainter, mapping: Mapping, vector: bool = False) -> None:
        self.painter, self.to_pixels, self.vector = painter, mapping, vector
        self._hex, self._ratio = theme.current().hex, painter.device().devicePixelRatioF()
        self._font: tuple[int, bool] | None = None
        painter.setRenderHint(_ANTIALIASING)

    def draw(self, marks: Sequence[Mark]) -> None:
        self._font = None
        with np.errstate(all="ignore"):
            for mark in marks:
                match mark:
                    case Text():
                        self.text(mark, *self.to_pixels.point(mark.x, mark.y))
                    case Segments():
                        self._segments(mark)
                    case Points():
                        self._points(mark, self._pixels(mark.xy, 2))
                    case Boxes():
                        self._boxes(mark, self._pixels(mark.corners, 4))
                    case Line():
                        self._line(mark)
                    case Area():
                        self._fill(self.to_pixels(mark.xy), mark)
                    case Image():
                        self._image(mark)
        self._font = None  # The caller may restore the painter, and with it another font.

    def _pixels(self, places: ArrayLike, width: int) -> Rows:
        """Rows of `width` coordinates in pixels, without those that are not finite: a short list, or an array."""
        flat = np.asarray(places, dtype=float).ravel()
        if len(flat) <= 2 * FEW:
            values = flat.tolist()
            values = [c for xy in zip(values[::2], values[1::2], strict=True) for c in self.to_pixels.point(*xy)]
            if sum(map(abs, values)) < FAR:
                return [values[i : i + width] for i in range(0, len(values), width)]
        rows = self.to_pixels(flat).reshape(-1, width)
        return rows if np.isfinite(rows.sum()) else rows[np.isfinite(rows).all(axis=1)]

    def _pen(self, mark: Line | Segments | Boxes) -> QPen:
        return _pen(self._hex(mark.colour), mark.alpha, mark.width, mark.dashed, isinstance(mark, Boxes))

    def _points(self, mark: Points, xy: Rows) -> None:
        painter, ratio = self.painter, self._ratio
        look = (mark.shape, round(mark.size, 1), mark.hollow, self._hex(mark.colour), self._hex(mark.edge), mark.alpha)
        if self.vector or mark.size > 60:
            for x, y in xy:
                _symbol(painter, x, y, *look)
        elif isinstance(xy, list):
            sprite = _sprite(look, ratio)
            half = sprite.width() // 2
            for x, y in xy:
                painter.drawPixmap(
                    QPointF((round(x * ratio) - half) / ratio, (round(y * ratio) - half) / ratio), sprite
                )
        elif len(xy):
            # Stamping a bitmap on whole pixels is many times faster than filling a path per point.
            sprite = _sprite(look, ratio)
            self._stamps.resize(len(xy))
            stamps = self._stamps.ndarray()
            stamps[:, :2] = np.round(xy * ratio) / ratio
            stamps[:, 2:] = (0, 0, sprite.width(), sprite.height(), 1 / ratio, 1 / ratio, 0, 1)
            painter.drawPixmapFragments(*self._stamps.drawargs(), sprite)  # type: ignore[call-arg]

    def _line(self, mark: Line) -> None:
        xy = self.to_pixels(mark.xy)
        if len(xy) > 1 and (self.vector or mark.dashed or (len(xy) <= 24 and mark.width > 2)):
            self.painter.strokePath(pg.arrayToQPath(xy[:, 0], xy[:, 1], connect="finite"), self._pen(mark))
        elif len(xy) > 1:
            # Qt draws separate thick lines far faster than it strokes one long path.
            ends = np.concatenate([xy[:-1], xy[1:]], axis=1)
            self._draw_lines(ends if np.isfinite(xy.sum()) else ends[np.isfinite(ends).all(axis=1)], self._pen(mark))

    def _draw_lines(self, ends: Rows, pen: QPen) -> None:
        self.painter.setPen(pen)
        if isinstance(ends, list):
            for line in ends:
                self.painter.drawLine(QLineF(*line))
        elif len(ends):
            self._lines.resize(len(ends))
            self._lines.ndarray()[:] = ends
            self.painter.drawLines(*self._lines.drawargs())

    def _segments(self, mark: Segments) -> None:
        ends = self._pixels(mark.ends, 4)
        for line in ends if mark.arrow else ():
            tip, along = complex(*line[2:]), complex(*line[2:]) - complex(*line[:2])
            if abs(along) > 3:
                head = along / abs(along) * min(5 + 2.5 * mark.width, abs(along))
                corners = np.array([tip, tip - head * (1 + 0.42j), tip - head * (1 - 0.42j)])
                self._fill(corners.view(float).reshape(3, 2), mark)
                line[2], line[3] = (tip - 0.9 * head).real, (tip - 0.9 * head).imag
        self._draw_lines(ends, self._pen(mark))

    def _fill(self, xy: Floats, mark: Mark) -> None:
        xy = xy if np.isfinite(xy.sum()) else xy[np.isfinite(xy).all(axis=1)]
        if len(xy) > 2:
            self.painter.setPen(_NO_PEN)
            self.painter.setBrush(_brush(self._hex(mark.colour), mark.alpha))
            self.painter.drawPolygon(pg.functions.arrayToQPolygonF(xy[:, 0], xy[:, 1]))

    def _boxes(self, mark: Boxes, corners: Rows) -> None:
        painter = self.painter
        painter.setPen(self._pen(mark) if mark.width else _NO_PEN)
        painter.setBrush(_brush(self._hex(mark.colour), mark.fill * mark.alpha) if mark.fill else _NO_BRUSH)
        rows = corners if isinstance(corners, list) else corners.tolist()
        rects = [QRectF(min(a, c), min(b, d), abs(c - a), abs(d - b)) for a, b, c, d in rows]
        if mark.radius:
            for rect in rects:
                painter.drawRoundedRect(rect, mark.radius, mark.radius)
        elif len(rects) < 12 or self.vector:
            for rect in rects:
                painter.drawRect(rect)
        else:
            painter.setRenderHint(_ANTIALIASING, False)
            painter.drawRects(rects)
            painter.setRenderHint(_ANTIALIASING)

    def text(self, mark: Text, x: float, y: float) -> None:
        if not mark.text or not abs(x) + abs(y) < FAR:
            return
        (lines, pitch, ascent), painter = _set_type(mark.text, mark.size, mark.bold, mark.room), self.painter
        x, top = x + mark.offset[0], y + mark.offset[1] - mark.anchor[1] * pitch * len(lines)
        if mark.backdrop:
            widest = max(width for _, width in lines)
            box = QRectF(x - mark.anchor[0] * widest - 3, top - 1, widest + 6, pitch * len(lines) + 2)
            painter.fillRect(box, colour_of("paper", 0.86))
        if self._font != (mark.size, mark.bold):
            self._font = (mark.size, mark.bold)
            painter.setFont(theme.font(*self._font))
        painter.setPen(_pen(self._hex(mark.colour), mark.alpha))
        for i, (line, width) in enumerate(lines):
            painter.drawText(QPointF(x - mark.anchor[0] * width, top + i * pitch + ascent), line)

    def _image(self, mark: Image) -> None:
        (x1, y1), (x2, y2) = (self.to_pixels.point(x, y) for x, y in zip(*mark.window, strict=True))
        rgba = np.ascontiguousarray(mark.rgba[:: 1 if y1 < y2 else -1, :: 1 if x1 < x2 else -1])
        if rgba.size == 0:
            return
        image = QImage(rgba.data, rgba.shape[1], rgba.shape[0], 4 * rgba.shape[1], QImage.Format.Format_RGBA8888)
        image = image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
        target = QRectF(x1, y1, x2 - x1, y2 - y1).normalized()
        if self.vector and not mark.smooth:
            # Viewers of SVG and PDF smooth a small image whatever the file asks.
            image = image.scaled((target.size() * 2).toSize().boundedTo(image.size() * 64))
        self.painter.save()
        self.painter.setBrush(_NO_BRUSH)  # In a PDF, Qt gives an image the opacity of the last brush.
        self.painter.setOpacity(mark.alpha)
        self.painter.setRenderHint(_ANTIALIASING, False)
        self.painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, mark.smooth)
        self.painter.drawImage(target, image)
        self.painter.restore()

    def legend(self, marks: Sequence[Mark], left: float, right: float) -> None:
        """A row along the top, tighter if need be. What still does not fit goes on below it, over the plot."""
        entries = {mark.label: mark for mark in marks if mark.label}.values()
        for start, size, gap in ((left, 12, 29), (6, 12, 26), (6, 11, 24), (6, 10, 22)):
            if start + sum(_width(mark.label, size) + gap for mark in entries) - 4 <= right:
                break
        x, y = start, LEGEND_ROW / 2
        for mark in entries:
            width = min(_width(mark.label, size) + 1, right - left - 20)
            if x > left and x + 18 + width > right:
                x, y = left + 8, y + LEGEND_ROW - 2
            if y > LEGEND_ROW:
                self.painter.fillRect(QRectF(x - 4, y - 9, width + 26, 18), colour_of("paper", 0.86))
            if isinstance(mark, Points):
                self._points(replace(mark, size=min(max(mark.size, 9), 12)), [[x + 7, y]])
            elif isinstance(mark, Line | Segments):
                self._draw_lines([[x, y, x + 14, y]], self._pen(replace(mark, width=min(mark.width, 3))))
            else:
                box = mark if isinstance(mark, Boxes) else Boxes((), max(mark.alpha, 0.3), 0, colour=mark.colour)
                self._boxes(box, [[x + 2, y - 5, x + 13, y + 5]])
            self.text(Text(0, 0, mark.label, (0, 0.5), size=size, room=width), x + 18, y)
            x += width + gap - 1


def _symbol(
    painter: QPainter, x: float, y: float, shape: str, size: float, hollow: bool, colour: str, edge: str, alpha: float
) -> None:
    size *= _OPTICAL_SIZE.get(shape, 1.0)
    rim = (2.4 if size >= 18 else 1.5) if hollow else 1.6 if size > 10.9 and edge != theme.current().paper else 0.8
    painter.setPen(_pen(colour if hollow else edge, alpha, rim))
    painter.setBrush(_NO_BRUSH if hollow else _brush(colour, alpha))
    painter.drawPath(QTransform(size, 0, 0, size, x, y).map(Symbols[shape]))


@lru_cache(1024)
def _sprite(look: tuple[str, float, bool, str, str, float], ratio: float) -> QPixmap:
    half = int(np.ceil((0.7 * look[1] + 2) * ratio))
    sprite = QPixmap(2 * half, 2 * half)
    sprite.setDevicePixelRatio(ratio)
    sprite.fill(Qt.GlobalColor.transparent)
    with QPainter(sprite) as painter:
        painter.setRenderHint(_ANTIALIASING)
        _symbol(painter, half / ratio, half / ratio, *look)
    return sprite
