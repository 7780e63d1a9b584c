"""What can be done to the selected documents and folders."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QFileDialog

from app.desktop.actions import action
from app.desktop.language import plural
from app.desktop.library.erase_dialog import EraseDialog
from app.desktop.library.model import DocumentModel, ids_of
from app.desktop.library.reveal import show_in_folder
from app.desktop.library.states import row_name
from app.desktop.library.tree import TEXTS, File, Folder, Row
from app.desktop.library.view import DocumentList
from app.desktop.open_library import OpenLibrary
from app.desktop.widgets import confirm

if TYPE_CHECKING:
    from minirag_core import MiniRAG, Orphans


class Commands(QObject):
    opened = Signal(object)  # Document

    def __init__(self, library: OpenLibrary, model: DocumentModel, view: DocumentList) -> None:
        super().__init__(view)
        self._library, self._model, self._view = library, model, view
        self.open = action(self, self.tr("&Open"), lambda: self.open_file(view.selected()[0]))
        self.reveal = action(self, self.tr("Show in &Folder"), self._reveal)
        self.tick = action(self, self.tr("&Tick or Untick"), lambda: model.toggle(view.selected()))
        self.reindex = action(self, self.tr("Re-&index"), lambda: self.retry(view.selected()))
        self.watch = action(self, self.tr("&Watch for Changes"), self._toggle_watching)
        self.watch.setCheckable(True)
        self.relocate = action(self, self.tr("&Locate Moved Folder…"), lambda: self.locate(view.selected()[0]))
        self.remove = action(self, self.tr("&Remove from Library…"), lambda: self.ask_to_remove(view.selected()))
        self.remove.setShortcuts([QKeySequence(QKeySequence.StandardKey.Delete), QKeySequence("Ctrl+Backspace")])
        self.remove.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.erase = action(self, self.tr("Er&ase Traces of Removed Documents…"), self._ask_to_erase)
        self.menu: list[QAction | None] = [
            *(self.open, self.reveal, self.tick, None),
            *(self.reindex, self.watch, self.relocate, None),
            self.remove,
        ]
        view.addAction(self.remove)

    def update(self, rows: list[Row]) -> None:
        row = rows[0] if len(rows) == 1 else None
        folder = row if isinstance(row, Folder) and row.path != TEXTS else None
        self.open.setEnabled(isinstance(row, File) and row.document.passages > 0)
        self.reveal.setEnabled(folder is not None or (isinstance(row, File) and row.document.is_file))
        self.watch.setChecked(bool(folder and folder.watched))
        for each in (self.watch, self.relocate):
            each.setEnabled(folder is not None)
        for each in (self.tick, self.reindex, self.remove):
            each.setEnabled(bool(rows))

    def open_file(self, row: Row) -> None:
        if isinstance(row, File) and row.document.passages:
            self.opened.emit(row.document)

    def retry(self, rows: list[Row], password: str | None = None) -> None:
        ids = sorted(ids_of(rows))
        self._library.change(lambda engine: engine.background.retry(ids, password))

    def locate(self, row: Row) -> None:
        title = self.tr("Where is “{name}” now?").format(name=row.name)
        if isinstance(row, Folder) and (new := QFileDialog.getExistingDirectory(self._view, title)):
            self._library.change(lambda engine: engine.folders.relocate(row.path, new))

    def ask_to_remove(self, rows: list[Row]) -> None:
        ids = sorted(ids_of(rows))
        self._library.run(
            lambda engine, _: engine.find_orphans(ids),
            lambda orphans: self._confirm_removal(rows, ids, orphans),
            self._library.failed.emit,
        )

    def _confirm_removal(self, rows: list[Row], ids: list[int], orphans: Orphans) -> None:
        watched = [row.path for row in rows if isinstance(row, Folder) and row.watched]
        if len(rows) > 1:
            question = plural(self.tr("Remove %Ln document(s) from the library?", "", len(ids)), len(ids))
        elif isinstance(rows[0], Folder):
            question = plural(self.tr("Remove “{name}” and its %Ln document(s)?", "", len(ids)), len(ids))
        else:
            question = self.tr("Remove “{name}” from the library?")
        files = self._model.tree.files
        if all(files[each].document.is_file for each in ids if each in files):
            detail = self.tr("Nothing is deleted from your disk.")
        else:
            detail = self.tr("Pasted text is kept only here, and will be lost. No file is deleted from your disk.")
        question = question.format(name=row_name(rows[0]))

        def remove(erase_chats: bool = False, erase_edits: bool = False) -> None:
            self._library.change(lambda engine: _remove(engine, ids, watched, erase_chats, erase_edits))

        if orphans.chats or orphans.edits:
            detail += " " + self.tr("Quotes and names stay in your chats and graph edits unless you erase them.")
            EraseDialog(self._view, question, detail, self.tr("Remove"), orphans, remove).open()
        else:
            confirm(self._view, question, detail, self.tr("Remove"), remove)

    def _ask_to_erase(self) -> None:
        self._library.change(lambda engine: engine.find_orphans(), self._confirm_erasure)

    def _confirm_erasure(self, orphans: Orphans) -> None:
        def erase(chats: bool, edits: bool) -> None:
            self._library.change(lambda engine: engine.erase_orphans(chats, edits), self._report_erasure)

        if orphans.chats or orphans.edits:
            question = self.tr("Erase the traces of removed documents?")
            detail = self.tr("Their quotes and names are still in your chats and graph edits. This cannot be undone.")
            dialog = EraseDialog(self._view, question, detail, self.tr("Erase"), orphans, erase)
            dialog.require_selection()
            dialog.open()
        else:
            self._library.noted.emit(self.tr("No saved chat or graph edit is about a removed document."))

    def _report_erasure(self, erased: Orphans) -> None:
        chats = plural(self.tr("%Ln saved chat(s)", "", len(erased.chats)), len(erased.chats))
        edits = plural(self.tr("%Ln graph edit(s)", "", len(erased.edits)), len(erased.edits))
        self._library.noted.emit(self.tr("Erased {chats} and {edits}.").format(chats=chats, edits=edits))

    def _reveal(self) -> None:
        row = self._view.selected()[0]
        path = Path(row.document.path if isinstance(row, File) else row.path)
        self._library.tasks.start(
            lambda _: path.exists(), lambda found: self._show(path, found), self._library.failed.emit
        )

    def _show(self, path: Path, found: bool) -> None:
        if not found:
            self._library.failed.emit(self.tr("“{name}” has been moved or deleted.").format(name=path.name))
        elif not show_in_folder(path):
            self._library.failed.emit(self.tr("No file manager could be opened for {path}").format(path=path))

    def _toggle_watching(self) -> None:
        folder, is_wanted = self._view.selected()[0], self.watch.isChecked()
        if isinstance(folder, Folder):
            self._library.change(
                lambda engine: (engine.folders.watch if is_wanted else engine.folders.unwatch)(folder.path)
            )


def _remove(engine: MiniRAG, ids: list[int], watched: list[str], erase_chats: bool, erase_edits: bool) -> None:
    for folder in watched:
        engine.folders.unwatch(folder)
    engine.remove(ids, erase_chats, erase_edits)
