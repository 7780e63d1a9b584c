"""The last stage: OCR, a page at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from minirag_core.errors import Cause, UnreadableFile
from minirag_core.indexing import jobs
from minirag_core.indexing.changes import PASSING
from minirag_core.indexing.embedding import embed
from minirag_core.indexing.jobs import Job
from minirag_core.indexing.publishing import store
from minirag_core.indexing.run import Run
from minirag_core.indexing.workers import seconds_for
from minirag_core.reading.paged import Page, scan_page
from minirag_core.store import scans, tracking
from minirag_core.store.rows import Failure, Outcome, Tracked

SECONDS_A_PAGE = 300


def scan(run: Run, wanted: Sequence[Tracked]) -> None:
    done, total = 0, sum(each.unscanned for each in wanted)
    for document in wanted:
        upload = run.unpacked.take([document.id]).get(document.id)
        job = Job(document, run.chunking, document.size or 0, run.passwords.get(document.id), upload=upload)
        for step in _steps(run, job):
            if isinstance(step, float):
                pages = done + round(step * document.unscanned)
                run.report("scanning", pages, total, partly_done={document.id: step}, reading=(document.id,))
            else:
                store(run, [(job, step)])
        done += document.unscanned
        run.report("scanning", done, total, [document.id])
        embed(run, [document.id])


def _steps(run: Run, job: Job) -> Iterator[float | Outcome]:
    """The share that is done before each page, and then the outcome, unless the document is removed first."""
    fingerprint = jobs.glance(job)
    try:
        fingerprint = replace(fingerprint, digest=jobs.digest_of(job.file))
        pages = {page.number: page for page in run.reader.pages(job)}
        count = sum(page.unscanned for page in pages.values())
        with run.indexes.database.read() as connection:
            pages |= scans.pages(connection, job.document.id, fingerprint.digest)
        waiting = [page.number for page in pages.values() if page.unscanned]
        for at, number in enumerate(waiting):
            run.check_wanted()
            with run.indexes.database.read() as connection:
                if not tracking.by_ids(connection, [job.document.id]):
                    return
            yield 1 - (len(waiting) - at) / count
            try:
                pages[number] = _scan(run, job, number, fingerprint.digest)
            except UnreadableFile as error:
                if error.cause in (*PASSING, Cause.PASSWORD):
                    raise
                job = replace(job, error=job.error or UnreadableFile(f"page {number}: {error}", error.cause))
        yield run.reader.workers.run(seconds_for(job.size), jobs.assemble, job, fingerprint, list(pages.values()))
    except UnreadableFile as error:
        yield Failure(job.document.id, fingerprint, error)


def _scan(run: Run, job: Job, number: int, digest: str) -> Page:
    page = run.reader.workers.run(SECONDS_A_PAGE, scan_page, job.file, number, job.password)
    with run.indexes.database.write() as (connection, _):
        scans.save(connection, job.document.id, digest, page)
    return page
