"""What the KEYWORD model makes of a question, added to what the rules found."""

import json
from dataclasses import dataclass, replace
from threading import Event

from minirag_core.errors import ModelError
from minirag_core.indexing.keyword_view import KeywordView
from minirag_core.models.priority import Priority
from minirag_core.models.roles import RoleModel
from minirag_core.records import EntityType
from minirag_core.retrieval.question import Question, analyse

_MOST_ITEMS = 5
_LONGEST_ITEM = 60  # characters
_MOST_TOKENS = 160
_TRUST = 0.5  # beside the question's own words
_TYPES = {each.value: each for each in EntityType if each is not EntityType.CONCEPT}

_LIST = {"type": "array", "items": {"type": "string"}, "maxItems": _MOST_ITEMS}
_SCHEMA = {
    "type": "object",
    "properties": {"entities": _LIST, "keywords": _LIST, "answer_type": {"enum": [*_TYPES, "other"]}},
    "required": ["entities", "keywords", "answer_type"],
    "additionalProperties": False,
}
_PREFIX = [
    {
        "role": "system",
        "content": "Prepare a question for a search. Reply in JSON with the entities that it names, keywords that a "
        f"text with the answer would use, and the answer_type: {', '.join(_TYPES)} or other.",
    },
    {"role": "user", "content": "Who fixed Ada Marsh's car?"},
    {
        "role": "assistant",
        "content": '{"entities": ["Ada Marsh"], "keywords": ["repair", "mechanic", "garage"], "answer_type": "person"}',
    },
]


@dataclass(frozen=True)
class Keywords:
    entities: list[str]
    keywords: list[str]
    answer_type: EntityType | None

    def added_to(self, question: Question, view: KeywordView) -> Question:
        """They widen the search. The weights that judge the evidence stay those of the user's own words."""
        suggested = analyse("; ".join(self.entities + self.keywords), view)
        known = {node.key for node in question.starts}
        starts = [node for node in analyse("; ".join(self.entities), view).starts if node.key not in known]
        return replace(
            question,
            shares={term: _TRUST * share for term, share in suggested.shares.items()} | question.shares,
            starts=question.starts + [replace(node, strength=_TRUST * node.strength) for node in starts],
            answer_type=question.answer_type or self.answer_type,
        )


def ask_for_keywords(model: RoleModel, question: str, cancel: Event) -> Keywords | None:
    """None if cancelled."""
    messages = [*_PREFIX, {"role": "user", "content": question}]
    reply = model.complete(messages, _MOST_TOKENS, cancel, _SCHEMA, Priority.QUESTION)
    if reply is None:
        return None
    try:
        found = json.loads(reply[reply.index("{") : reply.rindex("}") + 1], strict=False)
    except ValueError:
        raise ModelError("Its reply was not the JSON that was asked for.") from None
    answer_type = _TYPES.get(str(found.get("answer_type")))
    return Keywords(_texts(found.get("entities")), _texts(found.get("keywords")), answer_type)


def _texts(items: object) -> list[str]:
    texts = [item for item in items if isinstance(item, str)] if isinstance(items, list) else []
    return [text[:_LONGEST_ITEM].encode(errors="replace").decode() for text in texts[:_MOST_ITEMS]]
