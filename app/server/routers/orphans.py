"""The saved chats and graph edits that hold text from removed documents."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from app.server.common import Library
from minirag_core import MiniRAG

router = APIRouter(prefix="/orphans", tags=["documents"])


class OrphanCounts(BaseModel):
    chats_remaining: int = Field(description="Saved chats that quote any removed document")
    edits_remaining: int = Field(description="Graph edits about names that only removed documents had")


class ErasureReply(OrphanCounts):
    chats_erased: int
    edits_erased: int


@router.get("")
def count_orphans(library: Library) -> OrphanCounts:
    orphans = library.find_orphans()
    return OrphanCounts(chats_remaining=len(orphans.chats), edits_remaining=len(orphans.edits))


@router.delete("")
def erase_orphans(library: Library, chats: bool = False, edits: bool = False) -> ErasureReply:
    """Erases only the kinds that are set to true."""
    erased = library.erase_orphans(chats, edits)
    return build_erasure_reply(library, len(erased.chats), len(erased.edits))


def build_erasure_reply(library: MiniRAG, chats_erased: int, edits_erased: int) -> ErasureReply:
    return ErasureReply(**count_orphans(library).model_dump(), chats_erased=chats_erased, edits_erased=edits_erased)
