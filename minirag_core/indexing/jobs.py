"""One document's way from its file, or its stored text, to an outcome. All of it can run in a worker process."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from hashlib import file_digest
from pathlib import Path

from minirag_core.errors import Cause, UnreadableFile
from minirag_core.indexing.discovery import file_of
from minirag_core.indexing.preparation import prepare
from minirag_core.indexing.recipes import PARTIAL, Chunking
from minirag_core.reading import check_file, read_file, read_text, reading_errors
from minirag_core.reading.blocks import Reading
from minirag_core.reading.paged import Page, count_pages, extract_pages, read_pages
from minirag_core.store.rows import Failure, Fingerprint, Kept, Outcome, Tracked

INSERTED = ".inserted.md"  # the suffix of a text that came as text, and so is in UTF-8


@dataclass(frozen=True)
class Job:
    document: Tracked
    chunking: Chunking
    size: int  # about how many bytes there are to parse
    password: str | None = field(default=None, repr=False)
    stored: Fingerprint | None = None  # if set, the stored text is used in place of the file, under this fingerprint
    error: UnreadableFile | None = None  # why the file is not used
    upload: Path | None = None  # where its bytes were put to be read, if it has no file

    @property
    def file(self) -> Path:
        return self.upload or file_of(self.document.path)


def digest_of(file: Path) -> str:
    try:
        check_file(file)
        with file.open("rb") as content:
            return file_digest(content, "sha256").hexdigest()
    except FileNotFoundError, NotADirectoryError:
        raise UnreadableFile("the file is missing", Cause.MISSING) from None
    except OSError as error:
        raise UnreadableFile(f"the file cannot be opened ({error.strerror})", Cause.INACCESSIBLE) from None


def glance(job: Job) -> Fingerprint:
    """Taken before reading, so that a file saved meanwhile is seen as changed next time."""
    try:
        status = job.file.stat()
    except OSError:
        return Fingerprint(0, 0, "", job.chunking.recipe)
    return Fingerprint(status.st_size, status.st_mtime_ns, "", job.chunking.recipe)


def is_only_touched(job: Job, fingerprint: Fingerprint) -> bool:
    return (job.document.digest, job.document.recipe) == (fingerprint.digest, fingerprint.recipe)


def do_all(jobs: Sequence[tuple[Job, Reading | None]]) -> list[Outcome]:
    return [_do(job, stored) for job, stored in jobs]


def _do(job: Job, stored: Reading | None) -> Outcome:
    document, fingerprint = job.document, job.stored or glance(job)
    if job.stored and not stored:  # the document was removed meanwhile
        return Kept(document.id)
    try:
        if not stored:
            fingerprint = replace(fingerprint, digest=digest_of(job.file))
            if is_only_touched(job, fingerprint):
                return Kept(document.id, fingerprint)
        with reading_errors():
            version = prepare(document, stored or _read(job), fingerprint, job.chunking)
        return replace(version, error=job.error)
    except UnreadableFile as error:
        return Failure(document.id, fingerprint, error)


def _read(job: Job) -> Reading:
    if job.upload and job.upload.name.endswith(INSERTED):
        return read_text(job.upload.read_bytes().decode())
    return read_file(job.file)


def do_if_short(job: Job, fingerprint: Fingerprint, most_pages: int) -> Outcome | int:
    """The outcome of a PDF or image, or the number of its pages if they are worth sharing out."""
    count = count_pages(job.file, job.password)
    return count if count > most_pages else assemble(job, fingerprint, extract_pages(job.file, None, job.password))


def assemble(job: Job, fingerprint: Fingerprint, pages: Sequence[Page]) -> Outcome:
    reading = read_pages(job.file, pages, job.password)
    unscanned = 0 if job.error else len(reading.unscanned)
    if job.error and not reading.blocks:
        raise job.error
    if unscanned:
        document, fingerprint = job.document, replace(fingerprint, recipe=fingerprint.recipe + PARTIAL)
        if document.passages and job.upload:
            return Kept(document.id, None, unscanned)  # it may prove unreadable, and there is no file to go back to
        if document.passages and document.seen == fingerprint.seen:
            return Kept(document.id, fingerprint, unscanned)  # what OCR read last time serves until it has read again
    return replace(prepare(job.document, reading, fingerprint, job.chunking, unscanned), error=job.error)
