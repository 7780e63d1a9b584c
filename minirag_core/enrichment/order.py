"""Which passages are enriched first."""

from collections import Counter
from collections.abc import Mapping
from math import sqrt

from minirag_core.store.enrichments import Pending

_FULL_LENGTH = 400  # characters: a shorter passage has less to tell
_ENOUGH_NAMES = 6


def most_useful_first(pending: list[Pending], name_counts: Mapping[int, int], done: Mapping[int, int]) -> list[Pending]:
    """Those that cost no call; then full ones with entities to relate, spread over the documents.

    `done` counts each document's enriched passages, so that a run that is resumed goes on in the same order.
    Passages that have failed come last, oldest failure first, so that they cannot use up the limit of every run.
    """

    def worth(each: Pending) -> float:
        return min(1, each.length / _FULL_LENGTH) * (2 + min(name_counts.get(each.id, 0), _ENOUGH_NAMES))

    taken = Counter(done)
    scores = {}
    for each in sorted(pending, key=lambda each: (-worth(each), each.position)):
        taken[each.document_id] += 1
        scores[each.id] = worth(each) / sqrt(taken[each.document_id])
    return sorted(pending, key=lambda each: (not each.cached, each.failed_revision, -scores[each.id], each.digest))
