"""What the user writes into the graph, kept as small documents, so that it is found and cited like any other."""

from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import blake2b

from sqlalchemy import Connection

from minirag_core.errors import InvalidInput
from minirag_core.graph.overlay import Overlay, RelationEdit
from minirag_core.models.embedder import Embedder
from minirag_core.records import EntityType, Passage
from minirag_core.store import documents, embeddings, graph_rows, passages
from minirag_core.store.documents import NOTE_RECIPE
from minirag_core.store.embeddings import Vectors
from minirag_core.store.rows import Fingerprint, Mention, NewPassage, NewVersion, Role

_TITLE = "Your note"
_NAME_PREFIX, _NAME_SEPARATOR, _DUPLICATE_SUFFIX = f"{_TITLE} on ", " – ", "′"


@dataclass(frozen=True)
class Note:
    text: str
    about: tuple[tuple[str, str, EntityType], ...]  # key, name and type

    @property
    def digest(self) -> bytes:
        return blake2b(repr(self).encode(), digest_size=12).digest()


@dataclass(frozen=True)
class NoteChanges:
    written: dict[str, Note]  # by the document's name
    vectors: dict[bytes, Vectors]
    dropped: list[int]


def plan_notes(stored: dict[str, tuple[int, str]], edits: Overlay, embedder: Embedder) -> NoteChanges:
    """Embeds them beforehand, so that an edit and its notes are stored together or not at all."""
    wanted: dict[str, Note] = {}
    for note in _notes(edits):
        name = _NAME_PREFIX + _NAME_SEPARATOR.join(name for _, name, _ in note.about)
        while name in wanted:
            name += _DUPLICATE_SUFFIX
        wanted[name] = note
    written = {name: note for name, note in wanted.items() if stored.get(name, (0, ""))[1] != note.digest.hex()}
    made = embedder.embed_passages([note.text for note in written.values()]) if written else []
    vectors = dict(zip((note.digest for note in written.values()), made, strict=True))
    return NoteChanges(written, vectors, [id_ for name, (id_, _) in stored.items() if name not in wanted])


def store_notes(connection: Connection, revision: int, changes: NoteChanges, model: str) -> None:
    documents.remove(connection, revision, changes.dropped)
    if not changes.written:
        return
    own = graph_rows.notes(connection)
    if clash := next((each for each in documents.by_paths(connection, changes.written) if each.path not in own), None):
        raise InvalidInput(f"The note cannot be saved, since a text in the library has its name: {clash.path}.")
    registered = documents.register(connection, list(changes.written), is_file=False)
    documents.publish(connection, revision, [_version(each.id, changes.written[each.path]) for each in registered])
    ids = [each.id for each in registered]
    rows = passages.by_ids(connection, passages.ids_of_documents(connection, ids))
    embeddings.save(
        connection, revision, model, {row.digest: changes.vectors[row.digest] for row in rows if not row.vectors}
    )
    documents.mark_embedded(connection, ids)


def parse_note_subjects(source: Passage) -> list[tuple[str, ...]]:
    """Return the entity names that the note `source` is about, or an empty list if `source` is not from a note.

    A name can contain the separator, so there is one tuple for each way to parse the note's name.
    """
    if source.title != _TITLE or not source.document.startswith(_NAME_PREFIX):
        return []
    subject = source.document.removeprefix(_NAME_PREFIX).rstrip(_DUPLICATE_SUFFIX)
    parts, join = subject.split(_NAME_SEPARATOR), _NAME_SEPARATOR.join
    return [(subject,), *((join(parts[:index]), join(parts[index:])) for index in range(1, len(parts)))]


def _notes(edits: Overlay) -> Iterator[Note]:
    def about(*keys: str) -> tuple[tuple[str, str, EntityType], ...]:
        own = (edits.entities[key] for key in keys)
        return tuple(
            (key, edits.name(key), EntityType(each.type or each.found_type))
            for key, each in zip(keys, own, strict=True)
        )

    for key in sorted({edits.resolve(key) or "" for key, edit in edits.entities.items() if edit.description} - {""}):
        name, text = edits.name(key), edits.description(key)
        yield Note(text if name in text else f"{name} — {text}", about(key))
    for relation in edits.user_relations().values():
        yield Note(_statement(edits, relation), about(relation.source, relation.target))


def _statement(edits: Overlay, relation: RelationEdit) -> str:
    """A sentence is quoted alone, so the first one names both ends."""
    source, target, text = edits.name(relation.source), edits.name(relation.target), relation.description
    if text and source in text and target in text and relation.label in text:
        return text
    claim = f"{source} {relation.label or 'is related to'} {target}"
    return f"{claim} — {text}" if text else f"{claim}."


def _version(document_id: int, note: Note) -> NewVersion:
    text = note.text
    mentions = [Mention(*each, Role.NAMED, 0, len(text)) for each in note.about]
    passage = NewPassage(0, len(text), None, "", text, note.digest, mentions)
    return NewVersion(document_id, Fingerprint(0, 0, note.digest.hex(), NOTE_RECIPE), _TITLE, None, "", text, [passage])
