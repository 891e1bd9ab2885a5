"""mem0's side of recall_speed.py, which runs this under a Python that has mem0. They talk in lines of JSON."""

import json
import sys
import time

setup = json.loads(input())
if not setup["spacy"]:
    # As in an install without mem0's `nlp` extra.
    sys.modules["spacy"] = None

from mem0 import Memory  # noqa: E402

memory = Memory.from_config(
    {
        "vector_store": {"provider": "pgvector", "config": setup["store"]},
        "embedder": {"provider": "huggingface", "config": {"model": setup["model"]}},
        # Never called: the messages are stored verbatim.
        "llm": {"provider": "openai", "config": {"api_key": "unused"}},
        "history_db_path": ":memory:",
    }
)
for text in setup["messages"]:
    memory.add(text, user_id="ada", infer=False)
print("ready", flush=True)

embedding = []


def timed(embed):
    def run(*arguments):
        started = time.perf_counter()
        vectors = embed(*arguments)
        embedding.append(time.perf_counter() - started)
        return vectors

    return run


memory.embedding_model.embed = timed(memory.embedding_model.embed)
memory.embedding_model.embed_batch = timed(memory.embedding_model.embed_batch)
for line in sys.stdin:
    embedding.clear()
    started = time.perf_counter()
    assert memory.search(json.loads(line), filters={"user_id": "ada"}, top_k=10, threshold=0)["results"]
    print(json.dumps([time.perf_counter() - started, sum(embedding)]), flush=True)
