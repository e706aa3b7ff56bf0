"""The Python interface: `cisim.start` and `cisim.load`. The command line and the window are built on it."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from numpy.typing import ArrayLike

from cisim.algorithms.registry import find
from cisim.aliases import Array, Floats
from cisim.core import storage
from cisim.core.algorithm import AnyAlgorithm, Solution
from cisim.core.experiment import Change, Experiment, Setup
from cisim.core.run import END, whole_number
from cisim.core.run import Run as Engine
from cisim.data.catalogue import is_named, named_data
from cisim.data.dataset import Dataset, Instance
from cisim.errors import Problem
from cisim.files import PathLike
from cisim.lessons import lessons

if TYPE_CHECKING:
    from cisim.data.tables import Table

Source = Dataset | PathLike | None


class Run:
    """An algorithm that can be stepped, rewound, edited, explained and saved."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment = _runnable(experiment)

    @property
    def engine(self) -> Engine:
        assert self.experiment.run is not None
        return self.experiment.run

    def __repr__(self) -> str:
        return f"<Run {self.experiment.id} at step {self.position}: {self.stop_reason or 'can go on'}>"

    def step(self, n: int = 1) -> Self:
        """Take `n` steps, or fewer if the run ends first."""
        return self.seek(self.position + whole_number(n, "The number of steps"))

    def finish(self) -> Self:
        return self.seek(END)

    def seek(self, position: int) -> Self:
        """Go back or forward to the state after `position` steps."""
        self.engine.seek(position)
        return self

    def change(self, data: Source = None, **parameters: Any) -> Self:
        """Edit parameters or data here. The run goes on if the algorithm allows it, and otherwise starts again."""
        if data is None or (isinstance(data, Dataset) and self.data is not None):
            change = Change(parameters, None if data is None else data.following)
        elif self.experiment.kind.takes == "problem":
            instance = instance_for(self.experiment.kind, data)
            change = Change({**instance.values, **parameters}, data=instance.data)
        else:
            change = Change(parameters, data=data_for(self.experiment.kind, data))
        self.experiment = _runnable(self.experiment.changed(change))
        return self

    @property
    def position(self) -> int:
        """Steps taken."""
        return self.engine.position

    @property
    def stop_reason(self) -> str | None:
        """None while the run can go on."""
        return self.engine.stop_reason

    @property
    def parameters(self) -> dict[str, Any]:
        return self.experiment.setup.params.values()

    @property
    def data(self) -> Dataset | None:
        return self.experiment.setup.data

    @property
    def metrics(self) -> dict[str, float]:
        return self.engine.metrics

    @property
    def variables(self) -> dict[str, Array]:
        return self.engine.variables

    @property
    def curves(self) -> dict[str, Floats]:
        """The columns of the iteration table: one entry per round so far."""
        return self.engine.curves

    @property
    def solution(self) -> Solution:
        """For a problem such as a tour or a timetable: the best solution so far, as tables by title."""
        return self.engine.algorithm.solution(self.engine.state)

    def predict(self, X: ArrayLike) -> Array:
        """The output for each row of `X`, in the data's own units and labels."""
        return self.engine.predict(X)

    def explain(self) -> str:
        """The last step in words and numbers."""
        return self.engine.explain()

    def save(self, path: PathLike, title: str | None = None, notes: str | None = None) -> None:
        """Write a `.cisim` file, replacing `path` atomically."""
        texts = {name: text for name, text in (("title", title), ("notes", notes)) if text is not None}
        storage.save(path, replace(self.experiment, **texts))  # type: ignore[arg-type]


def start(algorithm: str, data: Source = None, seed: int = 0, *, target: str | int | None = None, **values: Any) -> Run:
    """Begin a run. `data` is a name, a path or a `Dataset`; `target` picks a file's column; the rest are parameters."""
    return Run(begin(algorithm, data, seed, target, values))


def load(path: PathLike) -> Run:
    """Open a saved experiment as it was left, or a lesson by its id."""
    lesson = lessons().get(str(path))
    return Run(storage.load(lesson.path if lesson else path, find)[0])


def begin(
    id: str, data: Source = None, seed: int = 0, target: str | int | None = None, values: dict[str, Any] | None = None
) -> Experiment:
    kind = find(id)
    if kind.takes == "problem":
        instance = instance_for(kind, data, target)
        data, target, values = instance.data, None, {**instance.values, **(values or {})}
    return Experiment.begin(id, kind, Setup(kind.Parameters.parse(values or {}), data_for(kind, data, target), seed))


def instance_for(
    kind: type[AnyAlgorithm],
    source: Source,
    target: str | int | None = None,
    read: "Callable[[Path], Table] | None" = None,
) -> Instance:
    """The problem that a name, a path or nothing at all stands for. `read` reads a file that is a table."""
    if target is not None:
        raise Problem("This algorithm solves a problem, so it has no target.")
    source = kind.example if source is None else source
    if isinstance(source, Dataset):
        return Instance(source)
    if isinstance(source, str) and (source in kind.instances or not (Path(source).suffix or os.path.lexists(source))):
        return kind.built_in(source)
    if not isinstance(source, str | os.PathLike):
        raise Problem(f"Data must be a name, a path or a cisim.Dataset(X, y), not {type(source).__name__}.")
    from cisim.data.tables import read_table

    return kind.from_file(Path(source)) or kind.from_table((read or read_table)(Path(source)))


def data_for(kind: type[AnyAlgorithm], source: Source, target: str | int | None = None) -> Dataset | None:
    """The data that a name, a path or nothing at all stands for."""
    if kind.takes is None:
        if source is not None or target is not None:
            raise Problem("This algorithm takes no data: its parameters describe its problem (see `cisim list`).")
        return None
    source = kind.example if source is None else source
    if isinstance(source, str) and (is_named(source) or not (Path(source).suffix or os.path.lexists(source))):
        source = named_data(source)
    if isinstance(source, Dataset):
        return source if target is None else source.aimed_at(target)
    if not isinstance(source, str | os.PathLike):
        raise Problem(f"Data must be a name, a path or a cisim.Dataset(X, y), not {type(source).__name__}.")
    from cisim.data.tables import read_table

    return read_table(source).default_dataset(target, supervised=kind.takes != "points")


def _runnable(experiment: Experiment) -> Experiment:
    if experiment.problem is not None:
        raise experiment.problem
    return experiment
