"""One run of enrichment: calls the model, keeps each reply at once, and puts them into the graph in batches."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import batched, islice
from threading import Event
from time import monotonic

from minirag_core.enrichment import prompt
from minirag_core.enrichment.applying import apply
from minirag_core.enrichment.extraction import PassageFailed, request_extraction
from minirag_core.enrichment.records import EnrichmentFailure, EnrichmentReport
from minirag_core.indexing.indexes import Indexes
from minirag_core.models.chat import CANCEL_POLL_SECONDS, Message
from minirag_core.models.roles import EMPTY_REPLY_MESSAGE, RoleModel
from minirag_core.records import Progress
from minirag_core.store import enrichments
from minirag_core.store.enrichments import Pending

STAGE = "enriching"
# The keyword index takes a changed document in whole. Waiting this many times as long as that took keeps it a
# small share of the run, however long the document and however quick the model.
_PATIENCE = 10
_CACHED_A_BATCH = 500


def cache_name(model: RoleModel) -> str:
    return f"{prompt.VERSION}/{model.identity}"


def calls_needed(passages: list[Pending]) -> int:
    return len({each.digest for each in passages if not each.cached})


class Work:
    def __init__(self, indexes: Indexes, model: RoleModel, passages: list[Pending], closing: Event) -> None:
        self._indexes, self._model, self._passages, self._closing = indexes, model, passages, closing
        self._name = cache_name(model)
        self._copies = Counter(each.digest for each in passages)
        self._ids = {each.id for each in passages}
        self._halt = Event()
        self._ready: list[bytes] = []  # digests whose replies are cached, and not yet in the graph
        self._publish_from = 0.0
        self._counts: Counter[str] = Counter()
        self._errors: dict[bytes, str] = {}  # by digest, for the passages that failed

    def run(self, progress: Callable[[Progress], None], cancel: Event, left: int) -> EnrichmentReport:
        """`left` counts all that is to do, which is more than this run's passages if it has a limit."""
        began, done, total = monotonic(), 0, len(self._passages)
        calls = calls_needed(self._passages)
        progress(Progress(STAGE, 0, total, seconds_left=self._seconds_for(calls)))
        try:
            for digests, called in self._replies(lambda: cancel.is_set() or self._closing.is_set()):
                succeeded = [digest for digest in digests if digest not in self._errors]
                self._ready += succeeded
                calls -= called
                self._counts["called"] += called if succeeded else 0
                self._counts["enriched"] += sum(self._copies[digest] for digest in succeeded)
                done += sum(self._copies[digest] for digest in digests)
                if monotonic() >= self._publish_from or done == total:
                    self._publish()
                progress(Progress(STAGE, done, total, seconds_left=self._seconds_for(calls)))
        finally:
            self._halt.set()
            if not self._closing.is_set():
                self._publish()
        counts = self._counts
        found = counts["unusable"], counts["entities"], counts["relations"]
        enriched_count, seconds = counts["enriched"], monotonic() - began
        cached_count = enriched_count - counts["called"]
        return EnrichmentReport(
            enriched_count, cached_count, *found, left - enriched_count, seconds, self._list_failures()
        )

    def _replies(self, stopped: Callable[[], bool]) -> Iterator[tuple[Sequence[bytes], int]]:
        """Digests as their replies or failures reach the cache, and the calls that they took."""
        for digests in batched(dict.fromkeys(each.digest for each in self._passages if each.cached), _CACHED_A_BATCH):
            if stopped():
                return
            yield digests, 0
        waiting = iter({each.digest: each for each in self._passages if not each.cached}.values())
        running: set[Future[bytes | None]] = set()
        with ThreadPoolExecutor(self._model.concurrency, "enrichment") as pool:
            try:
                while not (stopped() or self._model.retired.is_set()):
                    free = self._model.concurrency - len(running)
                    running |= {pool.submit(self._ask, each) for each in islice(waiting, free)}
                    if not running:
                        return
                    ended, running = wait(running, CANCEL_POLL_SECONDS, FIRST_COMPLETED)
                    for digest in filter(None, (each.result() for each in ended)):
                        yield [digest], 1
            finally:
                self._halt.set()

    def _ask(self, passage: Pending) -> bytes | None:
        """None if it was stopped, or the passage has gone meanwhile."""
        with self._indexes.database.read() as connection:
            text = enrichments.text_of(connection, passage.id)
        if text is None:
            return None
        began = monotonic()
        try:
            reply = request_extraction(self._model, self._fitted(text), self._halt)
        except PassageFailed as error:
            self._errors[passage.digest], reply = str(error), enrichments.FAILED_REPLY
        if reply is None:
            return None
        storable = reply.replace("\0", "").encode(errors="replace").decode()
        if not storable:  # also a reply of only NUL characters
            self._errors.setdefault(passage.digest, EMPTY_REPLY_MESSAGE)
        with self._indexes.database.write() as (connection, revision):
            enrichments.cache(connection, revision, passage.digest, self._name, storable, monotonic() - began)
            if not storable:
                enrichments.count_off(connection, self._copies[passage.digest])
        return passage.digest

    def _list_failures(self) -> tuple[EnrichmentFailure, ...]:
        if not self._errors or self._closing.is_set():
            return ()
        with self._indexes.database.read() as connection:
            return tuple(
                EnrichmentFailure(passage.id, path, self._errors[passage.digest])
                for passage in self._passages
                if passage.digest in self._errors
                and (path := enrichments.get_document_path(connection, passage.document_id))
            )

    def _fitted(self, text: str) -> list[Message]:
        """A passage too long for the model's window is read as far as it fits."""
        while len(text) > 1 and self._model.room_left(prompt.messages(text)) < prompt.MOST_TOKENS:
            text = text[: len(text) * 3 // 4]
        return prompt.messages(text)

    def _publish(self) -> None:
        digests, self._ready = self._ready, []
        if not digests:
            return
        began = monotonic()
        with self._indexes.database.write() as (connection, revision):
            added = apply(connection, revision, enrichments.use_replies(connection, revision, digests, self._name))
            enrichments.count_off(connection, sum(self._copies[digest] for digest in digests))
        self._indexes.keywords.catch_up()
        for found in (found for id_, found in added.items() if id_ in self._ids):
            entities = len({mention.key for mention in found.mentions})
            self._counts.update(unusable=not found.usable, entities=entities, relations=len(found.relations))
        self._publish_from = monotonic() + _PATIENCE * (monotonic() - began)

    def _seconds_for(self, calls: int) -> float | None:
        with self._indexes.database.read() as connection:
            return seconds_for(enrichments.seconds_a_call(connection, self._name), calls, self._model)


def seconds_for(seconds_a_call: float | None, calls: int, model: RoleModel) -> float | None:
    if not calls:
        return 0.0
    return None if seconds_a_call is None else seconds_a_call * -(-calls // model.concurrency)
