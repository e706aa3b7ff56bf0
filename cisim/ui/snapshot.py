"""What the worker hands to the window: everything to show of one moment, and nothing that will change."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cisim.aliases import Progress, silent
from cisim.core.algorithm import AnyAlgorithm
from cisim.core.curves import until
from cisim.core.experiment import Setup
from cisim.core.explanation import Notice
from cisim.core.run import Moment
from cisim.errors import Problem
from cisim.ui.plots.marks import Message, Picture, Window
from cisim.ui.plots.plane import Plane
from cisim.ui.plots.variables import variables_table
from cisim.ui.session import Session
from cisim.ui.view import AnyFrame, Frame, Panels, View

Study = Callable[[object, Callable[[Progress], Any]], Any]


@dataclass(frozen=True)
class Viewport:
    """What one place in the tab wants to show, and the room it has."""

    panel: str = ""
    size: tuple[int, int] = (540, 380)
    diagram_size: tuple[int, int] = (600, 440)
    window: Window | None = None


@dataclass(frozen=True)
class Request:
    viewports: Mapping[str, Viewport]
    """By place: main, upper or lower. Places left out are not drawn."""
    options: Mapping[str, Any] = field(default_factory=dict)
    hurried: bool = False
    seconds: float = 0.0
    """What these pictures have lately cost."""


@dataclass(frozen=True)
class Drawn:
    panels: tuple[str, ...]
    panel: str
    picture: Picture
    seconds: float = 0.0
    """How long it took to build."""


@dataclass(frozen=True)
class Snapshot:
    kind: type[AnyAlgorithm]
    setup: Setup
    version: int
    """It changes with every edit, undo and redo."""
    title: str
    notes: str
    places: Mapping[str, Drawn]
    notices: tuple[Notice, ...]
    undo: str
    redo: str
    path: Path | None
    unsaved: bool
    painted: bool
    unfinished: bool
    moment: Moment | None = None
    """None while the parameters and data allow no run; the first notice then says why."""
    upcoming: str = ""
    """The name of the next phase. Empty at the end."""
    end: int = 0
    edits: tuple[tuple[int, str], ...] = ()

    @property
    def position(self) -> int:
        return self.moment.state.position if self.moment else 0


def at_once(_key: object, compute: Callable[[Progress], Any]) -> Any:
    """A way to study that waits for the result, for pictures that are made once."""
    return compute(silent)


def panels_of(view: View[Any], model: AnyAlgorithm) -> dict[str, Panels]:
    lower = {**view.lower(model), "Variables": variables_table}
    return {"main": view.main(model), "upper": view.upper(model), "lower": lower}


def take(session: Session, view: View[Any], request: Request, study: Study = at_once) -> Snapshot:
    experiment, run, cursor = session.experiment, session.experiment.run, session.moment()
    common: dict[str, Any] = {
        "kind": experiment.kind,
        "setup": experiment.setup,
        "version": session.version,
        "title": experiment.title,
        "notes": experiment.notes,
        "undo": session.undos[-1].label if session.undos else "",
        "redo": session.redos[-1].label if session.redos else "",
        "path": session.path,
        "unsaved": experiment is not session.saved,
        "painted": session.painted,
        "unfinished": session.unfinished,
    }
    if run is None or cursor is None:
        notice = Notice(str(experiment.problem), fix=experiment.problem.fix if experiment.problem else {})
        return Snapshot(places=_data_alone(experiment.setup, request), notices=(notice,), **common)

    moment, following = cursor
    model, rows = moment.algorithm, run.history.log.rows
    places = {}
    for place, panels in panels_of(view, model).items():
        if (port := request.viewports.get(place)) is not None and panels:
            name = port.panel if port.panel in panels else next(iter(panels))
            past = until(rows, run.position if moment.phase.applied else run.position - 1)
            frame: AnyFrame = Frame(
                model=model,
                before=moment.before,
                state=moment.state,
                phase=moment.phase,
                curves=past,
                all_curves=rows,
                size=port.size,
                diagram_size=port.diagram_size,
                study=study,
                window=port.window,
                options={control.name: control.default for control in view.controls} | dict(request.options),
                hurried=request.hurried,
            )
            began = time.perf_counter()
            try:
                picture = panels[name](frame)
            except Problem as problem:
                picture = Message(str(problem))
            places[place] = Drawn(tuple(panels), name, picture, time.perf_counter() - began)
    upcoming = following.phase.name if following else "" if run.stop_reason else model.upcoming(moment.state)
    return Snapshot(
        places=places,
        # Why a run stopped is told with the last phase, not ahead of it.
        notices=() if following and run.stop_reason else tuple(model.notices(moment.state)),
        moment=moment,
        upcoming=upcoming,
        end=run.end,
        edits=tuple((segment.state.position, segment.edit) for segment in run.history.segments[1:]),
        **common,
    )


def _data_alone(setup: Setup, request: Request) -> dict[str, Drawn]:
    """With no run, the data is still there to be painted on."""
    places = {place: Drawn((), "", Message("Nothing to show yet.")) for place in request.viewports}
    data, port = setup.data, request.viewports.get("main")
    if data is not None and port is not None:
        plane = Plane(data, port.size, port.window, request.options.get("axes"), not data.has_classes)
        note = "" if len(data) else "Choose Point or Brush above, and click here."
        places["main"] = Drawn((), "", plane.figure(plane.points(), note=note))
    return places
