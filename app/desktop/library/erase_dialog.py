"""Asks which saved chats and graph edits about removed documents to erase."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QWidget

from app.desktop.language import plural
from app.desktop.theme import GRID
from app.desktop.widgets import ElidedLabel, Label, button, column, plain_tooltip

if TYPE_CHECKING:
    from minirag_core import Orphans

_MAX_LISTED_NAMES = 20


class EraseDialog(QDialog):
    """Nothing is ticked at first, and Enter cancels. `on_accepted` gets whether to erase the chats and the edits."""

    def __init__(
        self,
        parent: QWidget,
        question: str,
        detail: str,
        verb: str,
        orphans: Orphans,
        on_accepted: Callable[[bool, bool], object],
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(verb)
        chat_count, edit_count = len(orphans.chats), len(orphans.edits)
        self.chats = QCheckBox(plural(self.tr("Erase %Ln saved chat(s)", "", chat_count), chat_count))
        self.edits = QCheckBox(plural(self.tr("Erase %Ln graph edit(s)", "", edit_count), edit_count))
        self.accept_button = button(verb, self.accept)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton(self.accept_button, QDialogButtonBox.ButtonRole.ActionRole)
        buttons.rejected.connect(self.reject)
        self._layout = column(self, margin=2 * GRID)
        self._layout.addWidget(Label(question, "heading"))
        self._layout.addWidget(Label(detail))
        if orphans.chats:
            self._add_option(self.chats, (chat.title for chat in orphans.chats))
        if orphans.edits:
            self._add_option(self.edits, (", ".join(edit.names) for edit in orphans.edits))
        self._layout.addSpacing(GRID)
        self._layout.addWidget(buttons)
        self._layout.addStrut(56 * GRID)
        self._layout.setSizeConstraint(self._layout.SizeConstraint.SetFixedSize)
        buttons.button(QDialogButtonBox.StandardButton.Cancel).setDefault(True)
        self.accepted.connect(lambda: on_accepted(self.chats.isChecked(), self.edits.isChecked()))

    def require_selection(self) -> None:
        """Enable the accept button only while a box is ticked."""

        def update_button() -> None:
            self.accept_button.setEnabled(self.chats.isChecked() or self.edits.isChecked())

        self.chats.toggled.connect(update_button)
        self.edits.toggled.connect(update_button)
        update_button()

    def _add_option(self, checkbox: QCheckBox, names: Iterable[str]) -> None:
        unique_names = list(dict.fromkeys(names))
        listed_names = unique_names[:_MAX_LISTED_NAMES] + ["…"] * (len(unique_names) > _MAX_LISTED_NAMES)
        label = ElidedLabel(" · ".join(listed_names), "muted")
        label.setToolTip(plain_tooltip("\n".join(listed_names)))
        label.setFixedWidth(56 * GRID)
        self._layout.addSpacing(GRID // 2)
        self._layout.addWidget(checkbox)
        self._layout.addWidget(label)
