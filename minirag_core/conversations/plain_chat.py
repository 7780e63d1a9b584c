"""For chat programs that send a list of messages and show only the reply's text."""

from collections.abc import Sequence
from pathlib import PurePath

from minirag_core.conversations.prefixes import read_prefix
from minirag_core.errors import InvalidInput
from minirag_core.query_param import LONGEST_QUESTION, QueryParam
from minirag_core.records import Answer
from minirag_core.text.places import page_name

_TASK = "### Task:"  # how Open WebUI begins its own requests, for a title or tags
_SOURCES = "\n\nSources:\n"


def read_chat(messages: Sequence[dict[str, str]]) -> tuple[str, QueryParam]:
    """The question and its options. System messages shape the answer, as `user_prompt` does."""
    spoken = [each for each in messages if each["role"] != "system"]
    if not spoken or spoken[-1]["role"] != "user":
        raise InvalidInput("The last message must be the user's.")
    *earlier, last = spoken
    if last["content"].lstrip().startswith(_TASK):
        return last["content"][:LONGEST_QUESTION], QueryParam(mode="bypass")
    system = "\n".join(each["content"] for each in messages if each["role"] == "system").strip()
    history = [{"role": each["role"], "content": _said(each)} for each in earlier]
    return read_prefix(last["content"], QueryParam(conversation_history=history, user_prompt=system))


def cited_sources(answer: Answer) -> str:
    """To follow the text. Each name is a code span, so that no Markdown in it is obeyed."""
    cited = {each.number: each for sentence in answer.sentences for each in sentence.citations}
    lines = [
        f"- [{number}] `{' '.join(PurePath(each.document).name.replace('`', ' ').split())}`"
        + (f", {page_name(each)}" if each.page else "")
        for number, each in sorted(cited.items())
    ]
    return _SOURCES + "\n".join(lines) if lines else ""


def _said(message: dict[str, str]) -> str:
    text = message["content"]
    return read_prefix(text)[0] if message["role"] == "user" else text.partition(_SOURCES)[0]
