"""The menu bar. Panes bring their own actions; those of the whole window are made here."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QUrl
from PySide6.QtGui import QAction, QDesktopServices, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from app.desktop.about import About
from app.desktop.actions import action, add_choices, fill_menu
from app.desktop.language import translate
from app.desktop.problems import log_file
from app.desktop.theme import appearance, set_appearance
from app.desktop.workspace import Workspace

if TYPE_CHECKING:
    from app.desktop.window import MainWindow

Key, Role = QKeySequence.StandardKey, QAction.MenuRole


def add_menus(window: MainWindow) -> None:
    bar, panes = QMenuBar(), window.panes
    window.setMenuBar(bar)
    settings = action(bar, translate("Menus", "&Settings…"), panes.open_settings, "Ctrl+,")
    settings.setMenuRole(Role.PreferencesRole)
    leave = action(bar, translate("Menus", "&Quit"), window.close, "Ctrl+Q")
    leave.setMenuRole(Role.QuitRole)
    file = [
        *panes.documents.adding.menu,
        None,
        *panes.search.menu_actions,
        None,
        window.serving.switch,
        window.serving.copy_key,
        settings,
        None,
        leave,
    ]
    fill_menu(bar.addMenu(translate("Menus", "&File")), file)
    bar.addMenu(window.libraries.menu)

    enrich = action(bar, translate("Menus", "&Enrich the Graph…"), window.library.enrich)
    documents = [*panes.documents.commands.menu, panes.documents.commands.erase, None, window.status.pause, enrich]
    fill_menu(bar.addMenu(translate("Menus", "&Documents")), documents)
    fill_menu(bar.addMenu(translate("Menus", "&Chat")), panes.chat.menu_actions)
    bar.addMenu(panes.graph_menu)
    _fill_view(bar.addMenu(translate("Menus", "&View")), panes)

    about = action(bar, translate("Menus", "&About MiniRAG Desktop"), lambda: About(window.tasks, window).open())
    about.setMenuRole(Role.AboutRole)
    log = action(bar, translate("Menus", "Show the &Log"), lambda: _show_log(panes))
    fill_menu(bar.addMenu(translate("Menus", "&Help")), [log, about])


def _fill_view(menu: QMenu, panes: Workspace) -> None:
    columns = panes.columns
    actions = [
        action(menu, translate("Menus", "&Documents"), lambda: panes.go_to(panes.documents), "Ctrl+Shift+D"),
        action(menu, translate("Menus", "&Chat"), lambda: panes.go_to(panes.chat)),
        action(menu, translate("Menus", "&Search"), lambda: panes.go_to(panes.search), "Ctrl+Shift+F"),
        action(menu, translate("Menus", "&Graph"), lambda: panes.go_to(panes.graph), "Ctrl+1"),
        action(menu, translate("Menus", "S&ource"), lambda: panes.go_to(panes.source), "Ctrl+2"),
        action(menu, translate("Menus", "&Next Pane"), lambda: panes.go_to(columns.after_focused()), "F6"),
        None,
        action(menu, translate("Menus", "&Find in This Pane"), panes.start_find, Key.Find),
        action(menu, translate("Menus", "&Widen This Pane"), columns.toggle_wide, "Ctrl+Shift+M"),
        action(menu, translate("Menus", "&Reset the Layout"), columns.reset),
        None,
    ]
    looks = {
        "system": translate("Menus", "As the &System"),
        "light": translate("Menus", "&Light"),
        "dark": translate("Menus", "&Dark"),
    }
    add_choices(fill_menu(menu, actions).addMenu(translate("Menus", "&Appearance")), looks, appearance, set_appearance)


def _show_log(panes: Workspace) -> None:
    if not QDesktopServices.openUrl(QUrl.fromLocalFile(log_file())):
        panes.banner.say(translate("Menus", "The log is at {path}").format(path=log_file()))
