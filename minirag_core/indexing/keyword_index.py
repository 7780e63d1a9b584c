"""Keeps the keyword index, in tantivy, in step with the database."""

import json
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import batched
from pathlib import Path
from typing import Any

from sqlalchemy import Connection
from tantivy import Index, IndexWriter, Query

from minirag_core.graph.overlay import Overlay, load_overlay
from minirag_core.indexing.keyword_entries import SCHEMA, keyword_entry
from minirag_core.indexing.keyword_view import KeywordView, ids_at, one_of
from minirag_core.store import passages
from minirag_core.store.database import removed_since
from minirag_core.store.derived import DerivedIndex
from minirag_core.store.documents import KEYWORD_INDEX

_WRITER_BYTES = 32_000_000
_REWRITTEN_AT_ONCE = 2000  # passages; other changes wait meanwhile
_OWED = "owed.json"


class KeywordIndex(DerivedIndex):
    layout = "2"
    _index: Index | None = None
    _edits: tuple[int | None, Overlay] = (None, Overlay({}))  # as of a revision

    def view(self, scope: Sequence[int] | None) -> KeywordView:
        with self.in_use():
            assert self._index is not None
            searcher, revision = self._index.searcher(), self._revision
        loaded_at, edits = self._edits
        if loaded_at != revision:
            with self._database.read() as connection:
                edits = load_overlay(connection)
            self._edits = revision, edits
        return KeywordView(searcher, scope, edits)

    def purge(self, check_wanted: Callable[[], None]) -> None:
        """Tantivy deletes a segment once all of its passages are, so those that are still wanted move to another."""
        while self._folder.exists():
            check_wanted()
            with self._lock, self._writing():
                self.catch_up()
                if not (ids := self._beside_deleted()[:_REWRITTEN_AT_ONCE]):
                    self._delete_unused_files()
                    return
                self._owe(ids)
                self.catch_up()

    def purge_and_close(self) -> None:
        if not self._folder.exists():
            return
        with self._lock, self._writing():
            self.catch_up()
            self._owe(ids := self._beside_deleted())
            with self._writer() as writer:
                writer.delete_documents_by_query(one_of("id", ids))
            self._delete_unused_files()
            self.close()

    def _owe(self, ids: list[int]) -> None:
        """The next catch-up writes these passages anew, and so does every other until one succeeds."""
        (self._folder / _OWED).write_text(json.dumps(ids), encoding="ascii")

    def _delete_unused_files(self) -> None:
        """A commit cannot on Windows, where the reader still has them open."""
        with self._writer() as writer:
            writer.garbage_collect_files()

    def _beside_deleted(self) -> list[int]:
        """The passages that share a segment with a deleted one."""
        assert self._index is not None
        searcher, is_tainted = self._index.searcher(), [bool(each["deletes"]) for each in _segments(self._folder)]
        hits = searcher.search(Query.all_query(), max(1, searcher.num_docs), count=False).hits
        return ids_at(searcher, [address for _, address in hits if is_tainted[address.segment_ord]])

    def _advance(self, connection: Connection, since: int) -> None:
        if (owed := self._folder / _OWED).exists():
            ids = json.loads(owed.read_bytes())
            self._replace(one_of("id", ids), connection, ids)
            owed.unlink()
        super()._advance(connection, since)

    def _attach(self) -> None:
        _verify_segments(self._folder)
        self._index = Index(SCHEMA, str(self._folder))
        self._index.config_reader("manual")

    def _release(self) -> None:
        self._index = None

    def _apply(self, connection: Connection, since: int) -> None:
        # A document's passages all share a revision, so dropping the document first makes a replay harmless.
        stale = {
            *map(int, removed_since(connection, since, KEYWORD_INDEX)),
            *passages.changed_documents(connection, since),
        }
        if stale:
            self._replace(one_of("document", stale), connection, passages.added_since(connection, since))

    def _replace(self, old: Query, connection: Connection, new_ids: Iterable[int]) -> None:
        with self._writer() as writer:
            writer.delete_documents_by_query(old)
            for ids in batched(new_ids, 1000):
                keys = passages.keys_of(connection, ids)
                for row in passages.by_ids(connection, ids):
                    writer.add_document(keyword_entry(row, keys.get(row.id, ())))

    @contextmanager
    def _writer(self) -> Iterator[IndexWriter]:
        assert self._index is not None
        with self._index.writer(_WRITER_BYTES, 1) as writer:
            yield writer
        self._index.reload()

    def _is_complete(self, connection: Connection) -> bool:
        assert self._index is not None
        return self._index.searcher().num_docs == passages.count(connection)


def _segments(folder: Path) -> list[dict[str, Any]]:
    """In the order in which a searcher numbers them."""
    return json.loads((folder / "meta.json").read_bytes())["segments"] if (folder / "meta.json").exists() else []


def _verify_segments(folder: Path) -> None:
    """Tantivy writes checksums but never reads them: on a damaged file it panics, or silently misses passages."""
    for segment in _segments(folder):
        for file in folder.glob(segment["segment_id"].replace("-", "") + ".*"):
            # The contents, a footer in JSON, and four bytes each for the footer's length and a magic number.
            data = memoryview(file.read_bytes())
            footer = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
            if zlib.crc32(data[:footer]) != json.loads(bytes(data[footer:-8]))["crc"]:
                raise ValueError(f"{file.name} is damaged")
