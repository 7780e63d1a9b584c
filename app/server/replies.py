"""The engine's records in the shapes that clients get."""

from typing import Any

from pydantic import BaseModel

from minirag_core import Answer, Document, GraphEntity, GraphRelation, Passage, Retrieval, Sentence, context_text


class Reference(BaseModel):
    reference_id: int  # as in "[1]"
    doc_id: str
    file_path: str
    title: str
    date: str | None
    page: int | None
    start: int
    end: int
    score: float
    content: str | None


class Reply(BaseModel):
    answer: str
    response: str  # the same
    kind: str
    references: list[Reference]
    sentences: list[Sentence] = []
    notices: list[str]
    truncated: bool = False  # the model's reply was cut off
    duration_seconds: float


class DocumentReply(BaseModel):
    id: str  # the id given with a text, an upload's name, or a file's path
    name: str
    title: str
    status: str
    error: str | None
    date: str | None
    passages: int


class EntityReply(BaseModel):
    id: str
    name: str
    type: str
    description: str
    aliases: list[str]
    mentions: int
    relationships: int


class RelationshipReply(BaseModel):
    id: str
    source: str
    target: str
    source_id: str
    target_id: str
    type: str
    description: str
    weight: int
    origin: str


def of_answer(answer: Answer, with_text: bool) -> Reply:
    """A citation holds its quote, so citations too come only with the text."""
    return Reply(
        answer=answer.text,
        response=answer.text,
        kind=answer.kind,
        references=_references(answer.sources, with_text),
        sentences=answer.sentences if with_text else [],
        notices=list(answer.retrieval.notices),
        truncated=answer.truncated,
        duration_seconds=answer.seconds,
    )


def of_retrieval(found: Retrieval, with_text: bool) -> Reply:
    context = context_text(found.passages)
    return Reply(
        answer=context,
        response=context,
        kind="context",
        references=_references(found.passages, with_text),
        notices=list(found.notices),
        duration_seconds=found.seconds,
    )


def of_document(document: Document) -> DocumentReply:
    return DocumentReply(**_fields(document, "name title status error date passages"), id=document.path)


def of_entity(entity: GraphEntity) -> EntityReply:
    shared = _fields(entity, "name description aliases mentions")
    return EntityReply(**shared, id=entity.key, type=entity.kind or entity.type, relationships=entity.relations)


def of_relation(relation: GraphRelation) -> RelationshipReply:
    return RelationshipReply(
        **_fields(relation, "id description weight origin"),
        source=relation.source_name,
        target=relation.target_name,
        source_id=relation.source,
        target_id=relation.target,
        type=relation.label,
    )


def _references(passages: list[Passage], with_text: bool) -> list[Reference]:
    return [
        Reference(
            **_fields(each, "title date page start end score"),
            reference_id=number,
            doc_id=each.document,
            file_path=each.document,
            content=each.text if with_text else None,
        )
        for number, each in enumerate(passages, 1)
    ]


def _fields(record: object, names: str) -> dict[str, Any]:
    return {name: getattr(record, name) for name in names.split()}
