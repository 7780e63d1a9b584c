WEIGHTS = {
    "keywords": 3,
    "meaning": 6,
    "coverage": 1,
    "titled": 3,
    "new_words": 2,
    "new_part": 1,
    "anchored_title_link": 4,
    "title_link": 1,
    "dated": 2,
}
RERANKED_WEIGHTS = WEIGHTS | {"relevance": 3}
