"""What the keyword index holds of a passage: its words, and its edges to entities."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import PurePath

from tantivy import Document, Schema, SchemaBuilder

from minirag_core.graph.instant import title_keys
from minirag_core.store.rows import PassageRow
from minirag_core.text.dates import date_terms, find_dates
from minirag_core.text.literal import literal_text, moment_number
from minirag_core.text.words import terms

WORDS, NAMES, TITLES = "words", "names", "titles"
LITERAL, MOMENT = "literal", "moment"  # for finding every occurrence


def _schema() -> Schema:
    builder = SchemaBuilder()
    builder.add_unsigned_field("id", indexed=True, fast=True)
    builder.add_unsigned_field("document", indexed=True, fast=True)
    builder.add_unsigned_field(MOMENT, fast=True)
    builder.add_text_field(LITERAL, tokenizer_name="whitespace", index_option="position")
    builder.add_text_field(WORDS, tokenizer_name="whitespace", index_option="freq")
    builder.add_text_field(NAMES, tokenizer_name="raw", index_option="basic")
    builder.add_text_field(TITLES, tokenizer_name="raw", index_option="basic")
    return builder.build()


SCHEMA = _schema()


def text_terms(text: str) -> list[str]:
    """Its words, and its dates in the one spelling that questions are given too."""
    return terms(text) + [term for date in find_dates(text) for day in date.readings for term in date_terms(day)]


@lru_cache(maxsize=4096)
def document_terms(path: str, title: str, date: str | None, dateline: str) -> tuple[str, ...]:
    """What every passage of a document is found by: its name, title, date, author and source."""
    dated = [*date_terms(date[:10]), date[:4]] if date else []
    return tuple(dict.fromkeys([*terms(f"{PurePath(path).stem} {title} {dateline}"), *dated]))


def keyword_entry(row: PassageRow, entity_keys: Iterable[str]) -> Document:
    entry = Document()
    entry.add_unsigned("id", row.id)
    entry.add_unsigned("document", row.document_id)
    entry.add_text(LITERAL, literal_text(row.text))
    if row.date:
        entry.add_unsigned(MOMENT, moment_number(row.date))
    heading = terms(row.heading) if row.heading != row.title else []
    context = document_terms(row.path, row.title, row.date, row.dateline)
    entry.add_text(WORDS, " ".join([*context, *heading, *text_terms(row.text)]))
    for key in entity_keys:
        entry.add_text(NAMES, key)
    for key in title_keys(row.title):
        entry.add_text(TITLES, key)
    return entry
