"""One search, from the question's text to its passages."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Event, Semaphore
from time import perf_counter

from minirag_core.errors import ModelError
from minirag_core.indexing.indexes import Indexes
from minirag_core.models.endpoints import endpoint_for, in_use
from minirag_core.models.reranker import Scorer
from minirag_core.models.suite import Models
from minirag_core.query_param import QueryParam
from minirag_core.records import Retrieval, Status
from minirag_core.retrieval.aliases import with_aliases
from minirag_core.retrieval.keywords import Keywords, ask_for_keywords
from minirag_core.retrieval.modes import blends, global_, local, mini, naive
from minirag_core.retrieval.packing import pack
from minirag_core.retrieval.pool import Hit, Pool
from minirag_core.retrieval.question import Question, analyse, naming_in, topic_and_parts, with_history
from minirag_core.settings import Settings
from minirag_core.store import documents, embeddings

_PLAIN_MODES: dict[str, Callable[[Pool], Iterable[Hit]]] = {
    "naive": naive.rank,
    "local": local.rank,
    "global": global_.rank,
    "light": blends.light,
    "hybrid": blends.light,
    "mix": blends.mix,
}


@dataclass
class Searcher:
    indexes: Indexes
    models: Models
    # More at once would be no quicker, and each takes memory and a connection to the database.
    _places: Semaphore = field(default_factory=lambda: Semaphore(8))

    def search(
        self, text: str, param: QueryParam, settings: Settings, cancel: Event | None = None
    ) -> tuple[Retrieval, Question]:
        started = perf_counter()
        reranking = Reranking(self.models.reranker)
        notices = reranking.notices
        asked = with_history(text, param.recent_history())
        if param.mode == "bypass":  # it searches nothing, so no other model is sent the question
            return Retrieval(text, param.mode, [], [], 0.0), analyse(asked, self.indexes.keywords.view(None))
        with self.models.making_way():
            keywords = self._keywords(asked, cancel or Event(), notices) if param.mode != "naive" else None
            with self._places, self.pool(asked, param.documents, param.top_k or settings.top_k, keywords) as pool:
                _go_on_without_server(pool, param, settings, notices)
                if param.mode == "mini":
                    hits: Iterable[Hit] = mini.rank(pool, reranking.score if param.reranks(settings) else None)
                else:
                    hits = _PLAIN_MODES[param.mode](pool)
                passages, paths = pack(pool.question, hits, param.token_budget(settings), param.most_passages(settings))
                if self._is_behind(pool):
                    notices.append("Some documents are not fully indexed yet, so something may be missed.")
        seconds = perf_counter() - started
        return Retrieval(
            text, param.mode, passages, paths, seconds, reranking.seconds, tuple(notices), reranking.best
        ), pool.question

    @contextmanager
    def pool(
        self, text: str, scope: Sequence[int] | None, top_k: int, keywords: Keywords | None = None
    ) -> Iterator[Pool]:
        view = self.indexes.keywords.view(scope)
        text = with_aliases(text, view)
        embedder, least_cosine = self.models.embedder, self.models.settings.cosine_threshold
        # The question is embedded on another core while keywords and graph are searched on this one.
        with self.indexes.database.read() as connection, ThreadPoolExecutor(1) as beside:
            comparable = embeddings.model_name(connection) == embedder.name
            naming = naming_in(text, view, connection)
            asked = topic_and_parts(text, naming)
            vectors = beside.submit(embedder.embed_questions, asked) if comparable else None
            question = analyse(text, view, naming)
            if keywords:
                question = keywords.added_to(question, view)
            yield Pool(question, connection, view, self.indexes.vectors, vectors, scope, top_k, least_cosine)

    def _keywords(self, text: str, cancel: Event, notices: list[str]) -> Keywords | None:
        model = self.models.chat("keyword") if in_use(self.models.settings, "keyword") else None
        try:
            return ask_for_keywords(model, text, cancel) if model else None
        except ModelError as error:
            notices.append(f"The search ran without its keyword model. {error}")
            return None

    def _is_behind(self, pool: Pool) -> bool:
        other_embedder = embeddings.model_name(pool.connection) not in (None, self.models.embedder.name)
        return other_embedder or documents.any_with(pool.connection, Status.WAITING, Status.SEARCHABLE)


def _go_on_without_server(pool: Pool, param: QueryParam, settings: Settings, notices: list[str]) -> None:
    """While an embedding server is down, keywords and graph still find most things. `naive` has nothing else."""
    if pool.pending_vectors and param.mode != "naive" and endpoint_for(settings, "embedding").is_served:
        try:
            pool.pending_vectors.result()
        except ModelError as error:
            pool.pending_vectors = None
            notices.append(f"The search ran without its embedder. {error}")


@dataclass
class Reranking:
    """The reranker for one question. If it cannot be loaded there are no logits, and a notice says why."""

    reranker: Scorer
    seconds: float = 0.0
    best: float | None = None
    notices: list[str] = field(default_factory=list)

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        started = perf_counter()
        try:
            logits = self.reranker.score(pairs)
            self.best = max(logits)
            return logits
        except ModelError as error:
            self.notices.append(f"The search ran without its reranker. {error}")
            return []
        finally:
            self.seconds += perf_counter() - started
