import numpy as np
import pytest
from PySide6.QtCore import Qt

import cisim
from cisim.ui.plots.marks import Text
from cisim.ui.session import Session
from cisim.ui.snapshot import Request, Viewport, take
from cisim.ui.views.fuzzy_art import FuzzyArtView


def picture(run, place, panel, phase):
    session = Session(run.experiment)
    session.phase = phase
    return take(session, FuzzyArtView(), Request({place: Viewport(panel)})).places[place].picture


def test_the_size_limit_and_the_sweep_both_set_the_vigilance(launch):
    user = launch("fuzzy-art")
    user.press(Qt.Key.Key_End)
    (corner,) = user.tab.places["main"].picture.handles
    user.drag((corner.x, corner.y), user.data.extent.mean(axis=0))
    assert (user.snapshot.setup.params.vigilance, user.snapshot.position) == (0.5, 0)
    user.drag((0.9, 1), place="upper")
    assert user.snapshot.setup.params.vigilance == pytest.approx(0.9, abs=0.011)


def test_the_pictures_follow_the_contest():
    run = cisim.load("fuzzy-art-by-hand").step(4)
    figure = picture(run, "main", "Boxes", 2)
    grown = next(mark for mark in figure.marks if mark.label == "if it grew")
    np.testing.assert_allclose(grown.corners, [[0.2, 0.2, 0.6, 0.4]])
    assert "box 1 resonates" in figure.probe(0.3, 0.25) and "new one" in figure.probe(0.2, 0.8)
    for panel, phase, text in (("Overlap", 2, "|A∧w₁| = 1.4,"), ("Contest", 3, "match < ρ")):
        assert any(text in mark.text for mark in picture(run, "lower", panel, phase).marks if isinstance(mark, Text))
    assert picture(run, "main", "Rules", 2).rows[0] == ["1", "0.2 ≤ x1 ≤ 0.4 AND 0.2 ≤ x2 ≤ 0.3", "2"]
