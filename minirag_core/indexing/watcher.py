"""Tells when something may have changed in a watched folder."""

import logging
from collections.abc import Callable
from threading import Event, Thread
from time import monotonic

from minirag_core.indexing.availability import get_directory_identity
from minirag_core.indexing.discovery import file_of, is_visible_in, is_within, storable
from minirag_core.indexing.indexes import Indexes
from minirag_core.indexing.news import News
from minirag_core.reading import is_supported
from minirag_core.store import folders

log = logging.getLogger(__name__)

_RESCAN_SECONDS = 600  # network drives send no events, and the system drops some when there are too many
_RESCAN_SECONDS_WITHOUT_EVENTS = 60
_LOOK_SECONDS = 1


class Watcher:
    def __init__(self, indexes: Indexes, news: News, changed: Callable[[set[str] | None], None]) -> None:
        self._indexes = indexes
        self._news = news
        self._changed = changed
        self._stop = Event()
        self._thread = Thread(target=self._serve, name="watcher", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._stop.set()
        self._thread.join()

    def _serve(self) -> None:
        while not self._stop.is_set():
            try:
                places = self._places()
                if any(places.values()):
                    self._follow(places)
                else:
                    while not self._stop.wait(_LOOK_SECONDS) and self._places() == places:
                        pass
                if not self._stop.is_set():
                    self._news.announce("folders")
            except Exception as error:  # such as the system's limit on watches, or a name that is not Unicode
                log.info("The folders cannot be followed by events: %s", error)
                self._changed(None)
                self._stop.wait(_RESCAN_SECONDS_WITHOUT_EVENTS)

    def _follow(self, places: dict[str, str | None]) -> None:
        """Until a folder comes or goes."""
        from watchfiles import watch

        present = [path for path, inode in places.items() if inode]
        rescan_at = 0.0  # the first one covers the time before events were heard
        for events in watch(
            *map(file_of, present),
            watch_filter=lambda _, path: self._matters(storable(path), present),
            step=200,
            stop_event=self._stop,
            rust_timeout=1000 * _LOOK_SECONDS,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        ):
            if monotonic() >= rescan_at:
                self._changed(None)
                rescan_at = monotonic() + _RESCAN_SECONDS
            elif events:
                self._changed({storable(path) for _, path in events})
            if self._places() != places:
                return

    def _matters(self, path: str, roots: list[str]) -> bool:
        if is_within(path, [storable(self._indexes.home)]) or not any(is_visible_in(path, root) for root in roots):
            return False
        return is_supported(file := file_of(path)) or not file.is_file()

    def _places(self) -> dict[str, str | None]:
        with self._indexes.database.read() as connection:
            paths = [*folders.inodes(connection), *folders.mounts(connection)]
        return {path: get_directory_identity(path) for path in paths}
