"""CSV that a spreadsheet opens as it is meant, and that reads back exactly."""

import csv
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from cisim.data.dataset import Dataset
from cisim.data.tables.cells import FORMULA_STARTS, needs_guard, number
from cisim.data.tables.columns import key
from cisim.data.tables.declaration import Declaration
from cisim.data.tables.grid import BLOCK_CELLS, JOINT
from cisim.data.tables.reading import read_table
from cisim.errors import Problem
from cisim.files import PathLike, replacing


def write_csv(path: PathLike, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """None and NaN become empty cells. Text that a spreadsheet would run as a formula gets an apostrophe."""
    with replacing(path) as scratch:
        _write(scratch, map(_cell, header), (map(_cell, row) for row in rows))


def write_dataset(path: PathLike, data: Dataset) -> None:
    """The features, then the target. `read_table(path).default_dataset()` gives the same dataset back."""
    if len(data) == 0:
        raise Problem("There are no rows to save.")
    targets = [] if data.y is None else [data.target]
    if data.y is not None and data.y.ndim == 2:
        targets = [f"{data.target} {k + 1}" for k in range(data.y.shape[1])]
    header = [_exact(name) for name in [*data.features, *targets]]
    with replacing(path) as scratch:
        _write(scratch, header, _rows(data))
        if not _reads_back(scratch, data):
            declared = Declaration(len(header), len(targets), data.classes if data.has_classes else ())
            with scratch.open("a", encoding="utf-8", newline="") as file:
                file.write(declared.line() + "\r\n")


def _write(path: Path, header: Iterable[object], rows: Iterable[Iterable[object]]) -> None:
    # Without the byte-order mark Excel takes UTF-8 for the local code page.
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(rows)


def _cell(value: object) -> object:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        return "" if math.isnan(value) else value
    if value is None or isinstance(value, int):
        return value
    text = str(value).replace(JOINT, "")
    formula = text.startswith(FORMULA_STARTS) or text.lstrip().startswith(FORMULA_STARTS)
    negative = text.startswith("-") and number(text, ".") is not None
    return "'" + text if formula and not negative else text


def _exact(text: str, guard: bool = False) -> str:
    return ("'" if guard or needs_guard(text) else "") + text.replace(JOINT, "")


def _rows(data: Dataset) -> Iterator[list[object]]:
    labels: dict[object, str] = {}
    if data.y is not None and data.y.dtype.kind == "U":
        # Labels that differ only in case would otherwise be read as one.
        times = Counter(key(str(label)) for label in data.classes)
        labels = {label: _exact(str(label), times[key(str(label))] > 1) for label in data.classes}
    step = max(1, BLOCK_CELLS // data.X.shape[1])
    for start in range(0, len(data), step):
        rows = data.X[start : start + step].tolist()
        if data.y is not None:
            for row, targets in zip(rows, data.y[start : start + step].reshape(len(rows), -1).tolist(), strict=True):
                row += [labels.get(target, target) for target in targets]
        yield from rows


def _reads_back(path: Path, data: Dataset) -> bool:
    try:
        read = read_table(path).default_dataset()
    except Problem:
        return False
    same_names = (read.features, read.target, read.has_classes) == (data.features, data.target, data.has_classes)
    return same_names and (not data.has_classes or read.classes == data.classes)
