"""A table as it was understood, and the datasets that can be made of it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from cisim.data.dataset import Dataset
from cisim.data.tables.columns import Column, key
from cisim.data.tables.declaration import Declaration
from cisim.data.tables.delimited import SEPARATORS
from cisim.data.tables.encoding import complete_rows, encode
from cisim.data.tables.grid import ReadOptions, counted
from cisim.data.tables.roles import are_fellow_outputs, guess_target, unfit
from cisim.errors import Problem, unknown


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: tuple[Column, ...]
    options: ReadOptions
    """What was used. None is left where a choice does not apply, or differs from column to column."""
    lines: Sequence[int]
    """The line of the file, or row of the sheet, that each row came from."""
    notes: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    row_labels: bool = False
    declared: Declaration | None = None

    def __repr__(self) -> str:
        return f"<Table {self.name!r}: {self.rows} rows, {len(self.columns)} columns>"

    @property
    def rows(self) -> int:
        return len(self.lines)

    @cached_property
    def default_target(self) -> int | None:
        if self.declared:
            return len(self.columns) - self.declared.targets if self.declared.targets else None
        return guess_target(self.columns, bool(self.options.header), self.row_labels)

    def default_features(self, target: int | None, supervised: bool = True) -> list[int]:
        """The columns fit to be features. Without supervision, a target that is an amount is one of them."""
        held_out = self._targets(target)
        if target is not None and not supervised and not self._has_classes(target):
            held_out = []
        elif target is not None and not self.declared:
            held_out += [j for j, each in enumerate(self.columns) if are_fellow_outputs(each, self.columns[target])]
        return [j for j in range(len(self.columns)) if j not in held_out and self._unfit(j) is None]

    def column_index(self, column: str | int) -> int:
        """The index of a column given by name or by number from 1. A name that is a number counts as a name."""
        names = [each.name for each in self.columns]
        if isinstance(column, str):
            if column in names:
                return names.index(column)
            alike = [j for j, name in enumerate(names) if key(name) == key(column)]
            if len(alike) > 1:
                raise Problem(f"{column!r} could be {names[alike[0]]!r} or {names[alike[1]]!r}. Type it exactly.")
            if alike:
                return alike[0]
            if not column.strip().removeprefix("-").isdecimal() or len(column) > 20:
                raise unknown("column", column, names)
        if not 1 <= int(column) <= len(names):
            raise Problem(f"There is no column {column}: {self.name} has columns 1 to {len(names)}.")
        return int(column) - 1

    def dataset(self, features: Sequence[int], target: int | None) -> Dataset:
        """The chosen columns, given by index from 0."""
        for j in [*features, *self._targets(target)]:
            if not 0 <= j < len(self.columns):
                self.column_index(j + 1)  # Raises the problem.
        if target is not None and target in features:
            raise Problem(f"{self.columns[target].name!r} cannot be both a feature and the target.")
        targets = [self.columns[j] for j in self._targets(target) if j not in features]
        classes = self.declared.classes if self.declared and target == self.default_target else ()
        return encode(self.name, [self.columns[j] for j in dict.fromkeys(features)], targets, classes)

    def default_dataset(self, target: str | int | None = None, supervised: bool = True) -> Dataset:
        """`target` is a name or a number from 1. One that is given is never a feature."""
        if target is not None:
            chosen = self.column_index(target)
            return self.dataset(self.default_features(chosen), chosen)
        guess = self.default_target
        usable = self.default_features(None)
        if guess is None and supervised and not self.declared and len(usable) > 1:
            guess = usable[-1]
        if guess is not None and not supervised and not self._has_classes(guess):
            guess = None
        return self.dataset(self.default_features(guess), guess)

    def summary(self, target: str | int | None = None) -> dict[str, Any]:
        """The reading, as `cisim inspect --json` prints it."""
        chosen = self.default_target if target is None else self.column_index(target)
        features = self.default_features(chosen)
        used = [self.columns[j] for j in [*features, *self._targets(chosen)]]
        return {
            "rows": self.rows,
            "target": None if chosen is None else self.columns[chosen].name,
            "columns": [{"name": c.name, "kind": c.kind, "missing": c.missing, "mean": c.mean} for c in self.columns],
            "features": [self.columns[j].name for j in features],
            "dropped": self.rows - int(complete_rows(used, self.rows).sum()),
            "notes": list(self.notes),
            "options": asdict(self.options),
        }

    def describe(self, target: str | int | None = None) -> str:
        """The reading, for people."""
        summary = self.summary(target)
        features = set(summary["features"])
        rows = [("#", "column", "kind", "missing", "mean", "use")]
        for j, column in enumerate(self.columns):
            use = "feature" if column.name in features else f"left out: {self._unfit(j) or 'it is an output'}"
            if column.name == summary["target"]:
                use = "target"
            mean = "" if column.mean is None else f"{column.mean:.6g}"
            name = column.name if column.name.isprintable() else repr(column.name)
            rows.append((str(j + 1), name, column.kind, f"{column.missing:,}", mean, use))
        widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
        lines = [f"{self.name}: {counted(self.rows, 'row')}, {counted(len(self.columns), 'column')}", self._how(), ""]
        for row in rows:
            cells = (f"{cell:{side}{width}}" for cell, side, width in zip(row, "><<>><", widths, strict=True))
            lines.append("  ".join(cells).rstrip())
        lines += ["", f"Target: {summary['target'] or 'none'}"]
        if summary["dropped"]:
            lines.append(f"Dropped: {counted(summary['dropped'], 'row')} with a missing cell in a column that is used.")
        return "\n".join([*lines, *self.notes])

    def _how(self) -> str:
        separator, decimal, encoding, header, sheet = asdict(self.options).values()
        parts = [
            sheet and f"sheet {sheet!r}",
            separator and f"separated by {SEPARATORS.get(separator, repr(separator))}",
            {".": "decimal point", ",": "decimal comma", None: "decimal points and commas"}[decimal],
            "header" if header else "no header",
            encoding,
        ]
        return "Read with: " + ", ".join(filter(None, parts))

    def _targets(self, target: int | None) -> list[int]:
        if self.declared and target is not None and target == self.default_target:
            return list(range(target, len(self.columns)))
        return [] if target is None else [target]

    def _has_classes(self, target: int) -> bool:
        declared = self.declared is not None and bool(self.declared.classes) and target == self.default_target
        return declared or self.columns[target].has_classes or not self.columns[target].numeric

    def _unfit(self, j: int) -> str | None:
        return None if self.declared and self.columns[j].numeric else unfit(self.columns[j])
