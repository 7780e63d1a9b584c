"""Works the window as a person does: by drops, keys and clicks."""

from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence, QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QMenu, QMessageBox, QWidget
from pytestqt.qtbot import QtBot

from app.desktop.chat.turn import Turn
from app.desktop.settings.dialog import SettingsDialog
from app.desktop.window import MainWindow
from app.desktop.workspace import Workspace

PATIENCE = 300_000  # milliseconds; the first run fetches the embedding model
LEFT, NO_KEY = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def type_in(control: QWidget, text: str, then: Qt.Key | None = None) -> None:
    """Replaces what a field holds."""
    assert control.isVisible()
    control.activateWindow()
    control.setFocus()
    QApplication.processEvents()
    QTest.keySequence(control, QKeySequence.StandardKey.SelectAll)
    QTest.keyClicks(control, text) if text else QTest.keyClick(control, Qt.Key.Key_Delete)
    if then:
        QTest.keyClick(control, then)


def pick(box: QComboBox, text: str) -> None:
    assert box.isVisible()
    assert box.findText(text) >= 0
    box.showPopup()
    box.view().setCurrentIndex(box.model().index(box.findText(text), 0))
    QTest.keyClick(box.view(), Qt.Key.Key_Return)


@dataclass
class User:
    window: MainWindow
    qtbot: QtBot

    @property
    def panes(self) -> Workspace:
        return self.window.panes

    def wait_until(self, condition) -> None:
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    def wait_for_rest(self) -> None:
        def busy() -> bool:
            return self.window.tasks.busy or self.window.library.busy or self.panes.documents.model.busy

        def resting() -> bool:
            was_busy, threads = busy(), set(self.window.library.tasks._threads)
            for _ in range(3):  # the last reports ask for a layout, and may start more work, which may end at once
                QApplication.processEvents()
            return not (was_busy or busy()) and set(self.window.library.tasks._threads) == threads

        self.wait_until(resting)

    def start_drop(self, *places: Path | QUrl, onto: QWidget | None = None) -> QDropEvent:
        dragged = QMimeData()
        dragged.setUrls([place if isinstance(place, QUrl) else QUrl.fromLocalFile(place) for place in places])
        return self.drag_in(dragged, onto or self.window)

    def drag_in(self, dragged: QMimeData, target: QWidget) -> QDropEvent:
        """Sent to the native window, so that Qt picks the receiving widget as it does for a real drag."""
        point = target.mapTo(self.window, target.rect().center())
        actions = Qt.DropAction.CopyAction | Qt.DropAction.MoveAction
        shift = Qt.KeyboardModifier.ShiftModifier  # proposes a move
        enter = QDragEnterEvent(QPointF(point), actions, dragged, LEFT, shift)
        drop = QDropEvent(point, actions, dragged, LEFT, shift)
        QApplication.sendEvent(self.window.windowHandle(), enter)
        if enter.isAccepted():
            QApplication.sendEvent(self.window.windowHandle(), drop)
        return drop

    def drop(self, *paths: Path) -> None:
        self.start_drop(*paths)
        self.wait_for_rest()

    def start_asking(self, question: str) -> Turn:
        QTest.keyClicks(self.panes.chat.composer.question, question)
        QTest.keyClick(self.panes.chat.composer.question, Qt.Key.Key_Return)
        return self.panes.chat.transcript.turns[-1]

    def ask(self, question: str) -> Turn:
        turn = self.start_asking(question)
        self.wait_for_rest()
        return turn

    def click(self, widget: QWidget, point: QPoint | None = None) -> None:
        assert widget.isVisible()
        QTest.mouseClick(widget, LEFT, NO_KEY, point or widget.rect().center())

    def click_citation(self, turn: Turn, mark: str = "[1]") -> None:
        found = turn.text.document().find(mark)
        assert not found.isNull(), turn.text.toPlainText()
        found.setPosition(found.selectionStart() + 1, QTextCursor.MoveMode.MoveAnchor)
        self.click(turn.text.viewport(), turn.text.cursorRect(found).center() + QPoint(2, 0))
        self.wait_for_rest()

    def click_row(self, name: str, *, on_tick_box: bool = False) -> None:
        view = self.panes.documents.list
        area = view.visualRect(view.model().index(list(self.rows()).index(name)))
        self.click(view.viewport(), QPoint(area.right() - 20, area.center().y()) if on_tick_box else area.center())

    def press(self, keys: str) -> None:
        """A shortcut, which reaches only the active window."""
        self.window.activateWindow()
        self.wait_until(self.window.isActiveWindow)
        QTest.keySequence(self.window.windowHandle(), QKeySequence(keys))
        self.wait_for_rest()

    def choose(self, *path: str | QMenu, wait: bool = True) -> None:
        """Follows menus by their texts, from the menu bar or from a given menu."""
        menu, texts = (path[0], path[1:]) if isinstance(path[0], QMenu) else (self.window.menuBar(), path)
        for text in texts:
            if isinstance(menu, QMenu):
                menu.aboutToShow.emit()
            (action,) = [each for each in menu.actions() if each.text().replace("&", "") == text]
            menu = QMenu.menuInAction(action)
        assert action.isEnabled()
        action.trigger()
        if wait:
            self.wait_for_rest()

    def dialog(self, kind: type[QWidget]) -> QWidget:
        (shown,) = [each for each in self.window.findChildren(kind) if each.isVisible()]
        return shown

    def open_settings(self) -> SettingsDialog:
        self.click(self.window.status.model)
        self.wait_for_rest()
        self.dialog(SettingsDialog).activateWindow()
        self.wait_until(self.dialog(SettingsDialog).isActiveWindow)
        return self.dialog(SettingsDialog)

    def question(self) -> QMessageBox:
        return self.dialog(QMessageBox)

    def answer(self, choice: str, wait: bool = True) -> None:
        self.click(next(each for each in self.question().buttons() if choice in each.text()))
        if wait:
            self.wait_for_rest()

    def rows(self) -> dict[str, str]:
        """Each listed row's name and state, from the top."""
        model = self.panes.documents.model
        indexes = [model.index(row) for row in range(model.rowCount())]
        return {index.data(): index.data(Qt.ItemDataRole.AccessibleDescriptionRole) for index in indexes}

    def highlighted(self) -> str:
        (selection,) = self.panes.source.text.extraSelections()
        return selection.cursor.selection().toPlainText()

    def close(self) -> None:
        self.window.close()
        assert self.window.tasks.wait(PATIENCE / 1000)
