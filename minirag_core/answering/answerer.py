"""Decides how a question is answered. The engine does the thinking; the model only phrases."""

from dataclasses import dataclass, replace
from itertools import product
from threading import Event
from time import perf_counter

from minirag_core.answering import chronology, evidence, prompt, quoting, ranking, selection
from minirag_core.answering.evidence import Strength
from minirag_core.answering.overview import overview_for
from minirag_core.answering.ranking import Statement
from minirag_core.answering.stream import AnswerStream, Writer
from minirag_core.answering.writing import Writing
from minirag_core.errors import NoModel
from minirag_core.models.roles import RoleModel
from minirag_core.query_param import QueryParam
from minirag_core.records import Passage, Retrieval
from minirag_core.retrieval.aliases import with_aliases
from minirag_core.retrieval.question import Question
from minirag_core.retrieval.search import Reranking, Searcher
from minirag_core.settings import Settings

_NEAREST = 3
_PASSAGES_READ = 8
_EVENT_PASSAGES = 3
_EVENT_PASSAGE_WEIGHT = 0.5
_LEAST_EVENT_COVERAGE = 0.3

Plan = tuple[Retrieval, list[Passage], Writer]


@dataclass
class Answerer:
    searcher: Searcher

    @property
    def model(self) -> RoleModel | None:
        return self.searcher.models.chat("query")

    def warm_up(self) -> None:
        if self.model:
            self.model.warm_up(prompt.PREFIX)

    def ask(self, text: str, param: QueryParam, settings: Settings, cancel: Event) -> AnswerStream:
        started = perf_counter()
        param = replace(param, enable_rerank=param.reranks(settings, for_answer=True))
        model = self.model and self.model.within(param.max_total_tokens)
        # The model has to be told that the user's "Bob" is the documents' "Robert Hale".
        worded = text if param.mode == "bypass" else with_aliases(text, self.searcher.indexes.keywords.view(None))
        writing = Writing(model, worded, param, settings.answer_tokens, cancel) if model else None
        asking = _Asking(self.searcher, writing, text, param, settings, cancel)
        plan = asking.bypass() or asking.overview() or asking.comparison() or asking.lookup()
        return AnswerStream(*plan, started)


@dataclass
class _Asking:
    """Each method plans one kind of question, and gives None for any other kind."""

    searcher: Searcher
    writing: Writing | None
    text: str
    param: QueryParam
    settings: Settings
    cancel: Event

    def bypass(self) -> Plan | None:
        if self.param.mode != "bypass":
            return None
        if self.writing is None:
            raise NoModel("The bypass mode asks the answer model alone, and none is set up.")
        return Retrieval(self.text, self.param.mode, [], [], 0.0), [], self.writing.unsourced()

    def overview(self) -> Plan | None:
        started = perf_counter()
        with self.searcher.indexes.database.read() as connection:
            found = overview_for(connection, self.text, self.param.documents, 3 * self.settings.prompt_evidence_tokens)
        if found is None:
            return None
        retrieval = Retrieval(self.text, self.param.mode, found.sources, [], perf_counter() - started)
        if self.writing is None:
            return (
                retrieval,
                found.sources,
                quoting.quote(found.sources, quoting.NO_MODEL, found.coverage(found.sources)),
            )
        return retrieval, found.sources, self.writing.cited(found.sources, coverage=found.coverage)

    def comparison(self) -> Plan | None:
        comparison = chronology.comparison_in(self.text)
        if comparison is None:
            return None
        searches = [self._search(event) for event in (comparison.first, comparison.second)]
        pairs = product(*(self._tellings(*each) for each in searches))
        # The two events are seldom told in one message, however well that fits both.
        likeliest = sorted(pairs, key=lambda pair: -pair[0].score - pair[1].score)
        found = next(([a.excerpt, b.excerpt] for a, b in likeliest if a.text != b.text), None)
        finding = comparison.finding(*found) if found else None
        if not (found and finding):
            return None
        sources = chronology.in_date_order(found)
        one, other = (retrieval for retrieval, _ in searches)
        paths = [path for path in one.paths + other.paths if path.passage_ids[-1] in {each.id for each in found}]
        retrieval = replace(one, question=self.text, passages=found, paths=paths, seconds=one.seconds + other.seconds)
        return retrieval, sources, quoting.verdict(finding, sources)

    def lookup(self) -> Plan:
        retrieval, question = self._search(self.text)
        best = chronology.extreme_first(self.text, retrieval.passages[:_PASSAGES_READ])
        ranked = ranking.with_chains(self._ranked(question, best), retrieval)
        strength = evidence.strength(
            question, retrieval, [each.relevance for each in ranked if each.relevance is not None]
        )
        if strength is Strength.ABSENT:
            nearest = retrieval.passages[:_NEAREST]
            return retrieval, nearest, quoting.decline(nearest)
        one_fact = selection.asks_for_one_fact(self.text) and not self.param.user_prompt
        sources = selection.select(ranked, self.settings.prompt_evidence_tokens, one_fact)
        if evidence.counts_over_rows(self.text, sources):
            return retrieval, sources, quoting.quote(sources, quoting.NO_COUNTING)
        if self.writing is None:
            sources = selection.select(ranked[:_NEAREST], self.settings.prompt_evidence_tokens, one_fact)
            return retrieval, sources, quoting.quote(sources, quoting.NO_MODEL)
        arrange = chronology.in_date_order if chronology.is_about_order(self.text) else selection.in_reading_order
        sources = arrange(sources)
        return retrieval, sources, self.writing.cited(sources, strength is Strength.DOUBTFUL)

    def _tellings(self, retrieval: Retrieval, event: Question) -> list[Statement]:
        """The statements that may tell of an event."""
        if event.coverage(evidence.vocabulary(retrieval.passages[:1])) < _LEAST_EVENT_COVERAGE:
            return []
        ranked = self._ranked(event, retrieval.passages[:_EVENT_PASSAGES])
        # Only the date matters, so being in the right conversation counts for more than it does in an answer.
        return [replace(each, score=each.score + _EVENT_PASSAGE_WEIGHT * each.passage.score) for each in ranked]

    def _ranked(self, question: Question, passages: list[Passage]) -> list[Statement]:
        rerank = Reranking(self.searcher.models.reranker).score if self.param.enable_rerank else None
        return ranking.ranked_statements(question, passages, rerank)

    def _search(self, text: str) -> tuple[Retrieval, Question]:
        return self.searcher.search(text, self.param, self.settings, self.cancel)
