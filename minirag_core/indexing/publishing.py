"""The first stage: documents are read, and published for keyword and graph search."""

from collections.abc import Sequence
from pathlib import Path
from time import monotonic

from sqlalchemy import Connection

from minirag_core.errors import UnreadableFile
from minirag_core.indexing.changes import PASSING
from minirag_core.indexing.discovery import file_of, look_at
from minirag_core.indexing.indexes import Indexes
from minirag_core.indexing.jobs import Job
from minirag_core.indexing.recipes import PARTIAL, is_well_read
from minirag_core.indexing.run import Run
from minirag_core.records import Status
from minirag_core.store import documents, scans, tracking
from minirag_core.store.rows import Failure, Fingerprint, Kept, NewVersion, Outcome, Tracked

_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.4, 1.2  # seconds. Each publication makes a segment, which must later be merged
_BYTES_A_PASSAGE = 500


def read(run: Run, wanted: Sequence[Tracked]) -> None:
    run.report("reading", 0, len(wanted), [each.id for each in wanted])
    uploaded = run.unpacked.take(each.id for each in wanted)
    jobs = {each.id: _job_for(run, each, uploaded.get(each.id)) for each in wanted}
    unpublished: list[Outcome] = []
    done, due, pause = 0, monotonic(), _SHORTEST_PAUSE
    for outcomes, busy in run.reader.outcomes(list(jobs.values())):
        unpublished += outcomes
        if monotonic() >= due or done + len(unpublished) == len(jobs):
            store(run, [(jobs[each.document_id], each) for each in unpublished])
            done += len(unpublished)
            run.report("reading", done, len(jobs), [each.document_id for each in unpublished], reading=tuple(busy))
            unpublished, due = [], monotonic() + pause
            pause = min(_LONGEST_PAUSE, 1.5 * pause)


def _job_for(run: Run, document: Tracked, upload: Path | None) -> Job:
    if upload:
        return Job(document, run.chunking, upload.stat().st_size, run.passwords.get(document.id), upload=upload)
    seen = look_at(file_of(document.path)) if document.is_file else None
    if seen == document.seen:
        needs_no_file = is_well_read(document.recipe) and document.recipe != run.chunking.recipe
    else:  # re-indexing leaves a file that changed or is gone alone: nobody asked for that to be read
        needs_no_file = not document.is_file or (document.status != Status.WAITING and not document.unscanned)
    if document.passages and needs_no_file:
        return _from_stored_text(run, document)
    return Job(document, run.chunking, seen[0] if seen else 0, run.passwords.get(document.id))


def _without_loss(run: Run, job: Job, outcome: Outcome) -> Outcome:
    """A document loses its text only if its file has changed, and what it holds now is unreadable."""
    document = job.document
    if not (isinstance(outcome, Failure) and document.passages):
        return outcome
    if job.stored or job.upload:
        return Kept(document.id, job.stored, error=outcome.error)
    if outcome.error.cause in PASSING:
        if document.recipe.removesuffix(PARTIAL) == run.chunking.recipe:
            return Kept(document.id, error=outcome.error)
    elif outcome.fingerprint.seen != document.seen:
        return outcome
    fallback = _from_stored_text(run, document, outcome.error)
    return _without_loss(run, fallback, run.reader.outcome(fallback))


def store(run: Run, finished: Sequence[tuple[Job, Outcome]]) -> None:
    if not finished:
        return
    made = {(job.document.id, job.document.digest): _without_loss(run, job, outcome) for job, outcome in finished}
    with run.indexes.database.write() as (connection, revision):
        # Another worker may have published a newer version meanwhile.
        current = {(each.id, each.digest) for each in tracking.by_ids(connection, [id_ for id_, _ in made])}
        outcomes = [outcome for begun_from, outcome in made.items() if begun_from in current]
        versions = [each for each in outcomes if isinstance(each, NewVersion)]
        publish(run.indexes, connection, revision, versions)
        documents.fail(connection, revision, [each for each in outcomes if isinstance(each, Failure)])
        for each in outcomes:
            if isinstance(each, Kept):
                documents.keep(connection, each)
        run.unpacked.settle(connection, outcomes)
    run.worked_on.update(each.document_id for each in versions)
    run.looked_at.update(each.document_id for each in outcomes)
    run.indexes.keywords.catch_up()


def publish(indexes: Indexes, connection: Connection, revision: int, versions: Sequence[NewVersion]) -> None:
    published = documents.publish(connection, revision, versions)
    scans.drop(connection, [each.document_id for each in versions if not (each.unscanned or each.error)])
    for hook in indexes.after_publish if published else ():
        hook(connection, revision, published)


def _from_stored_text(run: Run, document: Tracked, error: UnreadableFile | None = None) -> Job:
    has_been_tried = error is not None and error.cause not in PASSING
    is_final = has_been_tried or not document.is_file or is_well_read(document.recipe)
    recipe = run.chunking.recipe + ("" if is_final else PARTIAL)
    fingerprint = Fingerprint(document.size or 0, document.modified_ns or 0, document.digest, recipe)
    return Job(document, run.chunking, document.passages * _BYTES_A_PASSAGE, stored=fingerprint, error=error)
