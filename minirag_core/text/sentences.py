"""Sentence and chat-message boundaries."""

import re

Span = tuple[int, int]

_BOUNDARY = re.compile(r"""(?<![.!?…])[.!?…]++["'”’)\]]*+(?=\s)|[。！？।؟]++[”’」』）]*+|\n""")
_ABBREVIATION = re.compile(
    r"(?<![\w'’])(?:[^\W\d]|Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|Inc|Ltd|Co|Corp|Bros|No|Nos|vs|Gen|Col|Lt|Capt|Rev|Hon|Sen|"
    r"Rep|Gov|Fig|Vol|Pub|Sec|Art|pp|ca|approx|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\.$"
)
_NEXT_CHARACTER = re.compile(r"\s{0,8}(\S?)")
_LIST_NUMBER = re.compile(r"\s*\d{1,3}(?:\.\d{1,3})*\.")
_TIMESTAMP = r"\[?\d[\d/.:, \u202f-]{3,22}(?:[APap]\.?[Mm]\.?)?\]? ?(?:- )?"
_MESSAGE = re.compile(rf"(?:{_TIMESTAMP})?(?P<speaker>[^\W\d_][\w.'’-]{{0,30}}(?: [\w.'’-]{{1,30}}){{0,2}})(?:: |：)")
# As the readers of chat exports write a message. Its speaker may be a nickname or a phone number.
EXPORT_STAMP = re.compile(r"\[\d{4}-\d\d-\d\d \d\d:\d\d(?::\d\d)?\] ")
_EXPORTED_MESSAGE = re.compile(rf"{EXPORT_STAMP.pattern}(?P<speaker>[^:\n]{{1,60}}): ")
_FIELD_LABELS = frozenset(
    """time date from to cc bcc subject re sent title author note notes source location address phone email name
    total status summary warning example tip caution question answer q a more read related update step""".split()  # noqa: SIM905
)
_ROW = re.compile(r"[^:;]{1,80}: .*; [^:;]{1,80}: ")
_SHORTEST_WRAPPED_LINE = 50


def sentence_spans(text: str) -> list[Span]:
    """Cover all but the white space of `text`. A line break ends a sentence unless it only wraps one."""
    spans = []
    start = 0
    for boundary in _BOUNDARY.finditer(text):
        if not _runs_on(text, start, boundary):
            spans.append(strip_span(text, start, boundary.end()))
            start = boundary.end()
    spans.append(strip_span(text, start, len(text)))
    return [(start, end) for start, end in spans if start < end]


def strip_span(text: str, start: int, end: int) -> Span:
    stripped = text[start:end].lstrip()
    start = end - len(stripped)
    return start, start + len(stripped.rstrip())


def speaker_at(text: str, line_start: int) -> re.Match[str] | None:
    """Match "Name: " at the start of a line. The match's group "speaker" is the name."""
    if exported := _EXPORTED_MESSAGE.match(text, line_start):
        return exported
    match = _MESSAGE.match(text, line_start)
    if match is None or match["speaker"].split()[0].lower() in _FIELD_LABELS:
        return None
    words = match["speaker"].split()
    return match if len(words) == 1 or not any(word.islower() for word in words) else None


def is_row(line: str) -> bool:
    """As the readers write a table's rows: "Item: Tea; Price: 3"."""
    return _ROW.match(line) is not None


def is_chat(text: str) -> bool:
    lines = [line for line in text.splitlines() if line.strip()]
    return 2 * sum(speaker_at(line, 0) is not None and not is_row(line) for line in lines) >= len(lines)


def starts_line(text: str, position: int) -> bool:
    return position == 0 or text[position - 1] == "\n"


def _opens_message(text: str, at: int) -> bool:
    return bool(_MESSAGE.match(text, at) or EXPORT_STAMP.match(text, at))


def _runs_on(text: str, start: int, boundary: re.Match[str]) -> bool:
    at, after = boundary.span()
    following = _NEXT_CHARACTER.match(text, after)
    assert following is not None
    if boundary[0] == "\n":
        if text.startswith("\n", after) or text.endswith("\n", 0, at) or _opens_message(text, after):
            return False
        is_full_line = at >= _SHORTEST_WRAPPED_LINE and "\n" not in text[at - _SHORTEST_WRAPPED_LINE : at]
        return following[1].islower() or (is_full_line and text[at - 1].islower() and following[1].isalpha())
    if following[1].islower():
        return True
    if boundary[0] != ".":
        return False
    return bool(_ABBREVIATION.search(text, max(start, at - 8), after) or _LIST_NUMBER.fullmatch(text, start, after))
