"""Results go to standard output, and everything else to standard error, whatever those are connected to."""

import codecs
import io
import json
import math
import os
import sys
import unicodedata
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from cisim.errors import Problem

_PLAIN = {
    **{"−": "-", "–": "-", "—": "-", "·": "*", "×": "x", "÷": "/", "±": "+/-", "←": "<-", "→": "->", "‖": "||"},
    **{"≤": "<=", "≥": ">=", "≠": "!=", "≈": "~", "∞": "inf", "√": "sqrt", "∧": "AND", "∨": "OR", "Σ": "sum"},
    **{"²": "^2", "³": "^3", "‘": "'", "’": "'", "“": '"', "”": '"', "λ": "lambda"},
}


def prepare() -> None:
    """Make a console that lacks the course's notation spell it out, where it would otherwise raise."""
    codecs.register_error("cisim", _spell_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="cisim")


def _spell_out(error: UnicodeError) -> tuple[bytes, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(map(_plain, error.object[error.start : error.end])).encode("ascii"), error.end


def _plain(character: str) -> str:
    if character in _PLAIN:
        return _PLAIN[character]
    match unicodedata.name(character, "").split():
        case ["GREEK", case, "LETTER", letter]:
            return letter.lower() if case == "SMALL" else letter.title()
    unaccented = unicodedata.normalize("NFKD", character).encode("ascii", "ignore")
    return (unaccented or character.encode("ascii", "backslashreplace")).decode()


def show(text: str) -> None:
    try:
        print("\n".join(map(_harmless, text.split("\n"))), flush=True)
    except OSError as error:
        # Python flushes once more as it exits, and would report the same failure with a traceback.
        with suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            raise
        raise Problem(f"Cannot write the output: {error.strerror or error}.") from error


def show_json(value: object) -> None:
    show(json.dumps(_strict(value), allow_nan=False))


def is_watched() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()


def tell(message: str) -> None:
    """One line on standard error."""
    if sys.stderr is not None:
        with suppress(OSError):
            print(_harmless(" ".join(message.splitlines())), file=sys.stderr, flush=True)


def _harmless(line: str) -> str:
    """Labels come from users' files, and a control character in one must not steer the terminal."""
    return (
        line if line.isprintable() else "".join(repr(c)[1:-1] if unicodedata.category(c) == "Cc" else c for c in line)
    )


def _strict(value: object) -> object:
    """Plain Python values, with None for the NaN and infinity that JSON cannot hold."""
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype.kind == "f":
            return np.where(np.isfinite(value), np.asarray(value, dtype=object), np.array(None)).tolist()
        return value.tolist()
    if isinstance(value, dict):
        return {name: _strict(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Indented lines whose columns line up."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
