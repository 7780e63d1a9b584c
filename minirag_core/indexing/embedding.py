"""The second stage: passages get their vectors."""

from collections import Counter
from collections.abc import Sequence
from itertools import batched

from minirag_core.errors import ModelError
from minirag_core.indexing.preparation import text_to_embed
from minirag_core.indexing.run import Run
from minirag_core.indexing.workers import Cancelled
from minirag_core.records import Status
from minirag_core.store import documents, embeddings, passages, tracking

EMBEDDER_SETTINGS = {"embedding_binding", "embedding_model"}
_PASSAGES_A_BATCH = 128


def embed(run: Run, ids: Sequence[int] | None = None) -> None:
    """Make the vectors that these documents lack, or all that are lacking."""
    while _embed(run, ids):
        pass


def change_embedder(run: Run) -> None:
    """The old vectors go only once the new embedder has shown that it works."""
    with run.indexes.database.read() as connection:
        if not embeddings.is_other_model(connection, run.models.embedder.name):
            return
        if not run.models.settings.model_fields_set & EMBEDDER_SETTINGS:
            name = embeddings.model_name(connection)
            raise ModelError(f"This library's vectors are by {name}. Set that embedder, or choose another to re-index.")
        first = passages.by_ids(connection, passages.spread_ids(connection, 1))
    _embed_batch(run, [(row.id, row.document_id) for row in first], anew=True)


def _embed(run: Run, ids: Sequence[int] | None) -> bool:
    """True if the embedder changed meanwhile, so that it has to start again."""
    with run.indexes.database.write() as (connection, _):
        wanted = tracking.to_embed(connection) if ids is None else tracking.by_ids(connection, ids)
        sizes = {each.id: each.passages for each in wanted if each.status == Status.SEARCHABLE}
        finished = documents.mark_embedded(connection, sizes)
        pending = passages.without_vectors(connection, sizes)
    run.report("embedding", 0, len(pending), [each.id for each in finished])
    left, done = Counter(document_id for _, document_id in pending), 0
    for batch in batched(pending, _PASSAGES_A_BATCH):
        finished_ids, started_over = _embed_batch(run, batch)
        if started_over:
            return True
        touched = Counter(document_id for _, document_id in batch)
        left.subtract(touched)
        done += len(batch)
        shares = {id_: 1 - left[id_] / sizes[id_] for id_ in touched if left[id_]}
        run.report("embedding", done, len(pending), finished_ids, partly_done=shares)
    run.indexes.catch_up()
    return False


def _embed_batch(run: Run, batch: Sequence[tuple[int, int]], anew: bool = False) -> tuple[list[int], bool]:
    """The documents that it finished, and whether the embedder has changed."""
    run.check_wanted()
    database, embedder = run.indexes.database, run.models.embedder
    with database.read() as connection:
        rows = passages.by_ids(connection, [passage_id for passage_id, _ in batch])
    texts = {row.digest: text_to_embed(row.title, row.heading, row.text) for row in rows if anew or not row.vectors}
    try:
        made = dict(zip(texts, embedder.embed_passages(list(texts.values())), strict=True))
    except ModelError:
        if run.cancelled():  # which closes the embedder
            raise Cancelled from None
        if embedder is run.models.embedder:
            raise
        return [], True
    with database.write() as (connection, revision):
        unfinished = embeddings.save(connection, revision, embedder.name, made)
        finished = documents.mark_embedded(connection, {document_id for _, document_id in batch})
    run.worked_on.update(document_id for _, document_id in batch)
    run.embedded += len(made)
    run.indexes.vectors.catch_up()
    run.news.changed(unfinished or ())
    return [each.id for each in finished], unfinished is not None
