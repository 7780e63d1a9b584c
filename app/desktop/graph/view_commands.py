"""The commands that move about the graph."""

from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QKeySequence

from app.desktop.actions import action
from app.desktop.graph.browser import Browser
from app.desktop.graph.edit_commands import EditCommands
from app.desktop.graph.map_page import MapPage
from app.desktop.graph.views import Around, Between, Overview
from minirag_core import GraphEntity

_MOST_CENTRES = 30


class ViewCommands(QObject):
    asked = Signal(str)

    def __init__(self, browser: Browser, page: MapPage, edits: EditCommands) -> None:
        super().__init__(page)
        self._browser, self._edits = browser, edits
        self.back = action(self, self.tr("&Back"), partial(browser.step, -1), QKeySequence.StandardKey.Back)
        self.forward = action(self, self.tr("&Forward"), partial(browser.step, 1), QKeySequence.StandardKey.Forward)
        self.overview = action(self, self.tr("&Overview"), lambda: browser.go(Overview()), "Alt+Home")
        self.fit = action(self, self.tr("F&it to the Pane"), lambda: page.canvas.look(None), "Ctrl+0")
        self.rearrange = action(self, self.tr("Lay Out Afresh"), browser.rearrange)
        self.ask = action(self, self.tr("&Ask About This"), self._ask)
        self.focus = action(self, self.tr("Show the Neighbour&hood"), self._focus)
        self.expand = action(self, self.tr("E&xpand"), browser.expand, "Ctrl+Return")
        self.collapse = action(self, self.tr("&Collapse"), browser.collapse, "Ctrl+Shift+Return")
        self.path = action(self, self.tr("Find a &Path…"), self._find_path)
        self.pin = action(self, self.tr("Pin"), self._pin)
        self.on_selection = [self.ask, self.focus, self.expand, self.collapse, self.path, self.pin]
        for change in (browser.selected, browser.staged, browser.pinned):
            change.connect(self._enable)
        self._enable()

    @property
    def _rows(self) -> list[int]:
        return self._browser.scene.rows_of(self._browser.selection.keys)

    @property
    def _is_pinned(self) -> bool:
        return not self._browser.scene.pinned.isdisjoint(self._rows)

    def _enable(self) -> None:
        browser, selection = self._browser, self._browser.selection
        self.back.setEnabled(browser.can_step(-1))
        self.forward.setEnabled(browser.can_step(1))
        self.ask.setEnabled(len(selection.keys) in (1, 2) or len(selection.relations) == 1)
        self.focus.setEnabled(0 < len(selection) <= _MOST_CENTRES)
        self.expand.setEnabled(0 < len(self._rows) <= _MOST_CENTRES and not browser.scene.is_overview)
        self.collapse.setEnabled(self.expand.isEnabled())
        self.path.setEnabled(len(selection.keys) in (1, 2))
        self.pin.setEnabled(bool(self._rows))
        self.pin.setText(self.tr("Unpin") if self._is_pinned else self.tr("Pin"))

    def _ask(self) -> None:
        def ask(entities: list[GraphEntity]) -> None:
            one, two = self.tr("What do the documents say about {0}?"), self.tr("How are {0} and {1} related?")
            self.asked.emit((one if len(entities) == 1 else two).format(*(each.name for each in entities)))

        self._edits.with_entities(ask)

    def _focus(self) -> None:
        selection = self._browser.selection
        if selection.keys:
            self._browser.focus_on(*selection.keys)
        else:
            self._browser.go(Around(selection.entities), selection)

    def _find_path(self) -> None:
        detail = self.tr("From {name} to which entity?")
        self._edits.with_several(
            self.tr("Find a Path"), detail, lambda ends: self._browser.go(Between(ends[0].key, ends[1].key))
        )

    def _pin(self) -> None:
        self._browser.pin(self._rows, not self._is_pinned)
