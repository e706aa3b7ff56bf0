"""The parameter form, built from the parameters' declarations."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QFontMetrics, Qt
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from cisim.core.experiment import Change
from cisim.core.params import Params, Spec, specs
from cisim.errors import Problem
from cisim.ui import theme, widgets
from cisim.ui.fields import read_value, write_value

LABEL_WIDTH = 88
NOTCHES = 100


class Entry(QLineEdit):
    """A line of text that is taken on Enter or on leaving it, and that a running tab does not overwrite."""

    def __init__(self, name: str, tip: str, take: Callable[[str], object]) -> None:
        super().__init__()
        self._take = take
        self.setMaxLength(200_000)
        widgets.describe(self, name, tip)
        self.editingFinished.connect(self._finish)
        self.returnPressed.connect(lambda: self.window().setFocus())

    def _finish(self) -> None:
        if self.isModified():
            self.setModified(False)
            self._take(self.text())

    def show_text(self, text: str) -> None:
        if not self.isModified() and text != self.text():
            self.setText(text)
            self.setCursorPosition(0)

    def mark(self, wrong: bool) -> None:
        if bool(self.property("wrong")) != wrong:
            self.setProperty("wrong", wrong)
            self.style().polish(self)


class Row(QWidget):
    """One parameter: a check box, a list, or text with a slider or presets."""

    def __init__(self, spec: Spec, take: Callable[[Spec, Callable[[], object], object], None]) -> None:
        super().__init__()
        self.spec, self._take, self._gesture = spec, take, object()
        effect = "Can change in mid-run." if spec.hints.mid_run else "A change starts the run again."
        self.tip = f"{spec.help}\n{effect} In scripts: {spec.name}"
        name = widgets.label()
        name.setText(QFontMetrics(theme.font()).elidedText(spec.label, Qt.TextElideMode.ElideRight, LABEL_WIDTH))
        name.setFixedWidth(LABEL_WIDTH)
        name.setToolTip(theme.as_text(f"{spec.label}\n{self.tip}"))
        self.entry: Entry | None = None
        self.slider: widgets.Slider | None = None
        self.list: widgets.Choice | None = None
        self.box: QCheckBox | None = None
        self.setLayout(widgets.row(name, *self._controls()))
        self.setMinimumHeight(24)

    def _controls(self) -> list[QWidget]:
        spec = self.spec
        if spec.annotation is bool:
            self.box = QCheckBox()
            widgets.describe(self.box, spec.label, self.tip)
            self.box.clicked.connect(lambda on: self._take(spec, lambda: on, None))
            return [self.box]
        if spec.choices:
            self.list = widgets.Choice(spec.label, self.tip)
            self.list.addItems([str(choice) for choice in spec.choices])
            self.list.activated.connect(lambda index: self._take(spec, lambda: spec.choices[index], None))
            return [self.list]
        self.entry = Entry(spec.label, self.tip, self._typed)
        self.entry.setPlaceholderText(spec.hints.blank if spec.default is None else "")
        if spec.hints.slider is None:
            return [self.entry]
        self.entry.setFixedWidth(56)
        self.entry.setPlaceholderText(self.entry.placeholderText().replace("automatic", "auto"))
        self.slider = widgets.Slider(f"{spec.label} slider", self.tip, NOTCHES)
        self.slider.setMinimumWidth(30)
        self.slider.sliderPressed.connect(lambda: setattr(self, "_gesture", object()))
        self.slider.valueChanged.connect(lambda notch: self._take(spec, lambda: self._at(notch), self._gesture))
        return [self.slider, self.entry]

    def _typed(self, text: str) -> None:
        self._take(self.spec, lambda: read_value(text, self.spec), None)

    def _preset_chosen(self, text: str) -> None:
        self._typed(text)
        self.window().setFocus()

    def offer(self, presets: Sequence[str]) -> None:
        """Put the text into a list that drops down."""
        if self.entry is None or self.slider is not None or not (presets or self.list):
            return
        if self.list is None:
            chooser = self.list = widgets.Choice(self.spec.label, self.tip, editable=True)
            layout = self.layout()
            assert layout is not None
            layout.replaceWidget(self.entry, chooser)
            chooser.setLineEdit(self.entry)
            chooser.setCompleter(None)  # type: ignore[arg-type]
            chooser.textActivated.connect(self._preset_chosen)
        self.list.offer(list(presets), -1)

    def _scale(self) -> tuple[Callable[[float], float], Callable[[float], float], float, float]:
        assert self.spec.hints.slider is not None
        low, high = self.spec.hints.slider
        forth, back = (math.log, math.exp) if low > 0 and high >= 100 * low else (float, float)
        return forth, back, forth(low), forth(high)

    def _at(self, notch: int) -> float:
        _, back, low, high = self._scale()
        value = float(f"{back(low + (high - low) * notch / NOTCHES):.2g}")
        return round(value) if self.spec.annotation in (int, int | None) else value

    def show_value(self, value: Any) -> None:
        if self.box is not None:
            self.box.setChecked(value)
        elif self.entry is not None:
            self.entry.show_text(write_value(value))
            self.entry.mark(False)
        elif self.list is not None:
            self.list.setCurrentIndex(self.spec.choices.index(value))
        slider = self.slider
        if (
            slider is not None
            and self.spec.hints.slider
            and not slider.isSliderDown()
            and self._at(slider.value()) != value
        ):
            forth, _, low, high = self._scale()
            first, last = self.spec.hints.slider
            place = forth(min(max(first if value is None else value, first), last))
            slider.blockSignals(True)
            slider.setValue(round(NOTCHES * (place - low) / (high - low)))
            slider.blockSignals(False)


class Form(QWidget):
    edited = Signal(object, object)
    """A `Change` and its gesture."""
    refused = Signal(object)

    def __init__(self, kind: type[Params]) -> None:
        super().__init__()
        self._params: Params | None = None
        self._presets: Mapping[str, Sequence[str]] | None = None
        self.rows = {name: Row(spec, self._take) for name, spec in specs(kind).items()}
        self.more = widgets.tool("More", "Show or hide the other parameters", self._arrange)
        self.more.setCheckable(True)
        usual, rare = ([row for row in self.rows.values() if row.spec.hints.more == more] for more in (False, True))
        self.setLayout(widgets.column(*usual, widgets.row(self.more, None), *rare, gap=3))

    def show_params(self, params: Params, presets: Mapping[str, Sequence[str]]) -> None:
        if params is self._params and presets == self._presets:
            return
        for name, value in params.values().items():
            row = self.rows[name]
            if presets != self._presets:
                row.offer(presets.get(name) or row.spec.hints.presets)
            row.show_value(value)
        self._params, self._presets = params, presets
        self._arrange()

    def _arrange(self) -> None:
        any_more = False
        for row in self.rows.values():
            hints = row.spec.hints
            applies = all(getattr(self._params, name) in values for name, values in hints.when.items())
            row.setVisible(applies and (self.more.isChecked() or not hints.more))
            any_more |= applies and hints.more
        self.more.setVisible(any_more)
        self.more.setText("Fewer ▴" if self.more.isChecked() else "More ▾")

    def _take(self, spec: Spec, read: Callable[[], object], gesture: object) -> None:
        assert self._params is not None
        entry = self.rows[spec.name].entry
        try:
            values = {spec.name: read()}
            self._params.changed(values)
        except Problem as problem:
            if entry is not None:
                entry.mark(True)
            self.refused.emit(problem)
            return
        if entry is not None:
            entry.mark(False)
        self.edited.emit(Change(values), gesture)
