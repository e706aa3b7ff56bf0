"""The one tab that every algorithm gets: it lays out the shared controls, and wires them to a driver."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSplitter, QWidget

from cisim.algorithms.registry import ENTRIES
from cisim.aliases import Progress
from cisim.core.experiment import Change, Experiment
from cisim.data.dataset import Dataset, Instance
from cisim.errors import Problem
from cisim.ui import theme, warmup, widgets
from cisim.ui.arrangement import Arrangement
from cisim.ui.banner import Activity, Banner
from cisim.ui.data_panel import DataPanel
from cisim.ui.data_table import DataTable
from cisim.ui.data_tools import DataTools
from cisim.ui.driver import Driver
from cisim.ui.form import Form
from cisim.ui.narration import Narration
from cisim.ui.place import Place
from cisim.ui.plots.marks import Option
from cisim.ui.plots.projection import projection
from cisim.ui.rota import Rota
from cisim.ui.runner import Runner
from cisim.ui.session import Session
from cisim.ui.snapshot import Request, Snapshot
from cisim.ui.transport import UNITS, Transport
from cisim.ui.view import View, view_of
from cisim.ui.view_controls import ViewControls

SIDEBAR = 262


@dataclass(frozen=True)
class Opening:
    """What a tab starts with."""

    session: Session
    arrangement: Arrangement
    complaint: str = ""


class Tab(QWidget):
    shown = Signal()
    """A new snapshot is on the screen."""
    data_wanted = Signal(object, object)
    """Other data was chosen: a function that makes it, and its name. It may discard painted points."""
    open_asked = Signal()
    columns_asked = Signal()

    def __init__(self, id: str, runner: Runner, opening: Callable[[], Opening]) -> None:
        """`opening` is called on the worker, once the algorithm's kernels are compiled."""
        super().__init__()
        self.id, self.runner = id, runner
        self.snapshot: Snapshot | None = None
        self.options: dict[str, Any] = {}
        self.view: View[Any] = View()
        self.was_cold = False
        self.large = "main"
        self.driver = Driver(runner, id, self._request, self)
        self.driver.arrived.connect(self._show)
        self.driver.refused.connect(self.complain)
        self.form: Form | None = None
        self.data_panel: DataPanel | None = None
        self.view_controls: ViewControls | None = None
        self._rota = Rota()
        self._waiting: list[Callable[[], object]] = []
        self._build()
        self.places["main"].say("Loading…")
        runner.submit(id, lambda _: warmup.is_cold(id), partial(self._load, opening), self.complain)

    def _build(self) -> None:
        self.tools = DataTools()
        self.tools.hide()
        self.tools.edited.connect(self.act)
        self.places = {name: Place(name, self.tools) for name in ("main", "upper", "lower")}
        for name, place in self.places.items():
            place.changed.connect(self.driver.redraw)
            place.enlarged.connect(partial(self.enlarge, name))
            place.pointer.acted.connect(self.act)
        self.places["main"].header.insertWidget(2, self.tools)
        self.data_table = DataTable(self.id) if ENTRIES[self.id].takes_data else None
        if self.data_table is not None:
            self.data_table.edited.connect(self.act)
            self.places["upper"].add_page("Data", self.data_table)
        self.notes, self.alert, self.activity = Banner("Notes"), Banner("Problem", "bad"), Activity()
        self.narration, self.transport = Narration(), Transport(self.driver)
        self.narration.fixed.connect(self.act)

        self._settings = widgets.column(margin=theme.GAP, gap=theme.GAP - 2)
        self.sidebar = widgets.scrolling(widgets.holder(self._settings))
        side = widgets.card()
        side.setLayout(widgets.column(self.sidebar, margin=1))
        side.setFixedWidth(SIDEBAR)

        gap = theme.GAP - 2
        self._slots = {name: widgets.holder(widgets.column(place)) for name, place in self.places.items()}
        middle = widgets.row(side, self._slots["main"], gap=gap)
        left = widgets.column(self.alert, self.activity, middle, self.narration, gap=gap)
        left.setStretch(2, 1)
        self.stack, self.columns = QSplitter(Qt.Orientation.Vertical), QSplitter()
        for splitter, parts, sizes in (
            (self.stack, (self._slots["upper"], self._slots["lower"]), [4400, 5600]),
            (self.columns, (widgets.holder(left), self.stack), [6700, 3300]),
        ):
            splitter.setHandleWidth(gap)
            splitter.setChildrenCollapsible(False)
            for part in parts:
                splitter.addWidget(part)
            splitter.setSizes(sizes)
        whole = widgets.column(self.notes, self.columns, self.transport, margin=gap, gap=gap)
        whole.setStretch(1, 1)
        self.setLayout(whole)
        self.enlarge("main")

    def _load(self, opening: Callable[[], Opening], cold: bool) -> None:
        self.was_cold = cold
        if cold:
            self.places["main"].say(
                "Compiling this algorithm for your computer. It happens once, and takes up to half a minute."
            )

        def load(progress: Progress) -> tuple[Opening, View[Any]]:
            if cold:
                warmup.warm([self.id], progress)
            return opening(), view_of(self.id)

        self.runner.submit(self.id, load, self._loaded, self.complain)

    def _loaded(self, result: tuple[Opening, View[Any]]) -> None:
        opening, self.view = result
        kind = opening.session.experiment.kind
        if kind.takes is not None:
            self.data_panel = panel = DataPanel(kind.takes, kind.instances)
            panel.chosen.connect(self.data_wanted)
            panel.axes_chosen.connect(lambda axes: self.act(Option("axes", axes)))
            panel.refused.connect(self.complain)
            panel.open_asked.connect(self.open_asked)
            panel.columns_asked.connect(self.columns_asked)
            self._settings.addWidget(panel)
        self.form = Form(kind.Parameters)
        self.form.edited.connect(self.act)
        self.form.refused.connect(self.complain)
        self.reseed = widgets.tool("New seed", "Start again with other random choices", self.new_seed)
        self.seed = widgets.label(style="small")
        self._settings.addLayout(widgets.row(widgets.label("PARAMETERS", "heading"), None, self.seed, self.reseed))
        self._settings.addWidget(self.form)
        for widget in (self.seed, self.reseed):
            widget.setVisible(kind.uses_seed)
        if self.view.controls:
            self.view_controls = ViewControls(self.view.controls)
            self.view_controls.chosen.connect(self.act)
            self._settings.addWidget(self.view_controls)
        self._settings.addStretch(1)
        self.arrange(opening.arrangement)
        self.alert.say(opening.complaint)
        self.driver.attach(opening.session, self.view)

    @property
    def path(self) -> Path | None:
        return self.snapshot.path if self.snapshot else None

    def when_ready(self, act: Callable[[], object]) -> None:
        """Call `act` once there is a snapshot: now, if there is one."""
        if self.snapshot is None:
            self._waiting.append(act)
        else:
            act()

    # What the user does.

    def act(self, action: Change | Option, gesture: object = None) -> None:
        self.alert.hide()
        if isinstance(action, Change):
            self.driver.edit(action, gesture)
            return
        self.options[action.name] = action.value
        if action.name == "axes":
            self.unzoom()
        if self.view_controls is not None:
            self.view_controls.show_options(self.options)
        self.driver.redraw()

    def new_seed(self) -> None:
        live = self.driver.live
        self.driver.send(lambda s: s.apply(Change(seed=s.experiment.setup.seed + 1, label="New seed"), live=live))

    def use_data(self, make: Callable[[], Dataset | Instance], name: str) -> None:
        """`make` is called on the worker."""
        self.alert.hide()
        self.options.pop("axes", None)
        self.unzoom()
        live = self.driver.live

        def choice() -> Change:
            made = make()
            instance = made if isinstance(made, Instance) else Instance(made)
            return Change(instance.values, data=instance.data, label=f"Chose {name}")

        self.driver.send(lambda session: session.apply(choice(), live=live))

    def use_experiment(self, experiment: Experiment, arrangement: Arrangement, path: Path | None, label: str) -> None:
        self.alert.hide()
        self.driver.play(False)
        self.arrange(arrangement)
        self.driver.send(lambda session: session.open(experiment, arrangement.phase, path, label))
        self.notes.setVisible(bool(experiment.notes or experiment.title))

    def complain(self, error: Exception) -> None:
        if isinstance(error, Problem):
            self.alert.say(str(error))
        else:
            self.alert.say(f"cisim went wrong ({type(error).__name__}: {error}). Your work is still here.")
            sys.excepthook(type(error), error, error.__traceback__)

    def unzoom(self) -> None:
        for place in self.places.values():
            place.pointer.zoom(None)

    def enlarge(self, name: str) -> None:
        """Put a place into the large slot, and the main place into the slot that it leaves."""
        self.large = name
        for slot, holder in self._slots.items():
            place = self.places[name if slot == "main" else "main" if slot == name else slot]
            place.enlarge.setVisible(slot != "main")
            if place.parent() is not holder:
                holder.layout().addWidget(place)  # type: ignore[union-attr]

    def arrangement(self) -> Arrangement:
        """All but the phase, which the session knows."""
        return Arrangement(
            panels={name: place.panel for name, place in self.places.items()},
            large=self.large,  # type: ignore[arg-type]
            windows={name: place.pointer.window for name, place in self.places.items() if place.pointer.window},
            options=self.options,
            speed=self.transport.speed.value(),
            unit=UNITS[self.transport.unit.currentIndex()],
            live=self.driver.live,
        )

    def arrange(self, arrangement: Arrangement) -> None:
        for name, place in self.places.items():
            place.panel, place.pointer.window = arrangement.panels.get(name, ""), arrangement.windows.get(name)
        self.enlarge(arrangement.large)
        self.options = dict(arrangement.options)
        if self.view_controls is not None:
            self.view_controls.show_options(self.options)
        self.transport.set_speed(*self.view.speed)
        if arrangement.speed is not None:
            self.transport.speed.setValue(min(arrangement.speed, self.transport.speed.maximum()))
        self.transport.unit.setCurrentIndex(UNITS.index(arrangement.unit))
        self.transport.live.setChecked(arrangement.live)
        self.driver.redraw()

    # What the worker sends.

    def _request(self, hurried: bool) -> Request:
        names = self._rota.next(self.large, {n: p.cost for n, p in self.places.items()}) if hurried else self.places
        return Request(
            {name: self.places[name].viewport() for name in names},
            dict(self.options),
            hurried,
            sum(self.places[name].cost for name in names),
        )

    def _show(self, snapshot: Snapshot) -> None:
        previous, self.snapshot = self.snapshot, snapshot
        setup, moment = snapshot.setup, snapshot.moment
        model = moment.algorithm if moment else None
        for name, place in self.places.items():
            if name in snapshot.places:
                place.show_drawn(snapshot.places[name])
        if len(snapshot.places) == len(self.places) or self._rota.turns % 8 == 0:
            self.narration.tell(snapshot)
        if len(snapshot.places) == len(self.places) or self._rota.turns % 4 == 2:
            self.transport.show_snapshot(snapshot)
        if previous is None or (previous.title, previous.notes) != (snapshot.title, snapshot.notes):
            self.notes.say(snapshot.notes, snapshot.title)
        if self.form is not None:
            self.form.show_params(setup.params, snapshot.kind.presets(setup.data))
            self.seed.setText(f"seed {setup.seed}" if setup.seed < 10**6 else "")
        if self.data_panel is not None and setup.data is not None:
            supervised = snapshot.kind.takes not in ("points", "problem")
            classifies = getattr(model, "classifies", True) if model else setup.data.has_classes
            self.data_panel.show_data(
                setup.data, supervised, projection(setup.data, self.options.get("axes"), not classifies)
            )
            self.tools.show_data(setup.data if self.view.paints else None, labelled=supervised and classifies)
            if self.data_table is not None:
                self.data_table.show_data(setup.data, model.held_out if model else None, classifies)
        self.shown.emit()
        while self._waiting:
            self._waiting.pop(0)()
