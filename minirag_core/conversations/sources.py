"""Finds the sources of saved answers that are not among the library's documents."""

from collections.abc import Iterator

from sqlalchemy import Connection

from minirag_core.conversations import stored
from minirag_core.records import Passage
from minirag_core.store import conversations as store


def iter_unlisted_sources(connection: Connection) -> Iterator[tuple[int, Passage | None]]:
    """Yield the conversation id and the passage of each source that is a removed document or a graph note.

    The passage is None if the saved answer is damaged.
    """
    for conversation_id, document_id, answer_json in store.list_unlisted_quotes(connection):
        sources = stored.from_json(answer_json, [], "", "").sources
        yield conversation_id, next((source for source in sources if source.document_id == document_id), None)
