"""The conversation that is open: it asks the engine, saves as it goes, and says what changed."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from app.desktop.chat.entry import Entry, Stage
from app.desktop.open_library import OpenLibrary
from app.desktop.problems import Problem
from app.desktop.tasks import Task
from minirag_core import (
    Answer,
    AnswerKind,
    Exchange,
    InvalidInput,
    Passage,
    QueryParam,
    Retrieval,
    load_parser,
    read_prefix,
)

if TYPE_CHECKING:
    from minirag_core import MiniRAG

Begin = Callable[["MiniRAG"], Exchange]
Loaded = tuple[int, str, list[Exchange]]


class OpenChat(QObject):
    replaced = Signal()  # the list of entries
    changed = Signal()  # the last entry
    sources_found = Signal(object)  # Entry
    answered = Signal(str)
    state_changed = Signal()  # the title, or whether an answer is on its way
    failed = Signal(object)  # Problem

    def __init__(self, library: OpenLibrary, parent: QObject) -> None:
        super().__init__(parent)
        self.id: int | None = None
        self.title = ""
        self.entries: list[Entry] = []
        self._library = library
        self._task: Task | None = None  # the latest answer
        self._opening: Task | None = None

    @property
    def answering(self) -> bool:
        return bool(self.entries) and self.entries[-1].stage is not Stage.ENDED

    def start_over(self) -> None:
        self._leave()
        self._show(None)

    def open(self, conversation_id: int) -> None:
        self.stop()
        if self._opening:
            self._opening.abandon()
        # After the last task, which may still be saving the answer that it was writing.
        self._opening = self._library.run(
            lambda engine, _: _read(engine, conversation_id), self._show, self.failed.emit, self._task
        )

    def close_if_gone(self) -> None:
        def close(cause: Problem) -> None:
            if self.id == conversation_id and isinstance(cause.error, InvalidInput):
                self.start_over()

        if (conversation_id := self.id) is not None:
            self._library.run(lambda engine, _: engine.conversations.title(conversation_id), lambda _: None, close)

    def resume(self) -> None:
        """Bring back the latest conversation if it was left in the middle of an answer."""

        def interrupted(engine: MiniRAG) -> Loaded | None:
            latest = [_read(engine, each.id) for each in engine.conversations.all()[:1]]
            return next((each for each in latest if each[2][-1].stopped or not each[2][-1].answer), None)

        if not (self._task or self._opening):
            self._opening = self._library.run(lambda engine, _: interrupted(engine), self._resumed, lambda _: None)

    def ask(self, question: str, param: QueryParam) -> None:
        conversation_id = self.id
        self._answer(
            question, param, lambda engine: engine.conversations.save(question, conversation_id=conversation_id)
        )

    def ask_instead(self, entry: Entry, question: str, param: QueryParam) -> None:
        """The last turn is replaced. From an earlier one the chat goes on as a copy, so that no answer is lost."""
        index, exchange_id = self.entries.index(entry), entry.exchange_id
        is_last, self.entries = entry is self.entries[-1], self.entries[:index]
        answered = entry if entry.answer else entry.replaces  # a try that failed has left the saved answer as it was
        if exchange_id is None:
            self.ask(question, param)
        elif is_last and answered:
            self._answer(question, param, exchange_id)
            self.entries[-1].replaces = answered
        elif is_last:
            self._answer(question, param, lambda engine: engine.conversations.save(question, replacing=exchange_id))
        else:
            self._answer(question, param, lambda engine: engine.conversations.branch(exchange_id, question))

    def stop(self) -> None:
        if self._task and self.answering:
            self._task.cancel.set()
            self.entries[-1].stage = Stage.STOPPING
            self.changed.emit()

    def set_title(self, title: str) -> None:
        self.title = title
        self.state_changed.emit()

    def _leave(self) -> None:
        for task in (self._task, self._opening):
            if task:
                task.abandon()

    def _resumed(self, loaded: Loaded | None) -> None:
        if loaded:
            self._show(loaded)

    def _show(self, loaded: Loaded | None) -> None:
        self.id, self.title, exchanges = loaded or (None, "", [])
        self.entries = [Entry.of_exchange(each) for each in exchanges]
        self.replaced.emit()
        self.state_changed.emit()

    def _answer(self, typed: str, param: QueryParam, begin: Begin | int) -> None:
        """`begin` saves the question, or is the id of an exchange that keeps its answer until there is a new one."""
        self._leave()
        param.conversation_history = self._history()
        question, param = read_prefix(typed, param)
        conversation_id = self.id
        previous = None if conversation_id is None else self._task  # it may still save to the same exchange

        def work(engine: MiniRAG, task: Task) -> tuple[Answer, bool]:
            if isinstance(begin, int):
                exchange_id = begin
            else:
                exchange = begin(engine)
                exchange_id = exchange.id
                is_new = exchange.conversation_id != conversation_id
                task.report(self._saved, (exchange, _read(engine, exchange.conversation_id) if is_new else None))
            load_parser()
            stream = engine.ask(question, param, task.cancel)
            task.report(self._found, (stream.sources, stream.retrieval))
            for piece in stream:
                task.report(self._append, piece)
            answer, stopped = stream.answer, task.cancel.is_set()
            if not (isinstance(begin, int) and (task.abandoned or not answer.text)):
                engine.conversations.save(typed, answer, replacing=exchange_id, stopped=stopped)
            return answer, stopped

        self.entries.append(Entry(typed, begin if isinstance(begin, int) else None))
        self._task = self._library.run(work, self._finish, self._fail, previous)
        self.replaced.emit()
        self.state_changed.emit()

    def _history(self) -> list[dict[str, str]]:
        return [
            {"role": role, "content": content}
            for entry in self.entries
            if entry.answer and entry.answer.text
            for role, content in (("user", read_prefix(entry.question)[0]), ("assistant", _said(entry.answer)))
        ]

    def _saved(self, saved: tuple[Exchange, Loaded | None]) -> None:
        exchange, new = saved
        self.entries[-1].exchange_id = exchange.id
        if new:  # if it is a branch, the earlier turns are copies with ids of their own
            self.id, self.title, copies = new
            for entry, copy in zip((each for each in self.entries if each.exchange_id), copies, strict=False):
                entry.exchange_id = copy.id
            self.state_changed.emit()

    def _found(self, found: tuple[list[Passage], Retrieval]) -> None:
        entry = self.entries[-1]
        entry.sources, entry.retrieval = found
        self._advance(Stage.READING)
        self.sources_found.emit(entry)

    def _append(self, piece: str) -> None:
        self.entries[-1].streamed += piece
        self._advance(Stage.WRITING)

    def _advance(self, stage: Stage) -> None:
        if self.entries[-1].stage is not Stage.STOPPING:
            self.entries[-1].stage = stage
        self.changed.emit()

    def _finish(self, outcome: tuple[Answer, bool]) -> None:
        entry = self.entries[-1]
        entry.answer, entry.stopped = outcome
        entry.sources, entry.retrieval = entry.answer.sources, entry.answer.retrieval
        if entry.replaces and not entry.answer.text:  # stopped before its first word
            self.entries[-1] = entry.replaces
            self.replaced.emit()
        self._end()
        self.answered.emit(entry.answer.text)

    def _fail(self, cause: str) -> None:
        self.entries[-1].error = cause
        self._end()

    def _end(self) -> None:
        self.entries[-1].stage = Stage.ENDED
        self.changed.emit()
        self.state_changed.emit()


def _said(answer: Answer) -> str:
    """A model copies the form of earlier answers, so it must not see quotes with their "No answer model is set up"."""
    is_quoted = answer.kind is AnswerKind.QUOTED and answer.sentences
    return answer.sentences[0].text if is_quoted else answer.text


def _read(engine: MiniRAG, conversation_id: int) -> Loaded:
    load_parser()
    return conversation_id, engine.conversations.title(conversation_id), engine.conversations.exchanges(conversation_id)
