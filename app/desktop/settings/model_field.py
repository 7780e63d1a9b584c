"""The field that names a model. Its list holds the downloaded files, or what the server has."""

from pathlib import Path

from PySide6.QtWidgets import QComboBox, QCompleter

from app.desktop.errand import Errand
from app.desktop.open_library import OpenLibrary
from app.desktop.settings.captions import choice_name, with_labels
from app.desktop.settings.checks import origin_of, setting_of
from app.desktop.settings.downloads import Downloads, choose_gguf
from app.desktop.settings.draft import Draft
from app.desktop.settings.fields import ComboBox, Field
from app.desktop.widgets import button, icon_button
from minirag_core import BUILT_IN_EMBEDDERS, ROLES, ServedModel, list_models

_LISTING = ("ollama", "openai", "lollms")


class ModelField(Field):
    def __init__(self, draft: Draft, use: str, library: OpenLibrary, downloads: Downloads) -> None:
        self.box = ComboBox()
        self.box.setEditable(True)
        self.box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.box.setCompleter(QCompleter(self.box))  # an empty one: the usual one would finish a new name as an old one
        self.browse_button = button(self.tr("Browse…"), self._browse)
        self.list_button = icon_button("refresh-cw", self.tr("List the server's models"), self.ask_server)
        super().__init__(draft, setting_of(use, "model"), self.box, self.browse_button, self.list_button)
        self._use, self._downloads = use, downloads
        self._errand = Errand(library, self)
        self._source: tuple[str, str] | None = None  # the binding and host that the list is of
        self._titles: dict[str, str] = {}  # of downloaded files, by path
        self._cloud: set[str] = set()
        self._is_filling = False
        self.box.editTextChanged.connect(self._enter)
        downloads.settled.connect(self._offer_downloads)

    def ask_server(self) -> None:
        """Never while an address is being typed: a half of it may be somebody else's."""
        endpoint = self.draft.endpoint(self._use)
        key = self.draft.keys.key_for(endpoint)
        if endpoint.binding in _LISTING and origin_of(endpoint):
            self.set_hint(self.tr("Asking the server for its models…"))
            self._errand.run(lambda *_: list_models(endpoint, key), self._offer_served, self._fail)

    def follow(self) -> None:
        super().follow()
        endpoint = self.draft.endpoint(self._use)
        self.browse_button.setVisible(endpoint.binding == "llama_cpp")
        self.list_button.setVisible(endpoint.binding in _LISTING)
        if (source := (endpoint.binding, endpoint.host)) != self._source:
            self._source, self._cloud = source, set()
            self._errand.drop()
            self.set_hint("")
            self._offer([])
            self._offer_downloads()
        if self._use in ROLES and endpoint.binding == self.draft.settings.llm_binding:
            placeholder = choice_name(None)
        elif (self._use, endpoint.binding) == ("llm", "llama_cpp"):
            placeholder = self.tr("None: answers are quotes")
        else:
            placeholder = self.tr("The deployment's name") if endpoint.binding == "azure_openai" else ""
        if edit := self.box.lineEdit():
            edit.setPlaceholderText(placeholder)
        if self._read() != self._value():
            self._write()

    def _value(self) -> str:
        value = str(self.draft.entered(self.name))
        return "" if value in BUILT_IN_EMBEDDERS and self._use == "embedding" else value

    def _read(self) -> str:
        text = self.box.currentText().strip()
        return next((path for path, title in self._titles.items() if title == text), text)

    def _write(self) -> None:
        self._is_filling = True
        self.box.setCurrentIndex(self.box.findText(text := self._titles.get(self._value(), self._value())))
        self.box.setEditText(text)
        self._is_filling = False

    def _enter(self) -> None:
        if not self._is_filling:
            self.draft.enter({self.name: self._read()})
            passed_on = self.tr("The server passes this model's text on to another computer.")
            self.set_hint(passed_on if self._read() in self._cloud else "")

    def _offer(self, names: list[str], titles: dict[str, str] | None = None) -> None:
        self._is_filling, self._titles = True, titles or {}
        self.box.clear()
        self.box.addItems(names)
        self._write()

    def _offer_downloads(self) -> None:
        if self.draft.endpoint(self._use).binding == "llama_cpp" and self._use != "embedding":
            titles = {str(each.model.path): each.model.title for each in self._downloads.offers if each.is_here}
            self._offer(list(titles.values()), titles)

    def _offer_served(self, models: list[ServedModel]) -> None:
        self._cloud = {model.name for model in models if model.cloud}
        self._offer([model.name for model in models])
        found = self.tr("Models on the server: {number}. Choose one from the list.").format(number=len(models))
        self.set_hint(("" if self._value() else found) if models else self.tr("The server has no models yet."))

    def _fail(self, cause: str) -> None:
        self.set_hint("")
        self.explain(with_labels(cause))

    def _browse(self) -> None:
        if name := choose_gguf(self, str(Path(self._value()).parent) if self._value() else ""):
            self.draft.enter({self.name: name})
