"""The controls that a view declares for its own options."""

from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from cisim.ui import widgets
from cisim.ui.form import Entry
from cisim.ui.plots.marks import Option
from cisim.ui.view import Control


class ViewControls(QWidget):
    chosen = Signal(object)

    def __init__(self, controls: Sequence[Control]) -> None:
        super().__init__()
        self.controls = controls
        self.inputs = {control.name: self._input(control) for control in controls}
        rows = []
        for control in controls:
            name = widgets.label(control.label)
            name.setFixedWidth(88)
            rows.append(widgets.row(name, self.inputs[control.name]))
        self.setLayout(widgets.column(widgets.label("VIEW", "heading"), *rows, gap=3))

    def _input(self, control: Control) -> QWidget:
        def choose(value: str | bool) -> None:
            self.chosen.emit(Option(control.name, value))

        if isinstance(control.default, bool):
            box = QCheckBox()
            widgets.describe(box, control.label, control.help)
            box.clicked.connect(choose)
            return box
        if control.choices:
            choice = widgets.Choice(control.label, control.help)
            choice.addItems(list(control.choices))
            choice.textActivated.connect(choose)
            return choice
        return Entry(control.label, control.help, choose)

    def show_options(self, options: Mapping[str, Any]) -> None:
        for control in self.controls:
            widget, value = self.inputs[control.name], options.get(control.name, control.default)
            if isinstance(widget, QCheckBox):
                widget.setChecked(bool(value))
            elif isinstance(widget, widgets.Choice):
                widget.setCurrentText(str(value))
            elif isinstance(widget, Entry):
                widget.show_text(str(value))
