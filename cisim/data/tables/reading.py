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
# Offered more code pages, the library takes valid UTF-8 with a few accents for Korean or Cyrillic.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1250"]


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
        text, encoding = _decode(content, options.encoding)
        # Each form of a large file is let go as soon as the next exists.
        del content
        grid, options = _split(text, replace(options, encoding=encoding), splitting)
        del text
    return _table(grid, name, options, sheets, progress)


def parse_table(text: str, name: str = "pasted", options: ReadOptions = DETECT, progress: Progress = silent) -> Table:
    """Read text that is at hand, such as cells copied from a spreadsheet."""
    grid, options = _split(text, replace(options, encoding=None), part(progress, 0, _SPLIT_SHARE))
    return _table(grid, name, options, (), progress)


def _decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    if encoding is not None:
        try:
            return content.decode(encoding), encoding
        except LookupError as error:
            raise Problem(f"There is no encoding {encoding!r}. Try utf-8 or cp1252.") from error
        except UnicodeError as error:
            raise Problem(f"The file is not {encoding} text. Choose another encoding.") from error
    from charset_normalizer import from_bytes

    match = from_bytes(content, cp_isolation=_ENCODINGS).best()
    if match is None:
        raise Problem(_NOT_TEXT)
    return str(match), match.encoding


def _split(text: str, options: ReadOptions, progress: Progress) -> tuple[Grid, ReadOptions]:
    text = text.removeprefix("\ufeff").removesuffix("\x1a")  # DOS ends a file with Ctrl-Z.
    if JOINT in text:
        raise Problem(_NOT_TEXT)
    if _OTHER_FORMAT.match(text):
        raise Problem("It is a document, a web page or JSON, not a table. Save the table as .csv or .xlsx.")
    if is_arff(text):
        return read_arff(text, progress), replace(options, separator=None, sheet=None)
    separator = options.separator or delimited.find_separator(text)
    records = delimited.records(text, separator, progress)
    layout = find_layout(records, options.header, spaced=separator in (delimited.BLANKS, delimited.ALIGNED))
    if separator == "," and options.separator is None and options.header is None:
        _refuse_split_decimals(layout)
    delimited.refuse_oversized(text, separator, layout.shape.extent, lambda _: progress(0))
    return gather(layout, records), replace(options, separator=separator, sheet=None)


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
