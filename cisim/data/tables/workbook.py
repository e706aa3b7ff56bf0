"""Excel workbooks."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple
from xml.etree import ElementTree

from cisim.aliases import Progress
from cisim.data.dataset import MOST_CELLS
from cisim.data.tables.grid import BLOCK_CELLS, JOINT, Record, part
from cisim.errors import Problem, unknown

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_MOST_UNPACKED = 2_000_000_000
_MOST_SHARED_TEXT = 500_000_000
_PIECE = 1 << 18
# A cell that is only formatted closes itself, and takes no room.
_FILLED_CELL = re.compile(rb"""r=["']([A-Z]{1,3})(\d{1,9})["'][^<>]*+(?<!/)>(?!</)""")
_DAMAGED = "It is not an Excel workbook that can be read. Save it again as .xlsx or .csv, without a password."


class Sheet(NamedTuple):
    name: str
    names: tuple[str, ...]
    records: Iterator[Record]


def is_workbook(content: bytes) -> bool:
    return content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def open_sheet(content: bytes, wanted: str | None, progress: Progress) -> Sheet:
    """The sheet that is asked for, or else the first visible one that holds a table."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = _sheet_members(archive)
            book = CalamineWorkbook.from_filelike(io.BytesIO(content))
            sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            names = tuple(sheet.name for sheet in sheets)
            if wanted is not None and wanted not in names:
                raise unknown("sheet", wanted, names)
            visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
            filled: list[CalamineSheet] = []
            for name in [wanted] if wanted is not None else visible or names:
                _check_range(archive, members[name], name, part(progress, 0, 0.3))
                sheet = book.get_sheet_by_name(name, load_merged_cells=False)
                # A cover sheet has a line or a column of remarks.
                if sheet.height > 1 and sheet.width > 1:
                    filled = [sheet]
                    break
                if sheet.height:
                    filled.append(sheet)
    except Problem:
        raise
    except (CalamineError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError) as error:
        raise Problem(_DAMAGED) from error
    except (KeyError, EOFError, OSError, RuntimeError, ValueError) as error:  # Also how zipfile reports damage.
        raise Problem(_DAMAGED) from error
    if not filled:
        raise Problem("The workbook is empty." if wanted is None else f"The sheet {wanted!r} is empty.")
    return Sheet(filled[0].name, names, _records(filled[0], part(progress, 0.3, 1)))


def _sheet_members(archive: zipfile.ZipFile) -> dict[str, str]:
    """Where in the archive each sheet is."""
    for member in archive.infolist():
        if member.file_size > (_MOST_UNPACKED if "worksheets/" in member.filename else _MOST_SHARED_TEXT):
            raise Problem(f"The workbook unpacks to far more than the limit of {MOST_CELLS:,} cells allows.")
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.attrib["Id"]: link.attrib["Target"] for link in links}
    members = {}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        target = next((targets[value] for key, value in sheet.items() if key.endswith("}id") and value), "")
        members[sheet.attrib["name"]] = "xl/" + target.removeprefix("/").removeprefix("xl/")
    return members


def _check_range(archive: zipfile.ZipFile, member: str, name: str, progress: Progress) -> None:
    """Refuse a sheet whose filled cells span too much.

    calamine allocates the whole rectangle around them, and ends the process if it cannot. The range
    that a sheet claims for itself is often wrong either way, so the cells are looked at instead.
    """
    letters: set[bytes] = set()
    rows: set[int] = set()
    size = archive.getinfo(member).file_size
    with archive.open(member) as xml:
        tail = b""
        while piece := xml.read(_PIECE):
            progress(xml.tell() / size)
            whole, opening, tail = (tail + piece).rpartition(b"<")
            tail = (opening + tail)[:_PIECE]
            found = _FILLED_CELL.findall(whole)
            if not found:
                continue
            columns, numbers = zip(*found, strict=True)
            letters.update(columns)
            rows.update(map(int, set(numbers)))
            rows = {min(rows), max(rows)}
            left, right = min(letters, key=_column_number), max(letters, key=_column_number)
            letters = {left, right}
            width = _column_number(right) - _column_number(left) + 1
            if (max(rows) - min(rows)) * width > MOST_CELLS:
                raise Problem(
                    f"The sheet {name!r} reaches from {left.decode()}{min(rows)} to {right.decode()}{max(rows)}, "
                    f"more than the limit of {MOST_CELLS:,} cells. Delete rows, or stray cells far from the table."
                )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _records(sheet: "CalamineSheet", progress: Progress) -> Iterator[Record]:
    last = sheet.end[0] + 1 if sheet.end else 1
    every = max(1, BLOCK_CELLS // sheet.width)
    for line, row in enumerate(sheet.iter_rows(), 1):
        if line % every == 0:
            progress(line / last)
        yield line, [repr(cell).removesuffix(".0") if type(cell) is float else _text(cell) for cell in row]


def _text(cell: object) -> str:
    return str(cell).replace(JOINT, "")
