"""Brings a whole library from elsewhere: from another folder, or from a server."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

from minirag_core.backend import Backend, locate, save_connection
from minirag_core.configuration import Configuration, share_settings
from minirag_core.errors import InvalidInput
from minirag_core.indexing.indexes import open_database
from minirag_core.indexing.reindexing import with_embedder_in_use
from minirag_core.libraries import library_path
from minirag_core.ownership import SETTINGS
from minirag_core.paths import PathLike
from minirag_core.records import NamedLibrary, Statistics
from minirag_core.settings import Settings, load_settings, save_settings
from minirag_core.store import documents
from minirag_core.store.copying import copy_rows
from minirag_core.store.embedded import require_embedded_database

Place = PathLike | Backend


def check_database(backend: Backend) -> None:
    """Raises with the cause if a shared library cannot be opened. One that is new is made."""
    with ExitStack() as opened:
        open_database(*_located(backend), opened)


def require_library(directory: PathLike | None, backend: Backend | None = None) -> None:
    """Raise `NotFound` where opening would create a library. An embedded one can be open in another process."""
    located_directory, located_backend = locate(directory, backend)
    if not located_backend.database_url:
        require_embedded_database(located_directory)
        return
    with ExitStack() as opened:
        open_database(located_directory, located_backend, opened, must_exist=True)


def resolve_settings(directory: Path, backend: Backend, overrides: dict[str, Any]) -> Settings:
    """Return the settings that `MiniRAG` would use, given the `directory` and `backend` that `locate` returned."""
    requested = load_settings(directory / SETTINGS).changed(**overrides)
    with ExitStack() as opened:
        database = open_database(directory, backend, opened)
        return Configuration(directory / SETTINGS, database, requested, overrides).settings


def connect_library(name: str, backend: Backend) -> tuple[NamedLibrary, bool]:
    """Lists a shared library among the named ones. The second value is False if its password could not be saved."""
    folder = library_path(name)
    check_database(backend)
    return NamedLibrary(folder.name, folder, False), save_connection(backend, folder)


def copy_library(source: Place, target: Place) -> Statistics:
    """The target must be empty. It builds its indexes when it is first opened, and embeds nothing again."""
    (source_folder, source_backend), (target_folder, target_backend) = _located(source), _located(target)
    with ExitStack() as opened:
        held = open_database(source_folder, source_backend, opened, must_exist=True)
        new = open_database(target_folder, target_backend, opened)
        saved = load_settings(source_folder / SETTINGS) if not isinstance(source, Backend) else Settings()
        settings = Configuration(source_folder / SETTINGS, held, saved, {}).settings
        copy_rows(held, new)
        if new.is_shared:
            share_settings(new, with_embedder_in_use(held, settings))
        if not isinstance(target, Backend):
            save_settings(settings, target_folder / SETTINGS)
        with new.read() as connection:
            return documents.statistics(connection)


def _located(place: Place) -> tuple[Path, Backend]:
    if not isinstance(place, Backend):
        return locate(place, None)
    if not place.database_url:
        raise InvalidInput("A shared library needs the address of its database.")
    return Path(), place
