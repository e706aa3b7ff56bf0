"""Stability against plasticity: ARTMAP and an MLP learn some rows, and then only others. Which remembers the first?"""

import time
from dataclasses import dataclass
from functools import partial

import numpy as np

from cisim.algorithms.networks.mlp import Mlp
from cisim.algorithms.prototypes.artmap import Artmap
from cisim.aliases import Floats, Ints, Progress
from cisim.core.algorithm import AnyAlgorithm
from cisim.core.experiment import Change, Experiment, Setup
from cisim.core.params import Params
from cisim.core.run import END
from cisim.data.dataset import Dataset
from cisim.errors import Problem
from cisim.ui.plots.marks import Axis, Boxes, Figure, Line, Mark, Message
from cisim.ui.views.artmap_contest import ArtmapFrame

MOST_ROWS = 400  # in each part
LOOKS = 16  # at the accuracy, in each part


@dataclass(frozen=True)
class Comparison:
    later: str
    """What the later rows are."""
    artmap: Floats
    """Rows of: how far training has come (0 to 2), and the accuracy on the first and on the later rows."""
    mlp: Floats


def forgetting(frame: ArtmapFrame) -> Figure | Message:
    added = frame.state.added
    found = frame.later(("forgetting", added.tobytes()), partial(compare, frame.model, added))
    if found is None:
        return Message("Training ARTMAP and an MLP on one part of the data, then on another…")
    if isinstance(found, str):
        return Message(found)
    marks: list[Mark] = [Boxes([1, -10, 2, 110], 0.08, 0, colour="muted")]
    for colour, (name, rows) in enumerate((("ARTMAP", found.artmap), ("MLP", found.mlp))):
        marks += [
            Line(rows[LOOKS:, [0, 2]] * [1, 100], 1.2, dashed=True, colour=colour),
            Line(rows[:, :2] * [1, 100], 2.5, colour=colour, label=f"{name} keeps {rows[-1, 1]:.0%}"),
        ]
    x = Axis("what is being trained on", (0, 2), [(0.5, "the first rows"), (1.5, f"only {found.later}")])
    return Figure(marks, x, Axis("% right", (-4, 104)), note="Solid: on the first rows. Dashed: on the later ones.")


def compare(model: Artmap, added: Ints, progress: Progress) -> Comparison | str:
    """The later rows are those `added` in mid-run, or else the last of several classes, or else half the space."""
    later, name = np.isin(np.arange(len(model.X)), added), "the added rows"
    if later.all() or not later.any():
        if len(np.unique(model.labels)) > 2:
            later, name = model.labels == model.labels.max(), str(model.data.classes[model.labels.max()])
        else:
            later, name = model.X[:, 0] > np.median(model.X[:, 0]), f"high {model.data.features[0]}"
    if not later.any():
        return "The rows cannot be split into first and later ones. Add some more."
    parts = [_part(model.data, model.train[chosen]) for chosen in (~later, later)]
    settings = {"test_fraction": 0, "task": "classification"}
    try:
        ours = _one_then_other(Artmap, model.params.changed(settings), parts, model.seed, lambda p: progress(0.1 * p))
        theirs = _one_then_other(
            Mlp, Mlp.Parameters.parse(settings), parts, model.seed, lambda p: progress(0.1 + 0.9 * p)
        )
    except Problem as problem:
        return str(problem)
    return Comparison(name, ours, theirs)


def _part(data: Dataset, rows: Ints) -> Dataset:
    assert data.y is not None
    rows = np.sort(np.random.default_rng(0).permutation(rows)[:MOST_ROWS])
    return data.replaced(X=data.X[rows], y=data.y[rows], ids=data.ids[rows], classes=data.classes)


def _one_then_other(
    kind: type[AnyAlgorithm], params: Params, parts: list[Dataset], seed: int, progress: Progress
) -> Floats:
    experiment, rows = Experiment.begin("", kind, Setup(params, parts[0], seed)), []
    for stage in (0, 1):
        if stage:
            experiment = experiment.changed(Change(rows=lambda _: parts[1]))
        run = experiment.run
        if run is None:
            raise Problem(str(experiment.problem))
        begin = run.position
        while not run.seek(END, time.perf_counter() + 0.01):
            progress(stage / 2)
        end = run.position
        # Most happens early in each part, so the looks are closer together there.
        for share in np.linspace(0, 1, LOOKS) ** 2:
            progress((stage + share) / 2)
            while not run.seek(begin + round(share * (end - begin)), time.perf_counter() + 0.01):
                progress((stage + share) / 2)
            rows.append([stage + share, *(np.mean(run.predict(part.X) == part.y) for part in parts)])
    return np.array(rows)
