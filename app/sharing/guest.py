"""Stands in for a library that another process has open."""

import json
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field, replace
from functools import reduce
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Connection
from pathlib import Path
from typing import Any, Self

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
)
from minirag_core import AddReport, Answer, LibraryError

_VALUES = {("settings",), ("working_dir",), ("backend",)}  # all else that is asked for is called

type Connect = Callable[[], Connection[Any, Any]]
type Reopen = Callable[[], AbstractContextManager[Any]]


class OwnerClosed(LibraryError):
    """The owner closed the library, or died, before a call returned."""

    def __init__(self, was_accepted: bool, partial_result: object = None) -> None:
        super().__init__("The program that had the library open has closed it. Try again.")
        self.was_accepted = was_accepted
        self.partial_result = partial_result


@dataclass
class _Session:
    """The state that a `Guest` shares with the proxies of its attributes."""

    connect: Connect
    reopen: Reopen
    successor: Any = None  # the result of `reopen`, once the owner has closed the library
    exit_stack: ExitStack = field(default_factory=ExitStack)


def find_owner(folder: Path, reopen: Reopen) -> Guest | None:
    """`reopen` is called to get the library again if its owner closes it."""
    try:
        place = json.loads((folder / ADDRESS_FILE).read_bytes())

        def connect() -> Connection[Any, Any]:
            return Client(place["address"], authkey=place["key"].encode())

        connect().close()
    except OSError, EOFError, ValueError, AuthenticationError:  # there is none, or it crashed
        return None
    return Guest(_Session(connect, reopen))


def is_proxy(library: object) -> bool:
    """Return whether calls to `library` currently run in another process."""
    if not isinstance(library, Guest):
        return False
    return library._session.successor is None or is_proxy(library._session.successor)


class Guest:
    def __init__(self, session: _Session, names: tuple[str, ...] = ()) -> None:
        self._session = session
        self._names = names

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception_info: Any) -> None:
        self._session.exit_stack.__exit__(*exception_info)

    def __getattr__(self, name: str) -> Any:
        part = Guest(self._session, (*self._names, name))
        return part._call_with_failover(None, {}) if part._names in _VALUES else part

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self._call_with_failover(arguments, named)

    def _call_with_failover(self, arguments: tuple[Any, ...] | None, named: dict[str, Any]) -> Any:
        session, partial_result = self._session, None
        if session.successor is None:
            try:
                replies = self._replies(arguments, named)
                kind, value = next(replies)
                return _Streamed(value[0], value[1], replies) if kind == SOURCES else value
            except OwnerClosed as error:
                if error.was_accepted and arguments is not None and self._names not in RESTARTABLE_METHODS:
                    raise
                partial_result = error.partial_result
            session.successor = session.exit_stack.enter_context(session.reopen())
        member = reduce(getattr, self._names, session.successor)
        result = member if arguments is None else member(*arguments, **named)
        return _merge_reports(partial_result, result) if isinstance(partial_result, AddReport) else result

    def _replies(self, arguments: tuple[Any, ...] | None, named: dict[str, Any]) -> Iterator[tuple[str, Any]]:
        callbacks: list[Callable[..., object]] = []

        def sendable(argument: Any) -> Any:
            if not callable(argument):
                return argument
            callbacks.append(argument)
            return Callback(len(callbacks) - 1)

        named = {name: sendable(each) for name, each in named.items()}
        call = Call(str(Path.cwd()), self._names, arguments and tuple(map(sendable, arguments)), named)
        was_accepted = False
        try:
            with self._session.connect() as connection:
                connection.send(call)
                while True:
                    kind, value = connection.recv()
                    if kind == ERROR:
                        raise value
                    if kind == INTERRUPTED:
                        raise OwnerClosed(was_accepted, value)
                    if kind == ACCEPTED:
                        was_accepted = True
                    elif kind == CALLBACK:
                        callbacks[value[0]](*value[1])
                    else:
                        yield kind, value
                    if kind == RESULT:
                        return
        except OSError, EOFError:
            raise OwnerClosed(was_accepted) from None


def _merge_reports(interrupted: AddReport, restarted: AddReport) -> AddReport:
    """The restarted call reports as unchanged what the interrupted one indexed."""
    indexed_ids = {document.id for document in interrupted.indexed}
    return replace(
        restarted,
        indexed=[*(document for document in restarted.unchanged if document.id in indexed_ids), *restarted.indexed],
        unchanged=[document for document in restarted.unchanged if document.id not in indexed_ids],
        removed=[*interrupted.removed, *restarted.removed],
        passages_embedded=interrupted.passages_embedded + restarted.passages_embedded,
    )


class _Streamed:
    """An AnswerStream whose model runs in the owner."""

    def __init__(self, retrieval: Any, sources: Any, replies: Iterator[tuple[str, Any]]) -> None:
        self.retrieval, self.sources = retrieval, sources
        self._replies = replies

    def __iter__(self) -> Iterator[str]:
        for kind, value in self._replies:
            if kind == PIECE:
                yield value
            else:
                self._answer: Answer = value

    @property
    def answer(self) -> Answer:
        for _ in self:
            pass
        return self._answer
