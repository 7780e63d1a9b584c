"""What enrichment hands to its callers."""

from dataclasses import dataclass


@dataclass(frozen=True)
class EnrichmentEstimate:
    passages: int  # left to do
    enriched: int  # done already, by this model
    seconds: float | None  # None until the model has been timed in this library


@dataclass(frozen=True)
class EnrichmentFailure:
    """A passage that the server rejected, or whose reply was empty or cut off. A later run tries it again."""

    passage_id: int
    document: str  # the document's path
    error: str


@dataclass(frozen=True)
class EnrichmentReport:
    passages: int  # done in this run
    cached: int  # those of them that needed no call
    unusable: int  # those whose reply was malformed, or named nothing that is in the passage
    entities: int  # that their passages did not have before
    relations: int
    left: int  # includes the failures
    seconds: float
    failures: tuple[EnrichmentFailure, ...] = ()
