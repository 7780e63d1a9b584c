"""Excel and OpenDocument workbooks: each sheet is a table under its name. Formulas give their saved values."""

import datetime
from pathlib import Path
from zipfile import ZipFile, is_zipfile

from python_calamine import CalamineWorkbook, MergedCellsNotSupported, PasswordError, SheetTypeEnum

from minirag_core.errors import Cause, UnreadableFile
from minirag_core.reading.blocks import Reading
from minirag_core.reading.builder import ReadingBuilder
from minirag_core.reading.limits import MAX_TEXT_BYTES, refuse_past
from minirag_core.reading.office.parts import creation_date, is_encrypted
from minirag_core.reading.package import Package
from minirag_core.reading.tables import LONGEST_REPEATED_CELL

_LOCKED = "the workbook is password-protected"


def read(path: Path) -> Reading:
    if is_encrypted(path):
        raise UnreadableFile(_LOCKED, Cause.PASSWORD)
    date = None
    if is_zipfile(path):
        with ZipFile(path) as archive:
            xml = sum(entry.file_size for entry in archive.infolist() if entry.filename.endswith(".xml"))
            refuse_past(xml, MAX_TEXT_BYTES, "the unpacked text")
            date = creation_date(Package(archive))
    builder = ReadingBuilder()
    try:
        # From an open file, the format is told by the content, not by the letter case of the extension.
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            for sheet in workbook.sheets_metadata:
                if sheet.typ == SheetTypeEnum.WorkSheet and (rows := _rows(workbook, sheet.name)):
                    builder.add_heading(sheet.name)
                    builder.add_sheet(rows)
    except PasswordError:
        raise UnreadableFile(_LOCKED, Cause.PASSWORD) from None
    return builder.build(date=date)


def _rows(workbook: CalamineWorkbook, name: str) -> list[list[str | None]]:
    try:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
        ranges = sheet.merged_cell_ranges or []
    except MergedCellsNotSupported:  # in OpenDocument
        sheet, ranges = workbook.get_sheet_by_name(name, load_merged_cells=False), []
    rows: list[list[str | None]] = [list(map(_shown, row)) for row in sheet.to_python(skip_empty_area=True)]
    top, left = sheet.start or (0, 0)
    for (first_row, first_column), (last_row, last_column) in ranges:
        start = first_column - left
        merged = rows[first_row - top : last_row - top + 1] if first_row >= top else []
        if merged and 0 <= start < len(merged[0]) and (text := merged[0][start]):
            for row in merged if len(text) <= LONGEST_REPEATED_CELL else merged[:1]:
                covered = len(row[start + 1 : last_column - left + 1])
                row[start : start + 1 + covered] = [text, *[None] * covered]
    return [row for row in rows if any(row)]


def _shown(value: object) -> str:
    match value:
        case bool():
            return str(value).upper()
        case float():
            return f"{value:.15g}"  # Excel's own precision: 0.1 + 0.2 shows as 0.3
        case datetime.datetime():
            return value.isoformat(" ", "seconds").removesuffix(":00").removesuffix(" 00:00")
        case _:
            return str(value).strip()
