"""An answer as JSON. Fields that the records no longer have are ignored, and new ones take their defaults."""

import json
import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache

from pydantic import TypeAdapter

from minirag_core.records import Answer, AnswerKind, GraphPath, Passage, Retrieval

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Found:
    passage: Passage
    paths: list[GraphPath]


def to_json(answer: Answer) -> tuple[str, list[tuple[int, str]]]:
    """The answer, and apart from it each passage that its search found, with the id of the passage's document."""
    retrieval = answer.retrieval
    cited = {source.id for source in answer.sources}
    own = [path for path in retrieval.paths if cited.intersection(path.passage_ids[-1:])]
    others = [path for path in retrieval.paths if path not in own]
    found = [
        _Found(passage, [path for path in others if passage.id in path.passage_ids[-1:]])
        for passage in retrieval.passages
    ]
    bare = replace(answer, retrieval=replace(retrieval, passages=[], paths=own))
    return json.dumps(asdict(bare)), [(each.passage.document_id, json.dumps(asdict(each))) for each in found]


def from_json(stored: str, found: Sequence[str], question: str, text: str) -> Answer:
    """One damaged answer must not cost the conversation, so then its bare text stands in."""
    answers, passages = _readers()
    try:
        answer = answers.validate_python(json.loads(stored))
        rest = [passages.validate_python(json.loads(each)) for each in found]
    except ValueError:
        log.warning("A saved answer cannot be read")  # without the error, which would put its text in the log
        notice = "The sources of this saved answer cannot be read."
        return Answer(text, AnswerKind.WRITTEN, [], [], Retrieval(question, "", [], [], 0.0, notices=(notice,)), 0, 0)
    ranks = {each.passage.id: rank for rank, each in enumerate(rest)}
    paths = [*answer.retrieval.paths, *(path for each in rest for path in each.paths)]
    paths.sort(key=lambda path: ranks.get(path.passage_ids[-1], len(ranks)))
    return replace(answer, retrieval=replace(answer.retrieval, passages=[each.passage for each in rest], paths=paths))


@cache
def _readers() -> tuple[TypeAdapter[Answer], TypeAdapter[_Found]]:
    return TypeAdapter(Answer), TypeAdapter(_Found)
