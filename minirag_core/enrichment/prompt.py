"""What the model is asked. All but the passage is the same each time, so llama.cpp and servers read it once."""

import json
from typing import Any

from minirag_core.models.chat import Message, Schema
from minirag_core.records import EntityType

VERSION = 2  # raise it when the prompt changes: replies are cached under it
MOST_TOKENS = 192
MOST_NAMES, MOST_FACTS, LONGEST_TEXT = 3, 2, 40

KINDS = {
    "people": EntityType.PERSON,
    "organisations": EntityType.ORGANISATION,
    "places": EntityType.PLACE,
    "works": EntityType.WORK,
    "things": EntityType.CONCEPT,
}
FACTS = "facts"

_INSTRUCTION = (
    "List the main people, organisations, places, works and things in the text, and two facts as "
    "[subject, verb, object]. Copy short names exactly from the text. Reply in JSON."
)
# A small model copies from the last example when a passage has little in it, so that one has an empty list.
_EXAMPLES = [
    (
        "Ines Roth wrote Salt Years, a novel about whaling, after she moved to Bergen.",
        (["Ines Roth"], [], ["Bergen"], ["Salt Years"], ["whaling"]),
        [["Ines Roth", "wrote", "Salt Years"], ["Salt Years", "is about", "whaling"]],
    ),
    (
        "Nadia: Hi! The boiler is leaking again, so I rang Keel Heating.\n"
        "Tom: Oh no. Shall we meet at the library instead? I can bring my chess set.",
        (["Nadia", "Tom"], ["Keel Heating"], ["library"], [], ["boiler", "chess set"]),
        [["Nadia", "rang", "Keel Heating"], ["Tom", "will bring", "chess set"]],
    ),
]


def _list(items: Schema, least: int, most: int) -> dict[str, Any]:
    return {"type": "array", "items": items, "minItems": least, "maxItems": most}


_TEXT = {"type": "string", "maxLength": LONGEST_TEXT}
SCHEMA = {
    "type": "object",
    "properties": dict.fromkeys(KINDS, _list(_TEXT, 0, MOST_NAMES)) | {FACTS: _list(_list(_TEXT, 3, 3), 0, MOST_FACTS)},
    "required": [*KINDS, FACTS],
    "additionalProperties": False,
}


def messages(text: str) -> list[Message]:
    shown: list[Message] = [{"role": "system", "content": _INSTRUCTION}]
    for example, names, facts in _EXAMPLES:
        reply = json.dumps(dict(zip(KINDS, names, strict=True)) | {FACTS: facts}, separators=(",", ":"))
        shown += [{"role": "user", "content": example}, {"role": "assistant", "content": reply}]
    return [*shown, {"role": "user", "content": text}]
