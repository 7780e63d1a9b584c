"""Puts pages together as one document."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from minirag_core.reading.boxes import PagedReading, pack_boxes
from minirag_core.reading.builder import ReadingBuilder
from minirag_core.reading.pdf.layout import Line, Page
from minirag_core.reading.pdf.margins import drop_running_lines
from minirag_core.reading.pdf.paragraphs import hyphenated_words, join_lines, paragraphs
from minirag_core.reading.pdf.tables import Part, Table, parts

_HEADING_SCALE = 1.15
_LONGEST_HEADING = 160
_LONGEST_BOLD_HEADING = 80


def assemble(pages: Sequence[Page], title: str | None = None) -> PagedReading:
    pages = [replace(page) for page in pages]  # the caller may use its pages again
    body_size = _body_size(pages)
    printed_numbers = drop_running_lines(pages, body_size * _HEADING_SCALE)
    compounds = hyphenated_words(line for page in pages for line in page.lines)
    builder = ReadingBuilder()
    found: list[Part] = []
    for page in pages:
        builder.page = page.number
        found = parts(page.lines, found)
        for part in found:
            if isinstance(part, Table):
                builder.add_table(part.with_header())
            else:
                _add_prose(builder, replace(page, lines=part), compounds, body_size, ends_page=part is found[-1])
        for note in page.notes:
            builder.add_text(note)
    labels = {page.number: page.label or str(printed_numbers.get(page.number, page.number)) for page in pages}
    return PagedReading(
        **vars(builder.build(title)),
        page_labels={number: label for number, label in labels.items() if label != str(number)},
        unscanned=tuple(page.number for page in pages if page.unscanned),
        boxes=pack_boxes({page.number: page.scanned for page in pages if page.scanned}),
    )


def _add_prose(builder: ReadingBuilder, page: Page, compounds: set[str], body_size: float, ends_page: bool) -> None:
    found = list(paragraphs(page))
    for lines, following in zip(found, [*found[1:], None], strict=True):
        text = join_lines(lines, compounds)
        heads_something = _is_plain_below(following[0], lines[0]) if following else not ends_page
        if _is_heading(text, lines[0], page, body_size) or (heads_something and _is_bold_title(lines)):
            builder.add_heading(text)
        else:
            builder.add_text(text)


def _body_size(pages: Sequence[Page]) -> float:
    """The size of most of the prose. Tables are often set smaller, and may outweigh it."""
    characters: Counter[float] = Counter()
    for page in pages:
        for line in page.lines:
            characters[line.size] += 0 if line.is_tabular else len(line.text)
    return max(characters, key=characters.__getitem__, default=0)


def _is_heading(text: str, first: Line, page: Page, body_size: float) -> bool:
    if len(text) > _LONGEST_HEADING:
        return False
    is_large = first.size >= body_size * _HEADING_SCALE and not first.is_tabular
    return page.is_in_outline(text) or (is_large and sum(map(str.isalpha, text)) > 1)


def _is_bold_title(lines: list[Line]) -> bool:
    """One short line in bold, which is how contracts and letters mark their sections."""
    text = lines[0].text.removesuffix(":")
    if not lines[0].is_bold or len(lines) > 1 or lines[0].is_tabular:
        return False
    return 1 < len(text) <= _LONGEST_BOLD_HEADING and text[-1].isalpha() and not text[0].islower() and ": " not in text


def _is_plain_below(line: Line, above: Line) -> bool:
    return not (line.is_bold or line.is_tabular) and line.top > above.top and line.size <= above.size
