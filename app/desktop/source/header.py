"""Names the open document and the cited place, and says why if something else than expected is shown."""

from pathlib import Path

from PySide6.QtCore import QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QLineEdit, QWidget

from app.desktop.source.opening import Opened, Trouble
from app.desktop.theme import GRID
from app.desktop.widgets import ElidedLabel, Message, button, column, icon_button, plain_tooltip, row
from app.desktop.wording import document_name, joined


class Header(QWidget):
    switch_asked = Signal()
    passage_asked = Signal()
    document_asked = Signal()
    password_given = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._file = Path()
        self.name, self.place = ElidedLabel(role="heading"), ElidedLabel(role="muted")
        self.notice = Message("notice")
        self.switch_button = button("", self.switch_asked.emit, "link")
        self.passage_button = button(self.tr("Back to passage"), self.passage_asked.emit, "link")
        self.document_button = button(self.tr("Show the document as it is now"), self.document_asked.emit, "link")
        self.open_button = icon_button("external-link", self.tr("Open the file in its usual program"), self._open_file)
        self.password = QLineEdit(placeholderText=self.tr("Password"), echoMode=QLineEdit.EchoMode.Password)
        self.password.setAccessibleName(self.tr("The PDF's password"))
        self.password.returnPressed.connect(lambda: self.password_given.emit(self.password.text()))
        layout = column(self, spacing=GRID // 4)
        layout.setContentsMargins(2 * GRID, GRID, GRID, GRID // 2)
        layout.addLayout(row(self.name, self.switch_button, self.open_button))
        layout.addLayout(row(self.place, self.passage_button))
        layout.addWidget(self.notice)
        layout.addWidget(self.password)
        layout.addLayout(row(self.document_button, None))

    def describe(self, opened: Opened) -> None:
        self._file = Path(opened.path)
        is_file = self._file.is_absolute()
        block = opened.outline.block_at(opened.cited[0]) if opened.cited else None
        self.name.setText(document_name(opened.path))
        self.place.setText(joined(self._page_name(opened), block.heading if block else "") or self._folder())
        self.name.setToolTip(plain_tooltip(opened.path))
        self.open_button.setVisible(is_file)
        self.passage_button.setVisible(opened.cited is not None and not opened.is_only_quote)
        self.document_button.setVisible(opened.trouble is Trouble.QUOTE_GONE)
        self.password.clear()
        self.password.setVisible(opened.trouble is Trouble.LOCKED)
        self.notice.say(self._explanation(opened))

    def offer_switch(self, has_pages: bool, shows_pages: bool) -> None:
        self.switch_button.setText(self.tr("Show text") if shows_pages else self.tr("Show page"))
        self.switch_button.setVisible(has_pages)

    def _page_name(self, opened: Opened) -> str:
        page = (opened.outline.page_at(opened.cited[0]) if opened.cited else None) or opened.span.page
        wording = self.tr("Slide {number}") if self._file.suffix.lower() == ".pptx" else self.tr("Page {number}")
        return wording.format(number=opened.outline.labels.get(page, page)) if page else ""

    def _folder(self) -> str:
        return self._file.parent.name if self._file.is_absolute() else ""

    def _explanation(self, opened: Opened) -> str:
        if opened.trouble is Trouble.NONE:
            return ""
        if opened.trouble is Trouble.QUOTE_MOVED:
            return self.tr("This document has changed since it was cited. The passage is still in it.")
        cause = {
            Trouble.REMOVED: self.tr("This document is no longer in the library."),
            Trouble.NO_TEXT: self.tr("This document could not be read: {cause}.")
            if opened.cause
            else self.tr("This document has not been read yet."),
            Trouble.QUOTE_GONE: self.tr("This document has changed, and no longer holds the passage."),
            Trouble.FILE_MISSING: self.tr("The file has been moved or deleted."),
            Trouble.FILE_CHANGED: self.tr("The file has changed since it was read."),
            Trouble.LOCKED: self.tr("The pages cannot be shown: {cause}."),
            Trouble.UNREADABLE: self.tr("The pages cannot be shown: {cause}."),
        }[opened.trouble].format(cause=opened.cause.rstrip("."))
        if not opened.is_only_quote:
            return f"{cause} {self.tr('Below is the text that the library holds.')}"
        return f"{cause} {self.tr('Below is the text that was cited.')}" if opened.span.quote else cause

    def _open_file(self) -> None:
        if not self._file.is_file():
            self.notice.say(self.tr("The file has been moved or deleted."))
        elif not QDesktopServices.openUrl(QUrl.fromLocalFile(self._file)):
            self.notice.say(self.tr("No program on this computer opens this kind of file."))
