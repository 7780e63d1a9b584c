"""An answer as blocks of styled text, for a window or an export to lay out.

Only Markdown's emphasis, code, headings, lists, quotations and tables count. HTML, links, images, entities and
backslashes stay as they were written, so nothing can be loaded or hidden.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING, Literal

from minirag_core.conversations.marks import Mark, marked, marked_so_far
from minirag_core.records import Answer, AnswerKind

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

# Marks pass through the parser as numbers between two characters that Unicode keeps for a program's own use.
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"
_PLACEHOLDER = re.compile(rf" ?{_OPEN}(\d+){_CLOSE}")
_AFTER_ROW = re.compile(rf"\|((?: {_OPEN}\d+{_CLOSE})+)$", re.MULTILINE)
_AFTER_FENCE = re.compile(rf"^( *```+)([\w+#-]*)((?: {_OPEN}\d+{_CLOSE})*)$", re.MULTILINE)
_INNER_STARS = re.compile(r"(?<=[A-Za-z0-9])\*+(?=[A-Za-z0-9])")
_NEW_PARAGRAPH = re.compile(r"\n\n(?=\S)")
_DEEPEST = 12


@dataclass(frozen=True)
class Piece:
    text: str  # "\n" breaks the line
    styles: frozenset[str] = frozenset()  # of "strong", "em", "s" and "code"
    mark: Mark | None = None
    unsupported: bool = False


@dataclass(frozen=True)
class Block:
    kind: Literal["question", "paragraph", "heading", "code", "table"]
    pieces: list[Piece] = field(default_factory=list)
    depth: int = 0  # how many lists and quotations it is in
    marker: str = ""  # "•" or "2." where it begins an item of a list
    rows: list[list[list[Piece]]] = field(default_factory=list)  # a table's cells, the header first
    language: str = ""  # of code


def answer_blocks(answer: Answer) -> list[Block]:
    """What is quoted from documents is never read as Markdown."""
    return plain_blocks(marked(answer)) if answer.kind is AnswerKind.QUOTED else markdown_blocks(marked(answer))


class StreamedBlocks:
    """The blocks of an answer as it grows. What is complete is not read again."""

    def __init__(self) -> None:
        self._settled: list[Block] = []
        self._end = 0

    def so_far(self, text: str, sources: int) -> list[Block]:
        for gap in _NEW_PARAGRAPH.finditer(text, self._end):
            if text.count("```", self._end, gap.end()) % 2 == 0:
                self._settled += markdown_blocks(marked_so_far(text[self._end : gap.end()], sources))
                self._end = gap.end()
        return self._settled + markdown_blocks(marked_so_far(text[self._end :], sources))


def load_parser() -> None:
    """For a background thread, so that the first answer is not held up by it."""
    _parser()


def plain_blocks(parts: Iterable[str | Mark]) -> list[Block]:
    text, marks = _with_placeholders(parts)
    return [Block("paragraph", _flagged(_pieces(each, marks))) for each in re.split(r"\n\s*\n", text) if each.strip()]


def markdown_blocks(parts: Iterable[str | Mark]) -> list[Block]:
    text, marks = _with_placeholders(parts)
    # A mark after a row's last bar would be a cell too many, and one after a fence has no sentence.
    tokens = _parser().parse(_AFTER_FENCE.sub(r"\1\2", _AFTER_ROW.sub(r"\1 |", text)))
    blocks = list(_blocks(tokens, marks))
    # The parser drops cells beyond a table's header, and whatever is nested too deeply.
    kept = sum(_letters(token.content) + _letters(token.info) for token in tokens)
    return blocks if kept >= _letters(_AFTER_FENCE.sub(r"\2", text)) else plain_blocks(_parts(text, marks))


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))


def _with_placeholders(parts: Iterable[str | Mark]) -> tuple[str, list[Mark]]:
    texts: list[str] = []
    marks: list[Mark] = []
    for part in parts:
        if isinstance(part, Mark):
            texts.append(f" {_OPEN}{len(marks)}{_CLOSE}")
            marks.append(part)
        else:
            texts.append(part.replace(_OPEN, "").replace(_CLOSE, ""))
    return "".join(texts), marks


def _parts(text: str, marks: Sequence[Mark]) -> Iterator[str | Mark]:
    for index, part in enumerate(_PLACEHOLDER.split(text)):
        yield marks[int(part)] if index % 2 else part


def _pieces(text: str, marks: Sequence[Mark], styles: frozenset[str] = frozenset()) -> Iterator[Piece]:
    for part in _parts(text, marks):
        if isinstance(part, Mark):
            yield Piece(part.text, mark=part)
        else:
            yield from (Piece(line, styles) for line in re.split(r"(\n)", part) if line)


def _flagged(pieces: Iterable[Piece]) -> list[Piece]:
    """An unsupported sentence reaches back from its mark to the mark or line break before it."""
    flagged, unsupported = [], False
    for piece in reversed(list(pieces)):
        if piece.mark or piece.text == "\n":
            unsupported = piece.mark is not None and piece.mark.number is None
        flagged.append(replace(piece, unsupported=True) if unsupported else piece)
    return flagged[::-1]


def _inline(token: Token, marks: Sequence[Mark]) -> Iterator[Piece]:
    styles: list[str] = []
    for child in token.children or []:
        if child.nesting > 0:
            styles.append(child.tag)
        elif child.nesting < 0:
            styles.remove(child.tag)
        elif child.tag == "br":
            yield Piece("\n")
        else:
            yield from _pieces(child.content, marks, frozenset([*styles, child.tag]) - {""})


def _blocks(tokens: Sequence[Token], marks: Sequence[Mark]) -> Iterator[Block]:
    depth, marker = 0, ""
    rows: list[list[list[Piece]]] = []
    for index, token in enumerate(tokens):
        if token.tag in ("ul", "ol", "blockquote"):
            depth += token.nesting
        elif token.type == "list_item_open":
            marker = f"{marker} {token.info + token.markup if token.info else '•'}".strip()
        elif token.type == "list_item_close" and marker:  # a bare "1999." is an item with nothing in it
            yield Block("paragraph", [], depth, marker)
            marker = ""
        elif token.type == "tr_open":
            rows.append([])
        elif token.type == "table_close":
            yield Block("table", rows=rows)
            rows = []
        elif token.type == "inline" and rows:
            rows[-1].append(_flagged(_inline(token, marks)))
        elif token.type == "inline":
            is_heading = tokens[index - 1].type == "heading_open"
            yield Block("heading" if is_heading else "paragraph", _flagged(_inline(token, marks)), depth, marker)
            marker = ""
        elif token.type == "fence":
            language = token.info.strip() if re.fullmatch(r"[\w+#-]*", token.info.strip()) else ""
            code = (token.content if language or not token.info else f"{token.info}\n{token.content}").rstrip("\n")
            yield Block("code", _flagged(_pieces(code, marks, frozenset({"code"}))), depth, marker, language=language)
            marker = ""


def _keep_as_text(state: StateInline, silent: bool) -> bool:
    """Underscores are nearly always part of a name, and the stars of "2*3*4" are not emphasis."""
    stars = _INNER_STARS.match(state.src, state.pos)
    kept = stars[0] if stars else "_" * (state.src[state.pos] == "_")
    if not silent:
        state.pending += kept
    state.pos += len(kept)
    return bool(kept)


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt  # not before the first answer, since the window imports this module

    parser = MarkdownIt("zero", {"maxNesting": _DEEPEST})
    parser.enable(["heading", "list", "blockquote", "fence", "table", "hr"])
    parser.enable(["newline", "backticks", "emphasis", "strikethrough"])
    parser.inline.ruler.before("emphasis", "keep_as_text", _keep_as_text)
    return parser
