"""Collects blocks in reading order, and keeps their offsets true."""

from itertools import groupby

from minirag_core.reading.blocks import Block, BlockKind, Reading
from minirag_core.reading.characters import clean, one_line
from minirag_core.reading.sheets import split_sheet
from minirag_core.reading.tables import Table, row_lines
from minirag_core.text.dates import first_day


class ReadingBuilder:
    def __init__(self) -> None:
        self.page: int | None = None
        self.date: str | None = None
        self.sender: str | None = None
        self._heading = ""
        self._parts: list[str] = []
        self._blocks: list[Block] = []

    def add_heading(self, text: str) -> None:
        if heading := one_line(text):
            self._heading = heading
            self._add(BlockKind.HEADING, heading)

    def end_section(self) -> None:
        """What follows does not belong under the last heading."""
        self._heading = ""

    def add_text(self, text: str) -> None:
        self._add(BlockKind.TEXT, clean(text).strip())

    def add_paragraphs(self, text: str) -> None:
        for _, lines in groupby(clean(text).split("\n"), key=lambda line: not line.strip()):
            self.add_text("\n".join(lines))

    def add_table(self, rows: Table) -> None:
        for line in row_lines(rows):
            self._add(BlockKind.ROW, line)

    def add_sheet(self, rows: Table) -> None:
        """A table that may have titles and notes above its header."""
        titles, table = split_sheet(rows)
        for row in titles:
            self.add_text(" ".join(filter(None, row)))
        self.add_table(table)

    def add_message(self, sent: str, text: str) -> None:
        """One line, "[2024-03-02 09:15] Omar: Hello", however the export spelled it."""
        self.date = sent[:16]
        self._add(BlockKind.TEXT, f"[{sent.replace('T', ' ')}] {one_line(text)}", gap="\n")

    def add_reading(self, attached: Reading) -> None:
        """Another document's blocks, which all stay under the present heading."""
        for block in attached.blocks:
            kind = BlockKind.ROW if block.kind is BlockKind.ROW else BlockKind.TEXT
            self._add(kind, attached.text[block.start : block.end])

    def opening_heading(self) -> str | None:
        if self._blocks and self._blocks[0].kind is BlockKind.HEADING:
            return self._blocks[0].heading
        return None

    def build(self, title: str | None = None, date: str | None = None) -> Reading:
        """`date` is as the metadata spells it."""
        return Reading("".join(self._parts), self._blocks, one_line(title or "") or None, date=first_day(date or ""))

    def _add(self, kind: BlockKind, text: str, gap: str = "\n\n") -> None:
        if not text:
            return
        start = 0
        if self._blocks:
            previous = self._blocks[-1]
            gap = "\n" if kind is previous.kind is BlockKind.ROW else gap
            self._parts.append(gap)
            start = previous.end + len(gap)
        self._parts.append(text)
        self._blocks.append(Block(kind, start, start + len(text), self.page, self._heading, self.date, self.sender))
