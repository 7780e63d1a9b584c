"""`rag.enrichment`: the graph's second tier, which the EXTRACT model adds on request."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Lock

from minirag_core.enrichment.applying import restore
from minirag_core.enrichment.order import most_useful_first
from minirag_core.enrichment.records import EnrichmentEstimate, EnrichmentReport
from minirag_core.enrichment.work import Work, cache_name, calls_needed, seconds_for
from minirag_core.errors import InvalidInput, NoModel
from minirag_core.indexing.indexes import Indexes
from minirag_core.indexing.selection import Targets, select_documents
from minirag_core.models.roles import RoleModel
from minirag_core.models.suite import Models
from minirag_core.records import Progress
from minirag_core.store import enrichments
from minirag_core.store.enrichments import Pending, Scope

OnProgress = Callable[[Progress], None]
_JOB = -1  # the other jobs are documents, whose ids are positive


class Enrichment:
    def __init__(self, indexes: Indexes, models: Models, closing: Event) -> None:
        self._indexes = indexes
        self._models = models
        self._closing = closing
        self._running = Lock()
        indexes.after_publish.append(restore)
        indexes.before_purge.append(enrichments.drop_unused)

    def estimate(
        self,
        documents: Targets | None = None,
        limit: int | None = None,
        measure: bool = False,
        cancel: Event | None = None,
    ) -> EnrichmentEstimate:
        """What `run` would have to do. With `measure`, a model not yet timed is timed by enriching one passage."""
        model, scope = self._model(), self._scope(documents, limit)
        estimate = self._estimate(model, scope)
        if measure and estimate.seconds is None:
            with self._alone():
                first = [each for each in self._pending(model, scope) if not each.cached][:1]
                Work(self._indexes, model, first, self._closing).run(_ignore, cancel or Event(), 0)
            return self._estimate(model, scope)
        return estimate

    def run(
        self,
        documents: Targets | None = None,
        limit: int | None = None,
        progress: OnProgress | None = None,
        cancel: Event | None = None,
    ) -> EnrichmentReport:
        """Enrich what is not yet enriched, most useful passages first. Whatever stops it, what was done is kept."""
        return self._run(self._model(), self._scope(documents, limit), progress, cancel)

    def unfinished(self) -> bool:
        """Whether a run was cancelled, killed or failed, and has been neither resumed nor abandoned."""
        with self._indexes.database.read() as connection:
            return enrichments.unfinished_run(connection) is not None

    def resume(self, progress: OnProgress | None = None, cancel: Event | None = None) -> EnrichmentReport:
        """Go on with the unfinished run, over the same documents and up to the same limit."""
        with self._indexes.database.read() as connection:
            scope = enrichments.unfinished_run(connection) or Scope([], None)
        return self._run(self._model(), scope, progress, cancel)

    def abandon(self) -> None:
        self._record(None)

    def _run(
        self, model: RoleModel, scope: Scope, progress: OnProgress | None, cancel: Event | None
    ) -> EnrichmentReport:
        cancel = cancel or Event()
        with self._alone():
            self._record(scope)
            pending = self._pending(model, scope)
            work = Work(self._indexes, model, pending[: scope.limit], self._closing)
            report = work.run(progress or _ignore, cancel, len(pending))
            if not (cancel.is_set() or self._closing.is_set() or model.retired.is_set()):
                self._record(None)
            return report

    def _estimate(self, model: RoleModel, scope: Scope) -> EnrichmentEstimate:
        name = cache_name(model)
        with self._indexes.database.read() as connection:
            pending = enrichments.pending(connection, name, scope.documents)
            pending = sorted(pending, key=lambda each: not each.cached)[: scope.limit]
            seconds = seconds_for(enrichments.seconds_a_call(connection, name), calls_needed(pending), model)
            enriched = enrichments.enriched_counts(connection, name, scope.documents)
        return EnrichmentEstimate(len(pending), sum(enriched.values()), seconds)

    def _pending(self, model: RoleModel, scope: Scope) -> list[Pending]:
        name = cache_name(model)
        with self._indexes.database.read() as connection:
            pending = enrichments.pending(connection, name, scope.documents)
            done = enrichments.enriched_counts(connection, name, scope.documents)
            return most_useful_first(pending, enrichments.name_counts(connection), done)

    def _model(self) -> RoleModel:
        model = self._models.chat("extract")
        if model is None:
            raise NoModel("Enrichment needs a language model. Choose one in the settings, or with `minirag models`.")
        return model

    def _scope(self, documents: Targets | None, limit: int | None) -> Scope:
        if limit is not None and (type(limit) is not int or not 0 < limit < 2**31):
            raise InvalidInput(f"The limit must be a number of passages, at least 1. It is {limit!r}.")
        if documents is None:
            return Scope(None, limit)
        with self._indexes.database.read() as connection:
            return Scope([each.id for each in select_documents(connection, documents)], limit)

    def _record(self, scope: Scope | None) -> None:
        with self._indexes.database.write() as (connection, _):
            enrichments.set_run(connection, scope)

    @contextmanager
    def _alone(self) -> Iterator[None]:
        if not self._running.acquire(blocking=False):
            raise InvalidInput("This library is being enriched already.")
        try:
            with self._indexes.database.claiming([_JOB]) as mine:
                if not mine:
                    raise InvalidInput("Another process is enriching this library already.")
                yield
        finally:
            self._running.release()


def _ignore(_: Progress) -> None:
    pass
