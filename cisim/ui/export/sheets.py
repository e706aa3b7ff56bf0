"""The numbers of a run as rows for CSV files."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cisim.aliases import Floats, Progress
from cisim.core.algorithm import Algorithm, AnyAlgorithm, State
from cisim.core.curves import until
from cisim.data.dataset import Dataset
from cisim.data.tables import inputs_for, read_table
from cisim.data.tables.grid import BLOCK_CELLS, part
from cisim.errors import Problem
from cisim.ui.row_edits import column_names
from cisim.ui.session import Session

Row = Sequence[object]
Sheet = tuple[Sequence[str], Iterable[Row]]
"""The header, and rows that are made as they are written."""


@dataclass(frozen=True)
class Results:
    """What the window shows of a run. Nothing in it changes as the run goes on."""

    model: AnyAlgorithm
    state: State
    log: Floats

    @classmethod
    def of(cls, session: Session) -> "Results":
        run, cursor = session.experiment.run, session.moment()
        if run is None or cursor is None:
            raise Problem(f"There is no run to export. {session.experiment.problem}")
        moment = cursor[0]
        state = moment.state if moment.phase.applied or moment.before is None else moment.before
        return cls(moment.algorithm, state, until(run.history.log.rows, state.position))


def predicts(kind: type[AnyAlgorithm]) -> bool:
    return kind.predict is not Algorithm.predict


def iteration_table(results: Results, progress: Progress) -> Sheet:
    """A row for each round, and a column for each curve."""
    header = ["position", results.model.round_name, *(curve.name for curve in results.model.curves)]
    return header, _logged(results, progress)


def curves(results: Results, progress: Progress) -> Sheet:
    """A row for each point of each curve, as plotting libraries and pivot tables like them."""
    model = results.model
    rows = (
        (curve.chart, curve.name, position, round_, value)
        for position, round_, *values in _logged(results, progress)
        for curve, value in zip(model.curves, values, strict=True)
        if value == value
    )
    return ["chart", "curve", "position", model.round_name, "value"], rows


def _logged(results: Results, progress: Progress) -> Iterator[Row]:
    if len(results.log) == 0:
        raise Problem(f"Nothing has been logged yet. Run to the end of the first {results.model.round_name}.")
    for block in _blocks(results.log, progress):
        yield from ([int(position), int(round_), *values] for position, round_, *values in results.log[block].tolist())


def variables(results: Results, progress: Progress) -> Sheet:
    """A row for each number. Rows and columns count from 1, as far as the variable has them."""

    def rows() -> Iterator[Row]:
        found = results.model.variables(results.state)
        for done, (name, value) in enumerate(found.items()):
            array = np.asarray(value)
            flat, width = array.reshape(-1, 1), max(int(np.prod(array.shape[1:])), 1)
            for block in _blocks(flat, part(progress, done / len(found), (done + 1) / len(found))):
                for i, number in enumerate(flat[block, 0].tolist(), block.start):
                    yield (
                        name,
                        i // width + 1 if array.ndim else None,
                        i % width + 1 if array.ndim > 1 else None,
                        number,
                    )

    return ["variable", "row", "column", "value"], rows()


def solution(title: str, results: Results, _progress: Progress) -> Sheet:
    return results.model.solution(results.state)[title]


def predictions(results: Results, progress: Progress) -> Sheet:
    """The tab's own rows: their features and target, their side of the split, and the model's output."""
    data, held_out = results.model.data, results.model.held_out
    if data is None:
        raise Problem("This tab has no data. Choose “Predictions for a table”.")
    names, extras = column_names(data), [] if data.y is None else list(data.y.reshape(len(data), -1).T)
    if held_out is not None:
        names, extras = [*names, "set"], [*extras, np.where(held_out, "test", "train")]
    return _predicted(results, data.X, names, extras, progress)


def predictions_for(path: Path, results: Results, progress: Progress) -> Sheet:
    """The rows of another table. One with a missing cell keeps its place, with no prediction."""
    names = list(results.model.input_names())
    known = Dataset(np.empty((0, len(names))), features=names) if results.model.data is None else results.model.data
    X = inputs_for(read_table(path, progress=part(progress, 0, 0.3)), known)
    return _predicted(results, X, names, [], part(progress, 0.3, 1))


def _predicted(results: Results, X: Floats, names: list[str], extras: list[np.ndarray], progress: Progress) -> Sheet:
    whole = np.asarray(~np.isnan(X).any(axis=1))
    if not whole.any():
        raise Problem("There is no row without a missing cell to predict for.")
    width = np.size(results.model.predict(results.state, X[[whole.argmax()]]))

    def rows() -> Iterator[Row]:
        for block in _blocks(X, progress):
            outputs = np.full((len(X[block]), width), None)
            if whole[block].any():
                found = results.model.predict(results.state, X[block][whole[block]])
                outputs[whole[block]] = np.reshape(found, (-1, width))
            for inputs, output, *rest in zip(X[block].tolist(), outputs, *(e[block] for e in extras), strict=True):
                yield [*inputs, *rest, *output]

    return [*names, *(["prediction"] if width == 1 else (f"prediction {k + 1}" for k in range(width)))], rows()


def _blocks(rows: np.ndarray, progress: Progress) -> Iterator[slice]:
    step = max(BLOCK_CELLS // rows.shape[1], 1)
    for start in range(0, len(rows), step):
        progress(start / len(rows))
        yield slice(start, start + step)
