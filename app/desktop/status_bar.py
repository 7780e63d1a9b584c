"""What the library holds, what is being done to it, and where text goes."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QProgressBar, QPushButton, QStatusBar, QWidget

from app.desktop.actions import action
from app.desktop.icons import icon
from app.desktop.language import plural, translate
from app.desktop.open_library import OpenLibrary
from app.desktop.settings.downloads import Downloads
from app.desktop.theme import GRID
from app.desktop.widgets import ElidedLabel, Label, button, icon_button, plain_caption, plain_tooltip, row, set_icon
from app.desktop.wording import joined, number_name, time_left
from minirag_core import Progress, Statistics

if TYPE_CHECKING:
    from minirag_core import Settings


def privacy(settings: Settings, library: OpenLibrary) -> tuple[str, QIcon]:
    """Where text is sent, by these settings and by a library that is shared."""
    from minirag_core import destinations

    if hosts := ", ".join(dict.fromkeys([*library.hosts, *destinations(settings)])):
        return translate("StatusBar", "Text is sent to {hosts}").format(hosts=hosts), icon("globe", "caution")
    return translate("StatusBar", "Text stays on this computer"), icon("shield-check", "accent")


class Activity(QWidget):
    """A bar, a line and the button that halts the work."""

    def __init__(self, name: str, halt: QPushButton) -> None:
        super().__init__()
        self.halt = halt
        self.text = ElidedLabel(role="muted")
        self.bar = QProgressBar(textVisible=False)
        self.bar.setAccessibleName(name)
        self.bar.setFixedWidth(10 * GRID)
        self.setLayout(layout := row(halt, self.bar, self.text))
        layout.setContentsMargins(0, 0, 0, 0)
        self.hide()

    def show_step(self, text: str, done: int, total: int, seconds: float | None = None) -> None:
        self.text.setText(joined(text, time_left(seconds) if seconds else ""))
        self.bar.setRange(0, total)
        self.bar.setValue(done)
        self.show()


class StatusBar(QStatusBar):
    model_clicked = Signal()

    def __init__(self, library: OpenLibrary, downloads: Downloads) -> None:
        super().__init__()
        self._library, self._downloads = library, downloads
        self.counts = Label(self.tr("Opening the library…"), "muted")
        self.counts.setWordWrap(False)
        self.pause = action(self, self.tr("&Pause Indexing"), self._toggle_pause)
        self.pause.setCheckable(True)
        self.indexing = Activity(
            self.tr("Indexing"), icon_button("pause", self.tr("Pause indexing"), self.pause.trigger)
        )
        self.enriching = Activity(self.tr("Enriching"), icon_button("square", self.tr("Stop enriching"), lambda: None))
        self.downloading = Activity(
            self.tr("Download"), icon_button("pause", self.tr("Pause the download"), self._pause_download)
        )
        self.model = button("", self.model_clicked.emit, "link")
        self.model.hide()
        self.setSizeGripEnabled(False)
        parts = QWidget(minimumHeight=self.indexing.sizeHint().height())
        parts.setLayout(layout := row(self.counts, self.indexing, self.enriching, self.downloading, None, self.model))
        layout.setContentsMargins(14, 0, GRID, 0)
        layout.setSpacing(2 * GRID)
        for place in (1, 2, 3):
            layout.setStretch(place, 1)
        self.addPermanentWidget(parts, 1)  # a menu's empty status tip would hide an ordinary one

        library.open_failed.connect(lambda: self.counts.setText(self.tr("No library is open")))
        library.counted.connect(self._show_counts)
        library.progressed.connect(self._show_progress)
        library.settings_changed.connect(lambda: self._show_model(self.tr("loading…"), self.tr("Preparing search…")))
        library.models_loaded.connect(lambda: self._show_model("", ""))
        library.models_failed.connect(lambda: self._show_model(self.tr("not ready"), self.tr("Search is not ready")))
        downloads.changed.connect(self._show_download)
        self._show_download()

    def _show_download(self) -> None:
        if offer := next(iter(self._downloads.running), None):
            text = self.tr("Downloading {model}").format(model=offer.model.title)
            self.downloading.show_step(text, offer.thousandths, 1000, offer.seconds_left)
        else:
            self.downloading.hide()

    def _pause_download(self) -> None:
        for offer in self._downloads.running:
            self._downloads.pause(offer)

    def _show_counts(self, held: Statistics) -> None:
        documents = plural(self.tr("%Ln document(s)", "", held.documents), held.documents)
        self.counts.setText(joined(documents, plural(self.tr("%Ln entit(y|ies)", "", held.entities), held.entities)))

    def _show_progress(self, step: Progress) -> None:
        if self.pause.isChecked():
            return
        stages = {
            "reading": self.tr("Reading {done} of %Ln file(s)", "", step.total),
            "embedding": self.tr("Indexing {done} of %Ln passage(s)", "", step.total),
            "scanning": self.tr("Scanning {done} of %Ln page(s)", "", step.total),
            "reindexing": self.tr("Re-indexing {done} of %Ln document(s)", "", step.total),
        }
        if step.stage == "idle":
            self.indexing.hide()
        elif step.total:
            text = plural(stages[step.stage], step.total).format(done=number_name(step.done))
            self.indexing.show_step(text, step.done, step.total, step.seconds_left)

    def _toggle_pause(self) -> None:
        if self.pause.isChecked():
            self._library.change(lambda engine: engine.background.pause())
            set_icon(self.indexing.halt, "play", self.tr("Resume indexing"))
            self.indexing.show_step(
                self.tr("Indexing is paused"), self.indexing.bar.value(), self.indexing.bar.maximum()
            )
        else:
            self._library.change(lambda engine: engine.background.resume())
            set_icon(self.indexing.halt, "pause", self.tr("Pause indexing"))
            self.indexing.hide()  # until there is a step to show

    def _show_model(self, state: str, state_of_search: str) -> None:
        """Without an answer model, what loads is the search models, which a first run has to download."""
        from minirag_core import endpoint_for

        if settings := self._library.settings:
            name, (where, mark) = endpoint_for(settings, "query").label, privacy(settings, self._library)
            name = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, 30 * GRID)
            model = joined(name, state) if name else state_of_search or self.tr("No answer model")
            self.model.setText(plain_caption(joined(model, where)))
            self.model.setIcon(mark)
            self.model.setToolTip(plain_tooltip(self.tr("Choose the model that writes the answers")))
            self.model.show()
