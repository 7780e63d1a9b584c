"""Answers with their sources, for the clipboard, a Markdown file or a Word file."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from minirag_core.conversations.markup import Block, Piece, answer_blocks
from minirag_core.conversations.records import Exchange
from minirag_core.errors import InvalidInput
from minirag_core.records import Answer
from minirag_core.store.exporting import exporting
from minirag_core.text.places import source_name

_MEANINGFUL = re.compile(r"[\\`*_<>&|~#$\[\]]|^[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]", re.MULTILINE)
_WRAPPERS = {"s": "~~", "em": "*", "strong": "**"}


def with_sources(answer: Answer) -> str:
    """Plain text: the answer, then the name and words of each source that it cites."""
    cited = [f"[{number}] {name}\n“{quote}”" for number, name, quote in _cited(answer)]
    return "\n\n".join([answer.text, *cited])


def write_conversation(title: str, exchanges: Sequence[Exchange], file: Path) -> None:
    blocks = [block for exchange in exchanges for block in _exchange_blocks(exchange)]
    suffix = file.suffix.lower()
    if suffix not in (".md", ".markdown", ".docx"):
        raise InvalidInput(f"A conversation is exported as Markdown (.md) or Word (.docx), not as {file.name!r}.")
    with exporting(file) as draft:
        if suffix == ".docx":
            from minirag_core.conversations.word import write_word  # python-docx is slow to import

            write_word(title, blocks, draft)
        else:
            text = "\n\n".join([f"# {_escaped(title)}", *map(_markdown, blocks)]) + "\n"
            draft.write_text(text, encoding="utf-8", errors="replace")


def _cited(answer: Answer) -> Iterator[tuple[int, str, str]]:
    """All the sources, where no sentence cites any."""
    numbers = {citation.number for sentence in answer.sentences for citation in sentence.citations}
    for number, source in enumerate(answer.sources, 1):
        if number in numbers or not numbers:
            yield number, source_name(source), " ".join(source.text.split())


def _exchange_blocks(exchange: Exchange) -> Iterator[Block]:
    yield Block("question", [Piece(" ".join(exchange.question.split()))])
    if exchange.answer:
        yield from answer_blocks(exchange.answer)
    if exchange.stopped or not exchange.answer:
        note = "The answer was stopped here." if exchange.answer else "This question was not answered."
        yield Block("paragraph", [Piece(note, frozenset({"em"}))])
    for number, name, quote in _cited(exchange.answer) if exchange.answer else ():
        pieces = [Piece(f"[{number}] {name}", frozenset({"strong"})), Piece("\n"), Piece(f"“{quote}”")]
        yield Block("paragraph", pieces, 1, "•")


def _markdown(block: Block) -> str:
    """Written anew from the blocks, so that no viewer takes a document's or a model's text for an image or a tag."""
    if block.kind == "table":
        header, *rows = (f"| {' | '.join(_line(cell, in_cell=True) for cell in row)} |" for row in block.rows)
        return "\n".join([header, "|" + " --- |" * len(block.rows[0]), *rows])
    if block.kind == "code":
        code = "".join(" " * bool(piece.mark) + piece.text for piece in block.pieces)
        fence = "``" + _backticks(code)
        return f"{fence}{block.language}\n{code}\n{fence}"
    if block.kind != "paragraph":
        return f"{'##' if block.kind == 'question' else '###'} {_line(block.pieces)}"
    opening = f"{block.marker.replace('•', '-')} " if block.marker else "> " * bool(block.depth)
    indent = "   " * (block.depth - 1) if block.marker else ""
    return indent + opening + _line(block.pieces).replace("\n", f"  \n{indent}{' ' * len(opening)}")


def _line(pieces: Sequence[Piece], in_cell: bool = False) -> str:
    parts = []
    for piece in pieces:
        text = piece.text.strip()
        if piece.mark:
            text = f" {text}"
        elif "code" in piece.styles and text:
            code = text.replace("|", r"\|") if in_cell else text
            text = f"{_backticks(text)} {code} {_backticks(text)}"
        else:
            text = _escaped(text)
        for style, wrapper in _WRAPPERS.items():
            text = f"{wrapper}{text}{wrapper}" if text and style in piece.styles else text
        parts.append(piece.text.replace(piece.text.strip(), text, 1))
    return "".join(parts)


def _backticks(code: str) -> str:
    return "`" + max(re.findall(r"`+", code), key=len, default="")


def _escaped(text: str) -> str:
    return _MEANINGFUL.sub(r"\\\g<0>", text)
