"""Lets asyncio code wait for the synchronous engine."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from threading import Event


async def in_thread[T](work: Callable[[], T], cancel: Event) -> T:
    """Cancelling the task sets `cancel`, which `work` watches."""
    try:
        return await asyncio.to_thread(work)
    except asyncio.CancelledError:
        cancel.set()
        raise


async def pieces_in_thread(pieces: Iterator[str], cancel: Event) -> AsyncIterator[str]:
    try:
        while (piece := await asyncio.to_thread(next, pieces, None)) is not None:
            yield piece
    finally:
        cancel.set()
