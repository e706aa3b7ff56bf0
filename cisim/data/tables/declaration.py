"""The last line of a saved dataset, written only where the cells alone would be read as another dataset."""

from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import parse_qs, urlencode

from cisim.data.dataset import Label
from cisim.data.tables.layout import DECLARATION

_TYPES: dict[str, Callable[[str], Label]] = {"str": str, "int": int, "float": float, "bool": "True".__eq__}


@dataclass(frozen=True)
class Declaration:
    """The last `targets` of the `columns` are the target, and all the others are features."""

    columns: int
    targets: int
    classes: tuple[Label, ...] = ()

    def line(self) -> str:
        """A comment without commas or quotes, so that it stays one cell on its way through a spreadsheet."""
        fields: dict[str, object] = {"columns": self.columns, "targets": self.targets}
        if self.classes:
            fields |= {"type": type(self.classes[0]).__name__, "class": self.classes}
        return DECLARATION + urlencode(fields, doseq=True)


def parse_declaration(said: str, columns: int) -> Declaration | None:
    """None unless it is whole and still describes the table, which may have been edited since."""
    fields = parse_qs(said, keep_blank_values=True)
    try:
        classes = tuple(_TYPES[fields["type"][0]](label) for label in fields.get("class", ()))
        declared = Declaration(int(fields["columns"][0]), int(fields["targets"][0]), classes)
    except (KeyError, ValueError):
        return None
    return declared if 0 <= declared.targets < declared.columns == columns else None
