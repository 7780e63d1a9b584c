"""CSV: for spreadsheets, and in the dialect of `neo4j-admin database import`."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from minirag_core.curation.export.contents import RELATION_COLUMNS, Columns, Contents, Row
from minirag_core.text.cells import safe_cell

_NEO4J_TYPES = {int: ":int", float: ":float", list[str]: ":string[]", list[float]: ":float[]"}
_NEO4J_ROLES = {"id": "id:ID", "source": ":START_ID", "target": ":END_ID"}


def csv_entities(contents: Contents) -> Iterator[str]:
    return _spreadsheet(contents.entity_columns, contents.entities())


def csv_relations(contents: Contents) -> Iterator[str]:
    return _spreadsheet(RELATION_COLUMNS, contents.relations())


def csv_graph(contents: Contents) -> Iterator[str]:
    """Both in one table, for where there can be only one file."""
    columns = {"record": str} | contents.entity_columns | RELATION_COLUMNS
    both = (("entity", contents.entities()), ("relation", contents.relations()))
    return _spreadsheet(
        columns, (dict.fromkeys(columns) | row | {"record": kind} for kind, rows in both for row in rows)
    )


def neo4j_entities(contents: Contents) -> Iterator[str]:
    rows = ([*map(_neo4j_cell, row.values()), f"Entity;{row['type'].title()}"] for row in contents.entities())
    return _lines([*_neo4j_header(contents.entity_columns), ":LABEL"], rows)


def neo4j_relations(contents: Contents) -> Iterator[str]:
    rows = ([*map(_neo4j_cell, row.values()), _relationship_type(row["label"])] for row in contents.relations())
    return _lines([*_neo4j_header(RELATION_COLUMNS), ":TYPE"], rows)


def _spreadsheet(columns: Columns, rows: Iterable[Row]) -> Iterator[str]:
    yield "\ufeff"  # without it Excel reads the file in a code page
    yield from _lines(list(columns), (list(map(_cell, row.values())) for row in rows))


def _cell(value: object) -> object:
    if isinstance(value, list):
        return json.dumps(value, ensure_ascii=False)
    return safe_cell(value) if isinstance(value, str) else value


def _neo4j_header(columns: Columns) -> list[str]:
    return [_NEO4J_ROLES.get(name, name + _NEO4J_TYPES.get(kind, "")) for name, kind in columns.items()]


def _neo4j_cell(value: object) -> object:
    """Neo4j parts a list at semicolons, and by default takes no line break in a field."""
    if isinstance(value, list):
        if value and isinstance(value[0], float):
            return ";".join(map(str, value))
        value = ";".join(each.replace(";", ",") for each in value)
    return safe_cell(" ".join(value.split())) if isinstance(value, str) else value


def _relationship_type(label: str) -> str:
    return "_".join(re.findall(r"\w+", label)).upper() or "RELATED_TO"


def _lines(header: Sequence[object], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """Quote every string, as some spreadsheets also split cells at semicolons. To Neo4j, "" is not a missing number."""
    writer = csv.writer(_LineEcho(), quoting=csv.QUOTE_STRINGS)
    return map(writer.writerow, chain([header], rows))


class _LineEcho:
    """`csv.writer.writerow` returns the result of `write`, so this sink makes it return the formatted line."""

    def write(self, line: str) -> str:
        return line
