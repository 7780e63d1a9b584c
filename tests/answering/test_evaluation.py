import json

import pytest
from typer.testing import CliRunner

from app.cli.main import cli
from minirag_core import InvalidInput, MiniRAG, evaluate, read_questions

TABLE = """Question,Gold Answer,Evidence,Type
How much is the monthly rent?,"1,450 euros",lease,Single
Who is the landlord?,Marta Keller,lease,Single
Did Omar book the ferry tickets before Nina renewed her passport?,Yes,20260302_09:00<and>20260520_18:30,Multi
How many moons does Jupiter have?,Insufficient information,N/A,Null
"""


@pytest.fixture
def table(tmp_path):
    (tmp_path / "query_set.csv").write_text(TABLE, encoding="utf-8")
    return tmp_path / "query_set.csv"


def test_answers_are_graded_and_a_killed_run_resumes(library_folder, scripted_model, table, tmp_path):
    scripted_model.reply = "It is 1,450 euros."  # right for the first question, wrong for the second
    results = tmp_path / "results.jsonl"
    with MiniRAG(library_folder, chat_model=scripted_model, llm_model="scripted") as rag:
        figures = evaluate(rag, read_questions(table), ["mini"], results)["mini"]
        assert (figures["correct"], figures["wrong"], figures["complete"]) == (75, 25, 100)

        first, second, *_ = results.read_text().splitlines()
        results.write_text(f"{first}\n{second[:40]}")
        scripted_model.prompts.clear()
        assert evaluate(rag, read_questions(table), ["mini"], results)["mini"]["correct"] == 75
        assert len(scripted_model.prompts) == 1


def test_a_table_saved_another_way_gives_the_same_questions(table, tmp_path):
    other = tmp_path / "other.csv"
    body = TABLE.replace(",", ";").replace("1;450", "1,450").replace("Gold Answer", "GOLD ANSWER")
    other.write_text("My questions\n\n" + body + ";;;\n", encoding="utf-16")
    assert read_questions(other) == read_questions(table)


def test_a_file_that_holds_no_results_is_not_written_to(rag_without_model, table):
    with pytest.raises(InvalidInput, match="not a results file"):
        evaluate(rag_without_model, read_questions(table), ["mini"], table)
    assert table.read_text(encoding="utf-8") == TABLE


def test_the_command_measures_retrieval_in_each_mode(library_folder, tmp_path):
    evidence = [{"document": "lease.md", "words": ["euros"]}, {"document": "absent.md"}]
    questions = tmp_path / "questions.jsonl"
    questions.write_text(json.dumps({"question": "How much is the rent?", "kind": "multi", "evidence": evidence}))
    arguments = ["eval", library_folder.parent / "files", questions, "--mode", "mini", "--mode", "bypass", "--json"]
    arguments += ["--library", library_folder, "--results", tmp_path / "results.jsonl"]
    figures = json.loads(CliRunner().invoke(cli, list(map(str, arguments))).stdout)
    assert (figures["mini"]["evidence_recall"], figures["mini"]["complete"]) == (50, 0)
    assert figures["bypass"]["evidence_recall"] == 0


def test_answers_and_words_are_taken_as_people_write_them(library_folder, scripted_model, tmp_path):
    scripted_model.reply = "It is 1,450 euros."
    record = {"question": "How much is the monthly rent?", "evidence": [{"document": "lease.md", "words": ["Euros"]}]}
    questions = tmp_path / "questions.jsonl"
    questions.write_text("\n".join(json.dumps(record | {"answers": each}) for each in ("ten pesos", [1984], "euros")))
    gold = read_questions(questions)
    assert [each.answers for each in gold] == [("ten pesos",), ("1984",), ("euros",)]
    with MiniRAG(library_folder, chat_model=scripted_model, llm_model="scripted") as rag:
        figures = evaluate(rag, gold, ["mini"], tmp_path / "results.jsonl")["mini"]
    assert (figures["correct"], figures["complete"]) == (33.3, 100)


def test_an_empty_reply_is_graded_wrong_and_the_run_continues(library_folder, scripted_model, table, tmp_path):
    scripted_model.reply = ""
    with MiniRAG(library_folder, chat_model=scripted_model, llm_model="scripted") as rag:
        figures = evaluate(rag, read_questions(table), ["mini"], tmp_path / "results.jsonl")["mini"]
    assert (figures["questions"], figures["wrong"]) == (4, 50)
