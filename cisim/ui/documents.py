"""Opening and saving: experiments, lessons and tables, with a question before unsaved work is discarded."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from cisim.algorithms.problem_files import solver_of
from cisim.algorithms.registry import ENTRIES, find
from cisim.aliases import Progress
from cisim.api import begin, instance_for
from cisim.core import storage
from cisim.core.experiment import Change, Experiment
from cisim.data.dataset import Dataset, Instance
from cisim.errors import Problem
from cisim.ui.arrangement import Arrangement
from cisim.ui.session import Session
from cisim.ui.tab import Tab

if TYPE_CHECKING:
    from cisim.ui.importer import Importer
    from cisim.ui.window import Window

EXPERIMENTS = f"cisim experiments (*{storage.SUFFIX})"
OPENABLE = (
    f"Experiments, tables and problems (*{storage.SUFFIX} *.csv *.tsv *.txt *.data *.dat *.arff *.xlsx "
    "*.tsp *.tour *.kp *_kp_* knapPI_*);;All files (*)"
)


class Documents:
    def __init__(self, window: Window) -> None:
        self._window = window
        self._tables: dict[str, Path | str] = {}
        """By tab: the file, or pasted text, that its data was read from."""
        self._spoken_for: set[str] = set()
        """Tabs that were given something else since the launch, and so do not take the launch's table."""
        self.importer: Importer | None = None

    # Questions. Tests answer them by replacing these three.

    def ask_open(self) -> Path | None:
        name, _ = QFileDialog.getOpenFileName(self._window, "Open", self._folder(), OPENABLE)
        return Path(name) if name else None

    def ask_path(self, title: str, suggestion: str, kinds: str) -> Path | None:
        dialog = QFileDialog(self._window, title, str(Path(self._folder(), suggestion)), kinds)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(Path(suggestion).suffix)  # Added before the dialog asks about replacing a file.
        chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
        dialog.deleteLater()
        return chosen

    def ask_to_save(self, text: str) -> QMessageBox.StandardButton:
        button = QMessageBox.StandardButton
        box = QMessageBox(QMessageBox.Icon.Question, "Unsaved work", text, parent=self._window)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setStandardButtons(button.Save | button.Discard | button.Cancel)
        answer = button(box.exec())
        box.deleteLater()
        return answer

    def _folder(self) -> str:
        recent = self._window.workspace.recent()
        return str(recent[0].parent) if recent else ""

    def _unless_unsaved(self, tab: Tab, go_on: Callable[[], object], data_only: bool = False) -> None:
        """With `data_only`, the rest of the experiment stays, so only points edited by hand are at stake."""

        def decide() -> None:
            assert tab.snapshot is not None
            answer = QMessageBox.StandardButton.Discard
            if tab.snapshot.painted if data_only else tab.snapshot.unsaved:
                what = "the points that you edited" if data_only else "your changes"
                answer = self.ask_to_save(f"Save {what} in the {ENTRIES[tab.id].title} tab first?")
            if answer == QMessageBox.StandardButton.Discard:
                go_on()
            elif answer == QMessageBox.StandardButton.Save:
                self.save(tab, then=go_on)
            tab.driver.redraw()

        tab.when_ready(decide)

    # Experiments.

    def open(self, path: Path | None = None) -> None:
        path = path or self.ask_open()
        if path is not None and path.suffix.lower() == storage.SUFFIX:
            self.open_experiment(path)
        elif path is not None:
            self.import_table(path)

    def open_experiment(self, path: Path, lesson: bool = False) -> None:
        """A lesson is never saved over: Save asks for a new name."""
        window, asking, path = self._window, self._window.tab, path.resolve()

        def load(_progress: Progress) -> tuple[Experiment, Arrangement]:
            experiment, view = storage.load(path, find)
            return experiment, Arrangement.parse(view)

        def loaded(result: tuple[Experiment, Arrangement]) -> None:
            self._spoken_for.add(result[0].id)
            tab = window.go_to(result[0].id)
            if not lesson:
                window.workspace.remember(path)
            label = f"Opened {result[0].title or path.name}"
            self._unless_unsaved(tab, lambda: tab.use_experiment(*result, None if lesson else path, label))

        asking.activity.watch(f"Opening {path.name}", window.runner.submit("files", load, loaded, asking.complain))

    def start_afresh(self, tab: Tab) -> None:
        def begun(experiment: Experiment) -> None:
            tab.use_experiment(experiment, Arrangement(), None, "Went back to the example")

        self._unless_unsaved(tab, lambda: tab.runner.submit(tab.id, lambda _: begin(tab.id), begun, tab.complain))

    def save(self, tab: Tab, ask: bool = False, then: Callable[[], object] = lambda: None) -> None:
        self._window.setFocus()  # A value that is still being typed is taken when its field is left.
        path = tab.path
        if ask or path is None:
            path = self.ask_path("Save the experiment", path.name if path else f"{tab.id}{storage.SUFFIX}", EXPERIMENTS)
        if path is None or tab.snapshot is None:
            return
        view = tab.arrangement().model_dump()

        def write(session: Session, _progress: Progress) -> None:
            storage.save(path, session.experiment, view | {"phase": session.phase})
            session.mark_saved(path)

        def written(_: None) -> None:
            self._window.workspace.remember(path)
            tab.driver.redraw()
            then()

        tab.driver.with_session(write, written, tab.complain)

    # Data.

    def replace_data(
        self, tab: Tab, make: Callable[[], Dataset | Instance], name: str, source: Path | str | None = None
    ) -> None:
        self._spoken_for.add(tab.id)

        def replace() -> None:
            tab.use_data(make, name)
            self.note_source(tab, source)

        self._unless_unsaved(tab, replace, data_only=True)

    def note_source(self, tab: Tab, source: Path | str | None) -> None:
        if source is not None:
            self._tables[tab.id] = source
        if tab.data_panel is not None:
            tab.data_panel.columns.setVisible(source is not None)

    def paste(self) -> None:
        text = QApplication.clipboard().text()
        if text.strip():
            self.import_table(text)
        else:
            self._window.tab.complain(Problem("The clipboard holds no text. Copy some cells of a spreadsheet first."))

    def import_again(self, tab: Tab) -> None:
        self.import_table(self._tables[tab.id])

    def import_table(self, source: Path | str) -> None:
        """Show how a file, or pasted text, is understood, and then give it to this tab or to one that takes data."""
        from cisim.ui.importer import Importer

        window = self._window
        solver = solver_of(source) if isinstance(source, Path) else None
        tab = window.go_to(solver) if solver else window.tab
        tab = tab if ENTRIES[tab.id].takes_data else window.go_to(window.FOR_TABLES)

        def preview() -> None:
            assert tab.snapshot is not None
            if tab.snapshot.kind.takes == "problem":
                self._import_problem(tab, source)
                return
            dialog = self.importer = Importer(window.runner, source, tab.snapshot.kind.takes != "points", window)
            dialog.chosen.connect(imported)
            dialog.open()

        def imported(data: Dataset) -> None:
            if isinstance(source, Path):
                window.workspace.remember(source)
            window.offer(data)
            self.replace_data(tab, lambda: data, data.name, source)

        tab.when_ready(preview)

    def _import_problem(self, tab: Tab, source: Path | str) -> None:
        """There is no preview, since the algorithm knows which columns it needs."""
        from cisim.data.tables import parse_table, read_table

        def read(progress: Progress) -> Instance:
            if isinstance(source, str):
                return find(tab.id).from_table(parse_table(source, progress=progress))
            return instance_for(find(tab.id), source, read=partial(read_table, progress=progress))

        def imported(instance: Instance) -> None:
            assert tab.data_panel is not None
            if isinstance(source, Path):
                self._window.workspace.remember(source)
            tab.data_panel.offer(instance)
            self.replace_data(tab, lambda: instance, instance.data.name)

        tab.activity.watch("Reading the problem", tab.runner.submit("files", read, imported, tab.complain))

    def send_data(self, tab: Tab, id: str) -> None:
        if tab.snapshot is not None and (data := tab.snapshot.setup.data) is not None:
            self.replace_data(self._window.go_to(id), lambda: data, data.name)

    def save_data(self, tab: Tab) -> None:
        from cisim.data.tables import write_dataset

        data = tab.snapshot.setup.data if tab.snapshot else None
        if data is not None and (path := self.ask_path("Save the data", "data.csv", "CSV tables (*.csv)")):
            tab.runner.submit("files", lambda _: write_dataset(path, data), lambda _: None, tab.complain)

    def launch_with(self, path: Path) -> None:
        """A table named on the command line goes, as it is understood, to every tab that can learn from it."""
        from cisim.data.tables import Table, read_table

        window, asking = self._window, self._window.tab
        if path.suffix.lower() == storage.SUFFIX:
            self.open_experiment(path)
            return
        if solver_of(path):
            self.import_table(path)
            return

        def read(progress: Progress) -> dict[bool, Dataset]:
            table: Table = read_table(path, progress=progress)
            return {supervised: table.default_dataset(None, supervised) for supervised in (True, False)}

        def spread(readings: dict[bool, Dataset]) -> None:
            window.workspace.remember(path)
            first = window.go_to(window.FOR_TABLES if readings[True].y is not None else window.FOR_POINTS)
            window.for_every_tab(lambda tab: self._offer_at_launch(tab, readings, path, insist=tab is first))

        job = window.runner.submit("files", read, spread, asking.complain)
        asking.activity.watch(f"Reading {path.name}", job)

    def _offer_at_launch(self, tab: Tab, readings: dict[bool, Dataset], path: Path, insist: bool) -> None:
        if tab.data_panel is None or tab.snapshot is None or tab.snapshot.kind.takes == "problem":
            return
        data = readings[tab.snapshot.kind.takes != "points"]
        tab.data_panel.offer(data)

        def suits(session: Session, _progress: Progress) -> bool:
            return session.experiment.changed(Change(data=data)).run is not None

        def decide(suitable: bool) -> None:
            if insist or (suitable and tab.path is None and tab.id not in self._spoken_for):
                self.replace_data(tab, lambda: data, data.name, path)

        tab.driver.with_session(suits, decide, tab.complain)
