"""A role's model: the default one, until the user gives the role its own."""

from PySide6.QtWidgets import QCheckBox

from app.desktop.open_library import OpenLibrary
from app.desktop.settings.captions import choice_name
from app.desktop.settings.declared import default
from app.desktop.settings.downloads import Downloads
from app.desktop.settings.draft import Draft
from app.desktop.settings.endpoint_form import EndpointForm
from app.desktop.settings.fields import Form, heading
from minirag_core import Settings


class RoleForm(Form):
    def __init__(self, draft: Draft, role: str, library: OpenLibrary, downloads: Downloads) -> None:
        super().__init__()
        self._draft, self._role = draft, role
        self._names = [name for name in Settings.model_fields if name.startswith(f"{role}_")]
        title, text = {
            "query": (self.tr("Writing answers"), self.tr("Your best model belongs here.")),
            "extract": (self.tr("Enriching the graph"), self.tr("It reads every passage, so choose a quick one.")),
            "keyword": (self.tr("Reading questions"), self.tr("Finds the names and keywords to search for.")),
        }[role]
        self.same = QCheckBox(self.tr("No model: rules do it at once") if role == "keyword" else choice_name(None))
        self.same.setAccessibleName(f"{title}: {self.same.text()}")
        self.own = EndpointForm(draft, role, library, downloads)
        self.add(heading(title, text), self.same, self.own)
        self.same.setChecked(all(draft.entered(name) == default(name) for name in self._names))
        self.own.setVisible(not self.same.isChecked())
        self.same.toggled.connect(self._toggle)

    def _toggle(self, is_same: bool) -> None:
        if is_same:
            self._draft.keys.enter(self._draft.endpoint(self._role), None)
            self._draft.enter({name: default(name) for name in self._names})
        elif self._role == "keyword":  # rules read the questions until this role has a binding
            self._draft.enter({"keyword_llm_binding": self._draft.settings.llm_binding})
        self.own.setVisible(not is_same)
