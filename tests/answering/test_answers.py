from pathlib import Path

import pytest

from minirag_core import AnswerKind, InvalidInput, MiniRAG, ModelError, QueryParam

RENT = "How much is the monthly rent?"


def names(passages):
    return [Path(each.document).name for each in passages]


def prompt_text(model):
    return "\n".join(message["content"] for message in model.prompts[-1])


def test_each_sentence_is_cited_to_its_exact_span_or_marked(rag, scripted_model):
    scripted_model.reply = "The rent is 1,450 euros. Marta Keller is the landlord. The flat has a swimming pool."
    stream = rag.ask(RENT)
    assert names(stream.sources)[0] == "lease.md"
    assert scripted_model.prompts == []  # the sources come before the model starts
    pieces = list(stream)

    assert len(pieces) > 5
    assert "".join(pieces) == stream.answer.text
    assert stream.answer.text == (
        "The rent is 1,450 euros. [1] Marta Keller is the landlord. [1] The flat has a swimming pool. [unsupported]"
    )
    (rent,), (landlord,), pool = (sentence.citations for sentence in stream.answer.sentences)
    assert rag.document_text(rent.document_id)[rent.start : rent.end] == rent.quote
    assert rent.quote.startswith("The monthly rent is 1,450 euros")
    assert (landlord.quote, pool) == ("The landlord is Marta Keller.", ())


def test_a_changed_number_is_not_supported(rag, scripted_model):
    scripted_model.reply = "The monthly rent is 1,950 euros, due on the first day of each month."
    assert rag.ask(RENT).answer.sentences[0].citations == ()


def test_the_model_cannot_cite_by_itself(rag, scripted_model):
    scripted_model.reply = "The flat has a swimming pool [1]. The rent is 1,450 euros [7]."
    assert rag.ask(RENT).answer.text == "The flat has a swimming pool. [unsupported] The rent is 1,450 euros. [1]"


@pytest.mark.parametrize("mode", ["mini", "naive", "mix"])
def test_what_the_library_does_not_hold_is_declined_without_the_model(rag, scripted_model, mode):
    answer = rag.ask("How many moons does Jupiter have?", QueryParam(mode=mode)).answer
    assert answer.kind is AnswerKind.DECLINED
    assert "nearest passages" in answer.text
    assert answer.sources
    assert scripted_model.prompts == []


def test_an_invented_answer_from_doubtful_evidence_is_never_shown(rag, scripted_model):
    scripted_model.reply = "It goes to Deutsche Bank in Frankfurt."
    answer = rag.ask("Where is the monthly rent paid?", QueryParam(enable_rerank=False)).answer
    assert len(scripted_model.prompts) == 1
    assert answer.kind is AnswerKind.DECLINED
    assert "Deutsche" not in answer.text


def test_without_a_model_the_best_sentences_are_quoted(rag_without_model):
    answer = rag_without_model.ask(RENT).answer
    assert answer.kind is AnswerKind.QUOTED
    assert answer.text.startswith("No answer model is set up")
    assert "1,450 euros" in answer.sentences[0].citations[0].quote
    with pytest.raises(ModelError, match="none is set up"):
        rag_without_model.ask(RENT, QueryParam(mode="bypass"))


@pytest.mark.parametrize(
    ("question", "verdict"),
    [
        ("Did Omar book the ferry tickets before Nina renewed her passport?", "Yes"),
        ("Did Omar book the ferry tickets after Nina renewed her passport?", "No"),
        ("Did Nina renew her passport before Omar booked the ferry tickets?", "No"),
        ("Did Nina renew her passport after Omar booked the ferry tickets?", "Yes"),
    ],
)
def test_the_order_of_two_messages_is_settled_by_their_dates(rag, question, verdict):
    answer = rag.ask(question).answer
    assert answer.text.startswith(verdict + ",")
    assert names(answer.sources) == ["march.txt", "may.txt"]


def test_evidence_about_order_reaches_the_model_dated_and_in_order(rag, scripted_model):
    rag.ask("Which came first: Nina renewed her passport at the town hall, or Omar booked the ferry tickets?").answer  # noqa: B018
    assert 0 < prompt_text(scripted_model).index("2 March 2026") < prompt_text(scripted_model).index("20 May 2026")


def test_a_follow_up_is_answered_from_the_conversations_subject(rag, scripted_model):
    history = [
        {"role": "user", "content": "Who renewed a passport?"},
        {"role": "assistant", "content": "Nina did. [1]"},
    ]
    answer = rag.ask("And when was that?", QueryParam(conversation_history=history)).answer
    assert names(answer.sources)[0] == "may.txt"
    assert {"role": "assistant", "content": "Nina did."} in scripted_model.prompts[-1]


def test_a_user_prompt_shapes_the_answer_and_not_the_search(rag, scripted_model):
    plain = rag.ask(RENT).answer
    shaped = rag.ask(RENT, QueryParam(user_prompt="Mention tomatoes and basil.")).answer
    assert shaped.retrieval.passages == plain.retrieval.passages
    assert "Mention tomatoes and basil." in prompt_text(scripted_model)


def test_bypass_asks_the_model_alone(rag, scripted_model):
    scripted_model.reply = "I cannot know."
    answer = rag.ask(RENT, QueryParam(mode="bypass")).answer
    assert (answer.text, answer.kind, answer.sources) == ("I cannot know.", AnswerKind.UNSOURCED, [])
    assert prompt_text(scripted_model) == RENT


@pytest.mark.parametrize("question", ["When does Nina water the seedlings for the rent?", "What are the main themes?"])
def test_nothing_outside_the_scope_reaches_the_model(rag, scripted_model, library_folder, question):
    (garden,) = rag.documents(library_folder.parent / "files" / "garden.txt")
    answer = rag.ask(question, QueryParam(documents=[garden.id], enable_rerank=False)).answer
    assert set(names(answer.sources)) == {"garden.txt"}
    assert "seedlings every morning" in prompt_text(scripted_model)
    assert not any(fact in prompt_text(scripted_model) for fact in ("1,450", "passport", "Omar"))


def test_a_summary_reads_across_the_named_document_and_says_how_much(rag, scripted_model):
    answer = rag.ask("Summarise the beekeeping handbook").answer
    assert [source.heading for source in answer.sources] == ["Hives", "Queens", "Swarms", "Honey", "Winter"]
    assert answer.text.endswith("excerpts from 5 of the 5 passages of the document.")


def test_themes_come_from_several_documents(rag):
    answer = rag.ask("What are the main themes?").answer
    assert len(set(names(answer.sources))) >= 3
    assert "of 6 documents" in answer.text


def test_rows_are_never_counted_as_if_they_were_the_table(rag, scripted_model):
    answer = rag.ask("How many chairs have the colour red?").answer
    assert scripted_model.prompts == []
    assert "cannot count" in answer.text
    assert "Colour: red" in answer.text


def test_history_gives_way_so_that_the_prompt_fits(library_folder, gguf_model):
    history = [{"role": role, "content": "lorem ipsum dolor " * 150} for role in ("user", "assistant")]
    with MiniRAG(library_folder, llm_model=str(gguf_model), llm_context_tokens=512, answer_tokens=40) as rag:
        stream = rag.ask(RENT, QueryParam(conversation_history=history))
        assert len(list(stream)) > 3
        assert "1,450" in stream.answer.text
        assert "[1]" in stream.answer.text
        with pytest.raises(InvalidInput, match="does not fit"):
            rag.ask(RENT, QueryParam(user_prompt="lorem ipsum dolor " * 300)).answer  # noqa: B018


def test_a_name_that_the_sources_lack_is_not_supported(rag, scripted_model):
    scripted_model.reply = "The monthly rent of 1,450 euros is due to Jonas on the first day of each month."
    assert rag.ask(RENT).answer.text.endswith("[unsupported]")


def test_both_hops_of_a_chain_reach_the_model(tmp_path, scripted_model):
    filler = " ".join(f"Critics praised scene {number} of the film Blue Harbour." for number in range(8))
    with MiniRAG(tmp_path, chat_model=scripted_model, prompt_evidence_tokens=70) as rag:
        rag.insert([f"# Blue Harbour\n\nBlue Harbour is a film directed by Ines Valdor. {filler}"])
        rag.insert(["# Ines Valdor\n\nInes Valdor was born in Porto.", "# Karl Dunst\n\nKarl Dunst was born in Graz."])
        list(rag.ask("Where was the director of the film Blue Harbour born?"))
    assert "directed by Ines Valdor" in prompt_text(scripted_model)
    assert "born in Porto" in prompt_text(scripted_model)


def test_a_tables_first_column_is_not_taken_for_a_speaker(rag):
    rows = rag.search("What is the price of Chair 7?").passages[:1]
    assert names(rows) == ["orders.md"]
    assert [entity.name for entity in rag.subgraph(rows).entities if entity.type == "person"] == []


def test_the_dates_of_two_long_exports_do_not_settle_the_order_of_their_messages(tmp_path):
    with MiniRAG(tmp_path) as rag:
        rag.insert("[2026-01-05 10:00] Omar: Hello there.\n[2026-09-01 10:00] Omar: I booked the ferry tickets.")
        rag.insert("[2026-03-01 10:00] Nina: I renewed my passport.")
        answer = rag.ask("Did Omar book the ferry tickets before Nina renewed her passport?").answer
    assert not answer.text.startswith("Yes")


@pytest.mark.parametrize(
    ("question", "opening"),
    [
        ("How long was it from Omar booking the ferry tickets to Nina renewing her passport?", "They were 79 days"),
        ("Is the time gap more than 3 weeks between Omar booking the ferry and Nina renewing her passport?", "Yes: "),
        ("Were there less than 30 days between Omar booking the ferry and Nina renewing her passport?", "No: "),
    ],
)
def test_the_time_between_two_messages_is_worked_out_without_the_model(rag, scripted_model, question, opening):
    answer = rag.ask(question).answer
    assert answer.text.startswith(opening)
    assert [source.date[:10] for source in answer.sources] == ["2026-03-02", "2026-05-20"]
    assert not scripted_model.prompts


def test_a_messages_date_reaches_the_model_once(rag, scripted_model):
    rag.ask("Where did Nina renew her passport?").answer  # noqa: B018
    prompt = scripted_model.prompts[0][-1]["content"]
    assert "20 May 2026" in prompt and "town hall" in prompt
    assert "2026-05-20" not in prompt


def test_both_halves_of_a_double_question_reach_the_model(rag, scripted_model):
    rag.ask("What is the monthly rent, and how much sun do tomatoes need?").answer  # noqa: B018
    prompt = scripted_model.prompts[0][-1]["content"]
    assert "1,450 euros" in prompt and "six hours" in prompt
