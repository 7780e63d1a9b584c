"""Adding, tracking, listing and removing documents."""

from typing import Literal

from fastapi import APIRouter, UploadFile
from pydantic import AliasChoices, BaseModel, Field

from app.server.common import Body, Config, Library, Limit, Offset
from app.server.replies import DocumentReply, of_document
from app.server.routers.orphans import ErasureReply, build_erasure_reply
from minirag_core import Document, Orphans, Track

router = APIRouter(tags=["documents"])


class Text(Body):
    content: str = Field(validation_alias=AliasChoices("content", "text"))
    id: str | None = Field(default=None, validation_alias=AliasChoices("id", "file_source"))


class Texts(Body):
    contents: list[str] = Field(validation_alias=AliasChoices("contents", "texts"), max_length=10_000)
    ids: list[str] | None = Field(default=None, validation_alias=AliasChoices("ids", "file_sources"))


class Result(BaseModel):
    documents: list[DocumentReply]


class Tracked(BaseModel):
    track_id: str
    status: str = Field(description="pending, processing, completed or failed")
    progress: int
    error: str | None
    doc_ids: list[str]
    result: Result | None


class ScannedFile(BaseModel):
    file_path: str
    track_id: str


class Scanned(BaseModel):
    files: list[ScannedFile]


class Listing(BaseModel):
    documents: list[DocumentReply]
    total: int
    offset: int


class Removed(ErasureReply):
    status: Literal["deleted"] = "deleted"
    doc_ids: list[str]
    entities_removed: int
    relationships_removed: int


@router.post("/documents/text")
def add_text(text: Text, library: Library) -> Tracked:
    """A text replaces the one with the same id. Without ids, equal texts are one document."""
    return _tracked(library.intake.texts(text.content, text.id))


@router.post("/documents/texts")
def add_texts(texts: Texts, library: Library) -> Tracked:
    return _tracked(library.intake.texts(texts.contents, texts.ids))


@router.post("/documents/upload")
def upload(file: UploadFile, library: Library, replace: bool = False) -> Tracked:
    """Returns at once. Another file of the same name is kept beside this one, unless `replace` is set."""
    return _tracked(_accept([file], library, replace))


@router.post("/documents/file")
def add_file(file: UploadFile, library: Library, replace: bool = False) -> Tracked:
    """As `/documents/upload`, but it returns once the file is indexed."""
    return add_files([file], library, replace)


@router.post("/documents/batch")
def add_files(files: list[UploadFile], library: Library, replace: bool = False) -> Tracked:
    """Returns once the files are indexed."""
    return _tracked(library.intake.wait(_accept(files, library, replace).id))


@router.post("/documents/scan")
def scan(library: Library, config: Config) -> Scanned:
    """Queues the new and changed files of the input folder."""
    tracks = library.intake.scan(config.input_dir)
    return Scanned(files=[ScannedFile(file_path=each.documents[0].path, track_id=each.id) for each in tracks])


@router.get("/track_status/{track_id}")
@router.get("/documents/track_status/{track_id}", include_in_schema=False)
def track_status(track_id: str, library: Library) -> Tracked:
    return _tracked(library.intake.status(track_id))


@router.get("/documents")
def list_documents(library: Library, offset: Offset = 0, limit: Limit = 1000) -> Listing:
    every = library.documents()
    return Listing(documents=list(map(of_document, every[offset : offset + limit])), total=len(every), offset=offset)


@router.delete("/documents")
def remove_all(library: Library, erase_chats: bool = False, erase_edits: bool = False) -> Removed:
    """Files on the server's disk are left alone."""
    return _remove(library, library.documents(), erase_chats, erase_edits)


@router.delete("/documents/{doc_id:path}")
def remove(doc_id: str, library: Library, erase_chats: bool = False, erase_edits: bool = False) -> Removed:
    """The saved chats that quote it, and the graph edits about names that only it has, stay unless they are erased."""
    return _remove(library, library.intake.named([doc_id]), erase_chats, erase_edits)


def _accept(files: list[UploadFile], library: Library, replace: bool) -> Track:
    return library.intake.files(((each.filename or "", each.file.read()) for each in files), replace)


def _remove(library: Library, documents: list[Document], erase_chats: bool, erase_edits: bool) -> Removed:
    ids, names = [each.id for each in documents], [each.path for each in documents]
    entities, relationships = library.graph.counts_only_in(ids)
    orphans = library.find_orphans(ids) if erase_chats or erase_edits else Orphans([], [])
    library.remove(ids, erase_chats, erase_edits)
    erasure = build_erasure_reply(
        library, len(orphans.chats) if erase_chats else 0, len(orphans.edits) if erase_edits else 0
    )
    return Removed(
        **erasure.model_dump(), doc_ids=names, entities_removed=entities, relationships_removed=relationships
    )


def _tracked(track: Track) -> Tracked:
    return Tracked(
        track_id=track.id,
        status=track.state,
        progress=track.progress,
        error="; ".join(f"{each.name}: {each.error}" for each in track.documents if each.error) or None,
        doc_ids=[each.path for each in track.documents],
        result=Result(documents=list(map(of_document, track.documents))) if track.progress == 100 else None,
    )
