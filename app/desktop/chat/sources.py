"""The passages that an answer draws on, as cards."""

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QGridLayout, QSizePolicy, QWidget

from app.desktop.chat.painted import paint_line, paint_panel
from app.desktop.naming import source_line, source_place, source_tooltip
from app.desktop.source.span import Span
from app.desktop.theme import GRID, colours, scaled
from app.desktop.widgets import button
from app.desktop.wording import document_name
from minirag_core import Passage

_MOST_COLUMNS = 3
_NARROWEST_CARD = 19 * GRID


class Sources(QWidget):
    opened = Signal(object)  # Span

    def __init__(self, sources: list[Passage]) -> None:
        super().__init__()
        self.sources = sources
        self.cards: list[SourceCard] = []
        self.all_button = button("", self._toggle_all, "link")
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(GRID)
        self.all_button.setParent(self)  # it is a tab stop before the first cards are laid out
        self._expanded = False
        self._columns = 0
        self._cited: set[int] = set()

    def fit(self, width: int) -> None:
        columns = max(1, min(_MOST_COLUMNS, max(2, len(self.sources)), width // _NARROWEST_CARD))
        if columns != self._columns:
            self._columns = columns
            self._show_cards()

    def prefer(self, cited: set[int]) -> None:
        """Where not all cards are shown, those of these numbers come before the rest."""
        if cited != self._cited:
            self._cited = cited
            self._show_cards()

    def _show_cards(self) -> None:
        if not self._columns:
            return
        numbers = sorted(range(1, len(self.sources) + 1), key=lambda number: number not in self._cited)
        shown = sorted(numbers if self._expanded else numbers[: self._columns])
        made = {card.number: card for card in self.cards}
        self.cards = [made.pop(number) if number in made else self._make_card(number) for number in shown]
        for card in made.values():
            card.hide()
            card.deleteLater()
        for index, card in enumerate(self.cards):
            self._grid.addWidget(card, *divmod(index, self._columns))
            card.show()
        self._grid.addWidget(self.all_button, 0, self._columns)
        for column in range(_MOST_COLUMNS + 1):
            self._grid.setColumnStretch(column, int(column < self._columns))
        self._label_button(len(self.sources) - len(shown))

    def _make_card(self, number: int) -> SourceCard:
        card = SourceCard(number, self.sources[number - 1])
        card.opened.connect(self.opened)
        return card

    def _label_button(self, hidden: int) -> None:
        meaning = self.tr("Show all sources") if hidden else self.tr("Show fewer sources")
        self.all_button.setText(f"+{hidden}" if hidden else self.tr("Fewer"))
        self.all_button.setToolTip(meaning)
        self.all_button.setAccessibleName(meaning)
        self.all_button.setVisible(len(self.sources) > self._columns)

    def _toggle_all(self) -> None:
        self._expanded = not self._expanded
        self._show_cards()


class SourceCard(QAbstractButton):
    opened = Signal(object)  # Span

    def __init__(self, number: int, passage: Passage) -> None:
        super().__init__()
        self.number, self.passage = number, passage
        self._excerpt = " ".join(passage.text[:300].split())
        self.setAccessibleName(self.tr("Source {number}: {name}").format(number=number, name=source_line(passage)))
        self.setAccessibleDescription(self._excerpt)
        self.setToolTip(source_tooltip(passage, passage.text))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.clicked.connect(self._open)

    def sizeHint(self) -> QSize:
        return QSize(20 * GRID, 3 * self.fontMetrics().height() + 2 * GRID)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, height = colours(), self.fontMetrics().height()
        line = QRect(GRID, GRID, self.width() - 2 * GRID, height)
        with QPainter(self) as painter:
            paint_panel(
                painter, self.rect(), theme.panel, theme.accent if self.underMouse() or self.hasFocus() else theme.line
            )

            painter.setFont(scaled(self.font(), 0.9, bold=True))
            number = f"[{self.number}] "
            paint_line(painter, line, number, theme.accent)
            beside = line.adjusted(painter.fontMetrics().horizontalAdvance(number), 0, 0, 0)
            paint_line(painter, beside, document_name(self.passage.document), theme.text)

            painter.setFont(scaled(self.font(), 0.9))
            where = source_place(self.passage)
            first, rest = (where, self._excerpt) if where else _break_line(painter, self._excerpt, line.width())
            paint_line(painter, line.translated(0, height + 1), first, theme.text if where else theme.muted)
            paint_line(painter, line.translated(0, 2 * height + 1), rest, theme.muted)

    def _open(self) -> None:
        self.opened.emit(Span.of_passage(self.passage))


def _break_line(painter: QPainter, text: str, width: int) -> tuple[str, str]:
    fitting = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, width)
    if fitting == text:
        return text, ""
    end = fitting.rfind(" ") if " " in fitting else max(0, len(fitting) - 1)
    return text[:end], text[end:].lstrip()
