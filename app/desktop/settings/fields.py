"""A field for each setting, made from its declaration, and the form that lines fields up."""

from typing import Any

from PySide6.QtCore import QLocale, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLineEdit, QWidget

from app.desktop.settings import declared
from app.desktop.settings.captions import Caption, caption, choice_name
from app.desktop.settings.draft import Draft
from app.desktop.theme import GRID
from app.desktop.widgets import Label, Message, column, row

LABEL_WIDTH = 15 * GRID


class ComboBox(QComboBox):
    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the page must not change what passes under the pointer


class Row(QWidget):
    """A label, a control with its buttons, and under them a hint or what is wrong."""

    def __init__(self, words: Caption, control: QWidget, *beside: QWidget | None) -> None:
        super().__init__()
        self.control, self._hint = control, words.hint
        self.label, self.hint, self.error = Label(words.label), Message("muted"), Message("error")
        self.label.setFixedWidth(LABEL_WIDTH)
        self.label.setMinimumHeight(control.sizeHint().height())
        control.setAccessibleName(words.label)
        layout, right = QHBoxLayout(self), QWidget()
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.label, 0, Qt.AlignmentFlag.AlignTop)
        layout.addWidget(right, 1)
        self.line, stack = row(control, *beside), column(right, spacing=GRID // 2)
        self.line.setStretch(0, 1)
        stack.addLayout(self.line)
        stack.addWidget(self.hint)
        stack.addWidget(self.error)
        self.explain("")

    def set_hint(self, hint: str) -> None:
        self._hint = hint
        self.explain(self.error.text())

    def explain(self, problem: str) -> None:
        if problem != self.error.text():
            self.error.say(problem)
            self.control.setProperty("wrong", bool(problem))
            self.control.style().polish(self.control)
        self.hint.setText(self._hint)
        self.hint.setVisible(bool(self._hint) and not problem)
        self.control.setAccessibleDescription(problem or self._hint)


class Field(Row):
    """A row that shows one setting of a draft."""

    def __init__(self, draft: Draft, name: str, control: QWidget, *beside: QWidget) -> None:
        super().__init__(caption(name), control, *beside)
        self.draft, self.name = draft, name
        control.setObjectName(name)
        draft.changed.connect(self.follow)

    def follow(self) -> None:
        self.explain(self.draft.problems.get(self.name, ""))


class ChoiceField(Field):
    def __init__(self, draft: Draft, name: str, values: list[Any] | None = None) -> None:
        self.box, self._values = ComboBox(), values or declared.choices(name)
        self.box.addItems([choice_name(value) for value in self._values])
        super().__init__(draft, name, self.box)
        self.box.activated.connect(self._activated)

    def choose(self, value: Any) -> None:
        self.draft.enter({self.name: value})

    def follow(self) -> None:
        super().follow()
        value = self.draft.entered(self.name)
        self.box.setCurrentIndex(self._values.index(value) if value in self._values else 0)

    def _activated(self, place: int) -> None:
        if self._values[place] != self.draft.entered(self.name):
            self.choose(self._values[place])


class TextField(Field):
    def __init__(self, draft: Draft, name: str, *beside: QWidget) -> None:
        self.edit = QLineEdit(placeholderText=self.written(declared.default(name)))
        super().__init__(draft, name, self.edit, *beside)
        self.edit.textEdited.connect(self._enter)

    def read(self) -> Any:
        return self.edit.text().strip()

    def written(self, value: Any) -> str:
        return value or ""

    def follow(self) -> None:
        super().follow()
        if self.read() != (value := self.draft.entered(self.name)):
            self.edit.setText(self.written(value))

    def _enter(self) -> None:
        self.draft.enter({self.name: self.read()})


class NumberField(TextField):
    """Not a spin box, which would swallow a wrong entry without a word."""

    def __init__(self, draft: Draft, name: str) -> None:
        super().__init__(draft, name)
        self.edit.setFixedWidth(17 * GRID)
        self.line.addStretch(1)
        if declared.default(name) is None:
            self.edit.setPlaceholderText(self.tr("Automatic"))

    def read(self) -> Any:
        text = super().read()
        number, is_number = QLocale().toDouble(text)
        if is_number and abs(number) < 10**15:
            return int(number) if number.is_integer() else number
        return text or None

    def written(self, value: Any) -> str:
        locale = QLocale()
        locale.setNumberOptions(QLocale.NumberOption.OmitGroupSeparator)
        return locale.toString(float(value), "g", 15) if isinstance(value, int | float) else super().written(value)


def field(draft: Draft, name: str) -> Field:
    if declared.choices(name):
        return ChoiceField(draft, name)
    return NumberField(draft, name) if declared.is_number(name) else TextField(draft, name)


class Form(QWidget):
    def __init__(self, *parts: QWidget) -> None:
        super().__init__()
        self.rows = column(self, spacing=GRID + GRID // 2)
        self.add(*parts)

    def add(self, *parts: QWidget) -> None:
        for part in parts:
            self.rows.addWidget(part)


def heading(title: str, text: str = "") -> QWidget:
    made = QWidget()
    layout = column(made, spacing=GRID // 4)
    layout.setContentsMargins(0, GRID + GRID // 2, 0, 0)
    layout.addWidget(Label(title, "question"))
    if text:
        layout.addWidget(Label(text, "muted"))
    return made
