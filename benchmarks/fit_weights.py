"""Fits the weights of `mini` mode's signals to question sets, all at once.

    python benchmarks/fit_weights.py LIBRARY QUESTIONS [LIBRARY QUESTIONS ...]

Only the first, third, fifth... question of each set is used, so the others stay fair to report on.
At each step of a search, the loss is the softmax loss of choosing a passage that holds evidence not yet found.
The searches are run again with each round's weights, since what is chosen changes what follows.
"""

import json
import re
import sys
from itertools import islice
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from minirag_core import MiniRAG
from minirag_core.retrieval import weights as current
from minirag_core.retrieval.modes import mini

STEPS = 12
ROUNDS = 2
PENALTY = 2e-4


def holds(row, item):
    wanted = set(item.get("words", []))
    if not row.path.endswith("/" + item["document"]) or item.get("page", row.page) != row.page:
        return False
    return len(wanted & set(re.findall(r"[^\W_]+", row.text.lower()))) >= 0.8 * len(wanted)


def steps_of(rag, question, weights, rerank):
    """For each step of one search: the signals of the candidates left, and which of them would be right."""
    with rag._searcher.pool(question["question"], None, rag.settings.top_k) as pool:
        evidence = mini.gather(pool)
        if rerank:
            mini.read_best(evidence, rerank)
        missing, chosen = list(question["evidence"]), []
        for hit, index, signals in islice(mini.choose(evidence, weights), STEPS):
            right = np.array([any(holds(each.row, item) for item in missing) for each in evidence.candidates])
            if right.any():
                matrix = np.array([signals[name] for name in weights], dtype=np.float32).T
                yield np.delete(matrix, chosen, axis=0), np.delete(right, chosen)
            chosen.append(index)
            if not (missing := [item for item in missing if not holds(hit.candidate.row, item)]):
                return


def examples(rag, questions, weights, rerank):
    """Each step with its share of the loss: sets count alike, and a hard question little more than an easy one."""
    searches = [list(steps_of(rag, question, weights, rerank)) for question in questions]
    return [(*step, 1 / len(questions) / len(steps) ** 0.5) for steps in searches for step in steps]


def fit(steps, weights):
    matrix, right = (np.concatenate([step[column] for step in steps]) for column in (0, 1))
    shares = np.array([step[2] for step in steps])
    shares /= shares.sum()
    owner = np.repeat(np.arange(len(steps)), [len(step[1]) for step in steps])

    def loss(values):
        odds = np.exp(np.clip(matrix @ values, -200, 200))
        total, wanted = np.bincount(owner, odds), np.bincount(owner, odds * right)
        slope = shares[owner] * odds * (1 / total[owner] - right / wanted[owner])
        return shares @ np.log(total / wanted) + PENALTY * values @ values, slope @ matrix + 2 * PENALTY * values

    best = minimize(loss, np.array(list(weights.values()), float), jac=True, method="L-BFGS-B").x
    return {name: round(float(value), 1) for name, value in zip(weights, best, strict=True)}


def main(arguments):
    sets = []
    for library, file in zip(arguments[::2], arguments[1::2], strict=True):
        questions = map(json.loads, Path(file).read_text(encoding="utf-8").splitlines()[::2])
        sets.append((MiniRAG(library), [question for question in questions if question["evidence"]]))
    for name, rerank in (("WEIGHTS", None), ("RERANKED_WEIGHTS", sets[0][0].models.reranker.score)):
        weights, steps = getattr(current, name), []
        for _ in range(ROUNDS):
            steps += [step for rag, questions in sets for step in examples(rag, questions, weights, rerank)]
            weights.update(fit(steps, weights))
        print(name, "=", json.dumps(weights, indent=4))


if __name__ == "__main__":
    main(sys.argv[1:])
