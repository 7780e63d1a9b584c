"""Our answers beside a plain prompt, which gives the model the best 750 words of the same search.

python benchmarks/plain_prompt.py LIBRARY MODEL QUESTIONS
"""

import json
import sys
from pathlib import Path
from threading import Event
from time import perf_counter

from minirag_core import MiniRAG, QueryParam, read_questions

PLAIN_WORDS = 750


def plain_answer(rag, question):
    started = perf_counter()
    passages = rag.search(question, QueryParam(context_tokens=1500)).passages
    context = " ".join("\n\n".join(passage.text for passage in passages).split(" ")[:PLAIN_WORDS])
    request = f"{context}\n\nAnswer briefly from the text above.\nQuestion: {question}"
    pieces = rag._answerer.model.stream([{"role": "user", "content": request}], 80, Event())
    first = next(pieces, "")
    seconds = perf_counter() - started
    return first + "".join(pieces), seconds


def main(library, model, questions_file):
    with MiniRAG(library, llm_model=model) as rag:
        for gold in read_questions(Path(questions_file)):
            rag.warm_up()
            ours = rag.ask(gold.question).answer
            answers = {"ours": (ours.text, ours.first_text_seconds), "plain": plain_answer(rag, gold.question)}
            print(json.dumps({"question": gold.question, "gold": gold.answers} | answers), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
