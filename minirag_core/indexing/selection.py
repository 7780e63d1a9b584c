"""How callers name documents: texts that they insert, and ids, paths or folders of those already there."""

import os
from collections.abc import Iterable, Sequence
from hashlib import sha256
from pathlib import Path

from sqlalchemy import Connection

from minirag_core.errors import InvalidInput, NotFound
from minirag_core.indexing.discovery import storable
from minirag_core.paths import absolute
from minirag_core.query_param import is_document_id
from minirag_core.records import Document
from minirag_core.store import documents

Target = int | str | os.PathLike[str]
Targets = Target | Iterable[Target]


def name_texts(texts: str | Sequence[str], ids: str | Sequence[str] | None) -> dict[str, str]:
    texts = [texts] if isinstance(texts, str) else texts
    if not (isinstance(texts, Sequence) and all(isinstance(text, str) for text in texts)):
        raise InvalidInput("insert takes a text or a list of texts. Files and folders go to add.")
    if ids is None:
        return {f"text-{text_digest(text)[:12]}": text for text in texts}
    ids = [ids] if isinstance(ids, str) else ids
    if not (isinstance(ids, Sequence) and all(map(_is_name, ids))):
        raise InvalidInput(f"The id of a text must be a valid text that is not empty. These are the ids: {ids!r}.")
    if len(set(ids)) != len(ids) or len(ids) != len(texts):
        raise InvalidInput(f"Each text needs an id of its own: there are {len(texts)} texts and the ids {ids}.")
    return dict(zip(ids, texts, strict=True))


def _is_name(id_: object) -> bool:
    # SQL cannot hold half of a surrogate pair.
    return isinstance(id_, str) and id_ != "" and id_.encode(errors="replace").decode() == id_


def text_digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()


def listed(targets: Targets) -> list[Target]:
    return list(targets) if isinstance(targets, Iterable) and not isinstance(targets, str) else [targets]


def select_documents(connection: Connection, targets: Targets) -> list[Document]:
    """Refuses the whole request if any target matches nothing."""
    targets = listed(targets)
    for target in targets:
        if not (isinstance(target, str | os.PathLike) or (isinstance(target, int) and is_document_id(target))):
            raise InvalidInput(f"{target!r} is not the id or the path of a document.")
    ids = {target for target in targets if isinstance(target, int)}
    found = {document.id: document for document in documents.by_ids(connection, ids)}
    if missing := ids - found.keys():
        raise NotFound(f"The library has no document with the id {min(missing)}.")
    for target in targets:
        if not isinstance(target, int):
            found |= {document.id: document for document in _at_path(connection, os.fspath(target))}
    return list(found.values())


def _at_path(connection: Connection, given: str) -> list[Document]:
    # An empty string would otherwise mean the current folder, and so perhaps everything.
    if given:
        path = storable(absolute(given))
        # A link inside an added folder is stored under its own name, not its target's.
        link = storable(absolute(Path(given).parent) / Path(given).name)
        for spelling in (storable(given), link, path):
            if found := documents.by_paths(connection, [spelling]):
                return found
        if found := documents.in_folder(connection, path):
            return found
    raise NotFound(f"The library has no document or folder {given!r}.")
