"""A drawing as pixels, as SVG and as PDF, each looking the same in programs other than Qt."""

from collections.abc import Callable
from xml.etree import ElementTree

from PySide6.QtCore import QBuffer, QMarginsF, QPoint, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QImage, QPageSize, QPainter, QPainterPath, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from cisim.ui import theme

Draw = Callable[[QPainter], object]

DOTS_PER_INCH = 96
"""The screen's. Fonts and pens are sized in its pixels, and come out wrong at any other resolution."""
SVG = "http://www.w3.org/2000/svg"
ElementTree.register_namespace("", SVG)
ElementTree.register_namespace("xlink", "http://www.w3.org/1999/xlink")


def to_image(draw: Draw, size: QSize, scale: float) -> QImage:
    image = QImage(size * scale, QImage.Format.Format_RGB32)
    image.fill(theme.current().paper)
    image.setDevicePixelRatio(scale)
    with QPainter(image) as painter:
        draw(painter)
    # Documents then place it at the size that it had on the screen.
    image.setDotsPerMeterX(round(scale * DOTS_PER_INCH / 0.0254))
    image.setDotsPerMeterY(image.dotsPerMeterX())
    return image


class _Smoothing(QPainter):
    """Qt's PDF cannot ask for an image to be smoothed, and some viewers then show a map's cells as blocks."""

    def drawImage(self, target: QRectF, image: QImage) -> None:  # type: ignore[override]
        size = target.size().toSize().boundedTo(image.size() * 16).expandedTo(image.size())
        if self.testRenderHint(QPainter.RenderHint.SmoothPixmapTransform):
            image = image.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)
        super().drawImage(target, image)


def to_pdf(draw: Draw, size: QSize, title: str) -> bytes:
    """One page of the drawing's size, with the fonts embedded."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setResolution(DOTS_PER_INCH)
    points = QSizeF(size) * (72 / DOTS_PER_INCH)
    writer.setPageSize(QPageSize(points, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch))
    writer.setPageMargins(QMarginsF())
    writer.setTitle(title)
    writer.setCreator("cisim")
    with _Smoothing(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        draw(painter)
    return bytes(buffer.data().data())


def to_svg(draw: Draw, size: QSize, title: str) -> bytes:
    """Text becomes outlines, so that it needs no font."""
    buffer = QBuffer()
    generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # The default, SVG Tiny, cannot clip.
    generator.setOutputDevice(buffer)
    generator.setResolution(DOTS_PER_INCH)
    generator.setSize(size)
    generator.setViewBox(QRect(QPoint(), size))
    generator.setTitle(_printable(title))
    generator.setDescription("Drawn by cisim")
    with QPainter(generator) as painter:
        draw(painter)
    root = ElementTree.fromstring(_printable(bytes(buffer.data().data()).decode(errors="replace")))
    root.attrib.update(width=str(size.width()), height=str(size.height()))
    for text in list(root.iter(f"{{{SVG}}}text")):
        _outline(text)
    _prune(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))


def _printable(text: str) -> str:
    """XML forbids most control characters, and a column's name may hold any."""
    return text.translate(dict.fromkeys([*range(9), 11, 12, *range(14, 32), 0xFFFE, 0xFFFF], " "))


def _outline(text: ElementTree.Element) -> None:
    words, was = text.text or "", dict(text.attrib)
    font = theme.font(round(float(was["font-size"])), bold=int(was["font-weight"]) > 500)
    path = QPainterPath()
    path.addText(float(was["x"]), float(was["y"]), font, words)
    # Qt's elements are: move, line, a curve's first point, and its other two.
    steps = [path.elementAt(i) for i in range(path.elementCount())]
    shape = "".join(f"{'MLC '[step.type.value]}{step.x:.2f},{step.y:.2f}" for step in steps)
    text.tag, text.text = f"{{{SVG}}}path", None
    text.attrib = {name: was[name] for name in ("fill", "fill-opacity", "stroke") if name in was}
    text.attrib |= {"fill-rule": "nonzero", "aria-label": words, "d": shape}


def _prune(parent: ElementTree.Element) -> None:
    """Qt opens a group, with a font, at every change of pen or brush, and leaves most of them empty."""
    for child in parent:
        _prune(child)
    parent[:] = [child for child in parent if len(child) or child.tag != f"{{{SVG}}}g"]
    parent.attrib = {name: value for name, value in parent.attrib.items() if not name.startswith("font-")}
