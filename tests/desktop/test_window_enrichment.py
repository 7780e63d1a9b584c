"""Enriching the graph from the window."""

import json

from minirag_core import MiniRAG

REPLY = json.dumps(
    {"things": ["boat", "tomatoes"], "facts": [["Ana Duarte", "moors", "boat"], ["Tomas Berg", "planted", "tomatoes"]]}
)


def test_without_a_model_enrichment_says_what_it_needs(launch, notes):
    user = launch()
    user.drop(notes)
    user.choose("Documents", "Enrich the Graph…")
    assert "language model" in user.panes.banner.message.text()
    assert not user.window.status.enriching.isVisible()


def test_enrichment_is_offered_with_its_time_resumes_after_closing_and_stays_stopped(
    launch, notes, scripted_model, tmp_path
):
    (notes / "boat.txt").write_text("Ana Duarte moors her boat at the north quay in Porto every winter.")
    scripted_model.reply = REPLY
    user = launch(chat_model=scripted_model)
    user.drop(notes)
    user.choose("Documents", "Enrich the Graph…")
    assert "reads 2 passages" in user.question().informativeText()
    assert "takes about" in user.question().informativeText()

    scripted_model.delay = 600
    asked = len(scripted_model.prompts)
    user.answer("Enrich", wait=False)
    user.wait_until(lambda: len(scripted_model.prompts) > asked)
    user.close()

    user = launch(chat_model=scripted_model, wait=False)
    user.wait_until(lambda: len(scripted_model.prompts) > asked + 1 and user.window.status.enriching.isVisible())
    user.click(user.window.status.enriching.halt)
    user.wait_for_rest()
    user.close()

    scripted_model.delay = 0
    user = launch(chat_model=scripted_model)
    assert len(scripted_model.prompts) == asked + 2
    user.choose("Documents", "Enrich the Graph…")
    user.answer("Enrich")
    assert user.panes.documents.report.message.text() == "Enrichment added 2 entities and 2 relations."
    user.close()
    with MiniRAG(tmp_path / "library") as rag:
        assert {"boat", "tomatoes"} <= {entity.name for entity in rag.graph.entities(types=["concept"]).items}
        descriptions = {
            relation.description for relation in rag.graph.relations().items if relation.origin == "enriched"
        }
    assert descriptions == {"Ana Duarte moors boat", "Tomas Berg planted tomatoes"}


def test_rejected_passage_is_reported(launch, notes, server):
    server.says = lambda body: (400, {"error": "Filtered."}) if "lease" in body["messages"][-1]["content"] else REPLY
    user = launch(llm_binding="ollama", llm_model="m")
    user.drop(notes)
    user.choose("Documents", "Enrich the Graph…")
    user.answer("Enrich")
    message = user.panes.documents.report.message.text()
    assert message.startswith("Enrichment added 1 entity and 1 relation. 1 passage failed, the first in lease.txt: ")
    assert message.endswith("Filtered.")
