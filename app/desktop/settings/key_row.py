"""The field for a server's API key. A saved key is never shown, only said to be there."""

from PySide6.QtWidgets import QLineEdit

from app.desktop.errand import Errand
from app.desktop.open_library import OpenLibrary
from app.desktop.settings.captions import Caption
from app.desktop.settings.checks import origin_of
from app.desktop.settings.draft import Draft
from app.desktop.settings.entered_keys import FORGET, key_use
from app.desktop.settings.fields import Row
from app.desktop.widgets import button
from minirag_core import InvalidInput, checked_key, has_key, has_keyring


class KeyRow(Row):
    def __init__(self, draft: Draft, use: str, library: OpenLibrary) -> None:
        self.edit = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        self.forget_button = button(self.tr("Forget"), self._forget)
        super().__init__(Caption(self.tr("API key")), self.edit, self.forget_button)
        self._draft, self._use = draft, use
        self._errand = Errand(library, self)
        self._origin: str | None = None
        self.edit.textEdited.connect(self._enter)
        draft.changed.connect(self._follow)

    def look_up(self) -> None:
        origin, endpoint = self._origin, self._draft.endpoint(self._use)

        def has(use: str | None) -> bool:
            # A locked keyring would ask for its password, and an Ollama on this computer rarely has a key.
            return not (endpoint.binding == "ollama" and endpoint.address.is_local) and has_key(
                endpoint.address.origin, use
            )

        if origin:
            self._errand.run(
                lambda *_: (has_keyring(), has(key_use(self._use)), has(None)),
                lambda found: self._show(*found),
                self.explain,
            )

    def _follow(self) -> None:
        endpoint = self._draft.endpoint(self._use)
        if (origin := origin_of(endpoint)) != self._origin:  # a key is for the host that it was typed for
            self._origin = origin
            self._errand.drop()
            self._draft.keys.enter(endpoint, None)
            self.edit.clear()
            self.edit.setEnabled(bool(origin))
            self.explain("")
            self._show(True, False, False)

    def _show(self, has_ring: bool, has_own: bool, host_has_one: bool) -> None:
        self.forget_button.setVisible(has_own)
        saved = self.tr("A key is saved for this address")
        self.edit.setPlaceholderText(saved if has_own or host_has_one else self.tr("If the server needs one"))
        self.set_hint(
            self.tr("Kept in the system keyring, and sent to this address only.")
            if has_ring
            else self.tr("This computer has no keyring, so a key is kept only until you quit.")
        )

    def _enter(self, text: str) -> None:
        key, problem = None, ""
        try:
            key = checked_key(text) if text.strip() else None
        except InvalidInput as error:
            problem = str(error)
        self._draft.keys.enter(self._draft.endpoint(self._use), key)
        self.explain(problem)

    def _forget(self) -> None:
        self._draft.keys.enter(self._draft.endpoint(self._use), FORGET)
        self.edit.clear()
        self.edit.setPlaceholderText(self.tr("The key is forgotten when you save"))
        self.edit.setFocus()
        self.forget_button.hide()
