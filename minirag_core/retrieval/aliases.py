"""The names that the user gave to entities, put into a question as the documents spell them."""

from minirag_core.indexing.keyword_entries import NAMES, TITLES, WORDS
from minirag_core.indexing.keyword_view import KeywordView
from minirag_core.retrieval.question import known_names
from minirag_core.text.words import terms

_MOST_SPELLINGS = 3


def with_aliases(question: str, view: KeywordView) -> str:
    """ "Who is Bob?" becomes "Who is Bob (Robert Hale)?", so that keywords, vectors and the reranker find both."""
    edits = view.edits
    if not edits.entities:
        return question
    named = list(known_names(question, view, (TITLES, NAMES), capitalised=False))
    asked = {key for key, _, _ in named}
    for key, start, end in reversed(named):
        others = (edits.entities[each].found_name for each in edits.members(edits.root(key)) if each not in asked)
        if spellings := " or ".join([name for name in others if _is_written(name, view)][:_MOST_SPELLINGS]):
            # A word that no document has would only count against every passage.
            said = f"{question[start:end]} ({spellings})" if _is_written(question[start:end], view) else spellings
            question = question[:start] + said + question[end:]
    return question


def _is_written(name: str, view: KeywordView) -> bool:
    return all(view.frequency(WORDS, term) for term in terms(name))
