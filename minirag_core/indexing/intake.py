"""`rag.intake`: accepts work at once, for the background to do, and says how far it has got."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from hashlib import sha256
from itertools import count
from pathlib import PurePosixPath
from time import time
from uuid import uuid4

from sqlalchemy import Connection

from minirag_core.errors import Cause, InvalidInput, NotFound, UnreadableFile
from minirag_core.indexing.background import Background
from minirag_core.indexing.changes import needs_reading, queue_files
from minirag_core.indexing.discovery import discover, file_of
from minirag_core.indexing.indexer import Indexer
from minirag_core.indexing.jobs import INSERTED, digest_of
from minirag_core.indexing.selection import name_texts
from minirag_core.paths import PathLike
from minirag_core.reading import SUFFIXES
from minirag_core.reading.characters import clean
from minirag_core.reading.limits import MAX_TEXT_BYTES, refuse_past
from minirag_core.records import Document, Track
from minirag_core.store import documents, folders, graph_rows, tracking, uploads

LONGEST_NAME = 255
_SECONDS_BETWEEN_LOOKS = 0.05
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")
_TRACK_ID = re.compile(r"[0-9a-f]{32}")


class Intake:
    def __init__(self, indexer: Indexer, background: Background) -> None:
        self.track_seconds = 24 * 3600.0  # how long a tracking id is known
        self._indexer = indexer
        self._database = indexer.indexes.database
        self._background = background

    def texts(self, texts: str | Sequence[str], ids: str | Sequence[str] | None = None) -> Track:
        """Named as by `MiniRAG.insert`. All are accepted, or none."""
        named = name_texts(texts, ids)
        for name, text in named.items():
            _check_name(name)
            refuse_past(len(text), MAX_TEXT_BYTES, "the text")
            if not clean(text).strip():
                raise InvalidInput(f"The text {name!r} is empty, so nothing was added.")
        return self._accept([(name, INSERTED, text.encode(errors="replace")) for name, text in named.items()], True)

    def files(self, files: Iterable[tuple[str, bytes]], replace: bool = False) -> Track:
        """Each is a name and its bytes. Unless it is to `replace` it, one with another's name is numbered."""
        accepted = []
        for given, content in files:
            path = PurePosixPath(given.replace("\\", "/"))  # only a label: no file is ever given this name
            _check_name(path.name)
            if path.suffix.lower() not in SUFFIXES:
                raise UnreadableFile(
                    f"{path.name}: unsupported format ({path.suffix or 'no extension'})", Cause.UNSUPPORTED
                )
            if not content:
                raise UnreadableFile(f"{path.name}: the file is empty", Cause.EMPTY)
            accepted.append((path.name, path.suffix.lower(), content))
        return self._accept(accepted, replace)

    def scan(self, folder: PathLike) -> list[Track]:
        """One for each file that has changed, or is new and no copy of a document."""
        found = discover(folder, self._indexer.indexes.home).files
        with self._database.read() as connection:
            known = {each.path: each for each in tracking.by_paths(connection, found)}
            waiting = {each.id for each in tracking.to_read(connection)}
            held = uploads.held_digests(connection)
        wanted = {}
        for path, seen in found.items():
            document, digest = known.get(path), None
            if document and (document.id in waiting or not needs_reading(document, seen, self._indexer.chunking)):
                continue
            with suppress(UnreadableFile):  # it is queued, and then listed with its cause
                digest = digest_of(file_of(path))
            if not digest or (digest != document.digest if document else digest not in held):
                wanted[path] = seen
                held.add(digest or "")
        with self._database.write() as (connection, _):
            folders.include(connection, wanted)
            ids, _queued = queue_files(connection, wanted, self._indexer.chunking)
            tracks = [self._new_track(connection, [each]) for each in ids]
        self._begin(ids)
        return tracks

    def status(self, track_id: str) -> Track:
        with self._database.read() as connection:
            ids = (
                uploads.tracked(connection, track_id, time() - self.track_seconds)
                if _TRACK_ID.fullmatch(track_id)
                else []
            )
            if not ids:
                raise NotFound("That tracking id is unknown, or has expired, or its documents were removed.")
            return Track(track_id, documents.by_ids(connection, ids))

    def wait(self, track_id: str) -> Track:
        """Until its documents are finished, or the background is paused or has failed."""
        while (track := self.status(track_id)).progress < 100:
            if self._background.paused or self._background.trouble:
                break
            self._indexer.closing.wait(_SECONDS_BETWEEN_LOOKS)
        return track

    def named(self, names: Sequence[str]) -> list[Document]:
        """Those with exactly these names or paths. Never a folder's."""
        with self._database.read() as connection:
            ids = [each.id for each in documents.by_paths(connection, (each for each in names if "\0" not in each))]
            found = documents.by_ids(connection, ids, notes=False)
        if missing := set(names) - {each.path for each in found}:
            raise NotFound(f"The library has no document {min(missing)!r}.")
        return found

    def _accept(self, named: list[tuple[str, str, bytes]], replace: bool) -> Track:
        if not named:
            raise InvalidInput("There is nothing to add.")
        ids = []
        with self._database.write() as (connection, revision):
            notes = graph_rows.notes(connection)
            for name, suffix, content in named:
                digest = sha256(content).hexdigest()
                name = name if replace else _free_name(connection, name, digest)
                is_held = uploads.latest_digest(connection, name) == digest
                [document] = documents.register(connection, [name], is_file=False)
                if document.is_file or name in notes:
                    raise InvalidInput(f"{name} is the name of a file or a note in the library. Choose another.")
                if not is_held or document.error:
                    uploads.put(connection, revision, document.id, suffix, digest, content)
                    tracking.queue(connection, [document.id])
                ids.append(document.id)
            track = self._new_track(connection, ids)
        self._begin(ids)
        return track

    def _new_track(self, connection: Connection, ids: list[int]) -> Track:
        uploads.forget_tracks(connection, time() - self.track_seconds)
        uploads.track(connection, track_id := uuid4().hex, ids, int(time()))
        return Track(track_id, documents.by_ids(connection, ids))

    def _begin(self, ids: list[int]) -> None:
        self._indexer.news.changed(ids)
        self._background.wake()


def _check_name(name: str) -> None:
    if not 0 < len(name) <= LONGEST_NAME or _UNPRINTABLE.search(name):
        raise InvalidInput(f"A document's name needs 1 to {LONGEST_NAME} characters, and no control characters.")


def _free_name(connection: Connection, name: str, digest: str) -> str:
    path = PurePosixPath(name)
    names = (name if number == 1 else f"{path.stem} ({number}){path.suffix}" for number in count(1))
    return next(each for each in names if uploads.latest_digest(connection, each) in (None, digest))
