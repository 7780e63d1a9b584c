"""The download manager: each model of the catalogue, with what can be done with it now."""

from functools import partial

from PySide6.QtWidgets import QFrame, QProgressBar

from app.desktop.settings.downloads import Downloads, Offer, size_name
from app.desktop.settings.draft import Draft
from app.desktop.settings.fields import Form
from app.desktop.theme import GRID
from app.desktop.widgets import Label, Message, button, column, confirm, icon_button, row
from app.desktop.wording import joined, time_left
from minirag_core import ROLES, endpoint_for


class DownloadList(Form):
    def __init__(self, draft: Draft, downloads: Downloads) -> None:
        super().__init__()
        self.rows.setSpacing(GRID)
        self._draft, self._downloads = draft, downloads
        self.cards: list[DownloadCard] = []
        downloads.changed.connect(self._follow)
        draft.changed.connect(self._follow)

    def _follow(self) -> None:
        if not self.cards:
            self.cards = [DownloadCard(offer, self._draft, self._downloads) for offer in self._downloads.offers]
            self.add(*self.cards)
        for card in self.cards:
            card.follow()


class DownloadCard(QFrame):
    def __init__(self, offer: Offer, draft: Draft, downloads: Downloads) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._offer, self._draft, self._downloads = offer, draft, downloads
        model = offer.model
        self.button = button("", self._act)
        self.delete_button = icon_button("trash-2", self.tr("Delete {model}").format(model=model.title), self._delete)
        self.bar = QProgressBar(textVisible=False, maximum=1000)
        self.bar.setAccessibleName(model.title)
        self.state, self.error = Label(role="muted"), Message("error")
        title, mark = Label(model.title, "heading"), Label(self.tr("Recommended"), "badge")
        for each in (title, mark):
            each.setWordWrap(False)
        layout = column(self, margin=GRID + GRID // 2, spacing=GRID // 2)
        layout.addLayout(row(title, *([mark] if offer.is_recommended else []), None, self.delete_button, self.button))
        for widget in (Label(model.summary), self.bar, self.state, self.error):
            layout.addWidget(widget)

    def follow(self) -> None:
        offer, model = self._offer, self._offer.model
        is_chosen = offer.is_here and self._draft.settings.llm_model == str(model.path)
        is_begun = not offer.is_here and bool(offer.is_running or offer.done)
        memory = self.tr("needs about {size} of memory").format(size=size_name(model.memory))
        state = joined(
            size_name(model.size), memory, model.licence, "" if offer.fits else self.tr("too large for this computer")
        )
        if offer.is_here:
            verb = self.tr("Chosen") if is_chosen else self.tr("Use")
        elif offer.is_running:
            verb = self.tr("Pause")
            state = joined(offer.fetched, time_left(offer.seconds_left) if offer.seconds_left else "")
        elif is_begun:
            verb, state = self.tr("Resume"), joined(self.tr("Paused"), offer.fetched)
        else:
            verb = self.tr("Download")
        self.button.setText(verb)
        self.button.setAccessibleName(f"{verb}: {model.title}")
        self.button.setEnabled(not is_chosen)
        self.delete_button.setVisible(offer.is_here or is_begun)
        self.bar.setVisible(is_begun)
        self.bar.setValue(offer.thousandths)
        self.state.setText(state)
        if offer.problem != self.error.text():
            self.error.say(offer.problem)

    def _act(self) -> None:
        if self._offer.is_here:
            self._draft.enter(self._offer.model.settings)
        elif self._offer.is_running:
            self._downloads.pause(self._offer)
        else:
            self._downloads.start(self._offer)

    def _delete(self) -> None:
        offer = self._offer
        if not offer.is_here:
            detail = self.tr("The download is cancelled, and what it has fetched is deleted.")
        elif str(offer.model.path) in (endpoint_for(self._draft.saved, role).model for role in ROLES):
            detail = self.tr("This library uses it, and will need another model. You can download it again.")
        else:
            detail = self.tr("A library that uses it will need another model. You can download it again.")
        question = self.tr("Delete {model}?").format(model=offer.model.title)
        confirm(self, question, detail, self.tr("Delete"), partial(self._downloads.delete, offer))
