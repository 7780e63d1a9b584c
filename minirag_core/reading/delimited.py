"""CSV and TSV files. Values are kept as they are spelled, so no date or number is ever guessed at."""

import csv
import re
from collections import Counter
from io import StringIO
from pathlib import Path

from minirag_core.reading.blocks import Reading
from minirag_core.reading.builder import ReadingBuilder
from minirag_core.reading.decoding import decode_file
from minirag_core.reading.limits import MAX_TEXT_BYTES

_SEPARATORS = "\t;|,"  # a tie goes to the first: commas are the likeliest to be part of a value
_DECLARATION = re.compile(r"sep=([\t;|,:])[\r\n]+")  # Excel's
_SAMPLE_CHARACTERS = 65536

csv.field_size_limit(MAX_TEXT_BYTES)


def read(path: Path) -> Reading:
    text = decode_file(path)
    if declared := _DECLARATION.match(text):
        text, separator = text[declared.end() :], declared[1]
    else:
        separator = max(_SEPARATORS, key=lambda candidate: _even_rows(text[:_SAMPLE_CHARACTERS], candidate))
    builder = ReadingBuilder()
    builder.add_sheet(_rows(text, separator))
    return builder.build()


def _rows(text: str, separator: str) -> list[list[str]]:
    rows = csv.reader(StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    return [cells for row in rows if any(cells := [cell.strip() for cell in row])]


def _even_rows(sample: str, separator: str) -> int:
    """How many rows the separator divides into the same number of cells. Titles defeat csv.Sniffer."""
    return max(Counter(len(row) for row in _rows(sample, separator) if len(row) > 1).values(), default=0)
