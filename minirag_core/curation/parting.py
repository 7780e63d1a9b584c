"""Parting namesakes: some of an entity's mentions become another entity's."""

from collections.abc import Collection

import numpy as np
from sqlalchemy import Connection

from minirag_core.curation.checks import checked_name
from minirag_core.curation.details import sentences
from minirag_core.curation.draft import Draft
from minirag_core.curation.records import ENTITY_TYPES, EntityMention
from minirag_core.errors import InvalidInput
from minirag_core.graph.overlay import ENTITY, PARTING, EntityEdit, parting_subject


def part(
    connection: Connection,
    draft: Draft,
    key: str,
    name: str,
    entity_type: str | None,
    mentions: Collection[EntityMention],
    documents: Collection[int],
) -> str:
    """Returns the key of the entity that they go to."""
    graph, found = draft.graph, draft.graph.found
    target = _target(draft, key, checked_name(name), entity_type)
    if not all(isinstance(each, EntityMention) for each in mentions):
        raise InvalidInput("Each mention to part must be an EntityMention, as `mentions` gives them.")
    chosen = {(each.sentence.document_id, each.sentence.text) for each in mentions}
    rows = graph.mentions_of([graph.number(key)])
    rows = rows[np.isin(found.document[rows], [*documents, *(document for document, _ in chosen)])]
    places = {}
    for row, sentence in zip(rows.tolist(), sentences(connection, graph, rows), strict=True):
        found_key, document = found.keys[found.key[row]], sentence.document_id
        in_sentence = parting_subject(found_key, document, sentence.text)
        if document in documents:  # so that what is later written in that document follows
            subject = in_sentence if in_sentence in graph.edits.partings else parting_subject(found_key, document)
            places[subject] = found_key
        elif (document, sentence.text) in chosen:
            places[in_sentence] = found_key
    if not places:
        raise InvalidInput(f"Choose the mentions or documents to part from {draft.names[0]}: it has none of these.")
    for subject, found_key in places.items():
        draft.put(PARTING, subject, target)
        draft.put(ENTITY, found_key, draft.edit(found_key))  # searches look only at keys that have an edit
    draft.put(ENTITY, target, draft.edit(target))
    return target


def _target(draft: Draft, key: str, name: str, entity_type: str | None) -> str:
    graph = draft.graph
    draft.names.append(name)
    if (number := graph.look_up(name)) is None:
        target = draft.claim_key(name)
        draft.put(ENTITY, target, EntityEdit(name, ENTITY_TYPES[graph.types[graph.number(key)]], name))
    elif (target := graph.keys[number]) == key:
        raise InvalidInput(
            f"The namesake needs a name that tells it from {draft.names[0]}, such as one with a qualifier."
        )
    if entity_type is not None:
        draft.retype(target, entity_type)
    return target
