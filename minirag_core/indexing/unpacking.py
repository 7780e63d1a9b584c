"""Uploads are kept in the database, and are files only while they are being read."""

import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from sqlalchemy import Connection

from minirag_core.errors import Cause
from minirag_core.indexing.changes import PASSING
from minirag_core.store import tracking, uploads
from minirag_core.store.database import Database, write_error
from minirag_core.store.rows import Failure, Outcome
from minirag_core.store.uploads import Upload


class Unpacked:
    """Those of one run of indexing."""

    def __init__(self, database: Database, library_folder: Path) -> None:
        self._database = database
        self._folder = library_folder / "uploads.tmp"
        self._taken: dict[int, Upload] = {}

    def take(self, document_ids: Iterable[int]) -> dict[int, Path]:
        """A file for each of the documents that has an upload."""
        with self._database.read() as connection:
            found = uploads.of_documents(connection, document_ids)
            try:
                for upload in found.values():
                    if self._taken.get(upload.document_id) != upload or not self._file(upload).exists():
                        self._folder.mkdir(mode=0o700, exist_ok=True)
                        self._file(upload).write_bytes(uploads.content_of(connection, upload.document_id))
            except OSError as error:
                raise write_error(self._folder.parent, error) from error
        self._taken |= found
        return {id_: self._file(upload) for id_, upload in found.items()}

    def settle(self, connection: Connection, outcomes: Sequence[Outcome]) -> None:
        """What has been read is dropped, and what was uploaded meanwhile waits again. A failure stays, for a retry."""
        latest = uploads.of_documents(connection, [each.document_id for each in outcomes])
        newer = {id_ for id_, upload in latest.items() if upload != self._taken.get(id_)}
        tracking.queue(connection, newer)
        uploads.drop(connection, {each.document_id for each in outcomes if _is_final(each)} & (latest.keys() - newer))

    def close(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _file(self, upload: Upload) -> Path:
        return self._folder / f"{upload.document_id}{upload.suffix}"


def _is_final(outcome: Outcome) -> bool:
    if isinstance(outcome, Failure) or outcome.unscanned:
        return False
    can_be_retried = outcome.error and outcome.error.cause in (Cause.PASSWORD, *PASSING)
    return not can_be_retried
