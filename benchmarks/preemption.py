"""How long a question waits while the model is busy with enrichment: python benchmarks/preemption.py MODEL.gguf"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from statistics import median
from threading import Event

from minirag_core.models.llama.loaded import LoadedModel
from minirag_core.models.suite import Models
from minirag_core.settings import Settings

BACKGROUND = [{"role": "user", "content": "Retell this at length. " + "The bees left the hive at dawn. " * 40}]
QUESTION = [{"role": "user", "content": "What is the capital of France?"}]


def main(file: str) -> None:
    begun: list[float] = []
    reply = LoadedModel.reply

    def noting(self, messages, *arguments):
        if messages is QUESTION:
            begun.append(time.perf_counter())
        return reply(self, messages, *arguments)

    LoadedModel.reply = noting
    waits, finished = [], Event()
    with closing(Models(Settings(llm_model=file), None)) as models, ThreadPoolExecutor(1) as pool:
        models.chat("query").warm_up([])

        def enrich() -> None:
            while not finished.is_set():
                models.chat("extract").complete(BACKGROUND, 300, finished)

        pool.submit(enrich)
        for pause in (1, 1.5, 2, 3, 7):  # the last is long enough for the model to be writing
            time.sleep(pause)
            asked = time.perf_counter()
            list(models.chat("query").stream(QUESTION, 1, Event()))
            waits.append(begun[-1] - asked)
        finished.set()
    print(f"A question during enrichment starts in {median(waits):.2f} s, at worst {max(waits):.2f} s (target: 1 s)")


if __name__ == "__main__":
    main(sys.argv[1])
