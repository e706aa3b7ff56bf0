"""Columns of numbers: which mark is the decimal one, and the values."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import numpy as np

from cisim.aliases import Floats
from cisim.data.dataset import LARGEST_VALUE
from cisim.data.tables.cells import MISSING, is_gap, number
from cisim.data.tables.grid import JOINT, Grid, ReadOptions, quoted
from cisim.errors import Problem

_OTHER = {".": ",", ",": "."}
_MARK_NAMES = {".": "point", ",": "comma"}
_MOST_WITNESSES = 2000
_WORTH_LOADTXT = 1000  # Characters. numpy's parser is quicker than float() for each cell, but slow to start.
_STRAY = math.inf  # Stands for a cell that is neither a number nor a gap, until those have been counted.


@dataclass(frozen=True)
class Numbers:
    """A column's values, with NaN for gaps and for the stray words that were found among them."""

    values: Floats
    strays: int = 0
    first_stray: tuple[int, str] = (0, "")


def decimal_marks(grid: Grid, names: list[str], options: ReadOptions, tick: Callable[[], None]) -> list[str | None]:
    """Each column's decimal mark, or None where it needs none. `1,234` is settled by its column, then by the file."""
    if options.decimal:
        return [options.decimal] * len(names)
    findings = []
    for blocks in grid.blocks:
        tick()
        findings.append(_witness(blocks))
    proven = {mark for mark, _ in findings if mark}
    marks: list[str | None] = []
    for name, blocks, (mark, doubt) in zip(names, grid.blocks, findings, strict=True):
        if mark is None and doubt is not None:
            row, cell = doubt
            where = f"{quoted(cell)} in {name!r} (line {grid.lines[row]})"
            mark = _settle("," if "," in cell else ".", proven, options.separator)
            if mark == "," and "." in cell and _always_marked(blocks):
                mark = None
            if mark is None:
                raise Problem(
                    f"{where} could be {number(cell, '.'):g} or {number(cell, ','):g}. "
                    "Choose the decimal mark, or save the table without thousands separators."
                )
            if "," in cell or "," in proven:
                grid.notes.append(
                    f"{where} was read as {number(cell, mark):g}. If that is wrong, "
                    f"choose the decimal {_MARK_NAMES[_OTHER[mark]]}."
                )
        marks.append(mark)
    return marks


def _always_marked(blocks: list[str]) -> bool:
    """A bare 950 among 1.200 and 3.400 shows that the point groups thousands; without one it may not."""
    return not any(cell.strip().isdecimal() for cell in blocks[0].split(JOINT))


def _marked_cells(blocks: list[str]) -> Iterator[tuple[int, str]]:
    row = 0
    for block in blocks:
        if "." in block or "," in block:
            yield from ((i, cell) for i, cell in enumerate(block.split(JOINT), row) if "." in cell or "," in cell)
        row += block.count(JOINT) + 1


def _witness(blocks: list[str]) -> tuple[str | None, tuple[int, str] | None]:
    """The mark that some cell proves, or else the first cell that is a number under both."""
    doubt = None
    words = 0
    for row, cell in islice(_marked_cells(blocks), _MOST_WITNESSES):
        fitting = [mark for mark in ".," if number(cell, mark) is not None]
        if len(fitting) == 1:
            return fitting[0], None
        if fitting:
            doubt = doubt or (row, cell)
        elif not is_gap(cell) and (words := words + 1) > 50:
            return None, None
    return None, doubt


def _settle(written: str, proven: set[str], separator: str | None) -> str | None:
    if written == ".":
        # Programs that write decimal commas do not separate with commas, nor keep numbers as text in a sheet.
        return "," if proven == {","} and separator not in (",", None) else "."
    if len(proven) == 1:
        return next(iter(proven))
    return {",": ".", ";": ","}.get(separator or "")


def read_numbers(blocks: list[str], mark: str, only_mark: bool, tick: Callable[[], None]) -> Numbers | None:
    """The column as numbers, or None if it holds labels."""
    pieces: list[Floats] = []
    words: Counter[str] = Counter()
    first_stray = (0, "")
    rows = strays = 0
    for block in blocks:
        tick()
        values = _block_values(block, mark, only_mark)
        odd = np.flatnonzero(np.abs(values) > LARGEST_VALUE)
        if len(odd):
            cells = block.split(JOINT)
            if not strays:
                first_stray = (rows + int(odd[0]), cells[odd[0]].strip())
            words.update(cells[i].strip() for i in odd.tolist())
            strays += len(odd)
            values[odd] = np.nan
        rows += len(values)
        pieces.append(values)
        if strays > 500 and strays > rows / 2:
            return None
    values = np.concatenate(pieces)
    return Numbers(values, strays, first_stray) if not strays or _are_slips(words, values) else None


def _block_values(block: str, mark: str, only_mark: bool) -> Floats:
    # float() would take 1_2 for 12, and 1.234 for a fraction where the point groups thousands.
    plain = "_" not in block and (mark == "." or "." not in block)
    if plain:
        pointed = block if mark == "." else block.replace(",", ".")
        if len(block) > _WORTH_LOADTXT and not block.isspace():
            with suppress(ValueError):
                return np.loadtxt([pointed], delimiter=JOINT, comments=None, ndmin=1)
        cells = pointed.split(JOINT)
        try:
            return np.fromiter(map(float, cells), np.float64, len(cells))
        except ValueError:
            pass
        try:
            return np.array([math.nan if cell in MISSING else float(cell) for cell in cells])
        except ValueError:
            pass
    cells = block.split(JOINT)
    values = {cell: _cell_value(cell, mark, only_mark) for cell in set(cells)}
    return np.fromiter(map(values.__getitem__, cells), np.float64, len(cells))


def _cell_value(cell: str, mark: str, only_mark: bool) -> float:
    if "_" not in cell and _OTHER[mark] not in cell:
        try:
            return float(cell.replace(",", "."))
        except ValueError:
            pass
    value = number(cell, mark)
    if value is None and not only_mark:
        value = number(cell, _OTHER[mark])
    if value is None:
        return math.nan if is_gap(cell) else _STRAY
    return value


def _are_slips(words: Counter[str], values: Floats) -> bool:
    """Whether the words among some numbers are slips of the pen. In `2, 3, 4, 5more` they are labels."""
    numbers = values[~np.isnan(values)]
    strays = words.total()
    if strays >= len(numbers):
        return False
    few_levels = (numbers == np.round(numbers)).all() and len(np.unique(numbers)) <= min(12, len(numbers) / 2)
    if few_levels and max(words.values()) > max(1, len(numbers) / 100):
        return False
    return len(words) <= 3 or strays <= len(numbers) / 10
