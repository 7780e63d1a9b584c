"""The settings as they are being edited: what was entered, what it comes to, and what is wrong with it."""

from typing import Any

from PySide6.QtCore import QObject, Signal

from app.desktop.settings import checks
from app.desktop.settings.declared import default
from app.desktop.settings.entered_keys import EnteredKeys
from minirag_core import Endpoint, Settings, endpoint_for


class Draft(QObject):
    changed = Signal()

    def __init__(self, saved: Settings, parent: QObject) -> None:
        super().__init__(parent)
        self.keys = EnteredKeys()
        self._entered: dict[str, Any] = {}
        self._insisting = False
        self.rebase(saved)

    def rebase(self, saved: Settings) -> None:
        """The saved settings may change under an open dialog, as when a download ends."""
        self.saved = saved
        self.enter({})

    def entered(self, name: str) -> Any:
        return self._entered.get(name, getattr(self.saved, name))

    def enter(self, values: dict[str, Any]) -> None:
        """An empty value stands for the default."""
        self._entered |= values
        meant = {name: default(name) if value in ("", None) else value for name, value in self._entered.items()}
        self.changes = {
            name: self._entered[name] for name, value in meant.items() if value != getattr(self.saved, name)
        }
        wrong = checks.wrong_values(self.changes)
        # Not validated as a whole: a server's models are listed before one of them is chosen.
        self.settings = self.saved.model_copy(update={name: meant[name] for name in self.changes.keys() - wrong.keys()})
        gaps = checks.gaps(self.settings, self.saved)
        self.is_complete = not gaps
        self.problems = checks.conflicts(self.settings, self.saved) | (gaps if self._insisting else {}) | wrong
        self.changed.emit()

    def insist(self) -> None:
        """From now on a needed field that is empty counts as wrong. Until then, the user may be on the way to it."""
        self._insisting = True
        self.enter({})

    def refuse(self, problems: dict[str, str]) -> None:
        """Shows what only the disk could tell, until the next entry."""
        self.problems |= problems
        self.changed.emit()

    def endpoint(self, use: str) -> Endpoint:
        return endpoint_for(self.settings, use)
