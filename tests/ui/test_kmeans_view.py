import numpy as np
import pytest
from scipy.spatial.distance import cdist

import cisim
from cisim.aliases import silent
from cisim.api import Run
from cisim.ui.plots.marks import Area, Boxes, Message, Points, Text
from cisim.ui.view import Frame
from cisim.ui.views.kmeans import KMeansView, classes, clusters, elbow_plot, this_step

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def frame(run, phase=-1, study=lambda key, compute: compute(silent), **options):
    moment, rows = run.engine.moments()[phase], run.engine.history.log.rows
    shown = (moment.algorithm, moment.before, moment.state, moment.phase)
    return Frame(*shown, rows, rows, (600, 420), (380, 230), study, options=options)


def marks(picture, kind):
    return [mark for mark in picture.marks if isinstance(mark, kind)]


@pytest.mark.parametrize("scaling", ["none", "standard"])
def test_cells_tile_the_plot_and_hold_the_nearest_places(scaling):
    run = cisim.start("kmeans", "five-blobs", k=7, scaling=scaling).finish()
    figure, span = clusters(frame(run)), run.data.X.std(axis=0) if scaling == "standard" else 1
    total = 0
    for cell in marks(figure, Area):
        distances = cdist(cell.xy / span, run.variables["centroids"] / span)
        np.testing.assert_allclose(distances[:, cell.colour], distances.min(axis=1))
        x, y = cell.xy.T
        total += (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2
    assert total == pytest.approx(np.ptp(figure.x.range) * np.ptp(figure.y.range))


@pytest.mark.parametrize("init", ["k-means++", "samples"])
def test_a_drag_at_the_start_sets_the_parameter(init):
    run = cisim.start("kmeans", init=init)
    moved = Run(run.experiment.changed(clusters(frame(run)).handles[0].drag(1.23456, -2)))
    others = run.step(2 if init == "k-means++" else 0).variables["centroids"][1:].tolist()
    assert moved.position == 0 and moved.parameters["centroids"] == [[pytest.approx(1.23456, abs=0.005), -2], *others]


@pytest.mark.parametrize("position", [1, 4])
def test_a_drag_in_mid_run_is_a_recorded_edit_that_keeps_hidden_features(position):
    run = cisim.start("kmeans", "iris", scaling="minmax").step(position)
    old = run.variables["centroids"][1]
    moved = Run(run.experiment.changed(clusters(frame(run, axes=[0, 1])).handles[1].drag(5, 3)))
    assert moved.parameters["centroids"] is None and "Moved centroid 2" in moved.explain()
    np.testing.assert_allclose(moved.finish().seek(position).variables["centroids"][1], [5, 3, *old[2:]])


def test_a_centroid_out_of_sight_can_be_dragged_back():
    figure = clusters(frame(cisim.start("kmeans", centroids=[(0, 0), (500, 0)])))
    assert figure.handles[1].x < figure.x.range[1] and "out of sight" in [text.text for text in marks(figure, Text)]


def test_point_areas_and_chances_follow_d_squared():
    run = cisim.start("kmeans", cisim.Dataset([(0, 0), (1, 0), (2, 0), (4, 0)]))
    squared = (run.data.X[:, 0] - run.variables["centroids"][0, 0]) ** 2
    sizes = {x: m.size for m in marks(clusters(frame(run)), Points) if m.colour == "muted" for x in m.xy[:, 0]}
    np.testing.assert_allclose([sizes[x] for x in (0, 1, 2, 4)], 34 * np.sqrt(squared / squared.max()), atol=4)
    chances = marks(this_step(frame(run)), Boxes)[0].corners[:, 3]
    np.testing.assert_allclose(chances, np.sort(100 * squared / squared.sum()))


def test_iris_clusters_against_its_species():
    texts = [text.text for text in marks(classes(frame(cisim.start("kmeans", "iris", restarts=9).finish())), Text)]
    assert {"50", "48", "2", "14", "36"} <= set(texts) and texts[0].startswith("89.3%")


def test_the_elbow_waits_for_the_background():
    assert isinstance(elbow_plot(frame(cisim.start("kmeans"), study=lambda key, compute: None)), Message)


@pytest.mark.parametrize(
    ("data", "values"),
    [
        (cisim.Dataset([(1, 2)]), {"k": 1}),
        (cisim.Dataset([0, 1, 5, 6]), {"centroids": [0, 0, 1e100], "restarts": 2}),
        (cisim.Dataset(np.eye(4) * 1e-200), {}),
        (cisim.Dataset(np.eye(3, 2) + 1e12), {"init": "places"}),
        ("iris", {"k": 70, "init": "places", "iterations": 2}),
    ],
)
def test_every_panel_draws_every_phase_of_odd_runs(data, values):
    run, view = cisim.start("kmeans", data, **values), KMeansView()
    model = run.engine.algorithm
    panels = {**view.main(model), **view.upper(model), **view.lower(model)}
    for position in range(run.finish().position + 1):
        for phase in range(len(run.seek(position).engine.moments())):
            for panel in panels.values():
                assert panel(frame(run, phase, lambda key, compute: None, spokes=True))
    if model.k < 10:
        assert "k = 1" in elbow_plot(frame(run)).probe(1, 0)
