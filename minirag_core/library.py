"""The front door: one library of documents. It checks what it is given, and delegates."""

import asyncio
import atexit
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from functools import partial
from threading import Event
from typing import Any, Self
from weakref import WeakSet

from sqlalchemy import Connection

from minirag_core.answering.answerer import Answerer
from minirag_core.answering.prompt import context_text
from minirag_core.answering.stream import AnswerStream
from minirag_core.asynchronous import in_thread, pieces_in_thread
from minirag_core.backend import Backend, locate
from minirag_core.configuration import Configuration
from minirag_core.conversations.saved import Conversations
from minirag_core.curation.graph import Graph
from minirag_core.enrichment.runs import Enrichment
from minirag_core.erasure import Eraser, Orphans
from minirag_core.errors import LibraryError, ModelError, NotFound
from minirag_core.graph.subgraph import subgraph
from minirag_core.indexing.background import Background
from minirag_core.indexing.folders import Folders
from minirag_core.indexing.indexer import Indexer, OnProgress
from minirag_core.indexing.indexes import Indexes
from minirag_core.indexing.intake import Intake
from minirag_core.indexing.reindexing import index_settings, with_embedder_in_use
from minirag_core.indexing.selection import Targets, listed, select_documents
from minirag_core.indexing.upkeep import Upkeep
from minirag_core.models.chat import ChatModel
from minirag_core.models.suite import Models
from minirag_core.ownership import SETTINGS
from minirag_core.paths import PathLike
from minirag_core.query_param import QueryParam, checked_question
from minirag_core.records import AddReport, Document, GraphPath, Passage, Retrieval, Statistics, Subgraph
from minirag_core.retrieval.finding import Finder
from minirag_core.retrieval.search import Searcher
from minirag_core.settings import Settings, load_settings
from minirag_core.store import documents
from minirag_core.viewing.stored import Sources


class MiniRAG:
    """Safe to share between threads: questions can be asked while documents are being added.

    Keyword arguments are settings for this object alone; `change_settings` saves them with the library.
    """

    def __init__(
        self,
        working_dir: PathLike | None = None,
        chat_model: ChatModel | None = None,
        backend: Backend | None = None,
        **settings: Any,
    ) -> None:
        self.working_dir, self.backend = locate(working_dir, backend)
        wanted = load_settings(self.working_dir / SETTINGS).changed(**settings)
        self._indexes = Indexes(self.working_dir, self.backend)
        self._closing = Event()
        try:
            self._configuration = Configuration(self.working_dir / SETTINGS, self._indexes.database, wanted, settings)
            self.models = Models(with_embedder_in_use(self._indexes.database, self.settings), chat_model)
        except BaseException:
            self._indexes.close()
            raise
        self._searcher = Searcher(self._indexes, self.models)
        self._answerer = Answerer(self._searcher)
        self._indexer = Indexer(self._indexes, self.models, self._closing)
        self.background = Background(self._indexer, self._follow_settings)
        self.intake = Intake(self._indexer, self.background)
        self.folders = Folders(self._indexer, self.background)
        self.upkeep = Upkeep(self._indexer, self._configuration.saved)
        self.sources = Sources(self._indexes.database)
        self.graph = Graph(self._indexes, self.models, partial(self._indexer.news.announce, "graph"))
        self.enrichment = Enrichment(self._indexes, self.models, self._closing)
        self.conversations = Conversations(self._indexes.database, partial(self._indexer.after_erasure, "chats"))
        self._eraser = Eraser(self._indexer, self.conversations)
        self.find = Finder(self._indexes)
        _OPEN.add(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stops any indexing, which `resume` finishes later."""
        _OPEN.discard(self)
        self._closing.set()
        self.models.close()
        self.background.close()
        self._indexer.close()

    @property
    def settings(self) -> Settings:
        return self._configuration.settings

    def change_settings(self, **changes: Any) -> None:
        """Another embedder, or other chunk settings, start re-indexing in the background."""
        self._check_open()
        self._configuration.save(changes)
        self._apply_settings()

    def warm_up(self, answers: bool = True) -> None:
        """Load now what the first search, and the first answer, would otherwise wait for."""
        self._check_open()
        self._indexes.keywords.open()
        self.models.embedder.load()
        self._indexes.vectors.open()
        if QueryParam().reranks(self.settings, for_answer=answers):
            with suppress(ModelError):  # searches go on without it, and say so
                self.models.reranker.load()
        if answers:
            self._answerer.warm_up()

    def add(
        self, paths: PathLike | Iterable[PathLike], progress: OnProgress | None = None, cancel: Event | None = None
    ) -> AddReport:
        """Index files and folders. A file that cannot be read fails alone, and is reported with its cause."""
        return self._indexer.add(paths, progress, cancel)

    def insert(self, texts: str | Sequence[str], ids: str | Sequence[str] | None = None) -> AddReport:
        """Index texts. A text replaces the one that had the same id; without ids, equal texts are one document."""
        return self._indexer.insert(texts, ids)

    def resume(self, progress: OnProgress | None = None, cancel: Event | None = None) -> AddReport:
        """Finish indexing that was interrupted, and re-index what other settings or older rules made."""
        return self._indexer.index(lambda _: None, progress, cancel)

    def retry(
        self,
        targets: Targets,
        password: str | None = None,
        progress: OnProgress | None = None,
        cancel: Event | None = None,
    ) -> AddReport:
        """Read documents again, whatever their state. A PDF's password is kept in memory only."""
        return self._indexer.index(lambda _: self._indexer.queue_again(targets, password), progress, cancel)

    def remove(self, targets: Targets, erase_chats: bool = False, erase_edits: bool = False) -> list[Document]:
        """Remove documents by id, path or folder, and if asked what `find_orphans(targets)` lists. Files stay."""
        if not (erase_chats or erase_edits):
            return self._indexer.remove(targets)
        scope = self._eraser.read_scope(targets := listed(targets))
        removed = self._indexer.remove(targets)
        self._eraser.erase_orphans(scope, erase_chats, erase_edits)
        return removed

    def find_orphans(self, targets: Targets | None = None) -> Orphans:
        """List the chats and graph edits about removed documents, or those that removing `targets` would leave."""
        return self._eraser.find_orphans(None if targets is None else self._eraser.read_scope(targets))

    def erase_orphans(self, chats: bool = False, edits: bool = False) -> Orphans:
        """Erase the chats, the edits or both that `find_orphans()` lists, and return what was erased."""
        return self._eraser.erase_orphans(None, chats, edits)

    def documents(self, targets: Targets | None = None) -> list[Document]:
        """All documents, or those given by id, path or folder."""
        with self._reading() as connection:
            return documents.all_documents(connection) if targets is None else select_documents(connection, targets)

    def document_text(self, document_id: int) -> str:
        """The extracted text, which the offsets of passages and citations refer to."""
        with self._reading() as connection:
            text = documents.text_of(connection, document_id)
        if text is None:
            raise NotFound("That document's text is not in the library.")
        return text

    def statistics(self) -> Statistics:
        with self._reading() as connection:
            return documents.statistics(connection)

    def subgraph(self, passages: Sequence[Passage], paths: Iterable[GraphPath] = ()) -> Subgraph:
        with self._reading() as connection:
            return subgraph(connection, passages, paths)

    def search(self, question: str, param: QueryParam | None = None) -> Retrieval:
        """The best passages, and the paths that led to them. No language model is involved."""
        self._check_open()
        param = param or QueryParam()
        return self._searcher.search(checked_question(question, param), param, self.settings)[0]

    def ask(self, question: str, param: QueryParam | None = None, cancel: Event | None = None) -> AnswerStream:
        """Returns once the sources are found. The model runs while the stream is read."""
        self._check_open()
        param = param or QueryParam()
        return self._answerer.ask(checked_question(question, param), param, self.settings, cancel or Event())

    def query(self, query: str, param: QueryParam | None = None) -> str | Iterator[str]:
        """The answer's text; its pieces with `stream`; the passages' text with `only_need_context`."""
        return self._query(query, param or QueryParam(), Event())

    async def ainsert(self, texts: str | Sequence[str], ids: str | Sequence[str] | None = None) -> AddReport:
        return await asyncio.to_thread(self.insert, texts, ids)

    async def aadd(self, paths: PathLike | Iterable[PathLike], progress: OnProgress | None = None) -> AddReport:
        cancel = Event()
        return await in_thread(lambda: self.add(paths, progress, cancel), cancel)

    async def aquery(self, query: str, param: QueryParam | None = None) -> str | AsyncIterator[str]:
        cancel = Event()
        reply = await in_thread(lambda: self._query(query, param or QueryParam(), cancel), cancel)
        return reply if isinstance(reply, str) else pieces_in_thread(reply, cancel)

    def _query(self, query: str, param: QueryParam, cancel: Event) -> str | Iterator[str]:
        if param.only_need_context:
            return context_text(self.search(query, param).passages)
        stream = self.ask(query, param, cancel)
        return iter(stream) if param.stream else stream.answer.text

    def _apply_settings(self) -> None:
        before = index_settings(self.models.settings)
        self.models.apply(with_embedder_in_use(self._indexes.database, self.settings))
        self._indexer.news.announce("settings")
        if index_settings(self.models.settings) != before:
            self.background.wake()

    def _follow_settings(self) -> None:
        if self._configuration.follow_others():
            self._apply_settings()

    def _reading(self) -> AbstractContextManager[Connection]:
        self._check_open()
        return self._indexes.database.read()

    def _check_open(self) -> None:
        if self._closing.is_set():
            raise LibraryError("The library has been closed.")


_OPEN: WeakSet[MiniRAG] = WeakSet()


@atexit.register
def _close_all() -> None:
    """A script need not close its library: background work stops in good order, and removed text is purged."""
    for library in list(_OPEN):
        library.close()
