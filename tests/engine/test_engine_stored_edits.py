"""Graph edits that the released format 2 stored."""

import pytest
from test_engine_formats import stored_library

from minirag_core import InvalidInput, MiniRAG


def test_format_2_rename_is_no_merge_and_survives_erasure(tmp_path):
    with MiniRAG(stored_library(2, tmp_path)) as rag:
        with pytest.raises(InvalidInput, match="Nothing has been merged"):
            rag.graph.unmerge("Lisboa")
        assert rag.erase_orphans(edits=True).edits == []
        assert (rag.graph.entity("Lisbon").name, rag.graph.redo().action) == ("Lisboa", "merge")
        rag.remove(tmp_path / "bees.txt", erase_edits=True)
        assert (rag.graph.history(), rag.graph.search("Lisboa")) == ((None, None), [])
