"""The Data section of a tab: where the data comes from, what it holds, and which features are plotted."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from cisim.core.explanation import count
from cisim.data.catalogue import REAL_SETS, Recipe, named_data
from cisim.data.dataset import Dataset, Instance
from cisim.data.generators import GENERATORS
from cisim.errors import Problem
from cisim.ui import theme, widgets
from cisim.ui.fields import read_number, read_whole, write_value
from cisim.ui.form import Entry
from cisim.ui.plots.projection import PRINCIPAL, Projection

MOST_LISTED_FEATURES = 500
RECIPE_TIPS = {
    "size": "The number of points",
    "noise": "The standard deviation of the noise",
    "seed": "Another seed gives other points of the same kind",
}


def blank(name: str) -> Dataset:
    if name == "Blank curve":
        return Dataset(np.empty((0, 1)), np.empty(0), features=["x"], name=name)
    return Dataset(np.empty((0, 2)), np.empty(0, str), classes=["A", "B"], target="class", name=name)


class DataPanel(QWidget):
    chosen = Signal(object, object)
    """A function that makes the data, to be called on the worker, and a name for it."""
    axes_chosen = Signal(object)
    refused = Signal(object)
    open_asked = Signal()
    columns_asked = Signal()

    def __init__(self, takes: str, instances: Mapping[str, Callable[[], Instance]] | None = None) -> None:
        super().__init__()
        self._problem = takes == "problem"
        self._data: Dataset | None = None
        self._recipe: Recipe | None = None
        self._sources: dict[str, Callable[[], Dataset | Instance]] = {}
        for name, entry in (GENERATORS | REAL_SETS).items():
            if takes == "targets" or entry.classes == (takes != "numbers"):
                self._sources[entry.title] = partial(named_data, name)
        for name in ["Blank plane"] * (takes != "numbers") + ["Blank curve"] * (takes in ("numbers", "targets")):
            self._sources[name] = partial(blank, name)
        tip = "Generated data, a real set, or a blank plane to paint on"
        if self._problem:
            self._sources, tip = dict(instances or {}), "A built-in problem, or one that you opened"
        self.source = widgets.Choice("Data", tip)
        self.source.activated.connect(self._source_chosen)
        self.recipe = {
            name: Entry(f"Data {name}", tip, partial(self._typed, name)) for name, tip in RECIPE_TIPS.items()
        }
        self._recipe_row = widgets.holder(
            widgets.row(
                *(w for name, entry in self.recipe.items() for w in (widgets.label(name, "small"), entry)), gap=3
            )
        )
        for stretch, index in ((5, 1), (5, 3), (3, 5)):
            self._recipe_row.layout().setStretch(index, stretch)  # type: ignore[union-attr]
        self.summary = widgets.label(style="small", wrap=True)
        self.axes = [
            widgets.Choice(f"{side} axis", f"The feature along the {side.lower()} axis", characters=3)
            for side in ("Horizontal", "Vertical")
        ]
        for which, choice in enumerate(self.axes):
            choice.activated.connect(lambda _index, which=which: self._axis_chosen(which))
        self._axes_row = widgets.holder(widgets.row(*self.axes))
        self.columns = widgets.tool("Columns…", "Choose again how the table is read", self.columns_asked.emit)
        self.columns.hide()
        opener = widgets.tool(
            "Open…", "Open a table or an experiment. You can also drop or paste one.", self.open_asked.emit
        )
        heading = widgets.row(widgets.label("DATA", "heading"), None, self.columns, opener)
        self.setLayout(widgets.column(heading, self.source, self._recipe_row, self.summary, self._axes_row, gap=3))

    def offer(self, data: Dataset | Instance) -> None:
        """Keep a user's data in the list, if it is of the sort that this tab takes."""
        name = (data.data if isinstance(data, Instance) else data).name
        if isinstance(data, Instance) == self._problem:
            self._sources = {name: lambda: data} | {k: v for k, v in self._sources.items() if k != name}

    def show_data(self, data: Dataset, supervised: bool, view: Projection) -> None:
        if data is not self._data:
            self._data = data
            self._describe(data, supervised)
        has_choice = len(data.features) > 2 and not self._problem
        self._axes_row.setVisible(has_choice)
        if has_choice:
            listed = max([MOST_LISTED_FEATURES, *(j + 1 for j in view.pair)])
            entries = [*data.features[:listed], PRINCIPAL]
            for choice, index in zip(self.axes, view.pair or (len(entries) - 1,) * 2, strict=True):
                choice.offer(entries, index)

    def _describe(self, data: Dataset, supervised: bool) -> None:
        try:
            self._recipe = None if self._problem else Recipe.parse(data.name)
        except Problem:
            self._recipe = None
        known = GENERATORS[self._recipe.generator] if self._recipe else REAL_SETS.get(data.name)
        title = known.title if known else data.name
        entries = list(self._sources) if title in self._sources else [title, *self._sources]
        self.source.offer(entries, entries.index(title))
        self._recipe_row.setVisible(self._recipe is not None)
        for name, entry in self.recipe.items():
            entry.show_text(write_value(getattr(self._recipe, name, None)))
            entry.mark(False)
        parts = [f"{count(len(data), 'row')} × {count(len(data.features), 'feature')}"]
        if self._problem:
            parts = [f"{count(len(data), 'row')} in the Data table"]
        elif data.y is not None and (self._recipe is None or not supervised):
            name = data.target if len(data.target) <= 24 else f"{data.target[:23]}…"
            parts += [f"target: {name}"] if supervised else [f"{name} is not used"] * (self._recipe is None)
        if supervised and data.y is not None:
            parts.append(count(len(data.classes), "class", "classes") if data.has_classes else "regression")
        if data.dropped:
            parts.append(f"{count(data.dropped, 'row')} dropped for missing cells")
        self.summary.setText(", ".join(parts))
        self.summary.setToolTip(
            theme.as_text(f"Data by {REAL_SETS[data.name].credit}") if data.name in REAL_SETS else ""
        )

    def _source_chosen(self, index: int) -> None:
        title = self.source.itemText(index)
        self._data = None  # If the choice is turned down, the next snapshot puts the list back.
        if title in self._sources:
            self.chosen.emit(self._sources[title], title)

    def _typed(self, name: str, text: str) -> None:
        assert self._recipe is not None
        try:
            value = float(read_number(text)) if name == "noise" else read_whole(text)
            if name != "noise" and not isinstance(value, int):
                raise Problem(f"The {name} must be a whole number.")
        except Problem as problem:
            self.recipe[name].mark(True)
            self.refused.emit(problem)
            return
        recipe, self._data = replace(self._recipe, **{name: value}), None  # type: ignore[arg-type]
        self.chosen.emit(recipe.make, GENERATORS[recipe.generator].title)

    def _axis_chosen(self, which: int) -> None:
        pair, principal = [choice.currentIndex() for choice in self.axes], self.axes[0].count() - 1
        if pair[which] == principal:
            self.axes_chosen.emit(PRINCIPAL)
            return
        if pair[1 - which] in (principal, pair[which]):
            pair[1 - which] = (pair[which] + 1) % principal
        self.axes_chosen.emit(pair)
