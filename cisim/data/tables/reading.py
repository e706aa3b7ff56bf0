"""From a file or pasted text to a table."""

import re
from dataclasses import replace
from pathlib import Path

from cisim.aliases import Progress, silent
from cisim.data.tables import delimited
from cisim.data.tables.arff import is_arff, read_arff
from cisim.data.tables.columns import make_columns
from cisim.data.tables.declaration import parse_declaration
from cisim.data.tables.grid import JOINT, Grid, ReadOptions, part
from cisim.data.tables.layout import Layout, find_layout, gather
from cisim.data.tables.table import Table
from cisim.data.tables.workbook import is_workbook, open_sheet
from cisim.errors import Problem
from cisim.files import PathLike, read_bytes

MOST_BYTES = 600_000_000  # Room for the most cells, each written with every digit.
DETECT = ReadOptions()

_SPLIT_SHARE = 0.6  # Of the time, about this much goes on splitting and the rest on converting.
_NOT_TEXT = "It is not a table: neither text nor an .xlsx workbook. If it is text, choose its encoding."
_OTHER_FORMAT = re.compile(r'\s*(<(\?xml|!doctype|html|table)|\{\\rtf|%PDF-|(\[\s*)?\{\s*"|\[\s*\[)', re.I)
_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_CODE_PAGES = ["cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1256", "cp932", "gb18030", "cp949"]
# A table has few words to judge by, and French è is a valid Czech č, so close calls go to the commonest code page.
_PRIOR = {"cp1252": 2.5}


def read_table(path: PathLike, options: ReadOptions = DETECT, progress: Progress = silent) -> Table:
    """Read CSV, TSV, text with blanks between cells, ARFF or XLSX. The content decides which, not the name."""
    name = Path(path).name
    progress(0)
    content = read_bytes(path, MOST_BYTES)
    splitting = part(progress, 0, _SPLIT_SHARE)
    sheets: tuple[str, ...] = ()
    if is_workbook(content):
        sheet = open_sheet(content, options.sheet, splitting)
        grid = gather(find_layout(sheet.records, options.header), sheet.records)
        sheets = sheet.names
        if len(sheets) > 1 and options.sheet is None:
            grid.notes.append(f"Read the sheet {sheet.name!r}, one of {len(sheets)}.")
        options = replace(options, separator=None, encoding=None, sheet=sheet.name)
    else:
        encoding = options.encoding or _detected_encoding(content)
        guessed = options.encoding is None and encoding in _CODE_PAGES
        text = _decode(content, encoding)
        # Each form of a large file is let go as soon as the next exists.
        del content
        grid, options = _split(text, replace(options, encoding=encoding), splitting)
        del text
        if guessed:
            grid.notes.append(f"The text was read as {encoding}. If its letters look wrong, choose the encoding.")
    return _table(grid, name, options, sheets, progress)


def parse_table(text: str, name: str = "pasted", options: ReadOptions = DETECT, progress: Progress = silent) -> Table:
    """Read text that is at hand, such as cells copied from a spreadsheet."""
    grid, options = _split(text, replace(options, encoding=None), part(progress, 0, _SPLIT_SHARE))
    return _table(grid, name, options, (), progress)


def _detected_encoding(content: bytes) -> str:
    import chardet

    guesses = chardet.detect_all(
        content.removesuffix(b"\x1a"),  # In a short file, the Ctrl-Z of DOS would look binary.
        ignore_threshold=True,
        max_bytes=len(content) + 1,  # The only accent may be in the last row.
        compat_names=False,
        include_encodings=_UNICODE + _CODE_PAGES,
    )
    encoding = max(guesses, key=lambda guess: guess["confidence"] * _PRIOR.get(guess["encoding"] or "", 1))["encoding"]
    if encoding is None:
        raise Problem(_NOT_TEXT)
    return encoding


def _decode(content: bytes, encoding: str) -> str:
    try:
        return content.decode(encoding)
    except UnicodeError as error:
        raise Problem(f"The file is not {encoding} text. Choose another encoding.") from error
    except (LookupError, ValueError) as error:
        raise Problem(f"There is no encoding {encoding!r}. Try utf-8 or cp1252.") from error


def _split(text: str, options: ReadOptions, progress: Progress) -> tuple[Grid, ReadOptions]:
    text = text.removeprefix("\ufeff").removesuffix("\x1a")  # DOS ends a file with Ctrl-Z.
    if JOINT in text:
        raise Problem(_NOT_TEXT)
    if _OTHER_FORMAT.match(text):
        raise Problem("It is a document, a web page or JSON, not a table. Save the table as .csv or .xlsx.")
    if is_arff(text):
        return read_arff(text, progress), replace(options, separator=None, sheet=None)
    separator = options.separator or delimited.find_separator(text)
    records = delimited.Records(text, separator, progress)
    layout = find_layout(records, options.header, spaced=separator in (delimited.BLANKS, delimited.ALIGNED))
    if separator == "," and options.separator is None and options.header is None:
        _refuse_split_decimals(layout)
    delimited.refuse_oversized(text, separator, layout.shape.extent, lambda _: progress(0))
    return gather(layout, records.rest()), replace(options, separator=separator, sheet=None)


def _refuse_split_decimals(layout: Layout) -> None:
    """`height` above `1,75` is one column with a name, or two under a title."""
    if layout.header is None and layout.titles == 1:
        line, cells = layout.head[0]
        if layout.width == 2 and all(re.fullmatch(r"-?\d+(,\d+)?", ",".join(cells)) for _, cells in layout.head):
            raise Problem(
                f"{','.join(cells)!r} on line {line} could be one number or two. Choose the separator (';' keeps it "
                "whole), or give each column a name."
            )


def _table(grid: Grid, name: str, options: ReadOptions, sheets: tuple[str, ...], progress: Progress) -> Table:
    if not grid.lines:
        raise Problem("There are names of columns but no rows of data below them.")
    columns, decimal = make_columns(grid, options, part(progress, _SPLIT_SHARE, 1))
    table = Table(
        name,
        tuple(columns),
        replace(options, decimal=options.decimal or decimal, header=grid.names is not None),
        grid.lines,
        tuple(grid.notes),
        sheets,
        grid.row_labels,
        parse_declaration(grid.declaration, len(columns)),
    )
    progress(1)
    return table
