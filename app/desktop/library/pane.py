"""The Library pane: the library's name, a filter, the tree, and what needs attention."""

from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QLineEdit, QMenu, QPushButton, QWidget

from app.desktop.actions import add_choices, fill_menu
from app.desktop.language import plural
from app.desktop.library.adding import Adding
from app.desktop.library.commands import Commands
from app.desktop.library.model import DocumentModel
from app.desktop.library.states import is_missing
from app.desktop.library.trouble import TroubleCard
from app.desktop.library.view import DocumentList
from app.desktop.open_library import OpenLibrary
from app.desktop.theme import GRID
from app.desktop.widgets import (
    Banner,
    EmptyState,
    button,
    column,
    icon_button,
    plain_tooltip,
    row,
)

MOST_SKIPPED_NAMES = 12


class LibraryPane(QWidget):
    def __init__(self, library: OpenLibrary, switcher: QPushButton, widen: QPushButton) -> None:
        super().__init__()
        self.setAccessibleName(self.tr("Library"))
        self.model = DocumentModel(self)
        self.list = DocumentList(self.model)
        self.adding = Adding(library, self)
        self.commands = Commands(library, self.model, self.list)
        self.card = TroubleCard(self.commands)
        self.filter = QLineEdit(placeholderText=self.tr("Filter"), clearButtonEnabled=True)
        self.filter.setAccessibleName(self.tr("Filter documents by name or folder"))
        self.empty = EmptyState("", "")
        self.report = Banner("card")
        self.shortcut_button = button("", self._follow_shortcut, "link")
        self.retry_button = button(self.tr("Retry all"), lambda: self.commands.retry(self.model.rows), "link")
        self.add_button = icon_button("plus", self.tr("Add documents"), fill_menu(QMenu(self), self.adding.menu))
        self.view_button = icon_button("list-filter", self.tr("Sort and show"), self._view_menu())
        self.context_menu = fill_menu(QMenu(self), self.commands.menu)
        self._lay_out(switcher, widen)
        self._connect(library)
        self._show_selection()

    def focus(self) -> None:
        (self.list if self.list.isVisible() else self.add_button).setFocus()

    def start_find(self) -> None:
        self.filter.setFocus()
        self.filter.selectAll()

    def _view_menu(self) -> QMenu:
        menu = QMenu(self)
        orders = {
            "name": self.tr("By &Name"),
            "date": self.tr("By &Date"),
            "added": self.tr("By Last &Added"),
            "type": self.tr("By &Type"),
            "state": self.tr("By &State"),
        }
        kinds = {
            "all": self.tr("A&ll Documents"),
            "troubled": self.tr("Only &Problems"),
            "unfinished": self.tr("Only &Unfinished"),
            "ticked": self.tr("Only Tic&ked"),
        }
        add_choices(menu, orders, lambda: self.model.order, self.model.sort_by)
        menu.addSeparator()
        add_choices(menu, kinds, lambda: self.model.only, self.model.show_only)
        return menu

    def _lay_out(self, switcher: QPushButton, widen: QPushButton) -> None:
        header, self._tools, footer = QWidget(), QWidget(), QWidget()
        header.setFixedHeight(6 * GRID)
        header.setLayout(names := row(switcher, None, self.add_button, widen))
        names.setContentsMargins(2 * GRID, 0, GRID, 0)
        names.setSpacing(0)
        self._tools.setLayout(tools := row(self.filter, self.view_button))
        tools.setContentsMargins(2 * GRID, 0, GRID, GRID)
        tools.setSpacing(GRID // 2)
        notes = column(footer, margin=GRID)
        notes.addWidget(self.card)
        notes.addWidget(self.report)
        notes.addLayout(row(self.shortcut_button, None, self.retry_button))
        layout = column(self, spacing=0)
        for widget in (header, self._tools, self.list, self.empty, footer):
            layout.addWidget(widget, int(widget in (self.list, self.empty)))
        for widget in (self._tools, self.list, self.shortcut_button, self.retry_button):
            widget.hide()
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)

    def _connect(self, library: OpenLibrary) -> None:
        library.listed.connect(self.model.take)
        library.progressed.connect(self.model.advance)
        library.folders_listed.connect(self.model.watch)
        library.noted.connect(self._report)
        library.failed.connect(self.report.hide)
        self.model.updated.connect(self._show_state)
        self.filter.textChanged.connect(self.model.filter)
        self.filter.returnPressed.connect(self.focus)
        self.list.selectionModel().selectionChanged.connect(self._show_selection)
        self.list.customContextMenuRequested.connect(self._offer_commands)
        self.list.chosen.connect(self.commands.open_file)
        self.list.paste_wanted.connect(self.adding.paste)
        self.adding.started.connect(lambda: self._report(self.tr("Looking for documents…")))
        self.adding.queued.connect(self._report_skipped)

    def _show_state(self) -> None:
        has_rows, troubled = bool(self.model.rows), self.model.tree.root.counts["troubled"]
        if self.model.is_filtered:
            self.empty.say(self.tr("No match"), self.tr("No document fits the filter."))
        else:
            self.empty.say(self.tr("No documents yet"), self.tr("Drop files or folders here."))
        self._tools.setVisible(has_rows or self.model.is_filtered)
        self.list.setVisible(has_rows)
        self.empty.setVisible(not has_rows)
        problems = plural(self.tr("Show %Ln problem(s)", "", troubled), troubled)
        self.shortcut_button.setText(problems if self.model.only == "all" else self.tr("Show all documents"))
        self.shortcut_button.setVisible(troubled > 0 or self.model.only != "all")
        self.retry_button.setVisible(self.model.only == "troubled" and has_rows)
        self._show_selection()

    def _show_selection(self) -> None:
        selected = self.list.selected()
        self.commands.update(selected)
        missing = next(filter(is_missing, self.model.tree.watched()), None)
        self.card.explain(selected[0] if len(selected) == 1 else missing)

    def _follow_shortcut(self) -> None:
        self.model.show_only("troubled" if self.model.only == "all" else "all")
        if self.model.only == "troubled" and self.model.rows:
            self.list.go_to(self.model.rows[0])

    def _offer_commands(self, point: QPoint) -> None:
        if self.list.selected():
            self.context_menu.popup(self.list.viewport().mapToGlobal(point))

    def _report(self, text: str, tooltip: str = "") -> None:
        self.report.say(text)
        self.report.setToolTip(plain_tooltip(tooltip))

    def _report_skipped(self, paths: list[str]) -> None:
        text = plural(self.tr("Skipped %Ln unsupported file(s).", "", len(paths)), len(paths))
        names = [Path(path).name for path in paths[:MOST_SKIPPED_NAMES]] + ["…"] * (len(paths) > MOST_SKIPPED_NAMES)
        self._report(text if paths else "", "\n".join(names))
