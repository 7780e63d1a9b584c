"""Nearest passages by meaning, in embedded Chroma. It holds vectors only, never text."""

import logging
from collections.abc import Callable, Sequence
from contextlib import closing
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np
from sqlalchemy import Connection, event

from minirag_core.errors import LibraryError
from minirag_core.store import chroma_files, embeddings
from minirag_core.store.database import iter_batches, removed_since
from minirag_core.store.derived import DerivedIndex, delete_index
from minirag_core.store.embeddings import EVERY_PART, VECTOR_INDEX, Vectors

log = logging.getLogger(__name__)

# With any other space, Chroma saves each vector's length without ever setting it, so stray memory reaches the disk.
# What came after its last save is indexed again at each opening, so it saves often.
_HNSW: Any = {"space": "cosine", "sync_threshold": 250}
_QUICK_TO_BUILD = 3000  # vectors, in about a second


class VectorIndex(DerivedIndex):
    layout = "2"
    _name = "passages"
    _client: Any = None
    _collection: Any = None
    _model: str | None = None  # whose vectors it holds

    def nearest(self, connection: Connection, queries: Vectors, limit: int, scope: Sequence[int] | None) -> list[int]:
        """Ids of the passages nearest to any of the queries, in no order."""
        if scope is not None:
            return _nearest_in_scope(connection, queries, limit, scope)
        model = embeddings.model_name(connection)
        if model != self._model:
            self.catch_up()
        try:
            hits = self._query(model, queries, limit)
        except LibraryError:
            raise
        except Exception:  # damage that opening did not show
            self.repair()
            hits = self._query(model, queries, limit)
        return embeddings.passage_ids(connection, (part for parts in hits for part in parts))

    def purge(self, check_wanted: Callable[[], None]) -> None:
        if not self._folder.exists():
            self.discard()
        elif not self._overwrite_deleted():
            self._renew(check_wanted)

    def purge_and_close(self) -> None:
        if not (self._folder.exists() and self._overwrite_deleted()):
            self.discard()
        self.close()

    def discard(self) -> None:
        with self._lock, self._writing():
            super().discard()
            delete_index(self._spare)

    @property
    def _spare(self) -> Path:
        return self._folder.with_name(f"{self._folder.name}.new")

    def _overwrite_deleted(self) -> bool:
        """False if it is better built afresh."""
        with self._lock, self._database.read() as connection:
            count, was_open = embeddings.part_count(connection), self.is_open
            if count < _QUICK_TO_BUILD:
                return False
            try:
                delete_index(self._spare)
                self._follow(connection)
                # Chroma saves, and empties its queue, only after so many writes.
                self._collection.delete(ids=[str(number) for number in range(_HNSW["sync_threshold"])])
                with self._attachment:
                    self.close()
                    chroma_files.compact(self._folder)
                    is_done = chroma_files.overwrite_deleted(self._folder, count)
                    if was_open:
                        self._follow(connection)
            except Exception as error:  # damage shows as any of Chroma's errors
                log.info("The index in %s cannot be purged in place: %s", self._folder, error)
                self.close()
                return False
            return is_done

    def _renew(self, check_wanted: Callable[[], None]) -> None:
        """Build it afresh beside the one in use."""
        with closing(VectorIndex(self._spare, self._database)) as fresh, self._database.read() as connection:
            event.listen(connection, "before_execute", lambda *_: check_wanted())
            fresh._rebuild(connection)
        with self._lock:
            was_open = self.is_open
            self.close()
            with self._writing():
                delete_index(self._folder)
                self._spare.rename(self._folder)
            if was_open:
                self.open()

    def _query(self, model: str | None, queries: Vectors, limit: int) -> list[list[str]]:
        with self.in_use():
            if model != self._model:  # the embedder changed after the search began
                return []
            return list(self._collection.query(query_embeddings=queries, n_results=limit, include=[])["ids"])

    def _attach(self) -> None:
        self._connect()
        self._collection = self._client.get_or_create_collection(
            self._name, embedding_function=None, configuration={"hnsw": _HNSW}
        )
        try:
            # Only reading a vector back loads the HNSW files, and so shows their damage.
            self._collection.get(limit=1, include=["embeddings"])
        finally:
            chroma_files.drop_stray_memory(self._folder)

    def _wipe(self) -> None:
        super()._wipe()
        chroma_files.compact(self._folder)

    def _connect(self) -> None:
        import chromadb  # takes a second or two, so it waits until vectors are needed

        try:
            self._client = chromadb.PersistentClient(self._folder, chroma_settings())
        except Exception:
            from chromadb.api.shared_system_client import SharedSystemClient

            # Chroma keeps an engine that failed to start, and would hand it to the rebuild.
            # Its public clear_system_cache would drop those of other open libraries too.
            SharedSystemClient._identifier_to_system.pop(str(self._folder), None)
            raise

    def _release(self) -> None:
        if self._client is not None:
            self._client.close()
        self._client = self._collection = None

    def _apply(self, connection: Connection, since: int) -> None:
        removed = removed_since(connection, since, VECTOR_INDEX) if since >= 0 else []
        if EVERY_PART in removed:
            raise ValueError("its vectors are by another embedder")
        for ids in iter_batches(removed):
            self._collection.delete(ids=list(ids))
        for parts in batched(embeddings.added_since(connection, since), 1000):
            self._collection.upsert(ids=[id_ for id_, _ in parts], embeddings=np.stack([each for _, each in parts]))
            chroma_files.drop_stray_memory(self._folder)

    def _advance(self, connection: Connection, since: int) -> None:
        super()._advance(connection, since)
        self._model = embeddings.model_name(connection)

    def _verify(self, connection: Connection) -> None:
        super()._verify(connection)
        for parts in map(dict, iter_batches(embeddings.added_since(connection, -1))):
            held = self._collection.get(ids=list(parts), include=["embeddings"])
            expected = [parts[id_] for id_ in held["ids"]]
            if len(expected) != len(parts) or not np.allclose(held["embeddings"], expected, atol=1e-4):
                raise ValueError("its vectors differ from the database's")

    def _is_complete(self, connection: Connection) -> bool:
        return bool(self._collection.count() == embeddings.part_count(connection))


def chroma_settings() -> Any:
    """Chroma would otherwise take settings, a remote host among them, from the environment and from ./.env."""
    from chromadb.config import Settings

    api = "chromadb.api.rust.RustBindingsAPI"  # a client for a server puts its own in this one's place
    return Settings(_env_file=None, anonymized_telemetry=False, chroma_api_impl=api)  # type: ignore[call-arg]


def _nearest_in_scope(connection: Connection, queries: Vectors, limit: int, scope: Sequence[int]) -> list[int]:
    """Exact, since a filtered HNSW search misses passages when few pass the filter."""
    packed = embeddings.of_documents(connection, scope)
    if not packed:
        return []
    cosines = np.concatenate([embeddings.similarities(batch, queries) for batch in iter_batches(packed.values())])
    ids = np.fromiter(packed, int)
    return [int(id_) for id_ in np.unique(ids[np.argsort(-cosines, axis=0)[:limit]])]
