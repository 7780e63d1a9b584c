"""The chat's name, and the buttons that act on the whole chat."""

from PySide6.QtWidgets import QMenu, QWidget

from app.desktop.chat.commands import Commands
from app.desktop.theme import GRID
from app.desktop.widgets import ElidedLabel, icon_button, row


class Header(QWidget):
    def __init__(self, commands: Commands) -> None:
        super().__init__()
        self.title = ElidedLabel(role="heading")
        self.saved_button = icon_button("history", self.tr("Saved chats"), commands.saved.trigger)
        self.new_button = icon_button("plus", self.tr("New chat"), commands.new.trigger)
        menu = QMenu(self)
        menu.addActions(commands.filing)
        more = icon_button("ellipsis", self.tr("Rename, export or delete this chat"), menu)
        self.saved_button.setCheckable(True)
        commands.saved.toggled.connect(self.saved_button.setChecked)
        commands.rename.enabledChanged.connect(more.setVisible)
        layout = row(self.title, more, self.saved_button, self.new_button)
        layout.setContentsMargins(2 * GRID, 0, 2 * GRID, 0)
        layout.setSpacing(GRID // 2)
        self.setLayout(layout)
        self.setFixedHeight(5 * GRID)
