"""The palette. Marks name a role, and the theme in force says what colour that is."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

Role = Literal["ink", "muted", "faint", "grid", "paper", "accent", "focus", "good", "bad", "plus", "minus"]
"""`focus` is for what the explanation speaks of; `plus` and `minus` are for signed values."""
Colour = Role | int
"""A role, or the index of a class or series."""

# The first six follow Okabe and Ito's set for colour-blind readers. They hold up on both themes' paper.
SERIES = ("#2b8cd6", "#ec8a1c", "#12a57f", "#cc79a7", "#8a6fdf", "#d5502e", "#4fbfd9", "#a69a1e", "#8b6b4e", "#7d8a9c")
SERIES_RGB = np.array([list(bytes.fromhex(colour[1:])) for colour in SERIES], np.uint8)
SHAPES = ("o", "t1", "s", "d", "t", "p", "star", "h", "+")
"""pyqtgraph's symbols. Nine shapes against ten colours tell ninety classes apart."""


@dataclass(frozen=True)
class Theme:
    name: str
    window: str
    paper: str
    field: str
    border: str
    ink: str
    muted: str
    faint: str
    grid: str
    accent: str
    tint: str
    focus: str
    good: str
    bad: str
    plus: str = SERIES[0]
    minus: str = SERIES[1]

    def hex(self, colour: Colour) -> str:
        return getattr(self, colour) if isinstance(colour, str) else SERIES[colour % len(SERIES)]


LIGHT = Theme(
    "light",
    window="#eef1f5",
    paper="#ffffff",
    field="#f5f7fa",
    border="#d8dde6",
    ink="#1b2430",
    muted="#5b6778",
    faint="#aab3c0",
    grid="#e9ecf1",
    accent="#2f5fd8",
    tint="#e4ecfd",
    focus="#c2188b",
    good="#0c7f5f",
    bad="#c4362b",
)
DARK = Theme(
    "dark",
    window="#12161d",
    paper="#1c222c",
    field="#252d39",
    border="#343e4d",
    ink="#e8ecf2",
    muted="#9eaabb",
    faint="#5d697a",
    grid="#29313d",
    accent="#7ba2ff",
    tint="#283656",
    focus="#ff74d0",
    good="#45d0a3",
    bad="#ff8072",
)
THEMES = {theme.name: theme for theme in (LIGHT, DARK)}


def shape_of(code: int) -> str:
    return SHAPES[code % len(SHAPES)]
