"""The small parts that the panes share. None of them ever takes its text for markup."""

import html
from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QGuiApplication, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QLabel,
    QMenu,
    QMessageBox,
    QPushButton,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from app.desktop.icons import ICON_SIZE, app_icon, icon
from app.desktop.problems import Problem
from app.desktop.theme import GRID


def plain_tooltip(text: str) -> str:
    """Tooltips guess whether their text is HTML, so give them HTML that is only this text."""
    return f'<p style="white-space: pre-wrap">{html.escape(text)}</p>' if text else ""


def plain_caption(text: str) -> str:
    """In a button, tab or menu, a single & would mark a shortcut key and a tab would start the shortcut's column."""
    return " ".join(text.replace("&", "&&").split())


def button(text: str, clicked: Callable[[], object], role: str = "") -> QPushButton:
    made = QPushButton(text)
    made.setProperty("role", role)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.clicked.connect(lambda: clicked())
    if role == "link":
        made.setCursor(Qt.CursorShape.PointingHandCursor)
    return made


def icon_button(name: str, text: str, clicked: Callable[[], object] | QMenu, role: str = "icon") -> QPushButton:
    """Shows only an icon; `text` is its tooltip and what a screen reader says. It acts, or drops down a menu."""
    made = button("", (lambda: None) if isinstance(clicked, QMenu) else clicked, role)
    if isinstance(clicked, QMenu):
        made.setMenu(clicked)
    made.setIconSize(ICON_SIZE)
    set_icon(made, name, text)
    return made


def set_icon(made: QPushButton, name: str, text: str) -> None:
    made.setIcon(icon(name, "on_accent" if made.property("role") == "primary" else "muted"))
    made.setAccessibleName(text)
    made.setToolTip(plain_tooltip(text))


def create_message_box(parent: QWidget, title: str, text: str, detail: str) -> QMessageBox:
    """Return a plain-text message box without buttons, which deletes itself when it closes."""
    box = QMessageBox(parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setWindowTitle(title)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    box.setInformativeText(detail)
    box.setContentsMargins(0, GRID, GRID, GRID // 2)
    return box


def confirm(parent: QWidget, question: str, detail: str, verb: str, agreed: Callable[[], object]) -> QMessageBox:
    """Asks before something that cannot be undone. It returns at once, and Enter cancels."""
    box = create_message_box(parent, verb, question, detail)
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.addButton(verb, QMessageBox.ButtonRole.AcceptRole).clicked.connect(lambda: agreed())
    box.open()
    return box


def row(*widgets: QWidget | None) -> QHBoxLayout:
    """Widgets side by side; None is a gap that takes the spare width."""
    layout = QHBoxLayout()
    layout.setSpacing(GRID)
    for widget in widgets:
        if widget is None:
            layout.addStretch()
        else:
            layout.addWidget(widget)
    return layout


def column(parent: QWidget, margin: int = 0, spacing: int = GRID) -> QVBoxLayout:
    layout = QVBoxLayout(parent)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    return layout


def resize_within_screen(window: QWidget, width: int, height: int) -> None:
    title_bar = QSize(0, 4 * GRID)
    window.resize(QSize(width, height).boundedTo(window.screen().availableSize() - title_bar))


def app_picture() -> QLabel:
    picture = QLabel()
    picture.setPixmap(app_icon().pixmap(QSize(7 * GRID, 7 * GRID), picture.devicePixelRatio()))
    picture.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return picture


class Label(QLabel):
    """Plain text that wraps. `role` picks its look from the style sheet."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setWordWrap(True)
        self.setMinimumWidth(1)  # or one long path would set the width of the whole pane
        self.setText(text)


class Message(Label):
    """A label that takes no room until it has something to say, and whose text can be copied."""

    def __init__(self, role: str) -> None:
        super().__init__(role=role)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.hide()

    def say(self, text: str) -> None:
        self.setText(text)
        self.setVisible(bool(text))
        if text:
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, text))


class ElidedLabel(Label):
    """One line that ends in an ellipsis when the room runs out."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(text, role)
        self.setWordWrap(False)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)


class Banner(QFrame):
    """A notice that stays until it is dismissed. For a Problem, it offers the details to copy."""

    def __init__(self, role: str = "notice") -> None:
        super().__init__()
        self.setProperty("role", role)
        self.message = Message("")
        self._said = ""
        self.details_button = icon_button("copy", self.tr("Copy the details"), self._copy_details)
        self.dismiss_button = icon_button("x", self.tr("Dismiss"), self.hide)
        self.words = QVBoxLayout()
        self.words.setSpacing(GRID)
        self.words.addWidget(self.message)
        layout = row(self.details_button, self.dismiss_button)
        layout.insertLayout(0, self.words)
        layout.setContentsMargins(GRID // 2, 0, 0, 0)
        layout.setSpacing(GRID // 4)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()

    def say(self, text: str) -> None:
        self._said = text
        self.message.say(text)
        self.details_button.setVisible(isinstance(text, Problem))
        self.setVisible(bool(text))

    def _copy_details(self) -> None:
        if isinstance(self._said, Problem):
            QGuiApplication.clipboard().setText(self._said.details)


class EmptyState(QWidget):
    """What a pane shows in place of content: what it is for, and what to do next."""

    def __init__(self, title: str, text: str, *actions: QPushButton, icon: bool = False) -> None:
        super().__init__()
        self.title, self.text = Label(title, "title" if icon else "heading"), Label(text, "muted")
        layout = column(self, margin=3 * GRID)
        layout.addStretch(2)
        if icon:
            layout.addWidget(app_picture())
            layout.addSpacing(GRID)
        for label in (self.title, self.text):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
            layout.addWidget(label)
        layout.addSpacing(GRID)
        layout.addLayout(row(None, *actions, None))
        layout.addStretch(3)

    def say(self, title: str, text: str) -> None:
        self.title.setText(title)
        self.text.setText(text)
