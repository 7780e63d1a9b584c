"""What a library holds, in a form that two libraries can be compared by."""

import os
import time
from itertools import count

from minirag_core import QueryParam
from minirag_core.store import passages

BEES = "Marta Quill keeps bees in Lisbon. She sells honey to Orbit Bakery."
BOATS = "Ivan Petrov repairs sailing boats in Gdansk. He buys rope from Marta Quill."
STARS = "Noor Haddad photographs distant galaxies through a telescope."

_moments = count(1_700_000_000)


def saved(file):
    """Gives a file a time of its own, since two quick writes can share one."""
    moment = next(_moments)
    os.utime(file, (moment, moment))
    return file


def everything(rag, question="anything"):
    return rag.search(question, QueryParam(mode="naive", context_tokens=100_000, top_k=1000)).passages


def listed(rag):
    return {each.name: each.status for each in rag.documents()}


def state(rag):
    """Its documents, and what each index finds. Ids and versions are left out, since they tell the history."""
    with rag._reading() as connection:
        rows = passages.by_ids(connection, passages.added_since(connection, -1))
        mentions = passages.mentions_of(connection, [row.id for row in rows])
    view = rag._indexes.keywords.view(None)
    rag._indexes.vectors.catch_up()
    return (
        rag.statistics(),
        sorted((each.path, each.status, each.cause, each.title, each.date, each.passages) for each in rag.documents()),
        sorted((row.path, row.start, row.heading, row.text, row.digest, sorted(mentions[row.id])) for row in rows),
        {each.text for each in everything(rag)},  # a search shows one of several copies
        [len(view.search({word: 1.0}, 1000)) for word in ("honey", "rope", "telescop", "alpha", "beta")],
        rag._indexes.vectors._collection.count(),
    )


def eventually(holds, seconds=60):
    deadline = time.monotonic() + seconds
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)
