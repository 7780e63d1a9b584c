"""Entities, relations and mentions as the rows of a list."""

from collections.abc import Iterable

from app.desktop.excerpts import Excerpt
from app.desktop.graph.look import one_line, origin_name, statement, summary, times
from app.desktop.graph.pager import Fetch
from app.desktop.naming import source_place
from app.desktop.wording import document_name
from minirag_core import EntityMention, GraphEntity, GraphRelation, MiniRAG, Page

Documents = Iterable[int] | None
_BEFORE_A_NAME = 50  # characters, so that the name is within the lines that a row has


def entity_row(entity: GraphEntity) -> Excerpt:
    return Excerpt(entity, entity.name, summary(entity), one_line(entity.description))


def relation_row(relation: GraphRelation, seen_from: str = "") -> Excerpt:
    other = relation.target_name if relation.source == seen_from else relation.source_name
    name = other if seen_from and not relation.label else statement(relation)
    text = one_line(relation.description)
    return Excerpt(relation, name, times(relation) or origin_name(relation.origin), text, tooltip=text)


def mention_row(mention: EntityMention) -> Excerpt:
    sentence = mention.sentence
    text = "".join(" " if each.isspace() else each for each in sentence.text)
    start, end = mention.start - sentence.start, mention.end - sentence.start
    cut = text.rfind(" ", 0, max(0, start - _BEFORE_A_NAME)) + 1
    lead = "…" if cut else ""
    named = [(start - cut + len(lead), end - cut + len(lead))] if end - start < len(text) else []
    name = sentence.title or document_name(sentence.document)
    return Excerpt(mention, name, source_place(sentence), lead + text[cut:], named, text)


def relations_of(key: str, documents: Documents) -> Fetch:
    def fetch(rag: MiniRAG, offset: int, limit: int) -> Page[Excerpt]:
        page = rag.graph.relations(key, documents=documents, offset=offset, limit=limit)
        return Page([relation_row(each, key) for each in page.items], page.total, offset)

    return fetch


def mentions_of(key: str, documents: Documents = None) -> Fetch:
    def fetch(rag: MiniRAG, offset: int, limit: int) -> Page[Excerpt]:
        page = rag.graph.mentions(key, documents, offset, limit)
        return Page([mention_row(each) for each in page.items], page.total, offset)

    return fetch
