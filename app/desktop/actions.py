"""Actions and the menus made of them."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu


def action(
    owner: QObject, text: str, perform: Callable[[], object], keys: QKeySequence.StandardKey | str = ""
) -> QAction:
    made = QAction(text, owner)
    made.setShortcut(QKeySequence(keys))
    made.triggered.connect(lambda: perform())
    return made


def fill_menu(menu: QMenu, actions: Iterable[QAction | None]) -> QMenu:
    """None is a separator."""
    for each in actions:
        if each:
            menu.addAction(each)
        else:
            menu.addSeparator()
    return menu


def add_choices(
    menu: QMenu, texts: Mapping[str, str], chosen: Callable[[], str], choose: Callable[[str], object]
) -> None:
    """One action a value, of which the `chosen` one is marked whenever the menu opens."""
    group = QActionGroup(menu)
    actions = {value: action(group, text, partial(choose, value)) for value, text in texts.items()}
    for each in actions.values():
        each.setCheckable(True)
    menu.addActions(group.actions())
    menu.aboutToShow.connect(lambda: actions[chosen()].setChecked(True))
