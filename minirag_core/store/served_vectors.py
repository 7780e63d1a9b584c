"""The vector index on a Chroma server. Whichever process gets there first brings it up to date for all."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from sqlalchemy import Connection

from minirag_core.errors import BackendDown, LibraryError
from minirag_core.store.database import current_revision
from minirag_core.store.embeddings import Vectors
from minirag_core.store.postgres import PostgresDatabase
from minirag_core.store.vector_index import VectorIndex, chroma_settings

_SECONDS_SILENT = 30


class ServedVectors(VectorIndex):
    def __init__(self, url: str, folder: Path, database: PostgresDatabase) -> None:
        super().__init__(folder / "vectors.chroma", database)
        self._url = url
        self._name = f"minirag-{database.identity}"

    def open(self) -> None:
        """Others keep it current, so a search need not look."""
        if not self.is_open:
            self.catch_up()

    def check_reachable(self) -> None:
        with self.in_use(), self._reaching():
            self._client.heartbeat()

    def purge(self, check_wanted: Callable[[], None]) -> None:
        """Its files are the server's."""
        self.catch_up()

    def purge_and_close(self) -> None:
        self.close()

    def _query(self, model: str | None, queries: Vectors, limit: int) -> list[list[str]]:
        with self._reaching():
            return super()._query(model, queries, limit)

    def _follow_or_rebuild(self, follow: Callable[[Connection], None]) -> bool:
        # The database is read only once the lock is held, or this could undo what another has just written.
        with self._lock, self._database.exclusively("vectors"), self._reaching():
            return super()._follow_or_rebuild(follow)

    def _follow(self, connection: Connection) -> None:
        is_opening = not self.is_open
        with self._reaching():
            self._attach()
            held = self._collection.metadata or {}
            if held.get("layout") != self.layout or held["revision"] > current_revision(connection):
                raise ValueError("it was built for another version of the library")
            self._advance(connection, held["revision"])
            if is_opening and not self._is_complete(connection):
                raise ValueError("it does not hold what the database holds")

    def _verify(self, connection: Connection) -> None:
        with self._reaching():
            super()._verify(connection)

    def _wipe(self) -> None:
        from chromadb.errors import NotFoundError

        self._connect()
        with suppress(NotFoundError):
            self._client.delete_collection(self._name)

    def _mark(self, revision: int) -> None:
        self._collection.modify(metadata={"layout": self.layout, "revision": revision})

    def _connect(self) -> None:
        import chromadb
        import httpx

        if self._client is None:
            url = httpx.URL(self._url)
            is_secure = url.scheme == "https"
            url = url.copy_with(port=urlsplit(self._url).port or (443 if is_secure else 8000))
            try:
                # Its client would wait for ever for a silent server, and has no setting for that.
                httpx.get(url.join("/api/v2/heartbeat"), timeout=_SECONDS_SILENT).raise_for_status()
                client: Any = chromadb.HttpClient(
                    url.host, url.port or (443 if is_secure else 80), is_secure, settings=chroma_settings()
                )
            except (httpx.HTTPError, ValueError) as error:
                raise self._down(error) from error
            client._server._session.timeout = _SECONDS_SILENT
            self._client = client

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with self._reaching():
                yield
        except LibraryError:
            raise
        except Exception as error:
            raise self._down(error) from error

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        """A server that is away is not an index that is damaged."""
        from httpx import TransportError

        try:
            yield
        except Exception as error:
            # Chroma gives a reply that is not its own, such as a proxy's 502, as a bare Exception.
            if isinstance(error, TransportError) or type(error) is Exception:
                raise self._down(error) from error
            raise

    def _down(self, error: Exception) -> BackendDown:
        return BackendDown(f"The Chroma server at {self._url} cannot be used: {error}")
