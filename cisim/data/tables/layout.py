"""Finding the table among the records: titles and remarks above it, the header, row labels, totals below."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

from cisim.data.tables.cells import any_number, is_gap, is_value, tidy
from cisim.data.tables.grid import JOINT, Batch, Grid, Record, check_size, counted, quoted
from cisim.errors import Problem

DECLARATION = "# cisim: "
_MOST_FOOTER_ROWS = 12
_MOST_JUDGED_COLUMNS = 60
_COMMENT_MARKS = ("#", "%", "//")
_BLANK_OR_MARKED = re.compile(rf"{JOINT}\s*[#%/{JOINT}]")
_UNIT = re.compile(r"\s*(\(\D+\)|\[\D+\]|[kcm]?[mgsl]|%|-|°[CF]|EUR|USD)\s*")
_TOTAL = re.compile(r"(grand |sub)?(totals?|totale|sum|summe|suma|soma|gesamt|mean|average|avg|median):?", re.I)


def is_comment(first_cell: str) -> bool:
    text = first_cell.lstrip()
    return text.startswith(_COMMENT_MARKS) and not is_gap(re.split(r"[,;\t|]", text, maxsplit=1)[0] or "#")


def _filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _extent(cells: list[str]) -> int:
    """The number of cells up to the last one that holds something."""
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return end


def _shown(cells: list[str]) -> str:
    return quoted(" ".join(tidy(cell) for cell in cells if cell.strip()))


class _Shape:
    """What the rows of the table look like, judged from its first records."""

    def __init__(self, sample: list[Record]) -> None:
        rows = [cells for _, cells in sample if not is_comment(cells[0])]
        self.marked = len(rows) < len(sample) / 2 and all(
            len(cells) == len(sample[-1][1]) and not cells[0].startswith(("# ", "% ")) and len(cells[0]) > 1
            for _, cells in sample[1:]
        )
        """Whether the first column just happens to look like comments, as `#12` and `#ff0000` do."""
        if self.marked or not rows:
            rows = [cells for _, cells in sample]
        lengths = Counter(len(cells) for cells in rows[len(rows) // 3 :] if len(cells) > 1)
        single = sum(len(cells) == 1 and is_value(cells[0]) for cells in rows) > lengths.total()
        self.width = 1 if single or not lengths else max(lengths, key=lambda length: (lengths[length], length))
        regular = [cells for cells in rows if len(cells) == self.width]
        usual = sorted(map(_filled, regular))[len(regular) * 3 // 4]
        self.rows = [cells for cells in regular if _filled(cells) > usual / 2]
        self.extent = max(map(_extent, self.rows[len(self.rows) // 3 :]))
        self.usual = usual
        """How many cells of a row are filled, as a rule."""
        judged = self.rows[len(self.rows) // 3 :][-30:] if len(self.rows) > 2 else self.rows
        self.valued = [j for j in range(min(self.width, _MOST_JUDGED_COLUMNS)) if _holds_values(judged, j)]
        """The columns of numbers or dates."""

    def tally(self, cells: list[str]) -> tuple[int, int]:
        """How many values, and how many words, a record has in the columns of values."""
        said = [cells[j] for j in self.valued if j < len(cells) and not is_gap(cells[j])]
        values = sum(map(is_value, said))
        return values, len(said) - values

    def is_data(self, cells: list[str]) -> bool:
        if not self.valued:
            return self.is_full(cells)
        values, words = self.tally(cells)
        return values > words and self.is_full(cells)

    def is_full(self, cells: list[str]) -> bool:
        return _filled(cells) > self.usual / 2

    def is_remark(self, cells: list[str]) -> bool:
        if self.marked or not is_comment(cells[0]):
            return False
        first = cells[0].strip()
        labelled_row = 0 not in self.valued and len(cells) == self.width and " " not in first[:3] and len(first) > 1
        return not (labelled_row and self.is_data(cells))


def _holds_values(rows: list[list[str]], j: int) -> bool:
    said = [cells[j] for cells in rows if not is_gap(cells[j])]
    return bool(said) and sum(map(is_value, said)) >= 0.6 * len(said) - (0.2 if len(said) == 2 else 0)


@dataclass
class Layout:
    """Where the table lies. `head` holds the records that were looked at and belong to its body."""

    shape: _Shape
    header: Record | None
    head: list[Record]
    width: int
    row_labels: bool
    titles: int
    notes: list[str]


def find_layout(records: Iterator[Record], header: bool | None, spaced: bool = False) -> Layout:
    """Take records from the front until the layout is clear. In `spaced` text a title falls into cells too."""
    sample = _sample(records)
    shape = _Shape(sample)
    check_size(0, shape.extent)
    plain = [i for i, (_, cells) in enumerate(sample) if not shape.is_remark(cells)]
    if not plain:
        raise Problem("There are only comments and no rows of data.")
    first = next((i for i in plain if shape.is_data(sample[i][1])), plain[0])
    at = None if header is False else _find_header(sample, first, shape, forced=bool(header))
    notes: list[str] = []
    names = None if at is None else (sample[at][0], _uncommented(sample[at][1], shape))
    row_labels = False
    if at is not None and names is not None and len(names[1]) < shape.extent:
        row_labels = len(names[1]) == shape.extent - 1 >= 2 and _are_row_labels(sample[first:], shape, spaced)
        if not row_labels and (header or not spaced):
            raise Problem(
                f"Line {names[0]} has {counted(len(names[1]), 'name')} but line {sample[first][0]} has "
                f"{len(sample[first][1])} cells. Name every column and quote numbers with decimal commas, "
                "or, if the line is a title, remove it."
            )
        if not row_labels:
            at = names = None
    start = _first_row(sample, at, first, shape)
    skipped = [record for i, record in enumerate(sample[:start]) if i != at]
    if skipped:
        line, cells = skipped[0]
        notes.append(f"Skipped {counted(len(skipped), 'line')} above the data, from line {line}: {_shown(cells)}.")
    if row_labels:
        notes.append("Rows have one cell more than the header, so the first was taken for a row label and left out.")
    if names is not None and header is None and shape.is_data(names[1]) and shape.valued:
        notes.append(f"Line {names[0]} counts upwards, so it was taken for the header.")
    width = max(shape.width, len(names[1]) + row_labels if names else 0)
    return Layout(shape, names, sample[start:], width, row_labels, len(skipped), notes)


def _sample(records: Iterator[Record]) -> list[Record]:
    sample: list[Record] = []
    rows = size = 0
    for record in records:
        if "".join(record[1]).strip():
            sample.append(record)
            rows += not is_comment(record[1][0])
            size += len(record[1])
            if rows >= 200 or len(sample) >= 2000 or (size > 100_000 and rows >= 8):
                break
    if not sample:
        raise Problem("The table is empty.")
    return sample


def _uncommented(cells: list[str], shape: _Shape) -> list[str]:
    """A header without the mark that numpy and gnuplot put before it. A column may also be named `#` or `% fat`."""
    first = cells[0].strip()
    if first in _COMMENT_MARKS:
        return cells[1:] if len(cells) > shape.width else cells
    return [first.lstrip("# "), *cells[1:]] if first.startswith("#") else cells


def _find_header(sample: list[Record], first: int, shape: _Shape, forced: bool) -> int | None:
    """The index of the header: the best of the wordy records above the data, or the first that looks like data."""
    scores: dict[int, tuple[int, ...]] = {}
    for i, (line, written) in enumerate(sample[:first]):
        cells = _uncommented(written, shape)
        remark = shape.is_remark(written)
        fits = shape.extent <= len(cells) and _extent(cells) <= shape.width
        named = shape.is_full(cells) or (fits and _filled(cells) == shape.usual - 1 > 0 and not cells[0].strip())
        if (named or _filled(cells) >= 2) and (not remark or (fits and i == first - 1)):
            if not named and len(cells) >= shape.extent:
                continue
            if shape.valued and not shape.tally(cells)[1] and (remark or len(cells) >= shape.extent):
                continue
            if cells[0].rstrip().endswith(":") and not all(cell.rstrip().endswith(":") for cell in cells):
                continue
            adjoining = sample[first][0] - line == first - i
            words = len({cell for cell in cells if cell.strip() and not is_value(cell)})
            scores[i] = (not remark, min(len(cells), shape.extent), fits, adjoining, words)
    if scores and (shape.valued or not _names_labels(sample[first][1], shape)):
        best = max(scores, key=scores.__getitem__)
        if shape.valued or len(sample[best][1]) < shape.extent or shape.is_remark(sample[best][1]):
            return best
    cells = sample[first][1]
    if forced or (_counts_upwards(cells, shape) if shape.valued else _names_labels(cells, shape)):
        return first
    return None


def _names_labels(cells: list[str], shape: _Shape) -> bool:
    """Among rows of text, a header is the row whose words do not come again below it."""
    others = [row for row in shape.rows if row is not cells and row != cells]
    if len(others) < len(shape.rows) - 1 and len(set(cells)) < len(cells):
        return False
    return not any(cell.strip() and row[j] == cell for row in others for j, cell in enumerate(cells[: shape.width]))


def _counts_upwards(cells: list[str], shape: _Shape) -> bool:
    """Whether a row of numbers names the columns, as `0,1,2` from pandas or a run of years does."""
    said = [cells[j].strip() for j in shape.valued if j < len(cells) and is_value(cells[j])]
    others = [row for row in shape.rows if row is not cells]
    if not others or not all(cell.isdecimal() and len(cell) < 5 for cell in said):
        return False
    counts = [int(cell) for cell in said]
    corner = not cells[0].strip() and all(row[0].strip() for row in others)
    if len(counts) < (2 if corner else 3) or any(b - a != 1 for a, b in pairwise(counts)):
        return False
    below = [any_number(row[j]) for row in others[:20] for j in shape.valued]
    numbers = [value for value in below if value is not None]
    if counts[0] >= 1900:
        return not all(1800 <= value <= 2200 for value in numbers)
    fractional = sum(not value.is_integer() for value in numbers) > len(numbers) / 2
    return counts[0] == 0 and (corner or fractional or len(counts) >= 8)


def _are_row_labels(rows: list[Record], shape: _Shape, spaced: bool) -> bool:
    """Whether the first cells could be the row names that R writes without a name above them."""
    labels = [cells[0].strip() for _, cells in rows if len(cells) == shape.width]
    if len(set(labels)) < len(labels):
        return False
    if all(label.isdecimal() and len(label) < 10 for label in labels):
        return not spaced or (int(labels[0]) < 100 and all(int(a) < int(b) for a, b in pairwise(labels)))
    return not any(any_number(label) is not None for label in labels)


def _first_row(sample: list[Record], header: int | None, first: int, shape: _Shape) -> int:
    """Where the body starts. A row with gaps belongs to it; a title, or a line of units under the header, does not."""
    start = first + 1 if header == first else first
    while start > (0 if header is None else header + 1):
        cells = sample[start - 1][1]
        values, words = shape.tally(cells)
        if header is None:
            whole = shape.is_full(cells) and len(cells) == shape.width
            belongs = (whole or (values > 0 and not words)) and not cells[0].rstrip().endswith(":")
        else:
            belongs = values > 0 or (words < 2 and not any(map(_UNIT.fullmatch, cells)))
        if not belongs or (header is None and shape.is_remark(cells)):
            break
        start -= 1
    return start


def gather(layout: Layout, rest: Iterable[Record | Batch]) -> Grid:
    """The grid of the rows that start with the layout's own and go on in `rest`."""
    names = None if layout.header is None else layout.header[1]
    width = layout.width - layout.row_labels
    grid = Grid(names and names + [""] * (width - len(names)), [[] for _ in range(width)], notes=layout.notes)
    grid.row_labels = layout.row_labels
    rows = _without_footer(
        _without_remarks(chain(layout.head, _screened(rest, layout)), layout, grid), layout.shape, grid
    )
    grid.fill(_squared(rows, layout, grid))
    return grid


def _screened(rows: Iterable[Record | Batch], layout: Layout) -> Iterator[Record | Batch]:
    """Take apart any batch that may hold something other than whole rows of data."""
    header = f"{JOINT}{layout.header[1][0]}{JOINT}" if layout.header else None
    for row in rows:
        if isinstance(row, Batch):
            firsts = f"{JOINT}{row.blocks[0]}{JOINT}"
            if len(row.blocks) != layout.width or _BLANK_OR_MARKED.search(firsts) or (header and header in firsts):
                yield from row.records()
                continue
        yield row


def _without_remarks(records: Iterator[Record | Batch], layout: Layout, grid: Grid) -> Iterator[Record | Batch]:
    header = layout.header[1] if layout.header and layout.shape.valued else None
    skipped: dict[str, list[int]] = {"comment": [], "repeated header": []}
    for record in records:
        if isinstance(record, Batch):
            yield record
            continue
        line, cells = record
        opening = cells[0].lstrip()[:1] if cells else ""
        if not opening and not "".join(cells).strip():
            continue
        if opening in "#%/" and (said := " ".join(cells)).startswith(DECLARATION):
            grid.declaration = said.removeprefix(DECLARATION).strip()
        elif opening in "#%/" and layout.shape.is_remark(cells):
            skipped["comment"].append(line)
        elif cells == header:
            skipped["repeated header"].append(line)
        else:
            yield record
    for what, lines in skipped.items():
        if lines:
            grid.notes.append(f"Skipped {counted(len(lines), what)}, from line {lines[0]}.")


def _without_footer(records: Iterator[Record | Batch], shape: _Shape, grid: Grid) -> Iterator[Record | Batch]:
    held: deque[Record | Batch] = deque()
    for record in records:
        held.append(record)
        if len(held) > _MOST_FOOTER_ROWS:
            yield held.popleft()
    footer: list[Record] = []
    while len(held) > 1 and len(footer) < _MOST_FOOTER_ROWS - 1:
        last = held.pop()
        if isinstance(last, Batch):
            held.extend(last.records())
        elif _is_footer(last[1], shape):
            footer.append(last)
        else:
            held.append(last)
            break
    if footer:
        line, cells = footer[-1]
        grid.notes.append(f"Skipped {counted(len(footer), 'line')} below the data, from line {line}: {_shown(cells)}.")
    yield from held


def _is_footer(cells: list[str], shape: _Shape) -> bool:
    j, opening = next((j, cell.strip()) for j, cell in enumerate(cells) if cell.strip())
    if _TOTAL.fullmatch(opening) and shape.valued and j <= shape.valued[0] + 1:
        # "average" is also a label, of which there would be others.
        labels = [row[j] for row in shape.rows if j < len(row) and row is not cells]
        return (
            j in shape.valued
            or (cells[j] not in labels and len(set(labels)) > len(labels) / 2)
            or (cells[j] not in labels and "tot" in opening.lower())
        )
    values, words = shape.tally(cells)
    if is_value(opening) or is_gap(opening):
        return j in shape.valued and len(cells) != shape.width and words > values - 1 and words > 0
    if len(cells) == shape.width and shape.is_full(cells):
        return words >= 2 and not values
    if len(cells) == shape.width and j not in shape.valued and not re.search(r"[\s:]", opening):
        return False  # A label whose numbers are missing.
    return not values or (j in shape.valued and words >= values)


def _squared(records: Iterator[Record | Batch], layout: Layout, grid: Grid) -> Iterator[Record | Batch]:
    """The records, each with one cell for each column."""
    width = layout.width
    short = first_short = 0
    for record in records:
        if isinstance(record, Batch):
            yield Batch(record.lines, record.blocks[layout.row_labels :])
            continue
        line, cells = record
        if len(cells) != width:
            if _extent(cells) > width:
                raise Problem(
                    f"Line {line} has {_extent(cells)} cells where the table has {width}: {_shown(cells)}. "
                    "Remove the extra ones, or quote any cell that holds the separator."
                )
            if len(cells) < layout.shape.extent:
                short, first_short = short + 1, first_short or line
            cells = (cells + [""] * width)[:width]
        yield line, cells[1:] if layout.row_labels else cells
    if short:
        grid.notes.append(f"Too few cells on {counted(short, 'line')}, from line {first_short}; the rest are missing.")
