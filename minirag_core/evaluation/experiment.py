"""Asks a question set in several modes. Each result is saved as it comes, so a run can be stopped and resumed."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import mean, median
from time import perf_counter
from typing import Any

from minirag_core.errors import InvalidInput
from minirag_core.evaluation.grading import evidence_found, grade
from minirag_core.evaluation.questions import GoldQuestion
from minirag_core.indexing.selection import text_digest
from minirag_core.library import MiniRAG
from minirag_core.models.chat import UnusableReply
from minirag_core.query_param import QueryParam
from minirag_core.records import Answer, AnswerKind

Result = dict[str, Any]


def evaluate(
    rag: MiniRAG,
    questions: Sequence[GoldQuestion],
    modes: Sequence[str],
    results_file: Path,
    progress: Callable[[str, int, int], None] = lambda *_: None,
) -> dict[str, dict[str, float]]:
    """Figures for each mode. Answers are written and graded only if the library has an answer model."""
    # Results from other settings or other documents must not pass for this run's.
    setup = text_digest(repr((rag.settings, [(each.path, each.version) for each in rag.documents()])))[:12]
    saved = {result["key"]: result for result in _load(results_file)}
    rag.warm_up(answers=rag.models.chat("query") is not None)
    figures = {}
    try:
        output = results_file.open("a", encoding="utf-8", buffering=1)
    except OSError as error:
        raise InvalidInput(f"{results_file} cannot be written: {error.strerror}.") from error
    with output:
        for mode in modes:
            results = []
            for gold in questions:
                key = f"{setup} {mode} {text_digest(repr(gold))[:12]}"
                if key not in saved:
                    saved[key] = {"key": key, "mode": mode} | _ask(rag, gold, mode)
                    output.write(json.dumps(saved[key]) + "\n")
                results.append(saved[key])
                progress(mode, len(results), len(questions))
            figures[mode] = _summary(results)
    return figures


def _load(file: Path) -> list[Result]:
    text = file.read_text(encoding="utf-8", errors="replace") if file.is_file() else ""
    if text and not text.startswith('{"key": '):
        raise InvalidInput(f"{file} is not a results file, and is left as it is. Name another.")
    if text and not text.endswith("\n"):  # a run was killed in the middle of a line
        with file.open("a", encoding="utf-8") as output:
            output.write("\n")
    results = []
    for line in text.splitlines():
        with suppress(ValueError):
            results.append(json.loads(line))
    return results


def _ask(rag: MiniRAG, gold: GoldQuestion, mode: str) -> Result:
    param = QueryParam(mode=mode)
    answer = _get_answer(rag, gold.question, param) if rag.models.chat("query") else None
    retrieval = answer.retrieval if answer else rag.search(gold.question, param)
    result: Result = {"question": gold.question, "gold": gold.answers, "answerable": gold.answerable}
    result |= {"found": evidence_found(gold, retrieval.passages), "search_seconds": retrieval.seconds}
    if answer:
        result |= {"answer": answer.text, "kind": answer.kind, "grade": grade(gold, answer)}
        result |= {"found_in_prompt": evidence_found(gold, answer.sources)}
        result |= {"first_text_seconds": answer.first_text_seconds, "answer_seconds": answer.seconds}
    return result


def _get_answer(rag: MiniRAG, question: str, param: QueryParam) -> Answer:
    """An unusable reply becomes an empty answer, which is graded wrong. Raising would stop every rerun here too."""
    start_time = perf_counter()
    stream = rag.ask(question, param)
    try:
        return stream.answer
    except UnusableReply:
        seconds = perf_counter() - start_time
        return Answer("", AnswerKind.WRITTEN, [], stream.sources, stream.retrieval, seconds, seconds)


def _summary(results: list[Result]) -> dict[str, float]:
    figures: dict[str, float] = {"questions": len(results)}
    if with_evidence := [result for result in results if result["found"]]:
        figures["evidence_recall"] = 100 * mean(mean(result["found"]) for result in with_evidence)
        figures["complete"] = 100 * mean(all(result["found"]) for result in with_evidence)
        if "grade" in results[0]:
            figures["complete_in_prompt"] = 100 * mean(all(result["found_in_prompt"]) for result in with_evidence)
    figures["search_ms"] = 1000 * median(result["search_seconds"] for result in results)
    if "grade" in results[0]:
        grades = Counter(result["grade"] for result in results)
        figures |= {name: 100 * grades[name] / len(results) for name in ("correct", "wrong", "declined", "ungraded")}
        if answered := [result for result in results if result["kind"] != "declined"]:
            figures |= {
                name: median(each[name] for each in answered) for name in ("first_text_seconds", "answer_seconds")
            }
    return {name: round(value, 1) for name, value in figures.items()}
