"""Offers a library its first answer model: the recommended download, a running Ollama, or a GGUF file."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QMenu, QProgressBar

from app.desktop.actions import action
from app.desktop.errand import Errand
from app.desktop.open_library import OpenLibrary
from app.desktop.settings.downloads import Downloads, Offer, choose_gguf, size_name
from app.desktop.theme import GRID
from app.desktop.widgets import Label, Message, button, column, plain_caption, row
from app.desktop.wording import joined, time_left

if TYPE_CHECKING:
    from minirag_core import CatalogueModel, ServedModel


class ModelCard(QFrame):
    def __init__(self, library: OpenLibrary, downloads: Downloads) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._library, self._downloads = library, downloads
        self._errand = Errand(library, self)
        self.title, self.text, self.error = Label(role="heading"), Label(role="muted"), Message("error")
        self.bar = QProgressBar(textVisible=False, maximum=1000)
        self.bar.setAccessibleName(self.tr("Download"))
        self.button = button("", self._act)
        self.ollama_button = button(self.tr("Use Ollama"), self._ask_ollama, "link")
        self.file_button = button(self.tr("Use a GGUF file"), self._browse, "link")
        self.ollama_menu = QMenu(self)
        layout = column(self, margin=GRID + GRID // 2, spacing=GRID // 2)
        for widget in (self.title, self.text, self.bar, self.error):
            layout.addWidget(widget)
        layout.addSpacing(GRID // 2)
        self._choices, self._others = row(self.button, None), row(self.ollama_button, self.file_button)
        self._choices.addLayout(self._others)
        self._choices.setSpacing(GRID // 2)
        layout.addLayout(self._choices)
        self.setMinimumWidth(self._others.sizeHint().width() + 4 * GRID)
        self.hide()
        library.opened.connect(downloads.look)
        library.settings_changed.connect(self._follow)
        downloads.changed.connect(self._follow)
        downloads.finished.connect(self._adopt)
        downloads.failed.connect(self._report)

    def resizeEvent(self, event: QResizeEvent) -> None:
        is_narrow = self.width() < self.button.sizeHint().width() + self._others.sizeHint().width() + 5 * GRID
        self._choices.setDirection(QBoxLayout.Direction.TopToBottom if is_narrow else QBoxLayout.Direction.LeftToRight)

    @property
    def _is_wanted(self) -> bool:
        settings = self._library.settings
        return settings is not None and not (settings.llm_model or settings.query_llm_model)

    @property
    def _offer(self) -> Offer:
        """The one that is nearest to answering. Among equals the recommended one comes first."""
        return max(self._downloads.offers, key=lambda each: (each.is_here, each.is_running, bool(each.done)))

    def _follow(self) -> None:
        self.setVisible(self._is_wanted and bool(self._downloads.offers))
        if self.isHidden():
            return
        offer = self._offer
        title, text = self.tr("Add an answer model"), self.tr("Until then, answers are quotes from your documents.")
        if offer.is_here:
            verb = self.tr("Use {model}")
        elif offer.is_running:
            title, verb = self.tr("Downloading {model}"), self.tr("Pause")
            text = joined(offer.fetched, time_left(offer.seconds_left) if offer.seconds_left else "")
        elif offer.done:
            title, text, verb = self.tr("{model} is partly downloaded"), offer.fetched, self.tr("Resume")
        else:
            verb = self.tr("Download ({size})")
            text = self.tr("{model} runs on this computer. Without it, answers are quotes.")
        facts = {"model": offer.model.title, "size": size_name(offer.model.size)}
        self.title.setText(title.format(**facts))
        self.text.setText(text.format(**facts))
        self.button.setText(verb.format(**facts))
        self.bar.setVisible(not offer.is_here and bool(offer.is_running or offer.done))
        self.bar.setValue(offer.thousandths)

    def _act(self) -> None:
        self.error.say("")
        if self._offer.is_here:
            self._adopt(self._offer.model)
        elif self._offer.is_running:
            self._downloads.pause(self._offer)
        else:
            self._downloads.start(self._offer)

    def _adopt(self, model: CatalogueModel) -> None:
        if self._is_wanted:
            self._library.change_settings(model.settings)

    def _report(self, cause: str) -> None:
        """The card may be behind a conversation. The settings dialog shows the cause in its own list."""
        if self.isVisible():
            self.error.say(cause)
        else:
            self._library.failed.emit(cause)

    def _ask_ollama(self) -> None:
        from minirag_core import BINDINGS, Endpoint, list_models

        self.error.say("")
        endpoint = Endpoint("llm", "ollama", host=BINDINGS["ollama"].usual_host)
        missing = self.tr("Ollama does not answer on this computer. Start it, or give its address in the settings.")
        self._errand.run(lambda *_: list_models(endpoint), self._offer_served, lambda _: self.error.say(missing))

    def _offer_served(self, models: list[ServedModel]) -> None:
        self.ollama_menu.clear()
        for model in models:
            remark = (
                self.tr("text leaves this computer") if model.cloud else size_name(model.size) if model.size else ""
            )
            choose = partial(self._use, "ollama", model.name)
            self.ollama_menu.addAction(action(self.ollama_menu, plain_caption(joined(model.name, remark)), choose))
        if models:
            self.ollama_menu.popup(self.ollama_button.mapToGlobal(self.ollama_button.rect().bottomLeft()))
        else:
            self.error.say(self.tr("Ollama is running, but has no models yet."))

    def _browse(self) -> None:
        from minirag_core import checked_gguf

        self.error.say("")
        if name := choose_gguf(self):
            self._errand.run(lambda *_: str(checked_gguf(name)), partial(self._use, "llama_cpp"), self.error.say)

    def _use(self, binding: str, model: str) -> None:
        self._library.change_settings({"llm_binding": binding, "llm_model": model, "llm_binding_host": ""})
