"""Which column is probably the target, and which are fit to be features."""

import re
from collections.abc import Sequence

import numpy as np

from cisim.data.tables.columns import Column, words_of

MOST_DEFAULT_LABELS = 50

# The first pattern that some name matches wins.
_TARGET_NAMES = [
    re.compile(pattern)
    for pattern in (
        r"target|labels?|class label|survived",
        r"class|classe|clase|klasse|klasa|outcome|species|diagnosis|churn|cultivar",
        r"(target|class|label) (name|id|variable|value)|.* \((target|class|label)\)",
    )
]
_OUTPUT_NAME = re.compile(r"(y|output) ?1?")
_LIKELY_NAME = re.compile(r"(sale |selling |house )?price|medv|mpg|quality|response|result")
_REMARK_NAME = re.compile(r"(remark|comment|note)s?")
_CALENDAR_NAME = re.compile(r"year|month|day")


def unfit(column: Column) -> str | None:
    """Why a column is not a feature unless it is chosen, or None if it is one."""
    if column.kind in ("date", "identifier"):
        return "it holds dates" if column.kind == "date" else "it only tells rows apart"
    if column.missing > len(column.values) / 2:
        return "most of its cells are missing"
    if len(column.labels) > MOST_DEFAULT_LABELS:
        return f"it has {len(column.labels):,} different labels"
    return None


def are_fellow_outputs(column: Column, target: Column) -> bool:
    """Y2 is no feature for Y1: it is not known when a prediction is wanted."""
    return all(re.fullmatch(r"(y|output) ?\d", words_of(each.name)) for each in (column, target))


def guess_target(columns: Sequence[Column], header: bool, row_labels: bool) -> int | None:
    """By name where there is a telling one; else the last column, unless the class plainly stands elsewhere."""
    fit = [j for j, column in enumerate(columns) if unfit(column) is None]
    names = {j: words_of(column.name) for j, column in enumerate(columns) if column.missing < len(column.values)}
    for pattern in _TARGET_NAMES:
        for j in reversed(names):
            if pattern.fullmatch(names[j]) and any(other != j for other in fit):
                return j
    if len(fit) < 2:
        return None
    if len(fit) > 2 and _REMARK_NAME.fullmatch(names[fit[-1]]):
        fit.pop()
    last = fit[-1]
    # A y that follows an x and is not last is a coordinate.
    for j in fit:
        if _OUTPUT_NAME.fullmatch(names[j]) and not (names.get(j - 1) == names[j].replace("y", "x") and j != last):
            return j
    likely = [j for j in fit if _LIKELY_NAME.fullmatch(names[j])]
    if likely and (columns[last].kind != "text" or len(fit) > 6):
        return likely[-1]
    if columns[last].has_classes and not _CALENDAR_NAME.fullmatch(names[last]):
        return last
    if row_labels and len(fit) == 2 and not columns[fit[0]].has_classes:
        # Two measurements of each labelled case are a cloud of points, with no sign of which explains which.
        return None
    return _lone_class(columns, fit, header, last)


def _lone_class(columns: Sequence[Column], fit: list[int], header: bool, otherwise: int) -> int:
    """The only column of classes, where it leads a row of measurements as in many UCI files."""
    first = columns[fit[0]]
    if not first.has_classes or _CALENDAR_NAME.fullmatch(words_of(first.name)):
        text = [j for j in fit if columns[j].kind == "text"]
        return text[0] if not header and text == fit[1:2] and len(fit) >= 5 else otherwise
    if any(columns[j].has_classes for j in fit[1:]):
        return otherwise
    if not header:
        return fit[0] if len(fit) >= 5 or first.kind == "text" else otherwise
    grouped = np.count_nonzero(np.diff(first.values)) < len(np.unique(first.values))
    return fit[0] if len(fit) >= 5 and grouped else otherwise
