"""The messages that the answer model reads. Reading is most of the wait, so every token has to earn its place."""

import re
from collections.abc import Sequence
from itertools import groupby
from pathlib import PurePath

from minirag_core.answering.quoting import NO_COUNTING, NO_MODEL
from minirag_core.models.chat import Message
from minirag_core.records import Passage
from minirag_core.text.dates import spell_date
from minirag_core.text.sentences import EXPORT_STAMP, is_chat

# The same in every prompt, so the model reads it once, ahead of the first question.
PREFIX: list[Message] = [
    {"role": "system", "content": "Answer the question from the excerpts, in one short sentence that uses their words."}
]
_OPEN_PREFIX: list[Message] = [{"role": "system", "content": "Answer from the excerpts only."}]
# What the engine put in earlier answers. A small model would say it again.
_MARKS = re.compile(rf" ?\[(?:\d+|unsupported|incomplete)\]|^(?:{re.escape(NO_MODEL)}|{re.escape(NO_COUNTING)})\s*")
# Pictographs take several tokens each, and a message's time, which its label gives, takes many.
_COSTLY = re.compile(f"[\U0001f300-\U0001faff\u2600-\u2712\u2728\u2764\u200d\ufe0f]|{EXPORT_STAMP.pattern}")


def context_text(passages: Sequence[Passage]) -> str:
    """For callers that write their own prompt."""
    return "\n\n".join(
        f"[{number}] {each.document}{f', page {each.page}' if each.page else ''}\n{_label(each)}{each.text}"
        for number, each in enumerate(passages, 1)
    )


def excerpts(sources: Sequence[Passage]) -> str:
    """Neighbours from one place share their label."""
    groups = groupby(sources, key=lambda source: (source.document_id, _label(source)))
    return "\n\n".join(label + _COSTLY.sub("", "\n".join(each.text for each in group)) for (_, label), group in groups)


def messages(
    question: str, sources: Sequence[Passage], history: list[Message], instruction: str, brief: bool
) -> list[Message]:
    """With no sources, the model is asked on its own."""
    earlier = [{"role": each["role"], "content": _MARKS.sub("", each["content"])} for each in history]
    if sources:
        # A request for brevity would contradict the user's own, such as "in detail".
        opening = PREFIX if brief and not instruction else _OPEN_PREFIX
        parts = [excerpts(sources), f"Question: {question}", instruction]
    else:
        opening, parts = [], [question, instruction]
    return [*opening, *earlier, {"role": "user", "content": "\n\n".join(filter(None, parts))}]


def _label(source: Passage) -> str:
    has_title = source.title != PurePath(source.document).name
    names = [source.title if has_title else _telling_file_name(source), source.heading]
    labels = [name for name in dict.fromkeys(names) if name and not source.text.startswith(name)]
    if source.date:
        labels.append(spell_date(source.date))
    return f"({', '.join(labels)})\n" if labels else ""


def _telling_file_name(source: Passage) -> str:
    """Untitled, last year's report and this year's differ only in their files' names. A chat has its date."""
    name = PurePath(source.document)
    is_telling = name.suffix and any(map(str.isalpha, name.stem)) and not (source.date and is_chat(source.text))
    return name.stem if is_telling else ""
