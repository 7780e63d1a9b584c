"""A question can choose its own options: "/local Who…", "/mix[answer in French] Who…", "/context Who…"."""

import re
from dataclasses import replace

from minirag_core.query_param import MODES, QueryParam

_PREFIX = re.compile(
    rf"\s*/(?=\S)(?P<mode>{'|'.join(MODES)})?(?P<context>context)?"
    r"(?:\[(?P<instructions>(?:[^\[\]]|\[[^\[\]]*+\])*+)\]|(?=\s|$))",
    re.IGNORECASE | re.ASCII,
)


def read_prefix(text: str, param: QueryParam | None = None) -> tuple[str, QueryParam]:
    """The question without its prefix, and `param` as the prefix changes it. "/etc/hosts" is no prefix."""
    param = param or QueryParam()
    prefix = _PREFIX.match(text.replace("\N{IDEOGRAPHIC SPACE}", " ").replace("\N{NO-BREAK SPACE}", " "))
    if prefix is None:
        return text, param
    return text[prefix.end() :].strip(), replace(
        param,
        mode=(prefix["mode"] or "").lower() or param.mode,
        only_need_context=bool(prefix["context"]) or param.only_need_context,
        user_prompt=(prefix["instructions"] or "").strip() or param.user_prompt,
    )
