"""The Library menu: switch, create, rename, back up, restore and delete."""

from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QFileDialog, QMenu

from app.desktop.actions import action, fill_menu
from app.desktop.library import sample
from app.desktop.library.connect_dialog import ConnectDialog
from app.desktop.library.name_dialog import NameDialog
from app.desktop.remembered import recall, remember
from app.desktop.widgets import confirm, plain_caption
from minirag_core import (
    create_library,
    default_library,
    delete_library,
    library_path,
    list_libraries,
    rename_library,
)

if TYPE_CHECKING:
    from app.desktop.window import MainWindow


def last_used() -> Path:
    remembered = recall("library/last", "")
    return Path(remembered) if remembered and Path(remembered).is_dir() else default_library()


class Libraries(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window
        self._choices = QActionGroup(self)
        self.rename = action(self, self.tr("&Rename…"), self._ask_new_name)
        self.back_up = action(self, self.tr("&Back Up…"), self._back_up)
        self.delete = action(self, self.tr("&Delete…"), self._ask_to_delete)
        new = action(self, self.tr("&New Library…"), self._ask_to_create, "Ctrl+Shift+N")
        restore = action(self, self.tr("Res&tore a Backup…"), self._ask_to_restore)
        try_sample = action(self, self.tr("Open the &Sample"), self.open_sample)
        self.connect_to = action(self, self.tr("&Connect to a Shared Library…"), self._ask_to_connect)
        actions: list[QAction | None] = [
            None,
            new,
            restore,
            self.connect_to,
            try_sample,
            None,
            self.rename,
            self.back_up,
            self.delete,
        ]
        self.menu = fill_menu(QMenu(self.tr("&Library"), window), actions)
        self._end_of_choices = self.menu.actions()[0]
        self.menu.aboutToShow.connect(self._list)

    def name_of(self, folder: Path) -> str:
        return self.tr("My library") if folder == default_library() else folder.name

    def switch(self, folder: Path) -> None:
        before = self._window.library.settings
        remember("library/last", str(folder))
        self._window.open(folder)
        if before:
            self._window.library.inherit(before)

    def open_default(self) -> None:
        self._choose(default_library())

    def open_sample(self) -> None:
        made = next((each for each in list_libraries() if each.name == sample.NAME), None)
        self._choose(made.path if made else library_path(sample.NAME))
        self._window.library.change(lambda engine: engine.folders.watch(sample.unpack()))

    def _choose(self, folder: Path) -> None:
        if folder != self._window.library.folder:
            self.switch(folder)

    def _list(self) -> None:
        library = self._window.library
        for old in self._choices.actions():
            self._choices.removeAction(old)
            self.menu.removeAction(old)
            old.deleteLater()
        named = [each.path for each in list_libraries() if not each.is_default]
        for folder in dict.fromkeys([default_library(), *named, library.folder]):
            choice = action(self._choices, plain_caption(self.name_of(folder)), partial(self._choose, folder))
            choice.setCheckable(True)
            choice.setChecked(folder == library.folder)
            self.menu.insertAction(self._end_of_choices, choice)
        self.rename.setEnabled(library.folder in named)
        self.delete.setEnabled(library.folder in named)
        self.back_up.setEnabled(library.settings is not None)

    def _ask_to_create(self) -> None:
        detail = self.tr("A library has its own documents, graph and chats. It starts with this one's settings.")
        NameDialog(
            self._window, self.tr("Create"), detail, "", lambda name: self.switch(create_library(name).path)
        ).open()

    def _ask_to_connect(self) -> None:
        dialog = ConnectDialog(self._window, self._window.tasks)
        dialog.connected.connect(self._connected)
        dialog.open()

    def _connected(self, folder: Path, has_saved_password: bool) -> None:
        self.switch(folder)
        if not has_saved_password:
            self._window.show_problem(self.tr("There is no keyring, so the password is kept only until you quit."))

    def _ask_new_name(self) -> None:
        old = self.name_of(self._window.library.folder)

        def rename(name: str) -> None:
            if name.casefold() != old.casefold():
                library_path(name)  # refuses it while the dialog is still there
            if name != old:
                activity = self.tr("Renaming “{name}”").format(name=old)
                self._once_released(activity, lambda: rename_library(old, name).path)

        NameDialog(self._window, self.tr("Rename"), self.tr("Give this library a new name."), old, rename).open()

    def _ask_to_delete(self) -> None:
        name = self.name_of(self._window.library.folder)

        def delete() -> Path:
            delete_library(name)
            return default_library()

        question = self.tr("Delete the library “{name}”?").format(name=name)
        detail = self.tr("Its chats, pasted texts and graph edits are lost for good. Your files are left alone.")
        if self._window.library.hosts:
            detail = self.tr("Only this computer's connection to it is deleted. The library stays on its server.")
        activity = self.tr("Deleting “{name}”").format(name=name)
        confirm(self._window, question, detail, self.tr("Delete"), lambda: self._once_released(activity, delete))

    def _back_up(self) -> None:
        library = self._window.library
        suggested = Path.home() / f"{self.name_of(library.folder)} {date.today()}.minirag"
        file, _ = QFileDialog.getSaveFileName(self._window, self.tr("Back up"), str(suggested), self._backups())
        if file:
            library.noted.emit(self.tr("Backing up…"))
            library.write_file(
                Path(file),
                lambda engine, _: engine.upkeep.backup(file),
                lambda written: library.noted.emit(self.tr("Backed up to {name}").format(name=written.name)),
                library.failed.emit,
            )

    def _ask_to_restore(self) -> None:
        window = self._window
        file, _ = QFileDialog.getOpenFileName(window, self.tr("Restore a backup"), str(Path.home()), self._backups())

        def restore(name: str) -> None:
            place = library_path(name)
            window.library.noted.emit(self.tr("Restoring…"))
            activity = self.tr("Restoring “{name}”").format(name=name)
            window.writes.start(activity, lambda _: _restore(file, place), self.switch, window.show_problem)

        if file:
            detail = self.tr("The backup becomes a new library, and replaces nothing.")
            NameDialog(window, self.tr("Restore"), detail, Path(file).stem, restore).open()

    def _backups(self) -> str:
        return f"{self.tr('Library backups')} (*.minirag);;{self.tr('All files')} (*)"

    def _once_released(self, activity: str, work: Callable[[], Path]) -> None:
        """Close the library, do `work`, and open the folder that it returns."""
        window, folder = self._window, self._window.library.folder

        def failed(cause: str) -> None:
            window.open(folder)
            window.show_problem(cause)

        window.writes.start(activity, lambda _: work(), self.switch, failed, after=window.release())


def _restore(file: str, place: Path) -> Path:
    from minirag_core import restore_library  # slow to import

    return restore_library(file, place)
