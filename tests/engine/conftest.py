from collections.abc import Iterator
from pathlib import Path

import pytest

from minirag_core import MiniRAG


@pytest.fixture
def rag(tmp_path: Path, backend) -> Iterator[MiniRAG]:
    with MiniRAG(tmp_path / "library", backend=backend, enable_rerank=False) as library:
        yield library
