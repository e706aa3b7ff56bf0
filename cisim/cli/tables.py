"""Tables on the command line: `cisim inspect`, and what `--data` and `--predict` read."""

import os
from argparse import Namespace
from pathlib import Path

import numpy as np

from cisim.aliases import Floats
from cisim.cli import console
from cisim.cli.progress import bar
from cisim.core.algorithm import Algorithm, AnyAlgorithm
from cisim.core.explanation import count, listed
from cisim.data.catalogue import is_named
from cisim.data.dataset import Dataset
from cisim.data.tables import ReadOptions, Table, inputs_for, read_table
from cisim.errors import Problem


def inspect(args: Namespace) -> None:
    table = read(args.file, args)
    if args.json:
        console.show_json(table.summary(args.target))
    else:
        console.show(table.describe(args.target))


def options(args: Namespace) -> ReadOptions:
    return ReadOptions(args.separator, args.decimal, args.encoding, args.header, args.sheet)


def read(path: str, args: Namespace) -> Table:
    chosen = options(args)
    with bar("Reading") as progress:
        try:
            return read_table(path, chosen, progress)
        except Problem as problem:
            if Path(path).name in str(problem):
                raise
            raise Problem(f"{path}: {problem}") from problem


def is_file(source: str | None) -> bool:
    """Whether the value of `--data` means a table, and not the name of a set."""
    return source is not None and not is_named(source) and bool(Path(source).suffix or os.path.lexists(source))


def training_data(kind: type[AnyAlgorithm], args: Namespace, notes: list[str]) -> Dataset:
    """The table of `--data`. Whatever was assumed or left out is added to `notes`."""
    table = read(args.data, args)
    data = table.default_dataset(args.target, supervised=kind.takes != "points")
    target = f"target {data.target!r}" if data.target else "no target"
    if args.target is None:
        target += " (--target chooses another)"
    notes.append(f"{table.name}: {count(len(data), 'row')}, {count(len(data.features), 'feature')}, {target}.")
    if data.dropped:
        notes.append(f"{table.name}: Dropped {count(data.dropped, 'row')} with a missing cell.")
    unused = [
        repr(column.name)
        for column in table.columns
        if column.name not in (data.target, *data.features)
        and not (column.labels and f"{column.name}={column.labels[0]}" in data.features)
    ]
    if unused and not table.declared:
        notes.append(f"{table.name}: Left out {listed(unused)}; `cisim inspect` says why.")
    notes += [f"{table.name}: {note}" for note in table.notes]
    return data


def rows_to_predict(algorithm: AnyAlgorithm, args: Namespace, notes: list[str]) -> Floats:
    """The table of `--predict` as the model's inputs, with NaN where a cell is missing."""
    if type(algorithm).predict is Algorithm.predict:
        raise Problem("This algorithm makes no predictions. Leave out --predict.")
    table = read(args.predict, args)
    names = algorithm.input_names()
    model = Dataset(np.empty((0, len(names))), features=names) if algorithm.data is None else algorithm.data
    X = inputs_for(table, model)
    notes += [f"{table.name}: {note}" for note in table.notes]
    if len(gaps := np.flatnonzero(np.isnan(X).any(axis=1))):
        notes.append(
            f"{table.name}: No prediction for {count(len(gaps), 'row')} with a missing cell, "
            f"from line {table.lines[int(gaps[0])]}."
        )
    return X
