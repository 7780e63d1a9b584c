"""How commands show indexing and its result."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from app.cli.common import counted, progress_bars, show, warn

if TYPE_CHECKING:
    from minirag_core import AddReport, Progress

_STAGES = {
    "reading": "Reading files",
    "embedding": "Embedding passages",
    "scanning": "Reading scanned pages",
    "reindexing": "Re-indexing documents",
}


def with_progress(index: Callable[[Callable[[Progress], None]], AddReport]) -> AddReport:
    with progress_bars() as advance:
        report = index(lambda step: advance(_STAGES[step.stage], step.done, step.total))
    for document in (*report.failed, *report.indexed, *report.unchanged):
        if document.error:
            warn(f"{document.path}: {document.error}")
    if report.skipped:
        suffixes = sorted({Path(path).suffix.lower() or "no extension" for path in report.skipped})
        warn(f"Skipped {counted(len(report.skipped), 'file')} in formats that are not read: {', '.join(suffixes)}")
    return report


def show_counts(report: AddReport) -> None:
    removed = f", {len(report.removed):,} removed" if report.removed else ""
    show(
        f"{len(report.indexed):,} indexed, {len(report.unchanged):,} unchanged, {len(report.failed):,} failed{removed}."
    )
