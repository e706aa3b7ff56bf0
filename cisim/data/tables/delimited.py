"""Text in which a separator stands between the cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from cisim.aliases import Progress, silent
from cisim.data.tables.cells import is_gap, is_value
from cisim.data.tables.grid import Record, check_size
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
_ANY_SEPARATOR = re.compile(r'[\t;,|"]')


def lines_of(text: str, progress: Progress = silent) -> Iterator[str]:
    """The lines with their endings, cut a piece at a time so that they are never all in memory."""
    start = 0
    while start < len(text):
        progress(start / len(text))
        ending = _LINE_END.search(text, start + _PIECE)
        end = ending.end() if ending else len(text)
        yield from io.StringIO(text[start:end], newline="")
        start = end


def records(text: str, separator: str, progress: Progress = silent) -> Iterator[Record]:
    found = _split(lines_of(text, progress), separator)
    return islice(found, 1, None) if _HINT.match(text) else found


def _split(lines: Iterable[str], separator: str) -> Iterator[Record]:
    if separator == BLANKS:
        return enumerate(map(_words, lines), 1)
    if separator == ALIGNED:
        return enumerate((_WIDE_SPACE.split(line.strip()) for line in lines), 1)
    return _separated(lines, separator)


def _words(line: str) -> list[str]:
    if '"' not in line:
        return line.split()
    return [bare or inside.replace('""', '"').replace('\\"', '"') for inside, bare in _WORD.findall(line)]


def _separated(lines: Iterable[str], separator: str) -> Iterator[Record]:
    latest = ""

    def watched() -> Iterator[str]:
        nonlocal latest
        for latest in lines:
            # A quote in a remark must not swallow the rows below it.
            yield latest.replace('"', "") if latest.startswith("# ") and latest.count('"') % 2 else latest

    # Only a strict reader notices a quote that is never closed.
    reader = csv.reader(watched(), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    while True:
        try:
            for cells in reader:
                yield line, cells
                line = reader.line_num + 1
            return
        except csv.Error as error:
            if reader.line_num > line or latest.count('"') % 2:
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
