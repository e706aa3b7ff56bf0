"""The data as a table beside the plot. It shows the snapshot's data and asks for edits; it keeps no copy."""

import csv
import io
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractItemModel,
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QObject,
    Qt,
    Signal,
)
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QHeaderView,
    QLineEdit,
    QMenu,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QToolButton,
    QWidget,
)

from cisim.algorithms.registry import ENTRIES
from cisim.aliases import Bools, Ints
from cisim.core.explanation import num
from cisim.data.dataset import Dataset
from cisim.data.tables.cells import needs_guard
from cisim.errors import Problem
from cisim.ui import row_edits, theme, widgets
from cisim.ui.painting import colour_of, metrics
from cisim.ui.plots.marks import Table
from cisim.ui.preview import Index, Role, one_line

ROW_HEIGHT = 20
MOST_COPIED_CELLS = 200_000
MOST_STRETCHED_COLUMNS = 5
PICTURED = 40, 12
"""The rows and columns, from the first in sight, that an exported picture of the table holds."""


class Rows(QAbstractTableModel):
    """Cells are made only when they come into sight, so the number of rows hardly matters."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.dataset = Dataset(np.empty((0, 1)))
        self.held_out: Bools | None = None
        self.names: list[str] = []

    def show_data(self, data: Dataset, held_out: Bools | None) -> None:
        """An edit leaves the scroll position, the cursor and an open editor alone."""
        old, names = self.dataset, row_edits.column_names(data)
        if (names, data.name) != (self.names, old.name):
            self.beginResetModel()
            end = self.endResetModel
        elif len(data) > len(old):
            self.beginInsertRows(QModelIndex(), len(old), len(data) - 1)
            end = self.endInsertRows
        elif len(data) < len(old):
            self.beginRemoveRows(QModelIndex(), len(data), len(old) - 1)
            end = self.endRemoveRows
        else:
            end = None
        self.dataset, self.held_out, self.names = data, held_out, names
        if end is not None:
            end()

    def is_test(self, row: int) -> bool:
        return self.held_out is not None and bool(self.held_out[row])

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.dataset)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.names)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        if orientation == Qt.Orientation.Horizontal:
            name, use = one_line(self.names[section]), "Feature" if section < len(self.dataset.features) else "Target"
            return name if role == Role.DisplayRole else theme.as_text(f"{use}: {name}")
        if role == Role.ToolTipRole:
            return "Held out for testing: the model never learns from it" if self.is_test(section) else None
        return f"{section + 1}{' test' * self.is_test(section)}"

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.BackgroundRole:
            return colour_of("faint", 0.18) if self.is_test(index.row()) else None
        if role not in (Role.DisplayRole, Role.EditRole, Role.ToolTipRole):
            return None
        value = row_edits.cell(self.dataset, index.row(), index.column())
        if role == Role.DisplayRole:
            return num(value, 6) if isinstance(value, float) else one_line(str(value))
        return row_edits.exact(value) if role == Role.EditRole else theme.as_text(one_line(row_edits.exact(value)))


class Typist(QStyledItemDelegate):
    """Edits a cell as text, and remembers which row it was in case the rows move meanwhile."""

    typed = Signal(object, int, str)
    """The row's identity, the column and the text."""

    def __init__(self, rows: Rows) -> None:
        super().__init__(rows)
        self._rows = rows

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        editor = QLineEdit(index.data(Role.EditRole), parent)
        editor.setAccessibleName("Cell")
        editor.setStyleSheet("padding: 0; border-radius: 0; font-size: 12px")
        editor.setProperty("identity", int(self._rows.dataset.ids[index.row()]))
        return editor

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """The editor is filled once, so that a snapshot does not overwrite what is being typed."""

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        if isinstance(editor, QLineEdit) and editor.isModified():
            editor.setModified(False)
            self.typed.emit(editor.property("identity"), index.column(), editor.text())


class Cells(QTableView):
    copied = Signal()
    deleted = Signal()

    def __init__(self, rows: Rows) -> None:
        super().__init__()
        self.setModel(rows)
        self.setAccessibleName("Data table")
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setMinimumHeight(2 * ROW_HEIGHT)
        down, across = self.verticalHeader(), self.horizontalHeader()
        down.setMinimumSectionSize(ROW_HEIGHT)
        down.setDefaultSectionSize(ROW_HEIGHT)
        down.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        across.setDefaultSectionSize(84)
        across.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        across.setTextElideMode(Qt.TextElideMode.ElideRight)
        for header in (down, across):
            # A header that knows the selection asks about every selected cell each time it is painted.
            header.setSelectionModel(QItemSelectionModel(rows, header))

    def selected(self) -> tuple[Ints, Ints]:
        """The rows and the columns that have a selected cell."""
        rows, columns = np.zeros(self.model().rowCount(), bool), np.zeros(self.model().columnCount(), bool)
        selection = self.selectionModel().selection()
        for block in map(selection.at, range(selection.count())):
            rows[block.top() : block.bottom() + 1] = columns[block.left() : block.right() + 1] = True
        return np.flatnonzero(rows), np.flatnonzero(columns)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copied.emit()
        elif event.key() == Qt.Key.Key_Delete:
            self.deleted.emit()
        elif event.key() == Qt.Key.Key_Space:
            event.ignore()  # It plays, as it does everywhere.
        else:
            super().keyPressEvent(event)


class DataTable(QWidget):
    edited = Signal(object)
    send_asked = Signal(str)
    """The id of the tab that is to get this data."""
    save_asked = Signal()

    def __init__(self, id: str) -> None:
        super().__init__()
        self._classifies, self._adding = True, False
        self.rows = Rows(self)
        self.cells = Cells(self.rows)
        self.cells.copied.connect(self._copy)
        self.cells.deleted.connect(self._delete)
        typist = Typist(self.rows)
        typist.typed.connect(self._set)
        self.cells.setItemDelegate(typist)
        self.problem = widgets.label(style="bad", wrap=True)
        self.problem.setAccessibleName("Problem with the edit")
        self.problem.hide()
        self.add = widgets.tool("Add row", "Add a row at the end, as a copy of the selected one", self._add)
        self.delete = widgets.tool("Delete", "Delete the selected rows (Delete)", self._delete)
        self.copy = widgets.tool("Copy", "Copy the selected cells, or the whole table (Ctrl+C)", self._copy)
        self.send = widgets.tool("Send to…", "Give this data to another tab", lambda: None)
        others = QMenu(self.send)
        for entry in ENTRIES.values():
            if entry.takes_data and entry.id != id:
                others.addAction(entry.title).triggered.connect(partial(self._send, entry.id))
        self.send.setMenu(others)
        self.send.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.save = widgets.tool("Save CSV…", "Save this data as a CSV file", self.save_asked.emit)
        buttons = widgets.row(self.add, self.delete, self.copy, None, self.send, self.save, gap=0)
        self.setLayout(widgets.column(self.cells, self.problem, buttons, gap=2))

    def show_data(self, data: Dataset, held_out: Bools | None, classifies: bool) -> None:
        self._classifies, old = classifies, self.rows.dataset
        if data is old and held_out is self.rows.held_out:
            return
        self.rows.show_data(data, held_out)
        down, across = self.cells.verticalHeader(), self.cells.horizontalHeader()
        widest = "0" * len(str(len(data))) + " test" * (held_out is not None and bool(held_out.any()))
        down.setFixedWidth(round(metrics(12).horizontalAdvance(widest)) + 16)
        few = len(self.rows.names) <= MOST_STRETCHED_COLUMNS
        across.setSectionResizeMode(QHeaderView.ResizeMode.Stretch if few else QHeaderView.ResizeMode.Interactive)
        if self._adding and len(data) > len(old):
            self.cells.setCurrentIndex(self.rows.index(len(data) - 1, 0))
            self.cells.scrollToBottom()
        if data.name != old.name:
            self.problem.hide()
        self._adding = False
        for part in (self.cells, down):
            part.viewport().update()

    def picture(self) -> Table:
        """The part in sight, for exporting."""
        model, top, left = self.rows, max(self.cells.rowAt(0), 0), max(self.cells.columnAt(0), 0)
        rows, columns = range(model.rowCount())[top:][: PICTURED[0]], range(model.columnCount())[left:][: PICTURED[1]]
        return Table(
            ["row", *(one_line(model.names[j]) for j in columns)],
            [
                [model.headerData(i, Qt.Orientation.Vertical), *(model.index(i, j).data() for j in columns)]
                for i in rows
            ],
        )

    def _refuse(self, text: str) -> None:
        self.problem.setText(text)
        self.problem.show()

    def _send(self, id: str, _checked: bool = False) -> None:
        self.send_asked.emit(id)

    def _set(self, identity: int, column: int, text: str) -> None:
        self.problem.hide()
        try:
            value = row_edits.read_cell(self.rows.dataset, column, text, self._classifies)
        except Problem as problem:
            self._refuse(str(problem))
        else:
            self.edited.emit(row_edits.set_cell(identity, column, value))

    def _add(self) -> None:
        self.problem.hide()
        self.cells.setFocus()
        rows, _ = self.cells.selected()
        self._adding = True
        self.edited.emit(row_edits.add_row(int(self.rows.dataset.ids[rows[-1]]) if len(rows) else None))

    def _delete(self) -> None:
        self.problem.hide()
        rows, _ = self.cells.selected()
        if len(rows) == 0:
            self._refuse("Select the rows to delete first.")
            return
        self.edited.emit(row_edits.delete_rows(self.rows.dataset.ids[rows]))
        self.cells.clearSelection()

    def _copy(self) -> None:
        """As tab-separated text, which spreadsheets paste. Whole columns come with their names."""
        self.problem.hide()
        data, (rows, columns) = self.rows.dataset, self.cells.selected()
        if len(rows) == 0:
            rows, columns = np.arange(len(data)), np.arange(len(self.rows.names))
        if len(rows) * len(columns) > MOST_COPIED_CELLS:
            self._refuse(f"At most {MOST_COPIED_CELLS:,} cells can be copied. Select fewer, or save as CSV.")
            return
        lines: list[list[Any]] = [[self.rows.names[j] for j in columns]] if len(rows) == len(data) else []
        lines += [[row_edits.cell(data, i, j) for j in columns.tolist()] for i in rows.tolist()]
        text = io.StringIO()
        csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
            ["'" * needs_guard(value) + value if isinstance(value, str) else row_edits.exact(value) for value in line]
            for line in lines
        )
        QApplication.clipboard().setText(text.getvalue())
