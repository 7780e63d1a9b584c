"""Cuts a passage down to the run of sentences that matters most to a question."""

from collections.abc import Mapping

from minirag_core.indexing.keyword_entries import text_terms
from minirag_core.text.sentences import Span, sentence_spans, speaker_at, starts_line
from minirag_core.text.words import estimate_tokens


def statements(text: str, limit: int) -> list[Span]:
    """Sentences, except that a chat message of up to `limit` tokens stays whole, with its speaker."""
    spans: list[Span] = []
    in_message = False
    for start, end in sentence_spans(text):
        if starts_line(text, start):
            in_message = speaker_at(text, start) is not None
        elif spans and in_message and estimate_tokens(text[spans[-1][0] : end]) <= limit:
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def best_window(text: str, weights: Mapping[str, float], limit: int, focus: Span | None = None) -> Span:
    """At most `limit` tokens, unless one sentence is longer."""
    if estimate_tokens(text) <= limit:
        return 0, len(text)
    spans = statements(text, limit)
    found = [weights.keys() & text_terms(text[start:end]) for start, end in spans]
    own = [sum(weights[term] for term in sorted(each)) for each in found]
    if focus:
        own = [score + (start <= focus[0] < end) for score, (start, end) in zip(own, spans, strict=True)]
    best, best_score = spans[0], -1.0
    for first, (start, _) in enumerate(spans):
        last = first
        while last + 1 < len(spans) and estimate_tokens(text[start : spans[last + 1][1]]) <= limit:
            last += 1
        covered = sum(weights[term] for term in sorted(set().union(*found[first : last + 1])))
        # What follows a match answers it more often than what precedes it, so windows that open with one win ties.
        score = covered + max(own[first : last + 1]) + 0.1 * own[first]
        if score > best_score:
            best, best_score = (start, spans[last][1]), score
    return best
