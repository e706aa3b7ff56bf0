"""A column with a meaning: numbers, labels, dates or identifiers."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Literal

import numpy as np

from cisim.aliases import Array, Bools, Progress
from cisim.data.dataset import reads_as_classes
from cisim.data.tables.cells import MISSING, any_number, is_date, is_guarded, spelled, text_of
from cisim.data.tables.grid import JOINT, Grid, ReadOptions, counted, quoted
from cisim.data.tables.numbers import Numbers, decimal_marks, read_numbers
from cisim.errors import Problem

Kind = Literal["number", "text", "date", "identifier"]

MOST_LABELS = 1000
_ID_NAME = re.compile(r"(.* )?(id|uuid)|id .*|unnamed 0")
_COUNTER_NAME = re.compile(
    r"|index|idx|no|nr|n°|nº|row ?names?|(row|obs|case|record|serial|sample|sample code|s|sl|sr)( ?(no|number))?"
)
_DATE_NAMES = ("date", "data", "datum", "fecha")
_WITH_UNIT = re.compile(r"(.*\d) ?([^\d\s.,]{1,5})")


@dataclass(frozen=True, eq=False)
class Column:
    """`values` holds floats, NaN where missing; or, where there are `labels`, indices into them, -1 where missing."""

    name: str
    kind: Kind
    values: Array
    labels: tuple[str, ...] = ()
    stray: tuple[int, str] | None = None
    """The line and the text of the first cell that is not empty, but counts as missing since it is no number."""

    @property
    def numeric(self) -> bool:
        return self.values.dtype.kind == "f"

    @property
    def absent(self) -> Bools:
        return np.isnan(self.values) if self.numeric else self.values < 0

    @cached_property
    def missing(self) -> int:
        return int(self.absent.sum())

    @cached_property
    def mean(self) -> float | None:
        if self.kind != "number" or self.missing == len(self.values):
            return None
        return float(self.values[~self.absent].mean())

    @cached_property
    def has_classes(self) -> bool:
        """Whether it holds labels, or a few whole numbers that repeat."""
        return self.kind == "text" or (self.kind == "number" and reads_as_classes(self.values[~self.absent]))

    def cell(self, row: int) -> str:
        """What was understood of one cell; nothing if it is missing."""
        if self.numeric:
            return spelled(float(self.values[row]))
        return self.labels[self.values[row]] if self.values[row] >= 0 else ""


def key(name: str) -> str:
    """What is left of a name or label when case, spacing and the way accents are stored do not count."""
    return unicodedata.normalize("NFKC", " ".join(name.split())).casefold()


def words_of(name: str) -> str:
    """`PassengerId` and `passenger_id` as `passenger id`."""
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[_.:#\-]", " ", name).lower().split())


def make_columns(grid: Grid, options: ReadOptions, progress: Progress) -> tuple[list[Column], str | None]:
    """The columns, and the decimal mark if they all have the same. The grid is emptied on the way, to save memory."""
    written = [text_of(name) for name in grid.names] if grid.names else [""] * len(grid.blocks)
    # An empty column under a name stays, because the target of rows to predict on is such a column.
    kept = [j for j, blocks in enumerate(grid.blocks) if written[j] or any(b.strip(JOINT + " \t") for b in blocks)]
    nominal = [grid.nominal.get(j) for j in kept]
    grid.blocks, written = [grid.blocks[j] for j in kept], [written[j] for j in kept]
    names = _distinct_names(written, grid.notes)
    marks = decimal_marks(grid, names, options, lambda: progress(0))
    columns = []
    used = set()
    for j, (name, mark) in enumerate(zip(names, marks, strict=True)):
        blocks, grid.blocks[j] = grid.blocks[j], []
        tick = _ticker(progress, j, len(names), 2 * len(blocks))
        numbers = None if nominal[j] else read_numbers(blocks, mark or ".", options.decimal is not None, tick)
        if numbers is None:
            column = _label_column(name, blocks, nominal[j] or (), grid, tick)
        else:
            column = _number_column(name, numbers, blocks, grid)
            used.add(mark)
        if not nominal[j] and _identifies(column, written[j], j == 0, grid):
            column = replace(column, kind="identifier")
        columns.append(column)
    used.discard(None)
    return columns, None if len(used) > 1 else next(iter(used), ".")


def _ticker(progress: Progress, done: int, columns: int, steps: int) -> Callable[[], None]:
    ticks = count()
    return lambda: progress((done + min(1, next(ticks) / steps)) / columns)


def _distinct_names(written: list[str], notes: list[str]) -> list[str]:
    names: dict[str, None] = {}
    taken = set(written)
    copies: dict[str, int] = {}
    for j, given in enumerate(written):
        name = stem = given or f"column {j + 1}"
        while name in names or (name != given and name in taken):
            copies[stem] = copies.get(stem, 1) + 1
            name = f"{stem} ({copies[stem]})"
        if given and name != given:
            notes.append(f"Column {j + 1} is also named {given!r}, so it is called {name!r} here.")
        names[name] = None
    return list(names)


def _number_column(name: str, numbers: Numbers, blocks: list[str], grid: Grid) -> Column:
    stray = None
    if numbers.strays:
        row, cell = numbers.first_stray
        stray = (int(grid.lines[row]), cell)
        grid.notes.append(
            f"{name!r} has {counted(numbers.strays, 'cell')} that cannot be used as a number, from {quoted(cell)} "
            f"on line {grid.lines[row]}; such cells count as missing."
        )
    if any("%" in block for block in blocks):
        grid.notes.append(f"Percentages in {name!r} were read as fractions: 50% is 0.5.")
    values = numbers.values
    # A date may come as 20241231, or as a spreadsheet's count of days.
    packed_date = words_of(name) in _DATE_NAMES and bool(
        ((values > 1e7) & (values < 3e7)).all() or ((values > 25_000) & (values < 60_000) & (values % 1 == 0)).all()
    )
    return Column(name, "date" if packed_date else "number", values, stray=stray)


def _label_column(
    name: str, blocks: list[str], declared: Sequence[str], grid: Grid, tick: Callable[[], None]
) -> Column:
    spellings: defaultdict[str, int] = defaultdict(count().__next__)
    pieces = []
    for block in blocks:
        tick()
        cells = block.split(JOINT)
        pieces.append(np.fromiter(map(spellings.__getitem__, cells), np.int32, len(cells)))
    codes = np.concatenate(pieces)
    texts: list[str | None] = []
    for cell in spellings:
        if len(texts) % 5000 == 0:
            tick()
        text = text_of(cell)
        texts.append(None if text in MISSING and not is_guarded(cell) and text not in declared else text)
    if declared:
        texts = _as_declared(name, texts, declared, codes, grid)
    elif len(texts) <= MOST_LABELS:
        texts = _one_spelling(name, texts, [is_guarded(cell) for cell in spellings], np.bincount(codes), grid.notes)
    labels = [text for text in dict.fromkeys(texts) if text is not None]
    if declared:
        labels = [label for label in dict.fromkeys(declared) if label in set(labels)]
    elif len(labels) <= MOST_LABELS:
        labels.sort()
    index = {label: i for i, label in enumerate(labels)}
    values = np.array([-1 if text is None else index[text] for text in texts], np.int32)[codes]
    judged = labels[:: max(1, len(labels) // 50)]
    dated = not declared and sum(map(is_date, judged)) > 0.8 * len(judged) and not any(map(is_guarded, spellings))
    if not dated and len(labels) > 5:
        _note_hidden_numbers(name, judged, grid.notes)
    return Column(name, "date" if dated else "text", values, tuple(labels))


def _as_declared(
    name: str, texts: list[str | None], declared: Sequence[str], codes: Array, grid: Grid
) -> list[str | None]:
    known = {key(label): label for label in declared} | {label: label for label in declared}
    for code, text in enumerate(texts):
        if text is not None and text not in known and key(text) not in known:
            line = grid.lines[int(np.argmax(codes == code))]
            raise Problem(f"Line {line} holds {quoted(text)}, which @attribute {name!r} does not list. Add it there.")
    return [None if text is None else known.get(text) or known[key(text)] for text in texts]


def _one_spelling(
    name: str, texts: list[str | None], exact: list[bool], counts: Array, notes: list[str]
) -> list[str | None]:
    """Give `Yes`, `yes` and `YES` the commonest of their spellings."""
    groups: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for text, guarded, times in zip(texts, exact, counts.tolist(), strict=True):
        if text is not None and not guarded:
            group = groups[key(text)]
            group[text] = group.get(text, 0) + times
    merged: dict[str | None, str] = {}
    for word, group in groups.items():
        usual = max(group, key=group.__getitem__)
        # In a letter or two the case can be the meaning, as in the genotypes AA, Aa and aa.
        is_word = len(word) > 2 or word in ("no", "ok")
        merged |= {text: usual for text in group if text != usual and (is_word or group[text] < group[usual] / 5)}
    if merged:
        slip, usual = next(iter(merged.items()))
        notes.append(f"In {name!r}, labels that differ only in case are one: {quoted(slip or '')} is {quoted(usual)}.")
    return [text if guarded else merged.get(text, text) for text, guarded in zip(texts, exact, strict=True)]


def _note_hidden_numbers(name: str, labels: list[str], notes: list[str]) -> None:
    """Say why a column that a person would call numbers was read as text."""
    words = [label for label in labels if any_number(label) is None]
    units = [found for label in words if (found := _WITH_UNIT.fullmatch(label)) and any_number(found[1]) is not None]
    if len(units) > len(labels) / 2:
        notes.append(f"{name!r} was read as text because of units, as in {quoted(units[0][0])}. Move them to its name.")
    elif 0 < len(words) < len(labels) / 2:
        notes.append(f"{name!r} was read as text because many cells are not numbers, such as {quoted(words[0])}.")


def _identifies(column: Column, written_name: str, first: bool, grid: Grid) -> bool:
    """Whether a column tells rows apart and says nothing else. Being distinct is not enough for numbers."""
    if column.kind == "date":
        return False
    words = words_of(written_name)
    named = bool(_ID_NAME.fullmatch(words))
    present = len(column.values) - column.missing
    if not column.numeric:
        distinct = len(column.labels)
        return (named and distinct > present / 2) or (present >= 6 and distinct > 0.9 * present)
    counter = bool(_COUNTER_NAME.fullmatch(words)) and first and words != "s"
    if not (named or counter) or not present or len(grid.blocks) < 2:
        return False
    values = column.values[~column.absent]
    if (values != np.round(values)).any():
        return False
    if grid.names is None:
        return len(grid.blocks) > 2 and present >= 10 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())
    return len(np.unique(values)) > (0.5 if named else 0.9) * present
