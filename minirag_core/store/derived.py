"""What the keyword and vector indexes share: they follow SQL by revision, and are rebuilt from it if damaged."""

import logging
import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import RLock

from sqlalchemy import Connection

from minirag_core.errors import LibraryError
from minirag_core.store.database import Database, current_revision, is_disk_full, write_error

log = logging.getLogger(__name__)


class DerivedIndex(ABC):
    layout: str  # changed whenever the index is built differently, so that stored ones are rebuilt

    def __init__(self, folder: Path, database: Database) -> None:
        self._folder = folder
        self._database = database
        self._lock = RLock()
        self._attachment = RLock()  # taken after _lock. Searches take only this one, so they pass a long catch-up
        self._revision: int | None = None  # None until opened

    @property
    def is_open(self) -> bool:
        return self._revision is not None

    def open(self) -> None:
        if not self.is_open or self._lags_behind_others():
            self.catch_up()

    def check_reachable(self) -> None:
        """Raises if it is on a server that is away."""
        return

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Open, and neither closed nor replaced meanwhile."""
        while True:
            self.open()
            with self._attachment:
                if self.is_open:
                    yield
                    return

    def catch_up(self) -> None:
        self._follow_or_rebuild(self._follow)

    def repair(self) -> bool:
        """Compare what is on the disk with the database. True if it had to be rebuilt."""
        with self._lock:
            self.close()
            was_built = self._folder.exists()
            return self._follow_or_rebuild(self._verify) and was_built

    @abstractmethod
    def purge(self, check_wanted: Callable[[], None]) -> None:
        """Take what is deleted off the disk, while searches go on. `check_wanted` raises to stop."""

    @abstractmethod
    def purge_and_close(self) -> None:
        """Take what is deleted off the disk quickly, at a cost to the next opening."""

    def discard(self) -> None:
        """Take it off the disk. It is rebuilt when it is next needed."""
        with self._lock, self._writing():
            self.close()
            delete_index(self._folder)

    def close(self) -> None:
        with self._lock, self._attachment:
            self._revision = None
            self._release()

    def _follow_or_rebuild(self, follow: Callable[[Connection], None]) -> bool:
        with self._lock, self._database.read() as connection:
            try:
                follow(connection)
                return False
            except LibraryError:
                raise
            except Exception as error:  # damage shows as any of the index library's errors
                if is_disk_full(self._folder.parent, error) and self.is_open:
                    raise write_error(self._folder.parent, error) from error  # what it holds still serves searches
                if self._folder.exists():
                    log.info("Building the index in %s again: %s", self._folder, error)
                self._rebuild(connection)
                return True

    def _follow(self, connection: Connection) -> None:
        if self._revision is not None:
            self._advance(connection, self._revision)
            return
        layout, revision = (self._folder / "revision").read_text(encoding="ascii").split()
        if layout != self.layout or int(revision) > current_revision(connection):
            raise ValueError("it was built for another version of the library")
        self._attach()
        self._advance(connection, int(revision))
        if not self._is_complete(connection):
            raise ValueError("it does not hold what the database holds")

    def _verify(self, connection: Connection) -> None:
        """Raises if the index is unsound. It may take longer than opening does."""
        self._follow(connection)

    def _rebuild(self, connection: Connection) -> None:
        self.close()
        with self._writing():
            self._wipe()
            self._attach()
            self._advance(connection, -1)

    def _advance(self, connection: Connection, since: int) -> None:
        latest = current_revision(connection)
        if latest != since:
            self._apply(connection, since)
            self._mark(latest)
        self._revision = latest

    def _lags_behind_others(self) -> bool:
        return self._database.is_shared and self._database.revision() != self._revision

    def _wipe(self) -> None:
        delete_index(self._folder)
        self._folder.mkdir(mode=0o700)

    def _mark(self, revision: int) -> None:
        draft = self._folder / "revision.tmp"
        draft.write_text(f"{self.layout} {revision}", encoding="ascii")
        draft.replace(self._folder / "revision")

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except LibraryError:
            raise
        except Exception as error:
            raise write_error(self._folder.parent, error) from error

    @abstractmethod
    def _attach(self) -> None: ...

    @abstractmethod
    def _release(self) -> None: ...

    @abstractmethod
    def _apply(self, connection: Connection, since: int) -> None:
        """Apply the later changes. After a crash they are applied again, which must do no harm."""

    @abstractmethod
    def _is_complete(self, connection: Connection) -> bool: ...


def delete_index(folder: Path) -> None:
    if folder.exists():
        (folder / "revision").unlink(missing_ok=True)  # first, so that half an index is never trusted
        shutil.rmtree(folder)
