"""Works the Graph pane as a person does, and a small world for it to show."""

from pathlib import Path

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget
from window_user import LEFT, NO_KEY, User

from app.desktop.graph.form import Form
from app.desktop.graph.scene import WALKED

NO_BUTTON = Qt.MouseButton.NoButton
HARBOUR = {
    "2024-03-01 harbour.txt": "Mara Quill is the harbour master in Lisbon. Every winter Mara Quill hires Tobias Fenn.",
    "2024-01-15 bees.txt": "Last spring Tobias Fenn sold honey to Edda Voss. Later Edda Voss wrote to Piet Lund.",
    "2024-05-20 choir.txt": "The choir is led by Anouk Brandt. Every week, Anouk Brant sings with Silas Moor.",
}


def write_harbour(folder: Path) -> Path:
    folder.mkdir()
    for name, text in HARBOUR.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def move_pointer(widget: QWidget, to: QPointF, buttons=NO_BUTTON) -> None:
    QApplication.sendEvent(widget, QMouseEvent(QEvent.Type.MouseMove, to, to, NO_BUTTON, buttons, NO_KEY))


class Reader:
    def __init__(self, user: User) -> None:
        self.user = user
        user.wait_until(lambda: user.panes.graph)
        self.pane = user.panes.graph
        self.canvas, self.inspector = self.pane.map.canvas, self.pane.inspector
        self.rest()

    @property
    def title(self) -> str:
        return self.pane.map.heading.title.text()

    @property
    def names(self) -> set[str]:
        return set(self.canvas.scene.names)

    def lit_steps(self) -> list[set[str]]:
        scene = self.canvas.scene
        walked = scene.edge_kinds == WALKED
        return [{scene.names[a], scene.names[b]} for a, b in zip(scene.one[walked], scene.other[walked], strict=True)]

    def rest(self) -> None:
        self.user.wait_for_rest()
        self.user.wait_until(lambda: not self.canvas.is_moving and not self.pane.opening.isActive())
        self.user.wait_for_rest()

    def at(self, name: str) -> QPointF:
        place = self.canvas.frame.at[self.canvas.scene.names.index(name)]
        return QPointF(place.real, place.imag)

    def click(self, target: str | QPointF, modifier=NO_KEY) -> None:
        QTest.mouseClick(
            self.canvas, LEFT, modifier, (self.at(target) if isinstance(target, str) else target).toPoint()
        )
        self.rest()

    def drag(self, start: QPointF, end: QPointF, modifier=NO_KEY) -> None:
        QTest.mousePress(self.canvas, LEFT, modifier, start.toPoint())
        move_pointer(self.canvas, end, LEFT)
        QTest.mouseRelease(self.canvas, LEFT, modifier, end.toPoint())
        self.rest()

    def push(self, widget: QWidget) -> None:
        self.user.click(widget)
        self.rest()

    def enter(self, field: QWidget, text: str) -> None:
        QTest.keyClicks(field, text)
        QTest.keyClick(field, Qt.Key.Key_Return)
        self.rest()

    def find(self, text: str) -> None:
        self.enter(self.pane.toolbar.field, text)

    def choose(self, *path: str) -> None:
        self.user.choose("Graph", *path)
        self.rest()

    def form(self) -> Form:
        return self.user.dialog(Form)

    def click_row(self, view, place: int, modifier=NO_KEY) -> None:
        QTest.mouseClick(view.viewport(), LEFT, modifier, view.visualRect(view.model().index(place, 0)).center())
        self.rest()

    def save_as(self, file: Path) -> None:
        dialog = self.user.dialog(QFileDialog)
        dialog.fileSelected.emit(str(file))
        dialog.reject()
        self.rest()


def listed(view, column: int = 0) -> list[str]:
    return [view.model().index(place, column).data() for place in range(view.model().rowCount())]
