"""The library as a model of an Ollama server, for chat programs that speak its protocol."""

import json
from collections.abc import AsyncIterator, Callable
from datetime import UTC, datetime
from hashlib import sha256
from time import perf_counter_ns
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse, PlainTextResponse, StreamingResponse
from pydantic import AliasChoices, Field

from app.server.asking import Asking
from app.server.common import Body, Library
from minirag_core import MiniRAGError, QueryParam, cited_sources, context_text, read_chat

MODEL = "minirag:latest"
_NAMES = ("minirag", "litegraf")
_PROTOCOL = "0.24.0"  # the version of Ollama whose replies these follow
_DETAILS = {"parent_model": "", "format": "gguf", "family": "minirag", "families": ["minirag"]}
_LISTED = {"name": MODEL, "model": MODEL, "size": 0, "digest": sha256(MODEL.encode()).hexdigest(), "details": _DETAILS}

router = APIRouter(tags=["Ollama"])
Wrap = Callable[[str], dict[str, Any]]


class Named(Body):
    model: str = Field(default=MODEL, validation_alias=AliasChoices("model", "name"), examples=[MODEL])

    def check(self) -> None:
        if self.model.removesuffix(":latest") not in _NAMES:
            raise HTTPException(404, f"model {self.model!r} not found: this server has {MODEL}")


class Message(Body):
    role: str
    content: str | None = None


class Chat(Named):
    messages: list[Message] | None = None
    stream: bool = True


class Generate(Named):
    prompt: str | None = None
    system: str | None = None
    stream: bool = True


@router.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
async def heartbeat() -> Response:
    return PlainTextResponse("MiniRAG is running. Its API is described at /docs.")


@router.get("/api/version")
async def version() -> dict[str, str]:
    return {"version": _PROTOCOL}


@router.get("/api/tags")
async def tags() -> dict[str, Any]:
    return {"models": [_LISTED | {"modified_at": _now()}]}


@router.get("/api/ps")
async def running() -> dict[str, Any]:
    return {"models": [_LISTED | {"size_vram": 0, "expires_at": "2999-01-01T00:00:00Z"}]}


@router.post("/api/show")
async def show(named: Named) -> dict[str, Any]:
    named.check()
    about = {"general.architecture": "minirag"}
    return {"modified_at": _now(), "details": _DETAILS, "model_info": about, "capabilities": ["completion"]}


@router.post("/api/chat")
async def chat(asked: Chat, request: Request, library: Library) -> Response:
    """A message can begin with a mode and instructions: `/local`, `/mix[use bullet points]`, `/bypass`."""
    messages = [{"role": each.role, "content": each.content or ""} for each in asked.messages or ()]
    return await _reply(
        asked, messages, lambda text: {"message": {"role": "assistant", "content": text}}, request, library
    )


@router.post("/api/generate")
async def generate(asked: Generate, request: Request, library: Library) -> Response:
    messages = [{"role": "system", "content": asked.system or ""}, {"role": "user", "content": asked.prompt or ""}]
    return await _reply(asked, messages if asked.prompt else [], lambda text: {"response": text}, request, library)


async def _reply(
    asked: Chat | Generate, messages: list[dict[str, str]], wrap: Wrap, request: Request, library: Library
) -> Response:
    asked.check()
    started = perf_counter_ns()

    def part(text: str, reason: str = "") -> dict[str, Any]:
        ending = {"done_reason": reason, "total_duration": perf_counter_ns() - started} if reason else {}
        return {"model": asked.model, "created_at": _now(), **wrap(text), "done": bool(reason), **ending}

    if not messages:  # which asks Ollama only to load the model
        return JSONResponse(part("", "load"))
    pieces, get_done_reason = await _pieces(request, library, *read_chat(messages))
    if not asked.stream:
        return JSONResponse(part("".join([each async for each in pieces]), get_done_reason()))

    async def lines() -> AsyncIterator[dict[str, Any]]:
        try:
            async for piece in pieces:
                yield part(piece)
            yield part("", get_done_reason())
        except MiniRAGError as error:
            yield {"error": str(error)}

    return StreamingResponse((f"{json.dumps(each)}\n" async for each in lines()), media_type="application/x-ndjson")


async def _pieces(
    request: Request, library: Library, question: str, param: QueryParam
) -> tuple[AsyncIterator[str], Callable[[], str]]:
    """Return the text's deltas, and a function that returns `done_reason` once they are exhausted."""
    if param.only_need_context:
        return _only(context_text((await run_in_threadpool(library.search, question, param)).passages)), lambda: "stop"
    asking = Asking(request, library, question, param)
    await asking.begin()
    return _with_sources(asking), lambda: "length" if asking.answer.truncated else "stop"


async def _only(text: str) -> AsyncIterator[str]:
    yield text


async def _with_sources(asking: Asking) -> AsyncIterator[str]:
    """These programs show only the text, so the marks in it need their list."""
    async for piece in asking.pieces():
        yield piece
    if listed := cited_sources(asking.answer):
        yield listed


def _now() -> str:
    return datetime.now(UTC).isoformat()
