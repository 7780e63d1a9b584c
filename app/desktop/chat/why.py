"""Why this answer: what the search found, how the graph led to it, and where the time went."""

from collections.abc import Iterator

from PySide6.QtWidgets import QFrame

from app.desktop.chat.answer_text import AnswerText
from app.desktop.naming import source_line
from app.desktop.theme import GRID
from app.desktop.widgets import column
from minirag_core import Answer, Block, Mark, Passage, Piece, Retrieval

_MARGIN = 3 * GRID // 2
_MUTED = frozenset({"muted"})
_EXCERPT = 140


class Why(QFrame):
    def __init__(self, answer: Answer) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.text = AnswerText(self.tr("Why this answer"), size=0.95)
        column(self, margin=_MARGIN).addWidget(self.text)
        used = {source.id for source in answer.sources}
        others = [passage for passage in answer.retrieval.passages if passage.id not in used]
        passages = [*answer.sources, *others]
        blocks = [
            *_section(self.tr("Time"), [Block("paragraph", [Piece(self._timings(answer))])]),
            *_section(self.tr("Paths through the graph"), self._paths(answer.retrieval, answer.sources)),
            *_section(self.tr("Passages used"), list(_passages(answer.sources, 1, numbered=True))),
            *_section(self.tr("Found, but not used"), list(_passages(others, len(answer.sources) + 1, numbered=False))),
        ]
        self.text.show_blocks(blocks, passages)

    def fit(self, width: int) -> None:
        self.text.fit(width - 2 * (_MARGIN + self.frameWidth()))

    def _timings(self, answer: Answer) -> str:
        search = answer.retrieval
        steps = [
            (self.tr("Search in {mode} mode").format(mode=search.mode), search.seconds - search.rerank_seconds),
            (self.tr("Reranking"), search.rerank_seconds),
            (self.tr("First word after"), answer.first_text_seconds),
            (self.tr("Whole answer after"), answer.seconds),
        ]
        return "\n".join(f"{name}: {self._duration(seconds)}" for name, seconds in steps if seconds)

    def _duration(self, seconds: float) -> str:
        if seconds < 1:
            return self.tr("{number} ms").format(number=max(1, round(1000 * seconds)))
        return self.tr("{number} s").format(number=self.locale().toString(seconds, "f", 1))

    def _paths(self, retrieval: Retrieval, sources: list[Passage]) -> list[Block]:
        ways = {
            (number, " → ".join(path.entities))
            for path in retrieval.paths
            for number, source in enumerate(sources, 1)
            if source.id in path.passage_ids[-1:]
        }
        blocks = [
            Block("paragraph", [Piece(f"{way} →"), Piece(f"[{number}]", mark=Mark(number))], 1, "•")
            for number, way in sorted(ways)
        ]
        return blocks or [Block("paragraph", [Piece(self.tr("No path led to these passages."), _MUTED)])]


def _section(title: str, blocks: list[Block]) -> list[Block]:
    return [Block("heading", [Piece(title)]), *blocks] if blocks else []


def _passages(passages: list[Passage], first: int, numbered: bool) -> Iterator[Block]:
    for number, passage in enumerate(passages, first):
        text = " ".join(passage.text.split())
        if not numbered and len(text) > _EXCERPT:
            text = text[:_EXCERPT].rstrip() + "…"
        name = f"[{number}] " * numbered + source_line(passage)
        yield Block("paragraph", [Piece(name, mark=Mark(number)), Piece("\n"), Piece(text, _MUTED)])
