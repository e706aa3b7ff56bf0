"""The `.cisim` file: an experiment as versioned JSON. `resources/docs/experiments.md` describes the format."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, NonNegativeInt, PositiveInt, ValidationError

from cisim.core.algorithm import AnyAlgorithm, State
from cisim.core.curves import CurveLog
from cisim.core.experiment import Experiment, Setup
from cisim.core.history import History, Segment
from cisim.core.packing import Packed, pack, pack_state, unpack, unpack_state
from cisim.core.run import END, Run
from cisim.data.catalogue import named_data
from cisim.data.dataset import Dataset
from cisim.errors import Problem
from cisim.files import PathLike, read_bytes, replacing

VERSION = 1
SUFFIX = ".cisim"
LARGEST_FILE = 1_000_000_000

Stored = dict[str, Any]


class _Record(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _Data(_Record):
    name: str = "data"
    features: list[str] = []
    target: str = ""
    classes: list[str | bool | int | float] = []
    dropped: NonNegativeInt = 0
    X: Packed | list[list[float]]
    y: Packed | list[str] | list[int] | list[float] | list[list[float]] | None = None
    ids: Packed | None = None
    extent: Packed | None = None


class _Segment(_Record):
    edit: str
    parameters: Stored
    data: _Data | None
    """None: as in the segment before."""
    held_out: Packed | None
    state: Stored


class _History(_Record):
    segments: list[_Segment]
    curves: Packed
    before: Stored | None
    state: Stored
    furthest: Stored | None


class _File(_Record):
    format: Literal["cisim"]
    version: PositiveInt
    algorithm: str
    title: str = ""
    notes: str = ""
    seed: int = 0
    parameters: Stored = {}
    data: _Data | str | None = None
    view: Stored = {}
    history: _History | None = None


def save(path: PathLike, experiment: Experiment, view: Stored | None = None) -> None:
    """`view` is how the window showed it: the phase, the plotted features and the like."""
    first = experiment.first
    file = _File(
        format="cisim",
        version=VERSION,
        algorithm=experiment.id,
        title=experiment.title,
        notes=experiment.notes,
        seed=first.seed,
        parameters=first.params.values(),
        data=_stored_data(first.data),
        view=view or {},
        history=_stored_history(experiment.run, first.data) if experiment.run else None,
    )
    fields = (f" {json.dumps(name)}: {json.dumps(value, allow_nan=False)}" for name, value in file.model_dump().items())
    content = ("{\n" + ",\n".join(fields) + "\n}\n").encode()
    if len(content) > LARGEST_FILE:
        raise Problem(f"The experiment would take {len(content) // 10**6:,} MB; the limit is 1,000 MB.")
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def _stored_data(data: Dataset | None) -> _Data | None:
    if data is None:
        return None
    return _Data(
        name=data.name,
        features=list(data.features),
        target=data.target,
        classes=list(data.declared_classes),
        dropped=data.dropped,
        X=pack(data.X),
        y=None if data.y is None else pack(data.y),
        ids=pack(data.ids),
        extent=None if data.declared_extent is None else pack(data.declared_extent),
    )


def _stored_history(run: Run, data: Dataset | None) -> _History:
    segments = []
    for segment in run.history.segments:
        segments.append(
            _Segment(
                edit=segment.edit,
                parameters=segment.params.values(),
                data=None if segment.data is data else _stored_data(segment.data),
                held_out=None if segment.held_out is None else pack(np.flatnonzero(segment.held_out)),
                state=pack_state(segment.state),
            )
        )
        data = segment.data
    before = run.before()
    return _History(
        segments=segments,
        curves=pack(run.history.log.rows),
        before=None if before is None else pack_state(before),
        state=pack_state(run.state),
        furthest=pack_state(run.history.nearest(END)) if run.end > run.position else None,
    )


def load(path: PathLike, find: Callable[[str], type[AnyAlgorithm]]) -> tuple[Experiment, Stored]:
    """The experiment in a file, and how it was shown. `find` gives the algorithm that has an id."""
    content, name = read_bytes(path, LARGEST_FILE), Path(path).name
    try:
        raw = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise Problem(f"{name} is damaged, or is not a cisim experiment: {error}.") from error
    if not isinstance(raw, dict) or raw.get("format") != "cisim":
        raise Problem(f"{name} is not a cisim experiment.")
    if isinstance(raw.get("version"), int) and raw["version"] > VERSION:
        raise Problem(
            f"{name} was saved by a newer cisim (format {raw['version']}; this one reads up to {VERSION}). "
            "Upgrade cisim to open it."
        )
    try:
        file = _File.model_validate(raw)
        return _experiment(file, find(file.algorithm)), file.view
    except ValidationError as failure:
        error_at = failure.errors()[0]
        where = ".".join(str(part) for part in error_at["loc"] if not re.search(r"^_|\[|Packed", str(part)))
        raise Problem(f"{name} is damaged at {where}: {error_at['msg']}.") from None
    except Problem as problem:
        raise Problem(f"{name} cannot be opened. {problem}") from problem


def _experiment(file: _File, kind: type[AnyAlgorithm]) -> Experiment:
    if kind.takes == "problem" and not isinstance(file.data, _Data):
        instance = kind.built_in(file.data or kind.example)
        data: Dataset | None = instance.data
        file.parameters = {**instance.values, **file.parameters}
    else:
        data = _data(file.data) if file.data is not None or kind.takes is None else named_data(kind.example)
    if kind.takes is None and data is not None:
        raise Problem(f"It holds data, which {file.algorithm} does not take.")
    first = Setup(kind.Parameters.parse(file.parameters), data, file.seed)
    if file.history is None:
        return Experiment.begin(file.algorithm, kind, first, file.title, file.notes)
    return Experiment(file.algorithm, kind, first, _run(file.history, kind, first), title=file.title, notes=file.notes)


def _data(stored: _Data | str | None) -> Dataset | None:
    if stored is None:
        return None
    if isinstance(stored, str):
        return named_data(stored)  # Only ever a bundled or generated set: a file cannot make us read another file.
    fields = {name: unpack(value) if isinstance(value, Packed) else value for name, value in stored}
    return Dataset(**fields)  # type: ignore[arg-type]


def _run(stored: _History, kind: type[AnyAlgorithm], first: Setup) -> Run:
    segments, data = [], first.data
    for entry in stored.segments:
        data = data if entry.data is None else _data(entry.data)
        held_out = None
        if entry.held_out is not None and data is not None:
            held_out = np.isin(np.arange(len(data)), unpack(entry.held_out))
        algorithm = kind(kind.Parameters.parse(entry.parameters), data, first.seed, held_out)
        segments.append(Segment(algorithm, unpack_state(entry.state, algorithm), entry.edit))
    starts = [segment.state.position for segment in segments]
    if starts[:1] != [0] or starts != sorted(set(starts)):
        raise Problem("Its edits are out of order.")
    rows = unpack(stored.curves)
    if rows.dtype != float or rows.shape[1:] != (2 + len(algorithm.curves),):
        raise Problem("Its curves are damaged.")
    history = History(segments, CurveLog(rows))

    def state_of(packed: Stored) -> State:
        position = packed.get("position")
        return unpack_state(packed, history.segment_at(position if isinstance(position, int) else 0).algorithm)

    state = state_of(stored.state)
    before = None if stored.before is None else state_of(stored.before)
    history.anchors = [state, *([state_of(stored.furthest)] if stored.furthest else [])]
    run = Run(history, state, before)
    steps = rows[:, 0]
    in_order = np.isfinite(rows[:, :2]).all() and (np.diff(steps, prepend=0, append=run.end) >= 0).all()
    if not in_order or (before is not None and before.position != state.position - 1):
        raise Problem("Its positions do not agree with each other.")
    return run
