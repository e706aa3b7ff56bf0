"""Every panel of a view, without a window."""

from cisim.ui.session import Session
from cisim.ui.snapshot import Request, Viewport, panels_of, take
from cisim.ui.view import view_of


def every_picture(experiment, phase=None, studies=False, hurried=False):
    """By panel name. Panels that wait for slow background work get it only with `studies`."""
    session, view = Session(experiment), view_of(experiment.id)
    if phase is not None:
        session.phase = phase
    study = () if studies else (lambda _key, _compute: None,)
    return {
        name: take(session, view, Request({place: Viewport(name)}, hurried=hurried), *study).places[place].picture
        for place, panels in panels_of(view, experiment.run.algorithm).items()
        for name in panels
    }
