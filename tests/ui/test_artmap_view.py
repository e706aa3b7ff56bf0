import numpy as np
import pytest
from scipy.spatial import ConvexHull

import cisim
from cisim.algorithms.prototypes import art_story
from cisim.algorithms.prototypes import artmap_story as story
from cisim.aliases import silent
from cisim.ui.plots.marks import Figure, Text
from cisim.ui.plots.plane import Plane
from cisim.ui.plots.projection import PRINCIPAL
from cisim.ui.view import Frame
from cisim.ui.views.artmap import ArtmapView, boxes, growth, rules
from cisim.ui.views.artmap_contest import contest
from cisim.ui.views.artmap_forgetting import compare, forgetting


def frames(run, **extra):
    rows = np.column_stack(list(run.curves.values()))
    return [
        Frame(m.algorithm, m.before, m.state, m.phase, rows, rows, (600, 420), (600, 420), _at_once, **extra)
        for m in run.engine.moments()
    ]


def _at_once(_key, compute):
    return compute(silent)


def frame_of(run, phase):
    return next(frame for frame in frames(run) if frame.phase.name == phase)


def labelled(figure, label):
    return next(mark for mark in figure.marks if mark.label == label)


@pytest.fixture
def run():
    data = cisim.Dataset([[0, 0], [4, 20], [6, 60], [10, 100], [3, 30]], list("aaabb"))
    return cisim.start("fuzzy-artmap", data, order="fixed", test_fraction=0)


def test_a_growing_box_is_shown_before_and_after(run):
    np.testing.assert_allclose(
        labelled(boxes(frame_of(run.step(3), art_story.TEST)), "if it grew").corners, [[0, 0, 6, 60]]
    )
    figure = boxes(frame_of(run, art_story.LEARN))
    np.testing.assert_allclose(labelled(figure, "before").corners, [[0, 0, 4, 20]])
    np.testing.assert_allclose(labelled(figure, "after").corners, [[0, 0, 6, 60]])


def test_the_contest_shows_match_tracking(run):
    def texts(phase):
        return {mark.text for mark in contest(frame_of(run, phase)).marks if isinstance(mark, Text)}

    run.step(5)
    assert "ρ = 0" in texts(story.MAP) and "wrong link" not in texts(story.MAP)
    assert {"ρ = 0.401", "wrong link"} <= texts(story.TRACK)


def test_the_probe_says_when_it_is_outside_the_range(run):
    probe = boxes(frames(run.finish())[-1]).probe
    assert "outside" in probe(50, 500) and "y: b" in probe(50, 500)
    assert "outside" not in probe(1, 1)


def test_the_count_of_categories_rises_at_each_commit(run):
    line = labelled(growth(frames(run.step(5))[-1]), "ART_a 3")
    assert line.xy.tolist() == [[0, 0], [1, 0], [1, 1], [4, 1], [4, 2], [5, 2], [5, 3], [5, 3]]


def test_rules_light_the_candidate(run):
    table = rules(frame_of(run.step(3), art_story.LEARN))
    assert (table.rows, table.highlight) == ([["1", "0 ≤ x1 ≤ 6 AND 0 ≤ x2 ≤ 60", "a"]], [0])


def test_on_principal_components_a_box_is_the_hull_of_its_corners():
    run = cisim.start("fuzzy-artmap", "iris", order="fixed").step(10)
    frame = frames(run, options={"axes": PRINCIPAL, "map": False})[-1]
    corners = np.array(np.meshgrid(*zip(run.variables["lower"][0], run.variables["upper"][0], strict=True)))
    hull = ConvexHull(Plane.of(frame).project(corners.reshape(4, -1).T))
    outline = boxes(frame).marks[0].xy[:8]
    np.testing.assert_allclose(np.sort(outline, axis=0), np.sort(hull.points[hull.vertices], axis=0))


@pytest.mark.parametrize(
    "data",
    [None, "iris", "sine", "hill", cisim.Dataset([1, 2, 3, 3], list("abab")), cisim.Dataset([[1, 1]], ["a"])],
)
def test_every_phase_can_be_drawn(data):
    run, view = cisim.start("fuzzy-artmap", data, voters=2), ArtmapView()
    model = run.engine.algorithm
    panels = [panel for place in (view.main, view.lower) for panel in place(model).values()] + [growth]
    for position in (0, 1, 2, 4, 41, 10**6):
        for frame in frames(run.seek(position)):
            for panel in panels:
                picture = panel(frame)
                if isinstance(picture, Figure) and picture.probe:
                    assert picture.probe(0.5, 0.5)


def test_lesson_on_forgetting():
    run = cisim.load("fuzzy-artmap-forgetting").finish()
    assert isinstance(forgetting(frames(run)[-1]), Figure)
    old = run.variables["upper"]
    painted = np.random.default_rng(0).normal([4, 4], 0.3, (20, 2))
    run.change(run.data.with_rows(painted, ["D"] * 20)).finish()
    np.testing.assert_allclose(run.variables["upper"][: len(old)], old)
    found = compare(run.engine.algorithm, run.engine.state.added, silent)
    assert found.later == "the added rows"
    assert found.artmap[-1, 1:].tolist() == [1, 1]
    assert found.mlp[:, 1].max() > 0.95 and found.mlp[-1, 1] < 0.8 and found.mlp[-1, 2] == 1
