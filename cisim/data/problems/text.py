"""What the readers of problem files share: numbered lines of words, and numbers that say where they went wrong."""

import codecs
import re
from pathlib import Path

from cisim.errors import Problem
from cisim.files import read_bytes

MOST_BYTES = 20_000_000
HEAD_BYTES = 200_000
LARGEST = 1e100

Line = tuple[int, str]
"""A line's number, from 1, and its text."""

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)


def read_lines(path: Path) -> list[Line]:
    """The lines that are not blank."""
    return _lines(read_bytes(path, MOST_BYTES))


def first_lines(path: Path) -> list[Line]:
    """Enough to recognise a format by. Empty for a pipe, which could not be read again, or an unreadable file."""
    try:
        if not path.is_file():
            return []
        with path.open("rb") as file:
            return _lines(file.read(HEAD_BYTES))
    except (OSError, ValueError):
        return []


def _lines(content: bytes) -> list[Line]:
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = content.decode("utf-16" if wide else "utf-8-sig", errors="replace").removesuffix("\x1a")
    return [(at, line.strip()) for at, line in enumerate(re.split(r"\r\n|\r|\n", text), 1) if line.strip()]


def is_number(word: str) -> bool:
    return len(word) < 100 and _NUMBER.fullmatch(word) is not None


def number(word: str, line: int) -> float:
    if not is_number(word):
        raise Problem(f"Line {line}: {word[:30]!r} is not a number.")
    if abs(float(word)) > LARGEST:
        raise Problem(f"Line {line}: {word[:30]} is beyond ±1e100.")
    return float(word)
