"""A recipe names the rules and settings that a document was indexed by, and so tells when to index it again."""

from typing import NamedTuple

# Raise it when reading, chunking or extraction improves: libraries then bring themselves up to date.
RULES_VERSION = 4
# Ends the recipe of a text that is not what the file would give now: it waits for OCR, or older rules read it.
PARTIAL = "/partial"


class Chunking(NamedTuple):
    size: int
    overlap: int

    @property
    def recipe(self) -> str:
        return f"{unchunked()}{self.size}/{self.overlap}"


def unchunked() -> str:
    """The recipe of a document whose stored text is good, but has to be prepared anew."""
    return f"{RULES_VERSION}/"


def is_well_read(recipe: str) -> bool:
    return recipe.startswith(unchunked()) and not recipe.endswith(PARTIAL)
