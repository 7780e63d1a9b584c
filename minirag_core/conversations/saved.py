"""The conversations of a library: `rag.conversations`."""

import os
import re
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import Connection

from minirag_core.conversations import stored
from minirag_core.conversations.export import write_conversation
from minirag_core.conversations.prefixes import read_prefix
from minirag_core.conversations.records import LONGEST_TITLE, Conversation, Exchange
from minirag_core.errors import InvalidInput
from minirag_core.indexing.removal import mark_purge_due
from minirag_core.query_param import is_document_id as is_id
from minirag_core.records import Answer
from minirag_core.store import conversations as store
from minirag_core.store.database import Database
from minirag_core.text.words import fold

_GUESSED_TITLE = 80
_EXCERPT = 200
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_GONE = "That conversation is not in the library. It may have been deleted."


class Conversations:
    def __init__(self, database: Database, on_deleted: Callable[[], None]) -> None:
        self._database = database
        self._on_deleted = on_deleted

    def save(
        self,
        question: str,
        answer: Answer | None = None,
        *,
        conversation_id: int | None = None,
        replacing: int | None = None,
        stopped: bool = False,
    ) -> Exchange:
        """Add to a conversation, put in place of the exchange `replacing`, or with neither begin a conversation."""
        question = _checked_question(question)
        with self._database.write() as (connection, _):
            if replacing is not None:
                conversation_id = _conversation_of(connection, replacing)
            elif conversation_id is None:
                conversation_id = store.create(connection, _guess_title(question))
            else:
                _title_of(connection, conversation_id)
            return _put(
                connection, Exchange(0, conversation_id, question, datetime.now(UTC), answer, stopped), replacing
            )

    def all(self, search: str = "") -> list[Conversation]:
        """Newest first. With `search`, those that hold all its words in their title, questions or answers."""
        words = list(dict.fromkeys(fold(_storable(search)).split()))
        with self._database.read() as connection:
            found = store.summaries(connection)
            matching: dict[int, int] = {}
            for word in reversed(words):
                holding = store.holding(connection, word) if found else {}
                found = [each for each in found if each.id in holding or word in fold(each.title)]
                matching |= holding
            shown = {each.id: matching.get(each.id, each.last_exchange) for each in found}
            texts = store.texts(connection, shown.values())
        return [
            Conversation(id_, title, datetime.fromisoformat(updated), count, _excerpt(*texts[shown[id_]], words))
            for id_, title, updated, count, _ in found
        ]

    def title(self, conversation_id: int) -> str:
        with self._database.read() as connection:
            return _title_of(connection, conversation_id)

    def exchanges(self, conversation_id: int) -> list[Exchange]:
        with self._database.read() as connection:
            return _exchanges(connection, conversation_id)

    def rename(self, conversation_id: int, title: str) -> None:
        title = " ".join(_storable(title).split())
        if not 0 < len(title) <= LONGEST_TITLE:
            raise InvalidInput(f"A conversation's name must have 1 to {LONGEST_TITLE} characters.")
        with self._database.write() as (connection, _):
            _title_of(connection, conversation_id)
            store.rename(connection, conversation_id, title)

    def delete(self, conversation_id: int) -> None:
        self.title(conversation_id)  # raises if the id is unknown
        self.delete_many([conversation_id])

    def delete_many(self, conversation_ids: Iterable[int]) -> None:
        """Unknown ids are ignored. A purge then takes the text off the disk."""
        if ids := list(filter(is_id, conversation_ids)):
            with self._database.write() as (connection, _):
                store.remove(connection, ids)
                mark_purge_due(connection)
            self._on_deleted()

    def branch(self, exchange_id: int, question: str) -> Exchange:
        """Ask something else at that point, in a new conversation that has a copy of all that came before it."""
        question = _checked_question(question)
        with self._database.write() as (connection, _):
            earlier = _exchanges(connection, _conversation_of(connection, exchange_id))
            copy = store.create(connection, _guess_title(question))
            for each in earlier:
                if each.id < exchange_id:
                    _put(connection, Exchange(0, copy, each.question, each.asked, each.answer, each.stopped))
            return _put(connection, Exchange(0, copy, question, datetime.now(UTC), None))

    def quoting(self, document_ids: Iterable[int]) -> list[Conversation]:
        """Those in which these documents are an answer's source, whether or not they are still in the library."""
        with self._database.read() as connection:
            ids = store.quoting(connection, _checked(document_ids))
        return [each for each in self.all() if each.id in ids] if ids else []

    def erase_quoting(self, document_ids: Iterable[int]) -> list[Conversation]:
        """Whole conversations go, since later questions and answers repeat what was quoted."""
        erased = self.quoting(document_ids)
        self.delete_many([conversation.id for conversation in erased])
        return erased

    def export(self, conversation_id: int, file: str | os.PathLike[str]) -> None:
        """The file's suffix chooses the format: .md or .docx."""
        write_conversation(self.title(conversation_id), self.exchanges(conversation_id), Path(file))


def _put(connection: Connection, exchange: Exchange, replacing: int | None = None) -> Exchange:
    question, answer = exchange.question, exchange.answer
    text = _storable(answer.text) if answer else ""
    whole, found = stored.to_json(answer) if answer else (None, [])
    asked = exchange.asked.isoformat(timespec="microseconds")
    folded = fold(f"{question}\n{text}")
    row = store.ExchangeRow(exchange.conversation_id, asked, question, text, folded, exchange.stopped, whole)
    id_ = store.put(connection, row, replacing)
    if answer:
        store.link(connection, id_, {source.document_id for source in answer.sources}, found)
    return Exchange(id_, exchange.conversation_id, question, exchange.asked, answer, exchange.stopped)


def _exchanges(connection: Connection, conversation_id: int) -> list[Exchange]:
    _title_of(connection, conversation_id)
    found = store.found_in(connection, conversation_id)
    return [
        Exchange(
            id_,
            conversation_id,
            row.question,
            datetime.fromisoformat(row.asked),
            stored.from_json(row.answer, found[id_], row.question, row.answer_text) if row.answer else None,
            row.stopped,
        )
        for id_, row in store.exchanges_of(connection, conversation_id).items()
    ]


def _title_of(connection: Connection, conversation_id: int) -> str:
    if not is_id(conversation_id) or (title := store.title_of(connection, conversation_id)) is None:
        raise InvalidInput(_GONE)
    return title


def _conversation_of(connection: Connection, exchange_id: int) -> int:
    if not is_id(exchange_id) or (conversation_id := store.conversation_of(connection, exchange_id)) is None:
        raise InvalidInput(_GONE)
    return conversation_id


def _checked(document_ids: Iterable[int]) -> list[int]:
    if not isinstance(document_ids, Iterable) or not all(map(is_id, ids := list(document_ids))):
        raise InvalidInput("Give the documents as a list of their ids.")
    return ids


def _checked_question(question: str) -> str:
    if not isinstance(question, str) or not question.strip():
        raise InvalidInput("The question is empty.")
    return _storable(question)


def _storable(text: str) -> str:
    return _UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", text)


def _guess_title(question: str) -> str:
    line = " ".join((read_prefix(question)[0] or question).split())
    return line if len(line) <= _GUESSED_TITLE else line[:_GUESSED_TITLE].rsplit(" ", 1)[0] + "…"


def _excerpt(question: str, answer: str, words: list[str]) -> str:
    for parts in (answer.split(), question.split()) if words else ():
        for index, part in enumerate(parts):
            if any(word in fold(part) for word in words):
                first = max(0, index - 4)
                return ("…" * bool(first) + " ".join(parts[first : first + _EXCERPT]))[:_EXCERPT]
    return " ".join((answer or question)[:_EXCERPT].split())
