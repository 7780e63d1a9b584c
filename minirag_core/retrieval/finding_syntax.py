"""Reads a search: words, "phrases", AND, OR, NOT, -word, word* and brackets. Whatever is half typed still reads."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from minirag_core.text.literal import literal_text

_QUOTES = '"“”„«»「」『』'
_TOKEN = re.compile(
    rf"(?P<bracket>[()（）])|(?P<minus>(?<![^\s(])-(?=[^\s\d-]))"
    rf"|[{_QUOTES}](?P<quoted>[^{_QUOTES}]*)(?P<closed>[{_QUOTES}])?|(?P<bare>[^\s()（）{_QUOTES}]+)"
)
_DEEPEST = 20


@dataclass(frozen=True)
class Phrase:
    words: tuple[str, ...]
    begun: bool = False  # the last word is only the beginning of one


@dataclass(frozen=True)
class Not:
    part: Node


@dataclass(frozen=True)
class Group:
    parts: tuple[Node, ...]
    needs_all: bool


Node = Phrase | Not | Group
_Tokens = deque[str | Phrase]


def parse(query: str, typing: bool = False) -> Node | None:
    """None if there is no word in it. AND binds more tightly than OR, and is implied between words."""
    return _either(deque(_balanced(_tokens(query, typing))))


def wanted(node: Node | None, positive: bool = True) -> Iterator[Phrase]:
    """The phrases to highlight."""
    if isinstance(node, Phrase) and positive:
        yield node
    elif isinstance(node, Not):
        yield from wanted(node.part, not positive)
    elif isinstance(node, Group):
        for part in node.parts:
            yield from wanted(part, positive)


def _tokens(query: str, typing: bool) -> Iterator[str | Phrase]:
    negated = False
    for token in _TOKEN.finditer(query):
        text = token["bare"] or token["quoted"] or ""
        if token["bracket"]:
            yield "(" if token[0] in "(（" else ")"
        elif token["minus"] or token["bare"] in ("AND", "OR", "NOT"):
            yield token["bare"] or "NOT"
        elif words := tuple(literal_text(text).split()):
            # Half an excluded word would exclude far too much.
            unfinished = typing and token.end() == len(query) and query[-1].isalnum() and not negated
            yield Phrase(words, unfinished or text.endswith("*"))
        negated = bool(token["minus"]) or token["bare"] == "NOT"


def _balanced(tokens: Iterator[str | Phrase]) -> Iterator[str | Phrase]:
    """Without closing brackets that close nothing, and without brackets that are nested absurdly deep."""
    depth = 0
    for token in tokens:
        if token == "(":
            depth += 1
        if token not in ("(", ")") or 0 < depth <= _DEEPEST:
            yield token
        if token == ")":
            depth = max(0, depth - 1)


def _either(tokens: _Tokens) -> Node | None:
    parts = [_every(tokens)]
    while tokens and tokens.popleft() == "OR":
        parts.append(_every(tokens))
    return _grouped(parts, needs_all=False)


def _every(tokens: _Tokens) -> Node | None:
    parts: list[Node | None] = []
    negated = False
    while tokens and tokens[0] not in ("OR", ")"):
        token = tokens.popleft()
        if token == "NOT":
            negated = not negated
        elif token != "AND":
            part = token if isinstance(token, Phrase) else _either(tokens)
            parts.append(Not(part) if part and negated else part)
            negated = False
    return _grouped(parts, needs_all=True)


def _grouped(parts: list[Node | None], needs_all: bool) -> Node | None:
    present = tuple(part for part in parts if part)
    return Group(present, needs_all) if len(present) > 1 else next(iter(present), None)
