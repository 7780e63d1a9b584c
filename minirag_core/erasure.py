"""Finds and erases orphans: the saved chats and graph edits that hold text from removed documents."""

from dataclasses import dataclass

from sqlalchemy import Connection

from minirag_core.conversations.records import Conversation
from minirag_core.conversations.saved import Conversations
from minirag_core.conversations.sources import iter_unlisted_sources
from minirag_core.curation.erasure.orphan_keys import RemovalScope, find_mentioned_keys, read_removal_scope
from minirag_core.curation.erasure.plan import EditErasurePlan, erase_edits, plan_edit_erasure
from minirag_core.curation.notes import parse_note_subjects
from minirag_core.curation.records import Edit
from minirag_core.indexing.indexer import Indexer
from minirag_core.indexing.selection import Targets, select_documents
from minirag_core.store import conversations
from minirag_core.text.words import name_key


@dataclass(frozen=True)
class Orphans:
    chats: list[Conversation]
    edits: list[Edit]


class Eraser:
    """A `scope` of None stands for every document that has been removed."""

    def __init__(self, indexer: Indexer, saved_chats: Conversations) -> None:
        self._indexer = indexer
        self._database = indexer.indexes.database
        self._saved_chats = saved_chats

    def read_scope(self, targets: Targets) -> RemovalScope:
        with self._database.read() as connection:
            return read_removal_scope(connection, (document.id for document in select_documents(connection, targets)))

    def find_orphans(self, scope: RemovalScope | None) -> Orphans:
        with self._database.read() as connection:
            plan = plan_edit_erasure(connection, scope)
            chat_ids = _find_chat_ids(connection, scope, plan)
        return Orphans(
            [chat for chat in self._saved_chats.all() if chat.id in chat_ids] if chat_ids else [], plan.edits
        )

    def erase_orphans(self, scope: RemovalScope | None, chats: bool, edits: bool) -> Orphans:
        # Chats first: the edits tell which quoted notes belong to `scope`, and erasing them may need the embedder.
        erased_chats = self.find_orphans(scope).chats if chats else []
        self._saved_chats.delete_many([chat.id for chat in erased_chats])
        erased_edits = []
        if edits:
            erased_edits = erase_edits(self._indexer.indexes, self._indexer.models.embedder, scope)
            self._indexer.after_erasure("graph")
        return Orphans(erased_chats, erased_edits)


def _find_chat_ids(connection: Connection, scope: RemovalScope | None, plan: EditErasurePlan) -> set[int]:
    """Return the chats that quote a removed document, or a graph note about a name that only such a document had."""
    chat_ids = conversations.quoting(connection, scope.document_ids) if scope else set()
    for chat_id, source in iter_unlisted_sources(connection):
        subjects = [set(map(name_key, names)) for names in parse_note_subjects(source)] if source else []
        is_earlier_copy = bool(scope and source and source.document in scope.paths)
        is_in_scope = scope is None or is_earlier_copy or any(keys & plan.erased_name_keys for keys in subjects)
        if is_in_scope and not any(_are_mentioned(connection, keys - plan.kept_name_keys, scope) for keys in subjects):
            chat_ids.add(chat_id)
    return chat_ids


def _are_mentioned(connection: Connection, keys: set[str], scope: RemovalScope | None) -> bool:
    return find_mentioned_keys(connection, keys, scope) == keys
