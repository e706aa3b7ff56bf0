"""Reading and writing parameter values as people type them."""

import json
import re
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from cisim.core.params import Spec
from cisim.errors import Problem


def read_number(text: str) -> float | int:
    """A number with either decimal mark, and an exponent if need be."""
    cleaned = text.strip().replace("−", "-")
    if re.fullmatch(r"[-+]?\d{1,30}", cleaned):
        return int(cleaned)
    if re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", cleaned):
        return float(cleaned.replace(",", "."))
    raise Problem(f"{text.strip()!r} is not a number.")


def read_whole(text: str) -> float | int:
    """In a whole number, a mark before three digits can only group thousands."""
    grouped = re.fullmatch(r"[1-9]\d{0,2}([., ]\d{3})+", text.strip())
    return read_number(re.sub(r"[., ]", "", text) if grouped else text)


def _leaves(annotation: Any) -> set[Any]:
    """The types that a union is made of."""
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _leaves(parts[0])
    if origin is Literal:
        return {type(part) for part in parts}
    return set().union(*map(_leaves, parts)) if origin in (Union, UnionType) else {annotation}


def _depth(annotation: Any) -> int:
    """How deeply lists can nest in a value."""
    lists = [leaf for leaf in _leaves(annotation) if get_origin(leaf) in (tuple, list)]
    return max((1 + _depth(get_args(leaf)[0]) for leaf in lists), default=0)


def read_value(text: str, spec: Spec) -> object:
    """`1, 2` is a list and `1, 2; 3, 4` a list of rows; JSON works too."""
    text, leaves, depth = text.strip(), _leaves(spec.annotation), _depth(spec.annotation)
    if not text and NoneType in leaves:
        return None
    if leaves <= {int, float, NoneType}:
        return read_number(text) if float in leaves else read_whole(text)
    if text[:1] in ("[", "{") and leaves - {str, NoneType}:
        try:
            return json.loads(text.replace("−", "-"))
        except (ValueError, RecursionError):
            raise Problem(f"{spec.label}: the brackets or commas are not right.") from None
    if depth == 0:
        return text
    if depth == 1 and str not in leaves and ";" in text:
        return [read_number(item) for item in text.strip("(); ").split(";")]
    rows = [_items(row) for row in re.split(r";|\)\s*,?\s*\(", text) if row.strip()]
    flat = [item for row in rows for item in row]
    if str in leaves and len(flat) == 1:
        return text
    if str in leaves and not all(isinstance(item, int | float) or item.isidentifier() or "-" in item for item in flat):
        return text
    flat_allowed = any(_depth(leaf) == 1 for leaf in leaves)
    return flat if depth == 1 or (flat_allowed and len(rows) == 1) else rows


def _items(row: str) -> list[Any]:
    row = row.strip("() ")
    # With blanks between the numbers, a comma between digits is a decimal mark: 0,5 1,5.
    parts = re.split(r",?\s+" if re.search(r"\d\s+[-−+\d.]|,\s", row) and "." not in row else r"[,\s]+", row)
    items: list[Any] = []
    for part in filter(None, parts):
        try:
            items.append(read_number(part))
        except Problem:
            items.append(part)
    return items


def write_value(value: Any) -> str:
    """The text that `read_value` reads as `value`."""
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.12g}"
    if isinstance(value, list) and not any(isinstance(item, list | dict) for item in value):
        return ", ".join(map(write_value, value))
    if isinstance(value, list) and all(
        isinstance(row, list) and all(isinstance(v, int | float) for v in row) for row in value
    ):
        return "; ".join(map(write_value, value))
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else str(value)
