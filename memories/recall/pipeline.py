from collections import Counter
from contextlib import suppress

from inference.engines import ModelError
from memories.engines import models
from memories.index import search
from memories.index.vectors import table_of
from memories.models import Record
from memories.recall.evidence import items_of
from memories.recall.values import Question, Recall

CANDIDATES = 50


def recall(question: Question) -> Recall:
    """Opens its own scope, after embedding. Without an embedder, keywords alone are used."""
    vector = None
    with suppress(ModelError):
        embedder = models().embedder()
        table, vector = table_of(embedder), embedder.embed([question.text], queries=True)[0]
    with question.reach.scope():
        rankings = [search.by_keyword(question.text, CANDIDATES)]
        if vector is not None:
            rankings.append(search.by_vector(table, vector, CANDIDATES))
        fused: Counter = Counter()
        for ranking in rankings:
            fused.update({record_id: 1 / (10 + rank) for rank, record_id in enumerate(ranking)})
        found = Record.objects.filter(id__in=fused, status=Record.Status.ACTIVE).select_related("author")
        best = sorted((r for r in found if r.source_id not in question.in_prompt), key=lambda r: -fused[r.id])
        room, kept = 3 * question.budget, []
        for record in best[: question.limit]:
            if (room := room - len(record.text.encode())) >= 0:
                kept.append(record)
        return Recall("unsure" if kept else "none", items_of(kept))
