import shutil

import pytest

from minirag_core import MiniRAG, copy_library

TEXTS = {
    "harbour": "Date: 2024-03-05\n\n"
    "Mara Quill is the harbour master of Port Ellery. Every winter Mara Quill hires Tobias Fenn.",
    "ferry": "Date: 2023-01-09\n\n"
    "The old ferry was rebuilt by Tobias Fenn for Northwind Shipping Company. It is painted green.",
    "bees": "In summer the one they call Tinker Toby keeps forty beehives near Lake Orrin.",
    "cat": "Our neighbour says that Juniper Vale chases mice around Lake Orrin.",
    "song": "The singer Juniper Vale signed with Halcyon Records. Critics say Juniper Vale outsells Edda Lorne.",
}


@pytest.fixture(scope="session")
def indexed(tmp_path_factory):
    with MiniRAG(tmp_path_factory.mktemp("indexed")) as library:
        library.insert(list(TEXTS.values()), list(TEXTS))
    return library.working_dir


@pytest.fixture
def rag(indexed, tmp_path, backend):
    if backend.database_url:
        copy_library(indexed, backend)
    else:
        shutil.copytree(indexed, tmp_path / "library")
    with MiniRAG(tmp_path / "library", backend=backend, enable_rerank=False) as library:
        yield library


@pytest.fixture
def graph(rag):
    return rag.graph


@pytest.fixture
def ids(rag):
    return {document.name: document.id for document in rag.documents()}


@pytest.fixture(scope="session")
def texts():
    return TEXTS
