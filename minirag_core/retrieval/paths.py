"""Walks the graph: from the question's entities to passages, and on through those passages' other entities."""

from dataclasses import dataclass
from math import sqrt

from minirag_core.indexing.keyword_entries import NAMES, TITLES
from minirag_core.records import GraphPath
from minirag_core.retrieval.pool import Candidate, Pool
from minirag_core.retrieval.question import Question, StartNode, known_names
from minirag_core.store.rows import Mention, Role
from minirag_core.text.words import terms

_TITLE_WORTH = 6  # a document that is about an entity counts as six that mention it
_LARGEST_HUB = 200  # passages; an entity in more leads nowhere in particular
_PASSAGES_A_HOP = 10
_CUE_CHARACTERS = 30
_CUE_PREFIX = 4  # "director" meets "directed"


@dataclass(frozen=True)
class Bridge:
    """An entity of a chosen passage, by which others can be reached."""

    name: str
    to_title: float  # its weight, shared among the passages that it titles
    to_mention: float  # and among those that mention it
    cued: bool  # a word of the question stands beside it: "directed by X", for a question about a director


@dataclass(frozen=True)
class Hop:
    source: Candidate
    path: GraphPath | None  # how the source was reached
    bridges: dict[str, Bridge]

    def best_bridge(self, candidate: Candidate) -> tuple[str, float] | None:
        if candidate.row.document_id == self.source.row.document_id:
            return None
        links = [(_TITLE_WORTH * self.bridges[key].to_title, key) for key in candidate.titles if key in self.bridges]
        links += [(self.bridges[key].to_mention, key) for key in candidate.names.keys() & self.bridges.keys()]
        weight, key = max(links, default=(0.0, ""))
        return (key, weight) if weight else None


def expand(pool: Pool, source: Candidate, path: GraphPath | None, uncovered: dict[str, float]) -> Hop:
    """Add to the pool the passages one hop on, ranked by the question's words that are not yet covered."""
    bridges = _bridges(pool, source)
    edges = {}
    for key, bridge in bridges.items():
        edges[NAMES, key] = 4 * bridge.to_mention
        edges[TITLES, key] = 2 * _TITLE_WORTH * bridge.to_title
    if edges:
        pool.fetch(pool.view.search(uncovered, _PASSAGES_A_HOP + 1, entities=edges))
    return Hop(source, path, bridges)


def direct_path(question: Question, candidate: Candidate) -> GraphPath | None:
    """From the question's rarest entity that the passage has."""
    nodes = [node for node in question.starts if node.key in candidate.names or node.key in candidate.titles]
    if not nodes:
        return None
    start = max(nodes, key=lambda node: node.strength)
    return GraphPath((_spelling(start, candidate),), (candidate.row.id,), _score(question, start, candidate))


def best_path(question: Question, candidate: Candidate, hops: list[Hop]) -> GraphPath | None:
    paths = [direct_path(question, candidate)]
    for hop in hops:
        if hop.path and (link := hop.best_bridge(candidate)):
            key, weight = link
            entities, ids = (*hop.path.entities, hop.bridges[key].name), (*hop.path.passage_ids, candidate.row.id)
            paths.append(GraphPath(entities, ids, hop.path.score * min(1.0, weight)))
    return max(filter(None, paths), key=lambda path: path.score, default=None)


def _score(question: Question, start: StartNode, candidate: Candidate) -> float:
    """MiniRAG's path score: start similarity x (1 + answer candidates on the path + its key edge's score).

    An edge scores by the start nodes and answer candidates one hop from it, which are those of its sentence.
    """
    start_keys = {node.key for node in question.starts}

    def is_answer(mention: Mention) -> bool:
        return mention.type is question.answer_type and mention.key not in start_keys

    edge_scores = [
        len(
            {
                near.key
                for near in candidate.mentions
                if near.start == edge.start and (near.key in start_keys or is_answer(near))
            }
        )
        for edge in candidate.mentions
        if edge.key == start.key
    ]
    return start.strength * (1 + any(map(is_answer, candidate.mentions)) + min(3, max(edge_scores, default=1)) - 1)


def _spelling(start: StartNode, candidate: Candidate) -> str:
    return candidate.names[start.key].name if start.key in candidate.names else start.name


def _bridges(pool: Pool, source: Candidate) -> dict[str, Bridge]:
    question, view, text = pool.question, pool.view, source.row.text
    names = {mention.key: mention.name for mention in source.mentions if mention.role is not Role.SPEAKER}
    # A title may stand inside a longer name, or be one that capitals alone do not show.
    for key, start, end in known_names(text, view, (TITLES,), capitalised=True):
        names |= dict.fromkeys(view.edits.titles(source.row.document_id, [key]), text[start:end])
    start_terms = frozenset().union(*(node.terms for node in question.starts if node.strength > 0.3))
    cues = {term[:_CUE_PREFIX] for term in question.shares.keys() - start_terms}
    start_keys = {node.key for node in question.starts}
    bridges = {}
    for key, name in names.items():
        if key in start_keys or key.isdigit():
            continue
        if view.edits and any(view.edits.is_cut(start, key) for start in start_keys & source.names.keys()):
            continue
        mentioned, titled = view.frequency(NAMES, key), view.frequency(TITLES, key)
        if mentioned > _LARGEST_HUB and not titled:
            continue
        at = max(0, text.find(name))
        beside = terms(text[max(0, at - _CUE_CHARACTERS) : at])
        is_own_title = key in source.titles
        bridges[key] = Bridge(
            view.edits.name(key, name),
            to_title=0.0 if is_own_title or not titled else max(1, mentioned - 1) ** -0.3 / titled**0.2,
            to_mention=1 / sqrt(max(1, mentioned - 1)),
            cued=any(term[:_CUE_PREFIX] in cues for term in beside),
        )
    return bridges
