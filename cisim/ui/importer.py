"""The import dialog: what was understood of a table, and the means to correct it."""

import zipfile
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QListView, QTableView, QWidget

from cisim.aliases import Progress
from cisim.core.explanation import count
from cisim.data.dataset import Dataset
from cisim.data.tables import ReadOptions, Table, parse_table, read_table
from cisim.data.tables.delimited import SEPARATORS
from cisim.errors import Problem
from cisim.ui import theme, widgets
from cisim.ui.banner import Activity, Banner
from cisim.ui.dialogs import Dialog
from cisim.ui.painting import metrics
from cisim.ui.preview import Preview, Roles, one_line
from cisim.ui.runner import Job, Runner

ENCODINGS = (
    *("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "latin-1", "iso8859-2", "iso8859-15", "mac-roman"),
    *(f"cp{page}" for page in (437, 850, 852, 866, 874, 932, 949, 950, *range(1250, 1259))),
    *("koi8-r", "gb18030", "euc-jp"),
)
OVERRIDES: dict[str, tuple[str, str, Mapping[Any, str]]] = {
    "separator": ("Separator", "What stands between the cells of a row", SEPARATORS | {":": "colons"}),
    "decimal": ("Decimal mark", "Whether one and a half is 1.5 or 1,5", {".": "point", ",": "comma"}),
    "encoding": ("Encoding", "Change it if letters look wrong", {name: name for name in ENCODINGS}),
    "header": ("Header", "Whether a row names the columns", {True: "yes", False: "no"}),
    "sheet": ("Sheet", "The sheet of the workbook", {}),
}
MOST_FITTED_COLUMNS = 60
LONGEST_INDEX = 10**7


class Override(QWidget):
    """One of the `ReadOptions`. Its first entry leaves the choice to the reader, and says what that chose."""

    def __init__(self, title: str, tip: str, names: Mapping[Any, str]) -> None:
        super().__init__()
        self.list = widgets.Choice(title, tip)
        self.setLayout(widgets.column(widgets.label(title, "small"), self.list, gap=2))
        self.offer(names)

    def offer(self, names: Mapping[Any, str]) -> None:
        self._names = names
        self.list.offer(["auto", *names.values()], max(self.list.currentIndex(), 0))

    @property
    def value(self) -> Any:
        return [None, *self._names][self.list.currentIndex()]

    def show_detected(self, value: object) -> None:
        detected = value is not None and self.value is None
        self.list.setItemText(0, f"{self._names.get(value, value)} (auto)" if detected else "auto")


class Grid(QTableView):
    toggled = Signal(int)
    """The role of this column was clicked, or Space was pressed in the column."""

    def __init__(self, model: Preview) -> None:
        super().__init__()
        self.setModel(model)
        self.setAccessibleName("Preview")
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        # Fusion's own box can hardly be seen on the dark theme.
        self.setStyleSheet(f"QTableView::indicator:unchecked {{ border: 1px solid {theme.current().muted}; }}")
        self.verticalHeader().setMinimumSectionSize(22)
        self.verticalHeader().setDefaultSectionSize(22)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.clicked.connect(self._clicked)
        self.doubleClicked.connect(self._clicked)

    def fit(self, table: Table) -> None:
        for j, column in enumerate(table.columns[:MOST_FITTED_COLUMNS]):
            texts = [column.name, *(column.cell(row) for row in range(min(table.rows, 10)))]
            width = max(metrics(12).horizontalAdvance(one_line(text)) for text in texts)
            self.setColumnWidth(j, min(max(round(width) + 24, 84), 200))

    def _clicked(self, index: QModelIndex) -> None:
        if index.row() == 0:
            self.toggled.emit(index.column())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.currentIndex().isValid():
            self.toggled.emit(self.currentIndex().column())
        else:
            super().keyPressEvent(event)


class Importer(Dialog):
    chosen = Signal(object)
    """The `Dataset`."""

    def __init__(self, runner: Runner, source: Path | str, supervised: bool, parent: QWidget) -> None:
        """`source` is a file, or pasted text."""
        name = source.name if isinstance(source, Path) else "the pasted table"
        super().__init__(f"Import {name}", parent, 960, 580)
        self._runner, self._source, self._supervised, self._name = runner, source, supervised, name
        self._job: Job | None = None
        self._by_hand: tuple[list[str], Roles] | None = None
        """The roles that the user chose, and the names of the columns that they were chosen for."""
        self.data: Dataset | None = None
        self._build()
        self.finished.connect(self._stop)
        self._read()

    def _build(self) -> None:
        self.overrides = {name: Override(*details) for name, details in OVERRIDES.items()}
        for override in self.overrides.values():
            override.list.activated.connect(self._read)
        self.target = widgets.Choice("Target", "The column to learn, which is never a feature", characters=22)
        names = self.target.view()
        assert isinstance(names, QListView)
        names.setUniformItemSizes(True)
        self.target.activated.connect(lambda index: self._aim(index - 1 if index else None))
        self.every = widgets.tool("All", "Use every column but the target as a feature", lambda: self._use(True))
        self.none = widgets.tool("None", "Leave out every feature, to pick a few", lambda: self._use(False))
        self.suggested = widgets.tool("Suggested", "Use the columns that suit as features", self._suggest)
        self.shape = widgets.label(style="small")
        features = (widgets.label("   Features"), self.suggested, self.every, self.none)
        self._roles = widgets.holder(widgets.row(widgets.label("Target"), self.target, *features, None, self.shape))

        self.preview = Preview(self)
        self.grid = Grid(self.preview)
        self.grid.toggled.connect(self._toggle)
        frame = widgets.card()
        frame.setLayout(widgets.column(self.grid, margin=theme.GAP // 2))
        self.notes, self.alert, self.activity = Banner("Notes"), Banner("Problem", "bad"), Activity()
        self.alert.closer.hide()
        self.activity.cancel.hide()  # The dialog's own Cancel does that.
        self.summary = widgets.label(wrap=True)
        self.summary.setAccessibleName("What will be imported")
        self.cancel = widgets.button("Cancel", "Leave the tab's data as it is", self.reject)
        self.cancel.setAutoDefault(False)
        self.take = widgets.button("Import", "Use this data", self._take, style="primary")
        self.take.setDefault(True)
        footer = widgets.row(self.summary, self.cancel, self.take, gap=theme.GAP)
        footer.setStretch(0, 1)
        options = widgets.row(*self.overrides.values(), gap=theme.GAP)
        parts = (options, self._roles, frame, self.notes, self.alert, self.activity, footer)
        layout = widgets.column(*parts, margin=theme.GAP + 4, gap=theme.GAP)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.overrides["sheet"].hide()
        self.overrides["encoding"].setVisible(isinstance(self._source, Path))

    # Each change starts one job, in place of the one under way.

    def _start(
        self,
        text: str,
        work: Callable[[Progress], Any],
        done: Callable[[Any], object],
        failed: Callable[[Exception], object],
    ) -> None:
        self._stop()
        self.data = None
        self.take.setEnabled(False)
        self._job = self._runner.submit("files", work, done, failed)
        self.activity.watch(text, self._job)

    def _stop(self) -> None:
        if self._job is not None:
            self._job.cancel()

    def _complain(self, error: Exception) -> None:
        self.summary.setText("")
        self.alert.say(str(error) if isinstance(error, Problem) else f"cisim went wrong reading this ({error!r}).")
        if not isinstance(error, Problem):
            raise error

    def _read(self) -> None:
        source, supervised = self._source, self._supervised
        options = ReadOptions(**{name: override.value for name, override in self.overrides.items()})

        def failed(error: Exception) -> None:
            if isinstance(source, Path):
                # Another sheet may be readable.
                self._job = self._runner.submit(
                    "files", lambda _: sheet_names(source), self._offer_sheets, self._complain
                )
            self._complain(error)

        def read(progress: Progress) -> tuple[Table, Roles]:
            if isinstance(source, Path):
                table = read_table(source, options, progress)
            else:
                table = parse_table(source, options=options, progress=progress)
            return table, Roles.guessed(table, supervised)

        self.preview.show_table(None)
        self.target.clear()
        self._roles.setEnabled(False)
        for banner in (self.notes, self.alert):
            banner.hide()
        for label in (self.shape, self.summary):
            label.setText("")
        self._start(f"Reading {one_line(self._name)[:60]}", read, self._show_table, failed)

    def _show_table(self, result: tuple[Table, Roles]) -> None:
        table, roles = result
        names = [column.name for column in table.columns]
        self._offer_sheets(table.sheets)
        for name, override in self.overrides.items():
            override.show_detected(getattr(table.options, name))
        self.preview.show_table(table)
        self.grid.fit(table)
        self.target.addItems(["(none)", *map(one_line, names)])
        self._roles.setEnabled(True)
        self.shape.setText(f"Read {count(table.rows, 'row')} of {count(len(names), 'column')}")
        self.notes.say("\n".join(table.notes))
        self._assign(self._by_hand[1] if self._by_hand and self._by_hand[0] == names else roles)

    def _offer_sheets(self, sheets: tuple[str, ...]) -> None:
        if not sheets:
            return
        self.overrides["sheet"].offer({name: name for name in sheets})
        for name, applies in (("sheet", True), ("separator", False), ("encoding", False)):
            self.overrides[name].setVisible(applies)

    # Roles.

    @property
    def _table(self) -> Table:
        assert self.preview.table is not None
        return self.preview.table

    def _toggle(self, j: int) -> None:
        roles = self.preview.roles
        if j != roles.target:
            self._choose(Roles(roles.features ^ {j}, roles.target))

    def _use(self, every: bool) -> None:
        target = self.preview.roles.target
        self._choose(Roles(frozenset(range(len(self._table.columns) if every else 0)) - {target}, target))

    def _suggest(self) -> None:
        self._choose(Roles.around(self._table, self.preview.roles.target))

    def _aim(self, target: int | None) -> None:
        """Features that the user has switched on or off stay so."""
        old = self.preview.roles
        usual = Roles.around(self._table, old.target).features
        features = (Roles.around(self._table, target).features | (old.features - usual)) - (usual - old.features)
        self._choose(Roles(features - {target}, target))
        if target is not None:
            self.grid.scrollTo(self.preview.index(0, target))

    def _choose(self, roles: Roles) -> None:
        self._by_hand = [column.name for column in self._table.columns], roles
        self._assign(roles)

    def _assign(self, roles: Roles) -> None:
        table = self._table
        self.preview.show_roles(roles)
        self.target.setCurrentIndex(0 if roles.target is None else roles.target + 1)

        def encode(_progress: Progress) -> tuple[Dataset, str]:
            data = roles.dataset(table)
            return data, summary_of(data, supervised)

        supervised = self._supervised
        self._start("Preparing the data", encode, self._show_data, self._complain)

    def _show_data(self, result: tuple[Dataset, str]) -> None:
        self.data, summary = result
        self.alert.hide()
        self.activity.hide()
        self.summary.setText(summary)
        self.take.setEnabled(True)

    def _take(self) -> None:
        data = self.data
        self.accept()
        self.chosen.emit(data)


def sheet_names(path: Path) -> tuple[str, ...]:
    """From a workbook's index alone, so even if its sheets cannot be read. Nothing for any other file."""
    try:
        with zipfile.ZipFile(path) as archive, archive.open("xl/workbook.xml") as index:
            sheets = ElementTree.fromstring(index.read(LONGEST_INDEX)).iterfind(".//{*}sheet")
            return tuple(sheet.attrib["name"] for sheet in sheets)
    except (OSError, KeyError, EOFError, RuntimeError, ValueError, SyntaxError, zipfile.BadZipFile, zlib.error):
        return ()


def summary_of(data: Dataset, supervised: bool) -> str:
    target = "none" + ", but this tab needs one" * supervised
    if data.y is not None:
        kind = count(len(data.classes), "class", "classes") if data.has_classes else "numbers"
        target = f"{one_line(data.target)[:60]} ({kind})" + ", which this tab does not learn from" * (not supervised)
    dropped = f"{count(data.dropped, 'row')} dropped for missing cells" if data.dropped else "No rows dropped"
    return f"{count(len(data), 'row')} × {count(len(data.features), 'feature')}. Target: {target}. {dropped}."
