"""Puts cached replies into the graph."""

from sqlalchemy import Connection

from minirag_core.enrichment.grounding import Grounded, ground
from minirag_core.store import enrichments, passages
from minirag_core.store.enrichments import Reply
from minirag_core.store.user_mentions import mark_changed


def apply(connection: Connection, revision: int, replies: list[Reply]) -> dict[int, Grounded]:
    """Each replaces what another model had added to its passage. Returns what was added, by passage id."""
    ids = [each.passage_id for each in replies]
    enrichments.clear(connection, ids)
    known = passages.mentions_of(connection, ids)
    added = {}
    for each in replies:
        added[each.passage_id] = found = ground(each.reply, each.text, known[each.passage_id])
        enrichments.add(connection, each, found.mentions, found.relations)
    mark_changed(connection, revision, ids)
    return added


def restore(connection: Connection, revision: int, document_ids: list[int]) -> None:
    """Give back to documents that were just indexed what their unchanged passages had."""
    apply(connection, revision, enrichments.latest_replies(connection, document_ids))
