"""Paging, zooming, finding and the names in view."""

from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from app.desktop.theme import GRID
from app.desktop.widgets import Label, button, icon_button, plain_caption, row
from app.desktop.wording import number_name
from minirag_core import NameSpan

_MOST_NAMES = 25


class Toolbar(QWidget):
    page_chosen = Signal(int)
    zoom_stepped = Signal(int)  # 0 goes back to the usual size
    find_asked = Signal()
    name_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._page, self._count = 1, 0
        self._labels: Mapping[int, str] = {}
        self._names: Sequence[NameSpan] = ()
        self.previous = icon_button(
            "chevron-left", self.tr("Previous page"), lambda: self.page_chosen.emit(self._page - 1)
        )
        self.next = icon_button("chevron-right", self.tr("Next page"), lambda: self.page_chosen.emit(self._page + 1))
        self.page = QLineEdit(alignment=Qt.AlignmentFlag.AlignCenter)
        self.page.setAccessibleName(self.tr("Page"))
        self.page.setFixedWidth(self.fontMetrics().horizontalAdvance("0000") + 2 * GRID)
        self.page.returnPressed.connect(self._go_to_typed_page)
        self.total = Label(role="muted")
        self.total.setWordWrap(False)
        self.zoom_out = icon_button("minus", self.tr("Zoom out"), lambda: self.zoom_stepped.emit(-1))
        self.zoom = button("", lambda: self.zoom_stepped.emit(0), "link")
        self.zoom.setToolTip(self.tr("Reset the zoom"))
        self.zoom.setAccessibleName(self.zoom.toolTip())
        self.zoom_in = icon_button("plus", self.tr("Zoom in"), lambda: self.zoom_stepped.emit(1))
        self.names = icon_button("waypoints", self.tr("Show a name from here in the graph"), self._offer_names)
        self.names_menu = QMenu(self)
        self.find_button = icon_button("search", self.tr("Find in this document"), self.find_asked.emit)
        paging = self.previous, self.page, self.next, self.total
        layout = row(*paging, None, self.zoom_out, self.zoom, self.zoom_in, self.names, self.find_button)
        layout.setContentsMargins(GRID, 0, GRID, GRID)
        layout.setSpacing(GRID // 4)
        self.setLayout(layout)

    def show_state(self, page: int, count: int, labels: Mapping[int, str], zoom: float) -> None:
        is_other_page = (page, labels) != (self._page, self._labels)
        self._page, self._count, self._labels = page, count, labels
        for control in (self.previous, self.page, self.next, self.total):
            control.setVisible(count > 1)
        self.previous.setEnabled(page > 1)
        self.next.setEnabled(page < count)
        if is_other_page or not self.page.isModified():
            self.page.setText(labels.get(page, str(page)))
        total = self.tr("{page} of {count}") if page in labels else self.tr("of {count}")
        self.total.setText(total.format(page=number_name(page), count=number_name(count)))
        self.zoom.setText(f"{zoom:.0%}")

    def show_names(self, names: Sequence[NameSpan]) -> None:
        self._names = names
        self.names.setEnabled(bool(names))

    def _go_to_typed_page(self) -> None:
        """The printed label comes first, since that is what citations and the document's own index give."""
        typed = self.page.text().strip().casefold()
        labelled = (number for number, label in self._labels.items() if label.casefold() == typed)
        number = next(labelled, int(typed) if typed.isdecimal() and len(typed) < 9 else self._page)
        self.page.setModified(False)
        self.page_chosen.emit(max(1, min(number, self._count)))

    def _offer_names(self) -> None:
        self.names_menu.clear()
        names = {name.key: name.name for name in self._names}
        for key, name in sorted(list(names.items())[:_MOST_NAMES], key=lambda pair: pair[1].casefold()):
            self.names_menu.addAction(plain_caption(name), partial(self.name_chosen.emit, key))
        self.names_menu.popup(self.names.mapToGlobal(self.names.rect().bottomLeft()))
