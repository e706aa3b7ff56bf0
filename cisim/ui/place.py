"""One of the three places of a tab: a row of panel names over whichever panel is chosen."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QBrush
from PySide6.QtWidgets import QAbstractItemView, QFrame, QStackedWidget, QTableWidget, QTableWidgetItem, QWidget

from cisim.ui import theme, widgets
from cisim.ui.canvas import Canvas
from cisim.ui.data_tools import DataTools
from cisim.ui.painting import colour_of, metrics
from cisim.ui.plots.marks import Message, Picture, Table
from cisim.ui.pointer import Pointer
from cisim.ui.snapshot import Drawn, Viewport


class TextTable(QTableWidget):
    def __init__(self) -> None:
        super().__init__()
        self._shown = Table((), ())
        self.setAccessibleName("Table")
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(20)
        self.verticalHeader().setDefaultSectionSize(20)
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().setMinimumSectionSize(20)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)

    def show_table(self, table: Table) -> None:
        old, self._shown = self._shown, table
        fresh = tuple(table.header) != tuple(old.header)
        if fresh:
            self.setRowCount(0)
            self.setColumnCount(len(table.header))
            self.setHorizontalHeaderLabels(list(table.header))
        self.setRowCount(len(table.rows))
        lit, was_lit = set(table.highlight), set(old.highlight)
        for i, row in enumerate(table.rows):
            if fresh or i >= len(old.rows) or row != old.rows[i] or (i in lit) != (i in was_lit):
                for j, text in enumerate(row):
                    item = QTableWidgetItem(text)
                    item.setBackground(colour_of("focus", 0.14) if i in lit else QBrush())
                    if len(text) > 24:
                        item.setToolTip(theme.as_text(text))
                    self.setItem(i, j, item)
        for j, name in enumerate(table.header):
            longest = max([name, *(row[j] for row in table.rows)], key=len)
            width = round(metrics(12).horizontalAdvance(longest)) + 16
            # Columns only widen, so that they hold still during a run.
            if fresh or width > self.columnWidth(j):
                self.setColumnWidth(j, width)
        if len(lit) == 1 and lit != was_lit:
            self.scrollTo(self.model().index(min(lit), 0))


class Place(QFrame):
    changed = Signal()
    """It needs a new picture."""
    enlarged = Signal()

    def __init__(self, name: str, tools: DataTools) -> None:
        super().__init__()
        self.setObjectName("card")
        self.name, self.panel = name, ""
        self.picture: Picture = Message("")
        self.cost = 0.0
        """The seconds that a new picture has lately taken to build and paint."""
        self.bar = widgets.tab_bar("panels", f"Panels of the {name} place")
        self.bar.currentChanged.connect(lambda index: self.choose(self.bar.tabText(index)))
        self.canvas, self.table, self.message = Canvas(), TextTable(), widgets.label(style="small", wrap=True)
        self.canvas.setAccessibleName(f"The {name} plot")
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setMargin(2 * theme.GAP)
        self.pointer = Pointer(self.canvas, tools)
        self.pointer.zoomed.connect(self.changed)
        self.pages = QStackedWidget()
        for page in (self.message, self.canvas, self.table):
            self.pages.addWidget(page)
        self._own_pages: dict[str, QWidget] = {}
        self.enlarge = widgets.tool("Enlarge", "Swap with the large place", self.enlarged.emit, "enlarge")
        self.header = widgets.row(self.bar, None, self.enlarge, gap=2)
        self.setLayout(widgets.column(self.header, self.pages, margin=theme.GAP // 2, gap=2))
        self.canvas.resized.connect(self.changed)

    def add_page(self, name: str, page: QWidget) -> None:
        """A panel that is a widget of its own, not a picture."""
        self._own_pages[name] = page
        self.pages.addWidget(page)

    def choose(self, panel: str) -> None:
        self.panel, self.pointer.window = panel, None
        self.changed.emit()

    def viewport(self) -> Viewport:
        self.canvas.resize(self.pages.size())  # A stack sizes only the page in sight.
        inner = self.canvas.plot_rect().size().toSize()
        sizes = (inner.width(), inner.height()), (self.canvas.width(), self.canvas.height())
        return Viewport(self.panel, *sizes, self.pointer.window)

    def show_drawn(self, drawn: Drawn) -> None:
        own = self._own_pages.get(self.panel)
        wanted = self.panel if own or self.panel in drawn.panels else drawn.panel
        widgets.set_tabs(self.bar, [*(drawn.panels or ["Plot"]), *self._own_pages], wanted or "Plot")
        self.picture = picture = drawn.picture
        self.cost = 0.7 * self.cost + 0.3 * (drawn.seconds + self.canvas.seconds)
        if own is not None:
            self.pages.setCurrentWidget(own)
        elif isinstance(picture, Message):
            self.say(picture.text)
        elif isinstance(picture, Table):
            self.table.show_table(picture)
            self.pages.setCurrentWidget(self.table)
        else:
            self.canvas.show_picture(picture)
            self.pointer.refresh()
            self.pages.setCurrentWidget(self.canvas)

    def say(self, text: str) -> None:
        self.message.setText(text)
        self.pages.setCurrentWidget(self.message)
