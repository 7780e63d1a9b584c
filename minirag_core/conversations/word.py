"""Blocks of styled text as a Word file."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import docx
from docx.enum.text import WD_UNDERLINE
from docx.shared import Pt
from docx.text.paragraph import Paragraph

from minirag_core.conversations.markup import Block, Piece

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_STYLES = {"question": "Heading 1", "heading": "Heading 2"}
_INDENT_POINTS = 18


def write_word(title: str, blocks: Sequence[Block], file: Path) -> None:
    document = docx.Document()
    about = document.core_properties
    about.title, about.author, about.comments = _NOT_XML.sub(" ", title), "", ""
    about.created = about.modified = datetime.now(UTC)
    document.add_paragraph(about.title, "Title")
    for block in blocks:
        if block.kind == "table":
            table = document.add_table(0, len(block.rows[0]), "Table Grid")
            for row in block.rows:
                for cell, pieces in zip(table.add_row().cells, row, strict=True):
                    _fill(cell.paragraphs[0], pieces, bold=row is block.rows[0])
            document.add_paragraph()
            continue
        paragraph = document.add_paragraph(style=_STYLES.get(block.kind))
        if block.depth:
            paragraph.paragraph_format.left_indent = Pt(_INDENT_POINTS * block.depth)
        if block.marker:
            paragraph.paragraph_format.first_line_indent = Pt(-_INDENT_POINTS)
            paragraph.add_run(f"{block.marker}\t")
        _fill(paragraph, block.pieces)
    document.save(str(file))


def _fill(paragraph: Paragraph, pieces: Sequence[Piece], bold: bool = False) -> None:
    for piece in pieces:
        font = paragraph.add_run(" " * bool(piece.mark) + _NOT_XML.sub(" ", piece.text)).font
        font.bold = bold or "strong" in piece.styles or None  # None leaves it to the paragraph's style
        font.italic = "em" in piece.styles or None
        font.strike = "s" in piece.styles or None
        font.underline = WD_UNDERLINE.DOTTED if piece.unsupported else None
        font.name = "Consolas" if "code" in piece.styles else None
