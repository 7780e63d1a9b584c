"""Rich Text Format: paragraphs and tables."""

import re
from itertools import groupby
from pathlib import Path

from striprtf.striprtf import rtf_to_text

from minirag_core.errors import UnreadableFile
from minirag_core.reading.blocks import Reading
from minirag_core.reading.builder import ReadingBuilder
from minirag_core.reading.limits import MAX_TEXT_BYTES, refuse_past

_CREATED = re.compile(r"\\creatim\s*\\yr(\d{4})\s*\\mo(\d\d?)\s*\\dy(\d\d?)")
_CELL_END = "|"  # as striprtf writes it


def read(path: Path) -> Reading:
    refuse_past(path.stat().st_size, MAX_TEXT_BYTES, "the RTF file")
    # The format is ASCII: other characters are escapes, in a code page that the file names.
    source = path.read_text(encoding="cp1252", errors="replace")
    if "{\\rtf" not in source[:16]:
        raise UnreadableFile("the file is damaged, or is not what its extension says")
    # Characters beyond 16 bits come as two escapes.
    text = rtf_to_text(source, errors="replace").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    builder = ReadingBuilder()
    for is_table, lines in groupby(text.split("\n"), key=lambda line: line.rstrip().endswith(_CELL_END)):
        if is_table:
            builder.add_table([line.split(_CELL_END)[:-1] for line in lines])
        else:
            for line in lines:
                builder.add_text(line)
    created = _CREATED.search(source)
    return builder.build(date=created and "-".join(created.groups()))
