"""Questions."""

import json
from collections.abc import AsyncIterator
from typing import Any, Literal

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from pydantic import AliasChoices, Field

from app.server import replies
from app.server.asking import Asking
from app.server.common import Body, Library
from minirag_core import MODES, MiniRAGError, QueryParam

NDJSON, EVENTS = "application/x-ndjson", "text/event-stream"

router = APIRouter(tags=["queries"])


class Turn(Body):
    role: Literal["user", "assistant", "system"]
    content: str


class Question(Body):
    query: str = Field(examples=["When does the lease end?"])
    mode: str = Field(default="mini", json_schema_extra={"enum": list(MODES)})
    stream: bool = False
    only_need_context: bool = Field(default=False, validation_alias=AliasChoices("only_need_context", "only_context"))
    include_chunk_content: bool = False
    user_prompt: str | None = None
    conversation_history: list[Turn] = Field(default=[])
    history_turns: int = 3
    documents: list[str] | None = Field(default=None, description="The ids of the only ones to use", max_length=100_000)
    top_k: int | None = None
    chunk_top_k: int | None = None
    context_tokens: int | None = None
    max_total_tokens: int | None = None
    enable_rerank: bool | None = None

    async def param(self, library: Library) -> QueryParam:
        param = QueryParam(**self.model_dump(exclude={"query", "include_chunk_content"}, exclude_none=True))
        if self.documents:
            param.documents = [each.id for each in await run_in_threadpool(library.intake.named, self.documents)]
        return param


@router.post("/query", response_model=replies.Reply, response_model_exclude_none=True)
async def query(question: Question, request: Request, library: Library) -> Response | replies.Reply:
    """A cited answer, or with `only_context` the passages alone. With `stream`, as `/query/stream`."""
    if question.stream:
        return await query_stream(question, request, library)
    if question.only_need_context:
        return await _context(question, library)
    asking = Asking(request, library, question.query, await question.param(library))
    await asking.begin()
    return replies.of_answer(await asking.whole(), question.include_chunk_content)


@router.post("/query/stream", response_class=StreamingResponse, responses={200: {"content": {EVENTS: {}, NDJSON: {}}}})
async def query_stream(question: Question, request: Request, library: Library) -> Response:
    """Server-sent events, or NDJSON if `Accept` asks for it: pieces of the text, and then the references."""
    if question.only_need_context:
        events = _at_once(await _context(question, library))
    else:
        asking = Asking(request, library, question.query, await question.param(library))
        await asking.begin()
        events = _as_written(asking, question.include_chunk_content)
    is_lines = "ndjson" in request.headers.get("accept", "")
    frame = "{}\n" if is_lines else "data: {}\n\n"
    unbuffered = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
    framed = (frame.format(json.dumps(each)) async for each in events)
    return StreamingResponse(framed, headers=unbuffered, media_type=NDJSON if is_lines else EVENTS)


async def _context(question: Question, library: Library) -> replies.Reply:
    found = await run_in_threadpool(library.search, question.query, await question.param(library))
    return replies.of_retrieval(found, question.include_chunk_content)


async def _at_once(reply: replies.Reply) -> AsyncIterator[dict[str, Any]]:
    yield _piece(reply.answer)
    yield _last(reply)


async def _as_written(asking: Asking, with_text: bool) -> AsyncIterator[dict[str, Any]]:
    try:
        async for piece in asking.pieces():
            yield _piece(piece)
        yield _last(replies.of_answer(asking.answer, with_text))
    except MiniRAGError as error:
        yield {"error": str(error), "done": True}


def _piece(text: str) -> dict[str, Any]:
    return {"response": text, "answer": text}


def _last(reply: replies.Reply) -> dict[str, Any]:
    """Without the text, so that a client can join every event's."""
    return reply.model_dump(mode="json", exclude={"answer", "response"}, exclude_none=True) | {"done": True}
