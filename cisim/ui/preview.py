"""The grid of the import dialog: each column's role, kind and missing count, over the first rows of a table."""

from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt

from cisim.data.dataset import Dataset
from cisim.data.tables import Column, Table
from cisim.data.tables.roles import unfit
from cisim.ui import theme
from cisim.ui.painting import colour_of

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole

FACTS = ("role", "kind", "missing")
SHOWN_ROWS = 100
LONGEST_TEXT = 200


@dataclass(frozen=True)
class Roles:
    features: frozenset[int]
    target: int | None

    @classmethod
    def around(cls, table: Table, target: int | None) -> "Roles":
        return cls(frozenset(table.default_features(target)), target)

    @classmethod
    def guessed(cls, table: Table, supervised: bool) -> "Roles":
        """The roles that `Table.default_dataset` gives."""
        target = table.default_target
        if target is None and supervised and not table.declared and len(usable := table.default_features(None)) > 1:
            target = usable[-1]
        if not supervised and target in table.default_features(target, supervised=False):
            target = None
        return cls.around(table, target)

    def dataset(self, table: Table) -> Dataset:
        return table.dataset(sorted(self.features), self.target)


def one_line(text: str) -> str:
    return " ".join(text[:LONGEST_TEXT].split())


class Preview(QAbstractTableModel):
    """Cells are made only when they come into sight, so the number of columns hardly matters."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.table: Table | None = None
        self.roles = Roles(frozenset(), None)

    def show_table(self, table: Table | None) -> None:
        self.beginResetModel()
        self.table = table
        self.endResetModel()

    def show_roles(self, roles: Roles) -> None:
        self.roles = roles
        self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, self.columnCount() - 1))

    def rowCount(self, parent: Index | None = None) -> int:
        return 0 if self.table is None else len(FACTS) + min(self.table.rows, SHOWN_ROWS)

    def columnCount(self, parent: Index | None = None) -> int:
        return 0 if self.table is None else len(self.table.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if self.table is None or role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        if orientation == Qt.Orientation.Horizontal:
            name = one_line(self.table.columns[section].name)
            return name if role == Role.DisplayRole else theme.as_text(f"Column {section + 1}: {name}")
        return FACTS[section] if section < len(FACTS) else f"line {self.table.lines[section - len(FACTS)]}"

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        assert self.table is not None
        row, j = index.row(), index.column()
        column, is_target = self.table.columns[j], j == self.roles.target
        used = is_target or j in self.roles.features
        if role == Role.DisplayRole:
            return self._text(row, j, column)
        if role == Role.ToolTipRole:
            return theme.as_text(self._text(row, j, column) if row else self._advice(j, column))
        if role == Role.CheckStateRole and row == 0 and not is_target:
            return Qt.CheckState.Checked if used else Qt.CheckState.Unchecked
        if role == Role.FontRole and row == 0 and is_target:
            return theme.font(12, bold=True)
        if role == Role.BackgroundRole and (is_target or row < len(FACTS)):
            return colour_of("accent", 0.12) if is_target else colour_of("faint", 0.14)
        if role == Role.ForegroundRole:
            gap = column.missing if row == 2 else row > 2 and not column.cell(row - len(FACTS))
            return colour_of("muted" if not used else "bad" if gap else "accent" if is_target and not row else "ink")
        return None

    def _text(self, row: int, j: int, column: Column) -> str:
        if row == 0:
            return "target" if j == self.roles.target else "feature" if j in self.roles.features else "left out"
        if row == 1:
            return f"text ({len(column.labels):,})" if column.kind == "text" else column.kind
        if row == 2:
            return f"{column.missing:,}"
        return one_line(column.cell(row - len(FACTS))) or "(missing)"

    def _advice(self, j: int, column: Column) -> str:
        if j == self.roles.target:
            return "Choose another target in the list above."
        if j in self.roles.features:
            return "Each label becomes a feature of zeros and ones. " * (column.kind == "text") + "Click to leave out."
        reason = unfit(column)
        return (f"Left out because {reason}. " if reason else "") + "Click to use it as a feature."
