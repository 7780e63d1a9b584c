"""Which settings are in force: the caller's, over those that a shared library holds, over the saved ones."""

import json
from pathlib import Path
from typing import Any

from sqlalchemy import select, update

from minirag_core.errors import InvalidInput
from minirag_core.settings import Settings, load_settings, save_settings
from minirag_core.store.database import Database
from minirag_core.store.schema import library

# Two workers that disagreed on these would re-index each other's work for ever.
_COMMON = ("chunk_size", "chunk_overlap_size", "embedding_binding", "embedding_model")


class Configuration:
    def __init__(self, file: Path, database: Database, wanted: Settings, given: dict[str, Any]) -> None:
        self._file = file
        self._database = database
        if database.is_shared and not self._common():
            share_settings(database, wanted, only_first=True)
        common = self._common()
        for name in common.keys() & given.keys():
            if getattr(wanted, name) != common[name]:
                raise InvalidInput(
                    f"The shared library has {name}={common[name]}. Change it for everyone with: minirag settings"
                )
        self.settings = wanted.changed(**common)

    def save(self, changes: dict[str, Any]) -> None:
        after = self.settings.changed(**changes)
        save_settings(self.saved().changed(**changes), self._file)
        if self._database.is_shared and changes.keys() & set(_COMMON):
            share_settings(self._database, after)
        self.settings = after

    def follow_others(self) -> bool:
        """True if another process has changed them."""
        before = self.settings
        self.settings = before.changed(**self._common())
        return self.settings != before

    def saved(self) -> Settings:
        return load_settings(self._file).changed(**self._common())

    def _common(self) -> dict[str, Any]:
        with self._database.read() as connection:
            return dict(json.loads(connection.scalar(select(library.c.index_settings)) or "{}"))


def share_settings(database: Database, settings: Settings, only_first: bool = False) -> None:
    shared = update(library).values(index_settings=settings.model_dump_json(include=set(_COMMON)))
    with database.write() as (connection, _):
        connection.execute(shared.where(library.c.index_settings.is_(None)) if only_first else shared)
