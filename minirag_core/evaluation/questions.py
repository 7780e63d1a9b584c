"""Question files: LiHua-World's query_set.csv, or JSON Lines."""

import csv
import io
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from minirag_core.errors import InvalidInput, UnreadableFile
from minirag_core.reading.decoding import decode_file

_COLUMNS = ("question", "gold answer", "evidence", "type")


@dataclass(frozen=True)
class Evidence:
    document: str  # the end of its path; in a CSV, its file name or its date and time
    words: tuple[str, ...] = ()
    page: int | None = None


@dataclass(frozen=True)
class GoldQuestion:
    question: str
    answerable: bool
    answers: tuple[str, ...]
    evidence: tuple[Evidence, ...]


def read_questions(file: Path) -> list[GoldQuestion]:
    try:
        text = decode_file(file)
    except OSError as error:
        raise InvalidInput(f"{file} cannot be read: {error.strerror}.") from error
    except UnreadableFile as error:
        raise InvalidInput(f"{file} cannot be read: {error}.") from error
    questions = _from_json_lines(text, file) if text.lstrip().startswith("{") else _from_csv(text, file)
    if not questions:
        raise InvalidInput(f"{file} holds no questions.")
    return questions


def _from_json_lines(text: str, file: Path) -> list[GoldQuestion]:
    questions = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                questions.append(_from_record(json.loads(line)))
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InvalidInput(f"Line {number} of {file} is not a question record: {error!r}.") from None
    return questions


def _from_record(record: dict[str, Any]) -> GoldQuestion:
    items = record.get("evidence", [])
    evidence = tuple(Evidence(each["document"], _texts(each.get("words")), each.get("page")) for each in items)
    answerable = record.get("kind", "single") not in ("null", None)
    return GoldQuestion(record["question"], answerable, _texts(record.get("answers")), evidence)


def _texts(value: object) -> tuple[str, ...]:
    """One answer is often written without its list, and a year without its quotes."""
    return tuple(str(each) for each in (value if isinstance(value, list) else [value]) if each is not None)


def _from_csv(text: str, file: Path) -> list[GoldQuestion]:
    """The separator, and the row where the table starts, are those at which the four columns are found."""
    for separator in ",;\t|":
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
        for row in rows:
            header = [cell.strip().lower() for cell in row]
            if set(_COLUMNS) <= set(header):
                records = (dict(zip(header, map(str.strip, cells), strict=False)) for cells in rows)
                return [
                    _from_row(*(each.get(name, "") for name in _COLUMNS)) for each in records if each.get("question")
                ]
    raise InvalidInput(
        f"{file} is neither JSON Lines nor a table with the columns Question, Gold Answer, Evidence, Type."
    )


def _from_row(question: str, answer: str, evidence: str, kind: str) -> GoldQuestion:
    answerable = kind.lower() != "null"
    names = [name.strip() for name in evidence.split("<and>") if name.strip() not in ("", "N/A")] if answerable else []
    return GoldQuestion(question, answerable, (answer,) if answer else (), tuple(map(Evidence, names)))
