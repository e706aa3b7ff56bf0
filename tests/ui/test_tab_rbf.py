import numpy as np
import pytest
from PySide6.QtCore import Qt

import cisim
from cisim.ui.plots.marks import Line, Message, Points
from tests.pictures import every_picture


def grip(user, words):
    return next((h.x, h.y) for h in user.tab.places["main"].picture.handles if words in h.tip)


def test_dragging_a_centre_the_width_and_the_cut(launch):
    user = launch("rbf")
    user.press(Qt.Key.Key_End)
    solved = user.snapshot.moment.state
    user.drag(grip(user, "centre 2"), (0.5, 1.2), (1.5, 1.0))
    moment = user.snapshot.moment
    assert moment.algorithm.variables(moment.state)["centres"][1] == pytest.approx([1.5, 1.0], abs=0.02)
    assert moment.state.stop == "solved" and not np.allclose(moment.state.weights, solved.weights)
    user.control(Qt.Key.Key_Z)
    assert user.snapshot.moment.state.centres.tolist() == solved.centres.tolist()

    x, y = grip(user, "width")
    user.drag((x, y), (x + 0.4, y))
    assert user.snapshot.setup.params.sigma == user.snapshot.moment.state.sigma > solved.sigma

    x, y = grip(user, "cut")
    user.drag((x, y), (x, 0.85))
    assert "x2 = 0.8" in user.tab.places["lower"].picture.x.label


def test_the_bumps_and_the_bias_add_up_to_the_prediction():
    run = cisim.start("rbf", "sine").finish()
    lines = {mark.label: np.array(mark.xy) for mark in every_picture(run.experiment)["Bumps"].marks}
    x, total = lines["sum o"].T
    assert total == pytest.approx(run.predict(x))
    assert total == pytest.approx(lines["b"][0, 1] + lines["wⱼ·φⱼ"][:, 1].reshape(10, -1)[:, :-1].sum(axis=0))


def test_a_straight_line_parts_the_classes_in_the_hidden_space():
    marks = every_picture(cisim.start("rbf", "circles").finish().experiment)["Hidden space"].marks
    (border,) = (np.array(mark.xy)[:, 0] for mark in marks if isinstance(mark, Line))
    first, second = (np.array(m.xy)[:, 0] for m in marks if isinstance(m, Points) and not m.hollow)
    assert np.nanstd(border) < 1e-9 and first.max() < np.nanmean(border) < second.min()


@pytest.mark.parametrize(
    ("data", "values"),
    [
        ("sine", {"placement": "all"}),
        ("iris", {"method": "gradient", "basis": "multiquadric", "epochs": 3}),
        ("hill", {"placement": "gradient", "basis": "inverse", "epochs": 3}),
        ("circles", {"k": 1}),
    ],
)
def test_every_panel_draws_for_every_method(data, values):
    run = cisim.start("rbf", data, **values)
    for position, phase in ((0, 0), (2, 0), (3, 1), (1000, 0), (1000, 1)):
        pictures = every_picture(run.seek(position).experiment, phase).values()
        assert not any(isinstance(picture, Message) for picture in pictures)
        for picture in pictures:
            if getattr(picture, "probe", None):
                picture.probe(40, 40)
