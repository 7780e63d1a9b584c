"""Indexing time and storage beside LightRAG with its defaults, on the same documents and with the same embedder.

uv pip install --no-config --target PEER lightrag-hku==1.5.7
PYTHONPATH=PEER python benchmarks/beside_lightrag.py FOLDER [--model MODEL.gguf --sample 2]

With a model, it times a sample of the files. Without, it measures storage: a small model's replies are mostly malformed
and would leave LightRAG's graph empty, so the replies are written from the entities that our rules find.
"""

import argparse
import asyncio
import random
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from time import perf_counter

from lightrag import LightRAG
from lightrag.utils import EmbeddingFunc, Tokenizer

from minirag_core import MiniRAG
from minirag_core.graph.instant import extract_mentions

MOST_REPLY_TOKENS = 768
MOST_ROWS = 12  # entities for a chunk


class FourLetters:
    """LightRAG's own tokenizer is downloaded from elsewhere, and only measures lengths."""

    def encode(self, text):
        return [text[at : at + 4] for at in range(0, len(text), 4)]

    def decode(self, tokens):
        return "".join(tokens)


def written_reply(messages):
    asked = messages[-1]["content"]
    if len(messages) > 2:  # its second look at a chunk
        return "<|COMPLETE|>"
    if "---Input Text---\n```" not in asked:  # a summary of descriptions
        return " ".join(asked.split()[-100:])
    text = asked.rpartition("---Input Text---\n```")[2].rpartition("```")[0]
    [mentions] = extract_mentions([(text, "")], "")
    kept = list({each.key: each for each in reversed(mentions)}.values())[::-1][:MOST_ROWS]
    said = {each: " ".join(text[each.start : each.end].split()) for each in kept}
    rows = [("entity", each.name, each.type, said[each]) for each in kept]
    rows += [("relation", one.name, other.name, "related", said[other]) for one, other in pairwise(kept)]
    return "\n".join([*("<|#|>".join(row) for row in rows), "<|COMPLETE|>"])


async def index_with_lightrag(folder, files, embedder, reply):
    async def complete(prompt, system_prompt=None, history_messages=(), **_):
        system = [{"role": "system", "content": system_prompt}] if system_prompt else []
        return await asyncio.to_thread(reply, [*system, *(history_messages or ()), {"role": "user", "content": prompt}])

    async def embed(texts):
        return await asyncio.to_thread(embedder.embed_questions, texts)

    peer = LightRAG(
        working_dir=str(folder),
        llm_model_func=complete,
        embedding_func=EmbeddingFunc(embedding_dim=384, func=embed),
        tokenizer=Tokenizer("four letters", FourLetters()),
        default_llm_timeout=3600,
        default_embedding_timeout=3600,
    )
    await peer.initialize_storages()
    started = perf_counter()
    await peer.ainsert([each.read_text(encoding="utf-8") for each in files], file_paths=[each.name for each in files])
    await peer.finalize_storages()
    return perf_counter() - started


def megabytes(folder):
    return sum(each.stat().st_size for each in folder.rglob("*") if each.is_file()) / 1e6


def main(scratch):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="")
    parser.add_argument("--sample", type=int, default=2)
    options = parser.parse_args()
    files = sorted(options.folder.rglob("*.txt"))
    files = random.Random(0).sample(files, options.sample) if options.model else files
    with MiniRAG(scratch / "ours", llm_model=options.model, llm_context_tokens=8192) as rag:
        rag.warm_up()  # neither side's time includes loading a model
        started = perf_counter()
        rag.add(files)
        ours, model = perf_counter() - started, rag.models.chat("extract")
        reply = (
            (lambda messages: "".join(model.stream(messages, MOST_REPLY_TOKENS, Event()))) if model else written_reply
        )
        theirs = asyncio.run(index_with_lightrag(scratch / "theirs", files, rag.models.embedder, reply))
    if model:
        print(f"{len(files)} files: {ours:.2f} s, LightRAG {theirs:.0f} s: {theirs / ours:,.0f} times as long")
    else:
        cache = sum(each.stat().st_size for each in scratch.glob("theirs/*cache*")) / 1e6
        ours, theirs = megabytes(scratch / "ours"), megabytes(scratch / "theirs")
        print(f"{ours:.1f} MB; LightRAG {theirs:.1f} MB, of which {cache:.1f} are its cache of replies")


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(Path(temporary))
