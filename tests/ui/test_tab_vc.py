import numpy as np
from PySide6.QtCore import Qt

import cisim
from cisim.ui.plots.marks import Text
from cisim.ui.session import Session
from cisim.ui.snapshot import Request, Viewport, take
from cisim.ui.views.vc import ShatteringView


def heading(user):
    return [mark.text for mark in user.tab.places["main"].picture.marks if isinstance(mark, Text)][-1]


def click_name(user, point):
    left, bottom, right, top = user.tab.places["main"].picture.handles[point].area
    user.drag(((left + right) / 2, (bottom + top) / 2))


def test_flipping_labels_and_dragging_a_point(launch):
    user = launch("vc-dimension")
    click_name(user, 0)
    assert heading(user) == "Labelling 2: this half-plane gives it"
    click_name(user, 3)
    assert heading(user) == "Labelling 10: no half-plane can give it"

    user.press(Qt.Key.Key_End)
    assert heading(user).startswith("Labelling 16")
    assert np.flatnonzero(~user.snapshot.moment.state.realised).tolist() == [0b0110, 0b1001]
    user.drag((1, 1), (0.6, 0.6), (0.25, 0.25))
    assert np.flatnonzero(~user.snapshot.moment.state.realised).tolist() == [0b0111, 0b1000]


def test_picking_from_the_gallery_and_dragging_n(launch):
    user = launch("vc-dimension")
    user.drag((20, 20), place="lower")
    assert heading(user).startswith("Labelling 1:")
    (handle,) = user.tab.places["upper"].picture.handles
    user.drag((handle.x, handle.y), (2.5, handle.y), (3, handle.y), place="upper")
    assert 900 <= user.snapshot.setup.params.samples <= 1100


def test_the_heading_covers_no_name_in_a_low_plot():
    session = Session(cisim.load("vc-dimension-rectangles").finish().experiment)
    figure = take(session, ShatteringView(), Request({"main": Viewport(size=(560, 300))})).places["main"].picture
    bottom, top = figure.y.range
    assert max(handle.area[3] for handle in figure.handles) < top - 0.1 * (top - bottom)
