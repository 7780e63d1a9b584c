"""The formats of an export, and writing its files."""

import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from threading import Event

from minirag_core.curation.export import graphml, tables
from minirag_core.curation.export.contents import Contents
from minirag_core.curation.records import ExportFormat
from minirag_core.errors import InvalidInput
from minirag_core.store.exporting import exporting

Writer = Callable[[Contents], Iterator[str]]


def _json(contents: Contents) -> Iterator[str]:
    for opening, rows in (('{"entities": [', contents.entities()), ('\n], "relations": [', contents.relations())):
        yield opening
        for number, row in enumerate(rows):
            yield (",\n" if number else "\n") + json.dumps(row, ensure_ascii=False)
    yield "\n]}\n"


_WRITERS: dict[str, dict[str, Writer]] = {
    ExportFormat.GRAPHML: {"": graphml.pieces},
    ExportFormat.JSON: {"": _json},
    ExportFormat.CSV: {"entities": tables.csv_entities, "relations": tables.csv_relations},
    ExportFormat.NEO4J: {"entities": tables.neo4j_entities, "relations": tables.neo4j_relations},
}


def writers(format_: str) -> dict[str, Writer]:
    """By the part of the graph that each writes; "" for all of it."""
    if format_ not in _WRITERS:
        raise InvalidInput(f"{format_!r} is not a format to export in. Choose from: {', '.join(_WRITERS)}.")
    return _WRITERS[format_]


def writer_of(format_: str, part: str) -> Writer:
    single: dict[str, Writer] = {"": tables.csv_graph} if format_ == ExportFormat.CSV else {}
    if part not in (parts := writers(format_) | single):
        choices = "Give part=entities or part=relations." if len(parts) > 1 else "It is one file, and has no parts."
        raise InvalidInput(f"That cannot be exported in {format_}. {choices}")
    return parts[part]


def write_files(file: Path, format_: str, contents: Contents, cancel: Event | None) -> list[Path]:
    """No file is replaced until all are whole."""
    if not file.name:
        raise InvalidInput(f"{file} is a folder. Give the name of the file to export to.")
    files = {
        file.with_name(f"{file.stem}-{part}.csv") if part else file: writer for part, writer in writers(format_).items()
    }
    with ExitStack() as drafts:
        for each, writer in files.items():
            with drafts.enter_context(exporting(each)).open("w", encoding="utf-8", newline="") as output:
                for chunk in writer(contents):
                    if cancel and cancel.is_set():
                        raise InvalidInput("The export was cancelled.")
                    output.write(chunk)
    return list(files)
