"""GraphML, for Gephi, yEd, Cytoscape and networkx. Their writers want the whole graph in memory, so this is our own."""

import json
import re
from collections.abc import Iterator
from xml.sax.saxutils import escape, quoteattr

from minirag_core.curation.export.contents import RELATION_COLUMNS, Contents, Row

_TYPES = {int: "int", float: "double"}
_IN_THE_TAG = ("id", "source", "target")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")  # a file's name can hold these


def pieces(contents: Contents) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for tag, columns in (("node", contents.entity_columns), ("edge", RELATION_COLUMNS)):
        for name, kind in columns.items():
            if name not in _IN_THE_TAG:
                declared = _TYPES.get(kind, "string")
                yield f'<key id="{tag}_{name}" for="{tag}" attr.name="{name}" attr.type="{declared}"/>\n'
    yield '<graph edgedefault="undirected">\n'
    yield from (_element("node", row) for row in contents.entities())
    yield from (_element("edge", row) for row in contents.relations())
    yield "</graph>\n</graphml>\n"


def _element(tag: str, row: Row) -> str:
    attributes = " ".join(f"{name}={quoteattr(row[name])}" for name in _IN_THE_TAG if name in row)
    data = "".join(
        f'<data key="{tag}_{name}">{_text(value)}</data>'
        for name, value in row.items()
        if name not in _IN_THE_TAG and value is not None
    )
    return _NOT_XML.sub("\ufffd", f"<{tag} {attributes}>{data}</{tag}>\n")


def _text(value: object) -> str:
    """GraphML has no lists, so one is written as JSON."""
    return escape(json.dumps(value, ensure_ascii=False) if isinstance(value, list) else str(value), {"\r": "&#13;"})
