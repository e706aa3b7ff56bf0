"""Weka's ARFF: declared attributes, then dense or sparse rows.

Read here because liac-arff refuses date attributes and tabs after a keyword, and cuts 2.5 to 2 in an
integer attribute without a word.
"""

import re
from collections.abc import Iterator

from cisim.aliases import Progress
from cisim.data.tables.delimited import lines_of
from cisim.data.tables.grid import Grid, Record, check_size, quoted
from cisim.errors import Problem

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)", re.I)
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}},]|[^\s{{}},%]+")
_NEEDS_TOKENS = re.compile(r"""['"{%\s]""")
_PLAIN_TYPES = ("numeric", "real", "integer", "string", "date")


def is_arff(text: str) -> bool:
    for line in lines_of(text):
        if line.strip() and not line.lstrip().startswith("%"):
            return bool(re.match(r"\s*@(relation|attribute)\s", line, re.I))
    return False


def read_arff(text: str, progress: Progress) -> Grid:
    stripped = enumerate(map(str.strip, lines_of(text, progress)), 1)
    lines = ((line, said) for line, said in stripped if said and not said.startswith("%"))
    names: list[str] = []
    nominal: dict[int, list[str]] = {}
    for line, said in lines:
        if said.lower().startswith("@data"):
            break
        if not said.lower().startswith("@attribute"):
            if not said.startswith("@"):
                raise Problem(f"Line {line} should be an @attribute or @data line, but is {quoted(said)}.")
            continue
        attribute = _ATTRIBUTE.fullmatch(said)
        if not attribute or not attribute[2].lower().startswith(("{", *_PLAIN_TYPES)):
            raise Problem(f"Line {line}, {quoted(said)}, needs a name and a type: numeric, string, date or {{a, b}}.")
        if attribute[2].startswith("{"):
            nominal[len(names)] = _values(_tokens(attribute[2]), 0)
        names.append(_unquoted(attribute[1]))
    if not names:
        raise Problem("The ARFF file has no @attribute line.")
    # A short sparse line stands for a whole row, so the size of the text says little.
    check_size(text.count("\n{"), len(names))
    grid = Grid(names, [[] for _ in names], nominal=nominal)
    grid.fill(_rows(lines, grid))
    return grid


def _rows(lines: Iterator[tuple[int, str]], grid: Grid) -> Iterator[Record]:
    # What a sparse row leaves out is zero, which for a nominal attribute is its first label.
    zeros = [(grid.nominal.get(j) or ["0"])[0] for j in range(len(grid.blocks))]
    weighted = False
    for line, said in lines:
        if _NEEDS_TOKENS.search(said):
            tokens = _tokens(said)
            if tokens[-4:-2] == [",", "{"] and tokens[-1] == "}":
                tokens, weighted = tokens[:-4], True
            cells = _sparse(tokens, zeros, line) if tokens[:1] == ["{"] else _values(tokens, len(zeros))
        else:
            cells = said.split(",")
        if len(cells) < len(zeros) or any(cells[len(zeros) :]):
            raise Problem(
                f"Line {line} has {len(cells)} values for {len(zeros)} attributes. Write ? for a missing one."
            )
        yield line, cells[: len(zeros)]
    if weighted:
        grid.notes.append("The weights of rows were left out.")


def _tokens(said: str) -> list[str]:
    return [token for token in _TOKEN.findall(said) if not token.startswith("%")]


def _groups(tokens: list[str]) -> list[list[str]]:
    groups: list[list[str]] = [[]]
    for token in tokens:
        if token == ",":
            groups.append([])
        elif token not in ("{", "}"):
            groups[-1].append(_unquoted(token))
    return groups


def _values(tokens: list[str], expected: int) -> list[str]:
    """Values between commas, or between blanks where that is what makes them as many as expected."""
    groups = _groups(tokens)
    words = [word for group in groups for word in group]
    if len(groups) != expected and (len(groups) == 1 or len(words) == expected):
        return words
    return [" ".join(group) for group in groups]


def _sparse(tokens: list[str], zeros: list[str], line: int) -> list[str]:
    cells = zeros.copy()
    for group in filter(None, _groups(tokens)):
        if len(group) != 2 or not re.fullmatch(r"[0-9]{1,9}", group[0]) or int(group[0]) >= len(cells):
            raise Problem(
                f"Line {line} holds {quoted(' '.join(group))}; a sparse row needs an index below {len(cells)} "
                "and a value."
            )
        cells[int(group[0])] = group[1]
    return cells


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda escape: " " if escape[1] in "nrt" else escape[1], token[1:-1])
