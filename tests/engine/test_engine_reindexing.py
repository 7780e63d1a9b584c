"""Other chunk settings, another embedder and newer rules: the library is made again from what it stores."""

import pytest
from library_state import BEES, BOATS, STARS, everything, listed, state

from minirag_core import InvalidInput, MiniRAG, ModelError
from minirag_core.indexing import embedding
from minirag_core.models import embedder
from minirag_core.models.embedder import Embedder
from minirag_core.store import embeddings

GUIDE = f"# Guide\n\n## Hives\n\n{BEES} {STARS}\n\n## Harbour\n\n{BOATS}\n\n| Item | Price |\n|-|-|\n| Rope | 12 |\n"


@pytest.fixture
def narrow(monkeypatch):
    """Makes "multilingual" an embedder of another width that needs no download."""
    real = Embedder.embed_passages

    def embed(self, texts, *more):
        made = real(self, texts, *more)
        return made if self.name == "english" else [embedder.unit(each[:, :96]) for each in made]

    monkeypatch.setitem(embedder.EMBEDDERS, "multilingual", embedder.EMBEDDERS["english"])
    monkeypatch.setattr(Embedder, "embed_passages", embed)


def widths(rag):
    with rag._reading() as connection:
        return {len(vector) for _, vector in embeddings.added_since(connection, -1)}


def test_other_chunk_settings_rechunk_even_texts_and_files_that_are_gone(rag, write, tmp_path):
    def fill(library):
        library.add(write("guide.md", GUIDE))
        library.insert(f"{BOATS} {STARS}", "text")
        library.graph.merge("Ivan Petrov", "Marta Quill")
        library.graph.update_entity("Lisbon", description="A city of seven hills.")

    fill(rag)
    with MiniRAG(tmp_path / "fresh", chunk_size=20, enable_rerank=False) as fresh:
        fill(fresh)
        expected = state(fresh)
    (tmp_path / "papers" / "guide.md").unlink()
    chat = rag.conversations.save("Who keeps bees?", rag.ask("Who keeps bees?").answer)
    guide = rag.documents()[0]
    previewed, estimate = rag.upkeep.preview(guide.id, chunk_size=20), rag.upkeep.estimate(chunk_size=20)
    assert rag.upkeep.estimate(top_k=5).documents == 0

    rag.change_settings(chunk_size=20)
    assert rag.background.wait(60)
    assert state(rag) == expected
    assert [each.text for each in previewed] == [text for path, _, _, text, *_ in expected[2] if path == guide.path]
    assert (estimate.documents, estimate.passages) == (2, rag.statistics().passages)
    assert estimate.seconds > 0
    assert rag.documents()[0].version == guide.version
    assert rag.conversations.exchanges(chat.conversation_id) == [chat]
    assert rag.graph.entity("Ivan Petrov").name == "Marta Quill"
    with pytest.raises(InvalidInput):
        rag.upkeep.preview(guide.id, chunk_size=1)


def test_another_embedder_replaces_every_vector_and_searches_go_on_meanwhile(rag, narrow, monkeypatch):
    monkeypatch.setattr(embedding, "_PASSAGES_A_BATCH", 1)
    rag.insert([BEES, BOATS, STARS], ["bees", "boats", "stars"])
    rag.graph.update_entity("Lisbon", description="A city of seven hills.")
    meanwhile = []

    def search(step):
        meanwhile.append((widths(rag), rag.search("Who repairs boats?").passages[0].document))

    rag.background.start(search)
    rag.change_settings(embedding_model="multilingual")
    assert rag.background.wait(60)
    assert len(meanwhile) > 3
    assert all(each in (({384}, "boats"), ({96}, "boats")) for each in meanwhile)
    assert (widths(rag), set(listed(rag).values())) == ({96}, {"indexed"})
    assert everything(rag, "astronomy")[0].document == "stars"
    assert "seven hills" in everything(rag, "a hilly town")[0].text
    assert rag._indexes.vectors._collection.count() == 4


def test_an_embedder_that_does_not_work_costs_no_vector(rag, monkeypatch, work):
    def refuse(self, texts, *more):
        raise ModelError("It cannot be fetched.")

    rag.insert(BEES)
    work()
    failures = []
    rag.background.start(None, failures.append)
    with monkeypatch.context() as offline:
        offline.setattr(Embedder, "embed_passages", refuse)
        rag.change_settings(embedding_model="multilingual")
        assert rag.background.wait(60)
    assert set(failures) == {"It cannot be fetched."}
    rag.change_settings(embedding_model="english")
    assert rag.background.wait(60)
    assert (widths(rag), work()["embedded"]) == ({384}, [])


def test_a_library_keeps_its_embedder_unless_another_is_chosen(tmp_path, narrow):
    with MiniRAG(tmp_path, embedding_model="multilingual") as rag:
        rag.insert(BEES)
    with MiniRAG(tmp_path) as rag:
        rag.insert(STARS)
        assert widths(rag) == {96}
        with rag._indexes.database.write() as (connection, _):
            connection.exec_driver_sql("UPDATE library SET embedding_model = 'ollama:nomic'")
    with MiniRAG(tmp_path) as rag:
        with pytest.raises(ModelError, match="vectors are by ollama:nomic"):
            rag.resume()
        assert widths(rag) == {96}
