"""Text in which a separator stands between the cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Self

from cisim.aliases import Progress, silent
from cisim.data.dataset import MOST_CELLS
from cisim.data.tables.cells import is_gap, is_value
from cisim.data.tables.grid import JOINT, Batch, Record, check_size
from cisim.data.tables.layout import is_comment
from cisim.errors import Problem

BLANKS = " "
ALIGNED = "  "  # Columns lined up with two or more spaces, so that a name may hold one.
SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", BLANKS: "spaces", ALIGNED: "wide spaces"}

_PIECE = 1 << 17
_LINE_END = re.compile(r"\r\n?|\n")
_HINT = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(?=[\r\n])', re.I)
_WORD = re.compile(r'"((?:[^"\\]|\\.|"")*)"(?!\S)|(\S+)')
_WIDE_SPACE = re.compile(r"\s{2,}|\t")
_PADDING = re.compile(f"{JOINT} +")
_ANY_SEPARATOR = re.compile(r'[\t;,|"]')


def lines_of(text: str, progress: Progress = silent, start: int = 0, stop: int | None = None) -> Iterator[str]:
    """The lines with their endings, cut a piece at a time so that they are never all in memory."""
    stop = len(text) if stop is None else stop
    while start < stop:
        progress(start / len(text))
        end = min(_end_of_line(text, start + _PIECE), stop)
        yield from io.StringIO(text[start:end], newline="")
        start = end


def _end_of_line(text: str, at: int) -> int:
    ending = _LINE_END.search(text, at)
    return ending.end() if ending else len(text)


class Records:
    """The records of a text: one at a time while the layout is being found, and then the `rest` in batches."""

    def __init__(self, text: str, separator: str, progress: Progress = silent) -> None:
        self._stretches = _stretches(text, separator, progress)
        self._current: Iterator[Record] = iter(())
        if _HINT.match(text):
            next(self)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Record:
        while (record := next(self._current, None)) is None:
            self._current, _ = next(self._stretches)
        return record

    def rest(self) -> Iterator[Record | Batch]:
        yield from self._current
        for records, batch in self._stretches:
            yield from records if batch is None else [batch]


def _stretches(text: str, separator: str, progress: Progress) -> Iterator[tuple[Iterator[Record], Batch | None]]:
    """Stretches of whole records, each to be read either one by one or, where that is possible, as a batch."""
    start, first = 0, 1
    while start < len(text):
        progress(start / len(text))
        stop = _end_of_line(text, start + _PIECE)
        bare = _without_idle_quotes(text[start:stop], separator)
        if bare is None:
            # A quoted cell may hold line ends, so only the last quote shows where a record is sure to end.
            stop = max(stop, _end_of_line(text, text.rfind('"')))
        yield (
            _split(lines_of(text, progress, start, stop), separator, first),
            None if bare is None else _batch(bare, first, separator),
        )
        first += text.count("\n", start, stop)
        if text.find("\r", start, stop) >= 0:
            first += text.count("\r", start, stop) - text.count("\r\n", start, stop)
        start = stop


def _without_idle_quotes(piece: str, separator: str) -> str | None:
    """None unless every quote is around a whole cell that does not need it, as R writes labels."""
    if '"' not in piece:
        return piece
    inside = rf'[^"\r\n{re.escape(separator)}]'
    idle = re.findall(rf'"(?<!{inside}")(?<!""){inside}*"(?!{inside}|")', piece)
    return piece.replace('"', "") if separator not in (BLANKS, ALIGNED) and 2 * len(idle) == piece.count('"') else None


def _batch(piece: str, first: int, separator: str) -> Batch | None:
    """Split many lines without quotes in one call. None unless they all have as many cells."""
    if "\r" in piece:
        piece = piece.replace("\r\n", "\n").replace("\r", "\n")
    piece = piece.removesuffix("\n") + "\n"
    lines = range(first, first + piece.count("\n"))
    if separator == ALIGNED or len(lines) < 8:
        return None
    # Each line gains a last cell that marks its end.
    marked = piece.replace("\n", separator + JOINT + separator)
    cells = marked.split() if separator == BLANKS else marked.split(separator)[:-1]
    width = cells.index(JOINT)
    stride = width + 1
    if not width or len(cells) != len(lines) * stride or cells[width::stride].count(JOINT) != len(lines):
        return None
    blocks = [JOINT.join(cells[j::stride]) for j in range(width)]
    return Batch(lines, [_PADDING.sub(JOINT, block).lstrip(" ") if " " in block else block for block in blocks])


def _split(lines: Iterable[str], separator: str, first: int = 1) -> Iterator[Record]:
    if separator == BLANKS:
        return enumerate(map(_words, lines), first)
    if separator == ALIGNED:
        return enumerate((_WIDE_SPACE.split(line.strip()) for line in lines), first)
    return _separated(lines, separator, first)


def _words(line: str) -> list[str]:
    if '"' not in line:
        return line.split()
    return [bare or inside.replace('""', '"').replace('\\"', '"') for inside, bare in _WORD.findall(line)]


def _separated(lines: Iterable[str], separator: str, first: int) -> Iterator[Record]:
    latest = ""

    def watched() -> Iterator[str]:
        nonlocal latest
        for latest in lines:
            # A quote in a remark must not swallow the rows below it.
            yield latest.replace('"', "") if latest.startswith("# ") and latest.count('"') % 2 else latest

    # Only a strict reader notices a quote that is never closed.
    reader = csv.reader(watched(), delimiter=separator, skipinitialspace=True, strict=True)
    line = first
    while True:
        try:
            for cells in reader:
                yield line, cells
                line = first + reader.line_num
            return
        except csv.Error as error:
            if first + reader.line_num > line + 1 or latest.count('"') % 2:
                raise Problem(f'Line {line} opens a quote (") that is not closed. Close or remove it.') from error
            try:
                # Text after a closing quote, as in `"a" ,b`, does no harm within one line.
                yield line, next(csv.reader([latest], delimiter=separator, skipinitialspace=True))
            except csv.Error:
                raise Problem(f"Line {line} holds a cell too long for a table. Check the separator.") from error
            line += 1


def find_separator(text: str) -> str:
    """The separator that Excel's `sep=` line names, or else the one that cuts the first lines best."""
    if hint := _HINT.match(text):
        return hint[1]
    sample: list[str] = []
    size = 0
    for line in islice(lines_of(text), 5000):
        if not is_comment(line) or (_ANY_SEPARATOR.search(line) and not line.startswith(("# ", "% "))):
            sample.append(line[:20_000])
            size += len(sample[-1])
        if len(sample) >= 200 or size > 200_000:
            break
    scores = {separator: _score(sample, separator) for separator in SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    if scores[best] > 0:
        return best
    # One column. Any separator will do that does not cut it.
    return ";" if any("," in line for line in sample) and not any(";" in line for line in sample) else ","


def _score(lines: list[str], separator: str) -> float:
    """High when the rows come out equally long and their cells look whole: `5,1;3,5` is not `5`, `1;3`, `5`."""
    rows: list[list[str]] = []
    with suppress(Problem):  # The sample may end inside a quote.
        for _, cells in _split(lines, separator):
            if "".join(cells).strip():
                rows.append(cells)
    if not rows:
        return 0
    width = Counter(len(cells) for cells in reversed(rows[len(rows) // 3 :])).most_common(1)[0][0]
    if width == 1:
        return 0
    regular = [cells for cells in rows if len(cells) == width]
    judged = [cell for cells in regular[-12:] for cell in cells[:30]]
    if separator in (BLANKS, ALIGNED) and len(regular) < len(rows) and not any(map(is_value, judged)):
        return 0
    evenness = len(regular) / len(rows)
    return evenness + sum(map(_wholeness, judged)) / len(judged)


def _wholeness(cell: str) -> float:
    if is_value(cell) or is_gap(cell):
        return 1
    words = cell.split()
    if _ANY_SEPARATOR.search(cell.strip()) or (len(words) > 1 and all(map(is_value, words))):
        return 0
    # Slightly less than a number, and no less for holding a space: "New York" is one cell.
    return 0.9


def refuse_oversized(text: str, separator: str, width: int, progress: Progress) -> None:
    """Refuse by counting characters, which is far quicker than reading rows. Close calls are left to the reading."""
    if len(text) <= MOST_CELLS:
        return
    lines = separators = 0
    for start in range(0, len(text), 16 * _PIECE):
        progress(0)
        piece = text[start : start + 16 * _PIECE]
        if '"' in piece:
            # Line ends inside quotes end no row. A piece may start inside them, hence the larger half.
            halves = piece.split('"')
            piece = max("".join(halves[::2]), "".join(halves[1::2]), key=lambda half: half.count(separator))
        lines += (piece.count("\n") or piece.count("\r")) - piece.count("\n\n") - piece.count("\n\r\n")
        separators += piece.count(separator) + (piece.count("\t") if separator == BLANKS else 0)
        rows = lines if width == 1 else min(lines, separators // (width - 1))
        check_size(int(rows * 0.99), width)
