"""Runs a question on a thread of its own, and stops the model when the client goes away."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from threading import Event, Thread
from typing import Any

from fastapi import Request

from minirag_core import Answer, MiniRAG, QueryParam


class Asking:
    """The thread never waits for the client, so a slow one does not keep the model from the others."""

    answer: Answer  # once the pieces have ended

    def __init__(self, request: Request, library: MiniRAG, question: str, param: QueryParam) -> None:
        self._loop = asyncio.get_running_loop()
        self._events: asyncio.Queue[Any] = asyncio.Queue()
        self._cancel = Event()
        self._watcher = asyncio.create_task(self._cancel_on_disconnect(request))
        Thread(target=self._ask, args=[library, question, param], name="question", daemon=True).start()

    async def begin(self) -> None:
        """Waits for the search, so that a question which cannot be asked still gets its status."""
        await self._next()

    async def pieces(self) -> AsyncIterator[str]:
        try:
            while isinstance(event := await self._next(), str):
                yield event
            self.answer = event
        finally:
            self._end()

    async def whole(self) -> Answer:
        async for _ in self.pieces():
            pass
        return self.answer

    async def _next(self) -> Any:
        if isinstance(event := await self._events.get(), Exception):
            self._end()
            raise event
        return event

    def _end(self) -> None:
        self._cancel.set()
        self._watcher.cancel()

    def _ask(self, library: MiniRAG, question: str, param: QueryParam) -> None:
        try:
            stream = library.ask(question, param, self._cancel)
            self._put(None)
            for piece in stream:
                self._put(piece)
            self._put(stream.answer)
        except Exception as error:
            self._put(error)

    def _put(self, event: object) -> None:
        with suppress(RuntimeError):  # the server has stopped
            self._loop.call_soon_threadsafe(self._events.put_nowait, event)

    async def _cancel_on_disconnect(self, request: Request) -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        self._cancel.set()
