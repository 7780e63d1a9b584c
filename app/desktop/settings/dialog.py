"""The settings of one library, in pages. Nothing is saved until all of it can be."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QScrollArea,
    QStackedWidget,
    QWidget,
)

from app.desktop.errand import Errand
from app.desktop.icons import ICON_SIZE, icon
from app.desktop.open_library import OpenLibrary
from app.desktop.settings.appearance import AppearanceForm
from app.desktop.settings.captions import with_labels
from app.desktop.settings.checks import wrong_files
from app.desktop.settings.cost import Cost
from app.desktop.settings.download_list import DownloadList
from app.desktop.settings.downloads import Downloads
from app.desktop.settings.draft import Draft
from app.desktop.settings.endpoint_form import EndpointForm
from app.desktop.settings.fields import Field, Form, Row, field, heading
from app.desktop.settings.key_row import KeyRow
from app.desktop.settings.preview import CHUNKING, Preview
from app.desktop.settings.roles import RoleForm
from app.desktop.status_bar import privacy
from app.desktop.theme import GRID
from app.desktop.widgets import ElidedLabel, Label, Message, button, column, resize_within_screen, row
from minirag_core import Settings


class SettingsDialog(QDialog):
    def __init__(self, library: OpenLibrary, downloads: Downloads, settings: Settings, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Settings"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._library = library
        self._saving = Errand(library, self)
        self.draft = draft = Draft(settings, self)
        self.contents = QListWidget(self)
        self.contents.setIconSize(ICON_SIZE)
        self.contents.setAccessibleName(self.tr("Pages"))
        self.pages = QStackedWidget(self)
        self.models = {use: EndpointForm(draft, use, library, downloads) for use in ("llm", "embedding", "rerank")}
        self.roles = {role: RoleForm(draft, role, library, downloads) for role in ("query", "extract", "keyword")}
        self.downloads = DownloadList(draft, downloads)
        self.preview, self.cost = Preview(draft, library), Cost(draft, library)
        self.appearance = AppearanceForm()
        self.error = Message("error")
        self.privacy, self._privacy_mark = ElidedLabel(role="muted"), Label()
        self.save_button = button(self.tr("Save"), self._check, "primary")
        self.cancel_button = button(self.tr("Cancel"), self.reject)
        self._add_pages()
        self._lay_out()
        draft.changed.connect(self._follow)
        library.settings_changed.connect(draft.rebase)
        library.closing.connect(self.close)
        self.rejected.connect(self.appearance.undo)
        self.finished.connect(self._drop_work)
        draft.changed.emit()

    def reveal(self, widget: QWidget) -> None:
        for place in range(self.pages.count()):
            if isinstance(page := self.pages.widget(place), QScrollArea) and page.isAncestorOf(widget):
                self.contents.setCurrentRow(place)
                page.ensureWidgetVisible(widget)

    def _add_pages(self) -> None:
        def fields(*names: str) -> list[Field]:
            return [field(self.draft, name) for name in names]

        get_one = button(self.tr("Download a model…"), lambda: self.reveal(self.downloads), "link")
        first = heading(self.tr("Default model"), self.tr("Writes the answers, and can enrich the graph."))
        self.models["llm"].test.line.insertWidget(1, get_one)
        self.setTabOrder(self.models["llm"].test_button, get_one)
        limits = fields("prompt_evidence_tokens", "answer_tokens", "llm_context_tokens")
        self._add_page("cpu", self.tr("Model"), first, self.models["llm"], heading(self.tr("Answers")), *limits)
        first = heading(self.tr("Downloads"), self.tr("Open models from huggingface.co that run on this computer."))
        self._add_page("download", self.tr("Downloads"), first, self.downloads)
        self._add_page("sparkles", self.tr("Roles"), *self.roles.values())
        first = heading(self.tr("Passages"), self.tr("Documents are cut into passages, to be found and cited."))
        self._add_page("file-text", self.tr("Passages"), first, *fields(*CHUNKING), self.preview)
        first = heading(self.tr("Embedder"), self.tr("Finds passages by their meaning, whatever words they use."))
        then = heading(self.tr("Reranker"), self.tr("Reads the best passages closely, and tells if none answers."))
        parts = (first, self.models["embedding"], then, *fields("enable_rerank"), self.models["rerank"])
        self._add_page("waypoints", self.tr("Search models"), *parts)
        first = heading(self.tr("Retrieval"), self.tr("How much is looked up for each question."))
        amounts = fields("top_k", "chunk_top_k", "cosine_threshold", "context_tokens", "max_total_tokens")
        self._add_page("search", self.tr("Retrieval"), first, *amounts)
        first = heading(self.tr("Appearance"), self.tr("For every library."))
        self._add_page("settings", self.tr("Appearance"), first, self.appearance)

    def _add_page(self, picture: str, title: str, *parts: QWidget) -> None:
        page, form = QScrollArea(widgetResizable=True), Form()
        page.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.pages.addWidget(page)
        form.setProperty("role", "page")
        form.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        page.setWidget(form)
        form.add(*parts)
        form.rows.setContentsMargins(3 * GRID, GRID, 3 * GRID, 2 * GRID)
        if parts[-1] is self.preview:
            form.rows.setStretchFactor(self.preview, 1)
        else:
            form.rows.addStretch()
        QListWidgetItem(icon(picture), title, self.contents)

    def _lay_out(self) -> None:
        self.contents.setFixedWidth(self.contents.sizeHintForColumn(0) + 5 * GRID)
        self.contents.currentRowChanged.connect(self.pages.setCurrentIndex)
        self.contents.setCurrentRow(0)
        buttons, footer = QDialogButtonBox(), QWidget()
        footer.setObjectName("footer")
        buttons.addButton(self.save_button, QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.addButton(self.cancel_button, QDialogButtonBox.ButtonRole.RejectRole)
        self._privacy_mark.setFixedSize(ICON_SIZE)
        bottom, last = column(footer, margin=GRID + GRID // 2), row(self._privacy_mark, self.privacy, buttons)
        last.setStretch(1, 1)
        bottom.addWidget(self.cost)
        bottom.addWidget(self.error)
        bottom.addLayout(last)
        layout, top = column(self, spacing=0), row(self.contents, self.pages)
        top.setSpacing(0)
        layout.addLayout(top, 1)
        layout.addWidget(footer)
        for each in self.findChildren(QPushButton):
            each.setAutoDefault(False)
        self.save_button.setDefault(True)
        resize_within_screen(self, 104 * GRID, 78 * GRID)

    def _follow(self) -> None:
        words, mark = privacy(self.draft.settings, self._library)
        self.privacy.setText(words)
        self._privacy_mark.setPixmap(mark.pixmap(ICON_SIZE, self.devicePixelRatio(), QIcon.Mode.Normal))
        self._saving.drop()
        self._fail("")

    def _check(self) -> None:
        self.draft.insist()
        if not self._show_first_problem():
            settings, saved = self.draft.settings, self.draft.saved
            self.save_button.setEnabled(False)
            self._saving.run(lambda *_: wrong_files(settings, saved), self._save_keys, self._fail)

    def _save_keys(self, wrong: dict[str, str]) -> None:
        """Before the settings, since saving those makes the first call to the server."""
        if wrong:
            self.draft.refuse(wrong)
            self._show_first_problem()
        else:
            self._saving.run(lambda *_: self.draft.keys.save(), self._save, self._fail)

    def _save(self, hosts_without_keyring: list[str]) -> None:
        if hosts := ", ".join(hosts_without_keyring):
            said = self.tr("No keyring took the key for {hosts}, so it is kept only until you quit.")
            self._library.failed.emit(said.format(hosts=hosts))
        self._library.settings_changed.connect(self.accept)
        self._library.settings_refused.connect(self._refuse)
        self._library.change_settings(self.draft.changes)

    def _refuse(self, cause: str) -> None:
        self._library.settings_changed.disconnect(self.accept)
        self._library.settings_refused.disconnect(self._refuse)
        self._fail(cause)

    def _show_first_problem(self) -> bool:
        def is_wrong(each: Row) -> bool:
            if isinstance(each, Field):
                return each.name in self.draft.problems and not each.isHidden()
            return isinstance(each, KeyRow) and bool(each.error.text())

        if first := next(filter(is_wrong, self.findChildren(Row)), None):
            self.reveal(first)
            first.control.setFocus()
        return first is not None

    def _fail(self, cause: str) -> None:
        self.error.say(with_labels(cause))
        self.save_button.setEnabled(True)

    def _drop_work(self) -> None:
        for timer in self.findChildren(QTimer):
            timer.stop()
        for errand in self.findChildren(Errand):
            errand.drop()
