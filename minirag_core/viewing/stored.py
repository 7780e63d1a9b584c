"""A document as its library holds it."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from minirag_core.reading.boxes import PagedReading
from minirag_core.records import Document
from minirag_core.store import documents
from minirag_core.store.database import Database
from minirag_core.store.readings import reading_of
from minirag_core.store.rows import Fingerprint


class FileState(StrEnum):
    SAME = "same"  # as when it was read; also of inserted text
    CHANGED = "changed"
    MISSING = "missing"


@dataclass(frozen=True)
class Source:
    document: Document
    reading: PagedReading | None  # None while the document waits, or if it failed
    file_state: FileState


class Sources:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, document_id: int) -> Source | None:
        """None if the library no longer has the document."""
        with self._database.read() as connection:
            found = documents.by_ids(connection, [document_id])
            reading = reading_of(connection, document_id)
            if not found or reading is None:
                return Source(found[0], None, FileState.SAME) if found else None
            fingerprint = documents.fingerprints(connection, [document_id]).get(document_id)
        return Source(found[0], reading, _file_state(found[0], fingerprint))


def _file_state(document: Document, read: Fingerprint | None) -> FileState:
    if not document.is_file:
        return FileState.SAME
    try:
        status = Path(document.path).stat()
    except OSError:
        return FileState.MISSING
    is_same = read is not None and (read.size, read.modified_ns) == (status.st_size, status.st_mtime_ns)
    return FileState.SAME if is_same else FileState.CHANGED
