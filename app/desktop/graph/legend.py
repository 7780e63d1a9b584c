"""The colours of the types. Each is a switch that shows or hides its entities."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QPushButton, QSizePolicy, QWidget

from app.desktop.graph.browser import Browser
from app.desktop.graph.look import dot, kind_name
from app.desktop.language import translate
from app.desktop.theme import scaled
from app.desktop.widgets import button, plain_tooltip
from minirag_core import ENTITY_TYPES


def chip(kind: int) -> QPushButton:
    made = button(kind_name(kind), lambda: None, "chip")
    made.setCheckable(True)
    made.setChecked(True)
    made.setIcon(dot(kind))
    made.setIconSize(QSize(10, 10))
    made.setFont(scaled(made.font(), 0.85))
    made.setToolTip(plain_tooltip(translate("Legend", "Show or hide these")))
    return made


class Legend(QWidget):
    def __init__(self, browser: Browser) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.chips = {each: chip(kind) for kind, each in enumerate(ENTITY_TYPES)}
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(0)
        self._grid.setColumnStretch(len(self.chips), 1)
        self._columns = 0
        self._arrange(len(self.chips))
        for entity_type, each in self.chips.items():
            each.toggled.connect(partial(browser.show_type, entity_type))

    def resizeEvent(self, event: QResizeEvent) -> None:
        fits = sum(each.sizeHint().width() for each in self.chips.values()) <= self.width()
        self._arrange(len(self.chips) if fits else len(self.chips) // 2)

    def _arrange(self, columns: int) -> None:
        if columns != self._columns:
            self._columns = columns
            for place, each in enumerate(self.chips.values()):
                self._grid.addWidget(each, place // columns, place % columns, Qt.AlignmentFlag.AlignLeft)
