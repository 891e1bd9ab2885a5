"""Scores from a server's /rerank, as llama-server, vLLM, Jina and Cohere have it."""

import json
from collections.abc import Sequence

import numpy as np

from inference.engines import ModelError, Vectors
from inference.remote.server import Server
from inference.remote.text import defuse
from inference.words import _

QUESTION_CHARACTERS = 200


class RemoteReranker:
    # A server is taken to be quick.
    tokens_a_second = float("inf")
    is_tuned, of_changes = False, None

    def __init__(self, server: Server, model: str) -> None:
        """Calls the server once, so that one which cannot rerank is reported at the start."""
        self.server, self._model, self.name = server, model, f"server:{model}"
        self.score("natmem", ["natmem"])

    def score(self, question: str, texts: Sequence[str]) -> Vectors:
        documents = [defuse(text).strip() or "." for text in texts]
        body = {"model": self._model, "query": defuse(question[-QUESTION_CHARACTERS:]), "documents": documents}
        with self.server.post("rerank", body | {"top_n": len(texts)}) as reply:
            given = {each["index"]: each["relevance_score"] for each in json.loads(reply.read())["results"]}
            scores = np.array([given[index] for index in range(len(texts))], np.float32)
        if not np.isfinite(scores).all():
            raise ModelError(_("%(server)s did not return a score for each text.", server=self.server.title))
        return scores

    def close(self) -> None:
        """No connection outlives its call."""
