"""Narrows a search by date, file type and entity."""

from datetime import date, timedelta

from PySide6.QtCore import QDate, QStringListModel, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QComboBox, QCompleter, QDateEdit, QLineEdit, QStyledItemDelegate, QWidget

from app.desktop.errand import Errand
from app.desktop.open_library import OpenLibrary
from app.desktop.theme import GRID
from app.desktop.widgets import Label, column, row
from minirag_core import FindParam

_BETWEEN = -1
_ROOM_FOR_ONE_ROW = 52 * GRID


def choice(name: str, options: dict[str, object]) -> QComboBox:
    box = QComboBox()
    box.setAccessibleName(name)
    box.setItemDelegate(QStyledItemDelegate(box))  # the default one ignores the style sheet
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    for text, value in options.items():
        box.addItem(text, value)
    return box


class Filters(QWidget):
    changed = Signal()

    def __init__(self, library: OpenLibrary) -> None:
        super().__init__()
        self._completing = Errand(library, self, in_turn=True)
        self._names = QStringListModel(self)
        periods = {self.tr("Past week"): 7, self.tr("Past month"): 31, self.tr("Past year"): 366}
        self.period = choice(self.tr("Date"), {self.tr("Any date"): None, **periods, self.tr("Between…"): _BETWEEN})
        self.type = choice(self.tr("File type"), {self.tr("Any type"): None})
        self.entity = QLineEdit(placeholderText=self.tr("Person, place or thing"), clearButtonEnabled=True)
        self.entity.setAccessibleName(self.tr("Entity"))
        self.entity.setAcceptDrops(False)
        self._completer = QCompleter(self._names, self)
        self._completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.entity.setCompleter(self._completer)
        self.since = self._day(self.tr("From"), QDate.currentDate().addYears(-1))
        self.until = self._day(self.tr("To"), QDate.currentDate())
        self._range = QWidget()
        column(self._range).addLayout(row(self.since, Label("–", "muted"), self.until, None))
        self._range.hide()
        layout = column(self)
        self._fields = row(self.entity)
        self._fields.insertLayout(0, row(self.period, self.type))
        self._fields.setStretch(1, 1)
        layout.addLayout(self._fields)
        layout.addWidget(self._range)
        self.period.currentIndexChanged.connect(self._show_range)
        self.entity.textEdited.connect(self._complete)
        for signal in (self.period.currentIndexChanged, self.type.currentIndexChanged, self.entity.textChanged):
            signal.connect(self.changed)

    def param(self) -> FindParam:
        since = until = None
        if self.period.currentData() == _BETWEEN:
            since, until = sorted(date(*each.date().getDate()) for each in (self.since, self.until))
        elif days := self.period.currentData():
            since, until = date.today() - timedelta(days), date.today()
        suffix = self.type.currentData()
        return FindParam(since, until, None if suffix is None else [suffix], self.entity.text().strip() or None)

    def offer_types(self, suffixes: list[str]) -> None:
        """A type is never withdrawn, since it may be the chosen one."""
        for suffix in suffixes:
            if self.type.findData(suffix) < 1:
                self.type.addItem(suffix[1:].upper() or self.tr("Pasted text"), suffix)

    def resizeEvent(self, event: QResizeEvent) -> None:
        is_narrow = self.width() < _ROOM_FOR_ONE_ROW
        self._fields.setDirection(QBoxLayout.Direction.TopToBottom if is_narrow else QBoxLayout.Direction.LeftToRight)

    def _day(self, name: str, day: QDate) -> QDateEdit:
        field = QDateEdit(day)
        field.setAccessibleName(name)
        field.setCalendarPopup(True)
        field.setDisplayFormat("d MMM yyyy")
        field.dateChanged.connect(self.changed)
        return field

    def _show_range(self) -> None:
        self._range.setVisible(self.period.currentData() == _BETWEEN)

    def _complete(self, begun: str) -> None:
        self._completing.run(
            lambda engine, _: [each.name for each in engine.graph.search(begun, limit=10)] if begun.strip() else [],
            self._suggest,
            lambda _: None,  # the name can still be typed in full
        )

    def _suggest(self, names: list[str]) -> None:
        self._names.setStringList(names)
        if self.entity.hasFocus():
            self._completer.complete()
