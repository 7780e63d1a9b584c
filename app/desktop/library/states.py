"""A row's state in words: a word or two for the row itself, and in full for tooltips and screen readers."""

from app.desktop.language import plural, translate
from app.desktop.library.tree import TEXTS, File, Folder, Row
from app.desktop.wording import date_name, joined, number_name, sentence
from minirag_core import Cause, Document, Status


def row_name(row: Row) -> str:
    return translate("Library", "Pasted texts") if isinstance(row, Folder) and row.path == TEXTS else row.name


def is_missing(row: Row) -> bool:
    return isinstance(row, Folder) and row.watched is not None and not row.watched.available


def describe(row: Row, in_full: bool, is_being_read: bool = False, share: float = 0.0) -> str:
    if not isinstance(row, File):
        return _of_folder(row, in_full)
    document = row.document
    if is_being_read or (document.unscanned and share):
        doing = translate("Library", "Scanning") if document.unscanned else translate("Library", "Reading")
        return f"{doing} {share:.0%}" if document.unscanned and share else doing
    match document.status:
        case Status.WAITING:
            return translate("Library", "To scan") if document.unscanned else translate("Library", "Waiting")
        case Status.SEARCHABLE:
            return joined(translate("Library", "Searchable") if in_full else "", f"{share:.0%}" if share else "")
        case Status.FAILED:
            failed = translate("Library", "Failed: {cause}").format(cause=document.error)
            return failed if in_full else _short_cause(document)
        case Status.INDEXED if in_full:
            size = plural(translate("Library", "%Ln passage(s)", "", document.passages), document.passages)
            return joined(translate("Library", "Indexed"), size, date_name(document.date), sentence(document.error))
    return ""


def _of_folder(folder: Folder, in_full: bool) -> str:
    total, unfinished, troubled = (folder.counts[kind] for kind in ("all", "unfinished", "troubled"))
    if not in_full:
        if is_missing(folder):
            return translate("Library", "Missing")
        shown = (total - unfinished, total) if unfinished else (total,)
        return "/".join(map(number_name, shown))
    watching = translate("Library", "Missing folder") if is_missing(folder) else translate("Library", "Watched folder")
    return joined(
        watching if folder.watched else translate("Library", "Folder"),
        plural(translate("Library", "%Ln document(s)", "", total), total),
        translate("Library", "%Ln not finished", "", unfinished) if unfinished else "",
        plural(translate("Library", "%Ln problem(s)", "", troubled), troubled) if troubled else "",
    )


def _short_cause(document: Document) -> str:
    causes = {
        Cause.PASSWORD: translate("Library", "Locked"),
        Cause.EMPTY: translate("Library", "No text"),
        Cause.DAMAGED: translate("Library", "Damaged"),
        Cause.UNSUPPORTED: translate("Library", "Unsupported"),
        Cause.TOO_LARGE: translate("Library", "Too large"),
        Cause.MISSING: translate("Library", "Missing"),
        Cause.INACCESSIBLE: translate("Library", "No access"),
    }
    return causes.get(document.cause, "") if document.cause else translate("Library", "Failed")
