"""What both views of a document mark, as stretches of its stored text."""

from bisect import bisect_left
from dataclasses import dataclass, field

from minirag_core import EntityType, NameSpan, Stretch

# These sit on white paper, and under either colour of text.
MATCH_COLOUR = "#5038bdf8"
CURRENT_MATCH_COLOUR = "#a0fb923c"


@dataclass(frozen=True)
class Marks:
    cited: Stretch | None = None
    matches: list[Stretch] = field(default_factory=list)  # of the find bar, in order
    current: Stretch | None = None  # the match that the user has stepped to

    def matches_in(self, start: int, end: int) -> list[Stretch]:
        return self.matches[bisect_left(self.matches, (start, 0)) : bisect_left(self.matches, (end, 0))]


def underlined(names: list[NameSpan]) -> list[NameSpan]:
    """Every name can be clicked, but dates and common phrases would underline half of the page."""
    return [name for name in names if name.type not in (EntityType.DATE, EntityType.CONCEPT)]
