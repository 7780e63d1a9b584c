"""An answer's text. It is built from character formats, so Qt never parses any of it as markup."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QUrl, Signal
from PySide6.QtGui import (
    QColor,
    QFontMetrics,
    QHelpEvent,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextLength,
    QTextOption,
    QTextTableCellFormat,
    QTextTableFormat,
)
from PySide6.QtWidgets import QToolTip

from app.desktop.chat.fitted_text import FittedText
from app.desktop.chat.lettering import Lettering, lettering
from app.desktop.naming import source_tooltip
from app.desktop.source.span import Span
from app.desktop.theme import GRID, colours
from minirag_core import Block, Passage, Piece

_INDENT = 3 * GRID
_PLAIN = Piece("")
_FRAMED = ("table", "code")  # code is a table of one cell, since a block cannot have padding


class AnswerText(FittedText):
    cited = Signal(object)  # Span

    def __init__(self, name: str, size: float = 1.1) -> None:
        super().__init__(name)
        self._size = size
        self._blocks: list[Block] = []
        self._ends = [(0, 0)]  # the position in the document and the number of links, after each block
        self._links = 0
        self._sources: Sequence[Passage] = ()
        self._lettering = self._present_lettering()
        self.anchorClicked.connect(self._follow)

    def show_blocks(self, blocks: list[Block], sources: Sequence[Passage]) -> None:
        """Only what differs is written again, so a long answer streams cheaply and a selection in it survives."""
        old, self._blocks, self._sources = self._blocks, blocks, sources
        if self._lettering is not (present := self._present_lettering()):
            old, self._lettering = [], present
        if blocks == old:
            return
        pairs = enumerate(zip(blocks, old, strict=False))
        kept = next((index for index, (one, other) in pairs if one != other), min(len(blocks), len(old)))
        del self._ends[kept + 1 :]
        position, self._links = self._ends[-1]
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()
        cursor.setPosition(position)
        cursor.movePosition(QTextCursor.MoveOperation.End, QTextCursor.MoveMode.KeepAnchor)
        cursor.removeSelectedText()
        for index in range(kept, len(blocks)):
            self._write(cursor, blocks[index], blocks[index - 1] if index else None)
            self._ends.append((cursor.position(), self._links))
        cursor.endEditBlock()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange) and not self.document().isEmpty():
            self.show_blocks(self._blocks, self._sources)
            self.updateGeometry()

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (address := self.anchorAt(event.pos())):
            source, span = self._cited_by(QUrl(address))
            QToolTip.showText(event.globalPos(), source_tooltip(source, span.quote), self)
            return True
        return super().viewportEvent(event)

    def _present_lettering(self) -> Lettering:
        return lettering(self.font().toString(), self._size, colours())

    def _write(self, cursor: QTextCursor, block: Block, previous: Block | None) -> None:
        if block.kind in _FRAMED and not block.marker:
            label = [Piece(f"{block.language}\n", frozenset({"code", "muted"}))] if block.language else []
            self._write_table(cursor, block.rows or [[label + block.pieces]], is_code=block.kind == "code")
            return
        if previous and (previous.kind not in _FRAMED or previous.marker):  # a table leaves an empty block after it
            cursor.insertBlock()
        cursor.setBlockFormat(self._block_format(block, previous))
        if block.marker:
            cursor.insertText(f"{block.marker}\t", self._lettering.of(_PLAIN))
        self._write_pieces(cursor, block.pieces, bold=block.kind == "heading")

    def _block_format(self, block: Block, previous: Block | None) -> QTextBlockFormat:
        layout = QTextBlockFormat()
        layout.setLineHeight(130, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
        if previous:
            is_close = bool(block.marker) or previous.kind == "heading"
            layout.setTopMargin(2 * GRID if block.kind == "heading" else GRID // 4 if is_close else GRID)
        layout.setLeftMargin(block.depth * _INDENT)
        if block.marker:
            hanging = max(_INDENT, QFontMetrics(self._lettering.font).horizontalAdvance(f"{block.marker}  "))
            layout.setLeftMargin((block.depth - 1) * _INDENT + hanging)
            layout.setTextIndent(-hanging)
            layout.setTabPositions([QTextOption.Tab(hanging, QTextOption.TabType.LeftTab)])
        return layout

    def _write_table(self, cursor: QTextCursor, rows: list[list[list[Piece]]], is_code: bool) -> None:
        look, cell_look = QTextTableFormat(), QTextTableCellFormat()
        look.setBorder(0)
        look.setBorderCollapse(True)
        look.setCellPadding(GRID if is_code else GRID - 2)
        look.setTopMargin(GRID)
        look.setBottomMargin(GRID)
        if is_code:
            look.setWidth(QTextLength(QTextLength.Type.PercentageLength, 100))
            cell_look.setBackground(QColor(colours().panel))
        else:
            cell_look.setBottomBorder(1)
            cell_look.setBottomBorderStyle(QTextTableFormat.BorderStyle.BorderStyle_Solid)
            cell_look.setBottomBorderBrush(QColor(colours().border))
        table = cursor.insertTable(len(rows), len(rows[0]), look)
        for row, cells in enumerate(rows):
            for column, pieces in enumerate(cells):
                cell = table.cellAt(row, column)
                cell.setFormat(cell_look)
                self._write_pieces(cell.firstCursorPosition(), pieces, bold=row == 0 and not is_code)
        cursor.movePosition(QTextCursor.MoveOperation.End)

    def _write_pieces(self, cursor: QTextCursor, pieces: Sequence[Piece], bold: bool) -> None:
        for piece in pieces:
            look, text = self._lettering.of(piece, bold), piece.text.replace("\n", "\N{LINE SEPARATOR}")
            if piece.mark and not cursor.atBlockStart():
                cursor.insertText("\N{NO-BREAK SPACE}", self._lettering.of(_PLAIN))
            if piece.mark and piece.mark.number is None:
                text = self.tr("[unsupported]")
            elif piece.mark:
                look = QTextCharFormat(look)
                look.setAnchor(True)
                look.setAnchorHref(f"source:{self._links}")
                self._links += 1
            cursor.insertText(text, look)

    def _cited_by(self, link: QUrl) -> tuple[Passage, Span]:
        """Looked up only now, since a mark learns its exact spans when the answer is complete."""
        cells = (cell for block in self._blocks for row in [[block.pieces], *block.rows] for cell in row)
        marks = [
            (piece.mark.number, piece.mark.citations)
            for cell in cells
            for piece in cell
            if piece.mark and piece.mark.number
        ]
        number, citations = marks[int(link.path())]
        source = self._sources[number - 1]
        return source, Span.covering(citations, source) if citations else Span.of_passage(source)

    def _follow(self, link: QUrl) -> None:
        self.cited.emit(self._cited_by(link)[1])
