"""A library that does its guests' calls too, for as long as it is open."""

import inspect
import json
import logging
from annotationlib import Format
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import reduce
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Connection, Listener
from pathlib import Path
from secrets import token_hex
from threading import Condition, Event, Lock, Thread
from typing import Any

from app.sharing.protocol import (
    ACCEPTED,
    ADDRESS_FILE,
    CALLBACK,
    ERROR,
    INTERRUPTED,
    PIECE,
    RESTARTABLE_METHODS,
    RESULT,
    SOURCES,
    Call,
    Callback,
    doorway,
)
from minirag_core import (
    CURRENT_FOLDER,
    AnswerStream,
    Backend,
    ChatModel,
    LibraryError,
    MiniRAG,
    MiniRAGError,
    locate,
)

log = logging.getLogger(__name__)

_SILENT_WAIT_SECONDS = 2


class OwnedLibrary(MiniRAG):
    _listener: Listener | None = None

    def __init__(
        self, folder: Path | None, chat_model: ChatModel | None = None, backend: Backend | None = None, **settings: Any
    ) -> None:
        self._gate = _CallGate()
        own_folder, found = locate(folder, backend)
        with doorway(own_folder):
            super().__init__(folder, chat_model, backend, **settings)
            if not found.database_url:  # anyone can open a shared one
                self._listen()

    def is_command(self) -> bool:
        """Return whether the owner is a command, which unlike a window or server does not follow watched folders."""
        return isinstance(self, CommandLibrary)

    def close(self) -> None:
        self._gate.close()
        if self._listener:
            # Under the lock, a process that finds no listener also finds the library free.
            with suppress(LibraryError), doorway(self.working_dir):
                self._stop_listening()
                (self.working_dir / ADDRESS_FILE).unlink(missing_ok=True)
                super().close()
        self._stop_listening()
        super().close()

    def _stop_listening(self) -> None:
        listener, self._listener = self._listener, None
        if listener:
            with suppress(OSError):
                Client(listener.address).close()  # closing alone would not end the wait for a guest
            listener.close()

    def _listen(self) -> None:
        key, file = token_hex(32), self.working_dir / ADDRESS_FILE
        try:
            listener = Listener(backlog=64, authkey=key.encode())
            file.unlink(missing_ok=True)
            file.touch(mode=0o600)
            file.write_text(json.dumps({"address": listener.address, "key": key}), encoding="ascii")
        except OSError as error:  # on a full disk the owner can still ask
            log.warning("The command line cannot reach this library while it is open: %s", error)
            return
        self._listener = listener
        Thread(target=self._admit, args=[listener], name="guests", daemon=True).start()

    def _admit(self, listener: Listener) -> None:
        while self._listener:
            with suppress(OSError, EOFError, AuthenticationError):
                Thread(target=_Visit(self, self._gate, listener.accept()).serve, name="guest", daemon=True).start()


class CommandLibrary(OwnedLibrary):
    """Opened by a command. Leaving its `with` block waits for the guests' calls that cannot be restarted."""

    def __exit__(self, *exception_info: object) -> None:
        try:
            if not isinstance(exception_info[1], KeyboardInterrupt):
                self._gate.drain()
        finally:
            self.close()


class _CallGate:
    """Admits guests' calls until the library closes, and counts those that closing would break."""

    def __init__(self) -> None:
        self.is_closed = False
        self._blocking_count = 0
        self._condition = Condition()

    @contextmanager
    def admit_call(self, is_blocking: bool) -> Iterator[bool]:
        """Yield whether the call may start."""
        with self._condition:
            is_admitted = not self.is_closed
            self._blocking_count += is_blocking
        try:
            yield is_admitted
        finally:
            with self._condition:
                self._blocking_count -= is_blocking
                self._condition.notify_all()

    def drain(self) -> None:
        with self._condition:
            if not self._condition.wait_for(lambda: not self._blocking_count, _SILENT_WAIT_SECONDS):
                log.warning("Waiting for another command that is using this library. Ctrl+C stops both.")
                self._condition.wait_for(lambda: not self._blocking_count)
            self.is_closed = True

    def close(self) -> None:
        self.is_closed = True


class _Visit:
    """One call. A guest that hangs up cancels it."""

    def __init__(self, library: MiniRAG, gate: _CallGate, connection: Connection[Any, Any]) -> None:
        self._gate = gate
        self._library = library
        self._connection = connection
        self._cancel = Event()
        self._is_cancellable = False
        self._sending = Lock()

    def serve(self) -> None:
        with self._connection, suppress(OSError, EOFError):
            call: Call = self._connection.recv()
            watcher = Thread(target=self._watch, name="guest's line", daemon=True)
            watcher.start()
            with self._gate.admit_call(call.names not in RESTARTABLE_METHODS) as is_admitted:
                if is_admitted:
                    self._send(ACCEPTED, None)
                self._send(*(self._build_reply(call) if is_admitted else (INTERRUPTED, None)))
            watcher.join()

    def _build_reply(self, call: Call) -> tuple[str, object]:
        try:
            result = self._perform(call)
        except MiniRAGError as error:
            return (INTERRUPTED, None) if self._gate.is_closed else (ERROR, error)
        except Exception as error:
            log.exception("A call from another process failed")
            return ERROR, LibraryError(f"The program that has the library open failed: {error!r}")
        # Closing stops cancellable work early, and such work returns a partial result instead of raising.
        may_be_partial = self._is_cancellable or call.names in RESTARTABLE_METHODS
        return INTERRUPTED if self._gate.is_closed and may_be_partial else RESULT, result

    def _perform(self, call: Call) -> Any:
        CURRENT_FOLDER.set(call.folder)
        found: Any = reduce(getattr, call.names, self._library)
        if call.arguments is None:
            return found
        named = {name: self._given(each) for name, each in call.named.items()}
        self._is_cancellable = "cancel" in inspect.signature(found, annotation_format=Format.STRING).parameters
        if self._is_cancellable:
            named["cancel"] = self._cancel
        result = found(*map(self._given, call.arguments), **named)
        if not isinstance(result, AnswerStream):
            return result
        self._send(SOURCES, (result.retrieval, result.sources))
        for piece in result:
            self._send(PIECE, piece)
        return result.answer

    def _given(self, argument: Any) -> Any:
        if not isinstance(argument, Callback):
            return argument
        return lambda *values: self._send(CALLBACK, (argument.number, values))

    def _send(self, kind: str, value: object) -> None:
        with self._sending, suppress(OSError):  # the work winds down by its `cancel`
            self._connection.send((kind, value))

    def _watch(self) -> None:
        with suppress(OSError, EOFError):
            self._connection.recv()
        self._cancel.set()
