"""`cisim run`."""

import os
import time
from argparse import Namespace
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from cisim import api
from cisim.algorithms.registry import ENTRIES, find
from cisim.aliases import Floats
from cisim.cli import console, report, tables
from cisim.cli.progress import bar, deferred_interrupt
from cisim.core import storage
from cisim.core.algorithm import AnyAlgorithm
from cisim.core.experiment import Change, Experiment
from cisim.core.run import END, Run
from cisim.data.dataset import Dataset
from cisim.data.tables import ReadOptions
from cisim.errors import Problem, unknown
from cisim.lessons import lessons

_TICK = 0.1
"""Seconds between looks at the progress bar and at Ctrl+C."""


def run(args: Namespace) -> None:
    """Whatever can be refused is refused before the first step, so that a mistyped path does not cost a long run."""
    _check_paths(args)
    notes: list[str] = []
    experiment, view = _experiment(args, notes)
    engine = api.Run(experiment).engine
    X = None if args.predict is None else tables.rows_to_predict(engine.algorithm, args, notes)
    if args.screenshot is not None:
        from cisim.ui.display import require_libraries

        require_libraries()

    # Someone watching should see the target before a long run. A script's notes wait, so a refusal is its only line.
    while notes and console.is_watched():
        console.tell(notes.pop(0))
    origin = engine.position
    _advance(engine, args.steps, experiment.id)
    if engine.position != origin:
        view.pop("phase", None)
    if args.save is not None:
        storage.save(args.save, experiment, view)
    result = report.result(experiment.id, engine, args.explain, None if X is None else _predictions(engine, X))
    text = None if args.json else report.described(experiment.title or ENTRIES[experiment.id].title, engine, result)
    if args.screenshot is not None:
        from cisim.ui.app import screenshot

        screenshot(experiment, args.screenshot, view or None)

    for note in notes:
        console.tell(note)
    if text is None:
        console.show_json(result)
    else:
        console.show(text)


def _check_paths(args: Namespace) -> None:
    read = {"--data": args.data if tables.is_file(args.data) else None, "--predict": args.predict}
    if tables.options(args) != ReadOptions() and not any(read.values()):
        raise Problem("Options for reading a table need one to read: give a file to --data or --predict.")
    # Saving over the experiment that was opened is how it is continued; a picture in its place is a slip.
    opened = {"run": args.what if args.what not in ENTRIES else None, "--save": args.save}
    for option, path, others in (("--save", args.save, read), ("--screenshot", args.screenshot, read | opened)):
        if path is None:
            continue
        for other, taken in others.items():
            if taken is not None and _same_file(path, taken):
                raise Problem(f"{option} would overwrite {taken}, which is also given to {other}. Choose another name.")
        place = os.path.realpath(path)
        if os.path.isdir(place):  # noqa: PTH112 (unlike Path's, this never raises)
            raise Problem(f"Cannot write {path}: it is a folder. Give {option} the name of a file.")
        if not os.access(Path(place).parent, os.W_OK):
            raise Problem(f"Cannot write {path}: its folder does not exist or is read-only.")


def _same_file(one: str, other: str) -> bool:
    try:
        return Path(one).samefile(other)
    except OSError:
        return os.path.realpath(one) == os.path.realpath(other)


def _experiment(args: Namespace, notes: list[str]) -> tuple[Experiment, storage.Stored]:
    """What to run, and how a saved file showed it."""
    values = dict(args.set)
    if args.what in ENTRIES:
        kind = find(args.what)
        kind.Parameters.parse(values)  # Before a large table is read.
        data, implied = _data(kind, args, notes)
        return api.begin(args.what, data, args.seed or 0, values={**implied, **values}), {}

    saved, view = storage.load(_experiment_file(args.what), find)
    change = Change(values, seed=args.seed)
    if args.data is not None or args.target is not None:
        data, implied = _data(saved.kind, args, notes, saved.setup.data)
        if data is not saved.setup.data:
            change, view = replace(change, data=data, params={**implied, **values}), {}
    experiment = saved.changed(change)
    if saved.run and experiment.run and experiment.run.position < saved.run.position:
        notes.append(f"The change cannot be made at step {saved.run.position:,}, so the run started again.")
        view = {}
    return experiment, view


def _experiment_file(name: str) -> Path:
    if name in lessons():
        return lessons()[name].path
    suffix = Path(name).suffix.lower()
    if suffix in (".csv", ".tsv", ".data", ".dat", ".arff", ".xlsx"):
        raise Problem(f"{name} is a table. Name an algorithm to run on it: cisim run ALGORITHM --data {name}")
    if not (suffix or os.path.lexists(name)):
        raise unknown("algorithm, lesson or file", name, [*ENTRIES, *lessons()])
    return Path(name)


def _data(
    kind: type[AnyAlgorithm], args: Namespace, notes: list[str], saved: Dataset | None = None
) -> tuple[Dataset | None, Mapping[str, object]]:
    """The data, and the parameter values that come with it."""
    if kind.takes == "problem":
        instance = api.instance_for(kind, args.data, args.target, lambda path: tables.read(str(path), args))
        return instance.data, instance.values
    if kind.takes is not None and tables.is_file(args.data):
        return tables.training_data(kind, args, notes), {}
    return api.data_for(kind, saved if args.data is None else args.data, args.target), {}


def _advance(engine: Run, steps: int | None, title: str) -> None:
    origin, first_round = engine.position, engine.state.round
    goal = END if steps is None else min(origin + steps, END)
    rounds = engine.algorithm.planned_rounds()
    bounded = steps is not None or rounds is not None
    with deferred_interrupt() as interrupted, bar(title, bounded) as progress:
        while not (interrupted.is_set() or engine.seek(goal, time.perf_counter() + _TICK)):
            of_steps = (engine.position - origin) / (goal - origin)
            of_rounds = (engine.state.round - first_round) / max(rounds - first_round, 1) if rounds else 0
            progress(min(max(of_steps, of_rounds), 1) if bounded else engine.position)


def _predictions(engine: Run, X: Floats) -> list[Any]:
    """One for each row, so that they line up with the table: None where a cell is missing."""
    whole = np.asarray(~np.isnan(X).any(axis=1))
    answers = iter(engine.predict(X[whole]).tolist() if whole.any() else ())
    return [next(answers) if usable else None for usable in whole.tolist()]
