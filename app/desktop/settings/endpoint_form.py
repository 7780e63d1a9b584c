"""The fields that say which model serves one use, and where, with a button that tries it."""

from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from app.desktop.errand import Errand
from app.desktop.open_library import OpenLibrary
from app.desktop.settings.captions import Caption, choice_name, with_labels
from app.desktop.settings.checks import setting_of
from app.desktop.settings.downloads import Downloads
from app.desktop.settings.draft import Draft
from app.desktop.settings.fields import ChoiceField, Form, NumberField, Row, TextField, field
from app.desktop.settings.key_row import KeyRow
from app.desktop.settings.model_field import ModelField
from app.desktop.widgets import button
from minirag_core import BINDINGS, BUILT_IN_EMBEDDERS, ROLES, Endpoint, check_connection


class BindingField(ChoiceField):
    """A model's name and address mean nothing to another binding, so they go with it."""

    def __init__(self, draft: Draft, use: str) -> None:
        super().__init__(draft, setting_of(use, "binding"))
        self._dependants = [setting_of(use, part) for part in ("model", "binding_host")]
        self._left: dict[str | None, dict[str, Any]] = {}

    def choose(self, value: str | None) -> None:
        self._left[self.draft.entered(self.name)] = {name: self.draft.entered(name) for name in self._dependants}
        self.draft.enter({self.name: value} | self._left.get(value, dict.fromkeys(self._dependants, "")))


class EndpointForm(Form):
    def __init__(self, draft: Draft, use: str, library: OpenLibrary, downloads: Downloads) -> None:
        super().__init__()
        self._draft, self._use = draft, use
        self._errand = Errand(library, self)
        self._tested: Endpoint | None = None
        self.binding = BindingField(draft, use)
        self.host = TextField(draft, setting_of(use, "binding_host"))
        self.key = KeyRow(draft, use, library)
        self.model = ModelField(draft, use, library, downloads)
        self.test_button = button("", self._test)
        self.test = Row(Caption(""), self.test_button, None)
        self.test.line.setStretch(0, 0)
        self.more_button = button(self.tr("More options"), self._follow, "link")
        self.more_button.setCheckable(True)
        self.test.line.addWidget(self.more_button)
        self._version = field(draft, "azure_openai_api_version")
        self._built_in = [ChoiceField(draft, "embedding_model", list(BUILT_IN_EMBEDDERS))] if use == "embedding" else []
        self._of_server = self._numbers(setting_of(use, "timeout"))
        self._of_model = self._numbers("embedding_context_tokens", "embedding_dim") if use == "embedding" else []
        if use == "llm" or use in ROLES:
            self._of_server += self._numbers("max_async_llm" if use == "llm" else f"{use}_max_async_llm")
        self.add(self.binding, self.host, self.key, self.model, *self._built_in, self._version, self.test)
        self.add(*self._of_server, *self._of_model)
        draft.changed.connect(self._follow)
        self.binding.box.activated.connect(self._ask_server)
        self.host.edit.editingFinished.connect(self._ask_server)
        self.key.edit.editingFinished.connect(self.model.ask_server)

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self._ask_server()

    def _numbers(self, *names: str) -> list[NumberField]:
        made = [NumberField(self._draft, name) for name in names]
        for each in made if self._use in ROLES else []:
            each.edit.setPlaceholderText(choice_name(None))
        return made

    def _ask_server(self) -> None:
        if self.isVisible():  # a field also finishes its editing as the dialog closes
            self.key.look_up()
            self.model.ask_server()

    def _follow(self) -> None:
        endpoint = self._draft.endpoint(self._use)
        is_built_in, is_served = endpoint.binding == "builtin", endpoint.is_served
        options = (self._of_server if is_served else []) + ([] if is_built_in else self._of_model)
        shown: dict[QWidget, bool] = {
            self.host: is_served,
            self.key: is_served,
            self.model: endpoint.binding not in ("builtin", "tei"),
            self._version: endpoint.binding == "azure_openai",
            self.more_button: bool(options),
            **dict.fromkeys(self._built_in, is_built_in),
        }
        for each in self._of_server + self._of_model:
            shown[each] = (self.more_button.isChecked() and each in options) or each.name in self._draft.problems
        for widget, is_shown in shown.items():
            widget.setVisible(is_shown)
        example = self.tr("Such as {example}").format(example=BINDINGS[endpoint.binding].example_host)
        self.host.edit.setPlaceholderText(endpoint.host or example)
        self.test_button.setText(self.tr("Test the connection") if is_served else self.tr("Test the model"))
        self.test_button.setAccessibleName(self.test_button.text())
        if endpoint != self._tested:
            self._errand.drop()
            self._say("")

    def _test(self) -> None:
        self._tested = endpoint = self._draft.endpoint(self._use)
        key = self._draft.keys.key_for(endpoint)
        if not endpoint.model and self._use != "rerank":
            self._say(problem=self.tr("Choose a model first."))
        else:
            self._say(self.tr("Testing…"))
            self._errand.run(
                lambda _, task: check_connection(endpoint, key, task.cancel),
                lambda outcome: self._say(self.tr("It works. {outcome}").format(outcome=outcome)),
                lambda cause: self._say(problem=with_labels(cause)),
            )

    def _say(self, outcome: str = "", problem: str = "") -> None:
        self.test.set_hint(outcome)
        self.test.explain(problem)
        self.test.hint.say(outcome)
