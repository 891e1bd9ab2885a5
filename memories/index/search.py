"""Lookups in the spaces in force. The work of each is bounded, however many records there are."""

import math
from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any
from uuid import UUID

from django.db import connection

from accounts.scope import in_force
from inference.engines import Vectors
from memories.index.postings import EVERY_RECORD
from memories.index.vectors import has_graph, literal
from memories.models import VectorTable

COUNTED_EXACTLY = 256
# A term is common if more than this share of the records hold it, within these numbers of postings.
COMMON_SHARE, FEWEST_POSTINGS, MOST_POSTINGS = 0.02, 2000, 20_000
MOST_COMMON_TERMS, MOST_LOOKUPS = 4, 1000
# A record has several vectors, so more rows are taken than records are wanted.
ROWS_A_RECORD = 3
# A larger graph needs a broader search to find as much. Beyond one pass, pgvector goes on if more rows are wanted.
LEAST_BREADTH, ONE_PASS, MOST_BREADTH = 200, 1000, 2000

_POSTINGS = """
FROM unnest(%(spaces)s::uuid[]) AS s (id), unnest(%(terms)s::text[], %(weights)s::float[]) AS t (term, weight),
LATERAL (
    SELECT record_id, strength FROM memories_posting WHERE space_id = s.id AND term = t.term
    ORDER BY record_id LIMIT %(most)s
) AS p
"""
_WITH_COMMON_TERMS = """
SELECT record_id FROM ({best}) AS best ORDER BY score + (
    SELECT coalesce(sum((%(common_weights)s::float[])[array_position(%(common)s::text[], term)] * strength), 0)
    FROM memories_posting WHERE space_id = best.id AND term = ANY(%(common)s::text[]) AND record_id = best.record_id
) DESC, 1 LIMIT %(limit)s
"""


def holders(terms: Collection[str]) -> Counter[str]:
    """How many records hold each term. Ids are random, so how far the first few reach tells how many there are."""
    with connection.cursor() as cursor:
        cursor.execute(
            f'SELECT term, count(*), max(record_id::text COLLATE "C") {_POSTINGS} GROUP BY s.id, term',
            _arguments(dict.fromkeys(terms, 1.0), COUNTED_EXACTLY),
        )
        counts: Counter[str] = Counter()
        for term, count, last in cursor.fetchall():
            counts[term] += count if count < COUNTED_EXACTLY else round(count * 2**32 / (int(last[:8], 16) + 1))
        return counts


def by_keyword(weights: Mapping[str, float], holding: Mapping[str, int], limit: int) -> list[UUID]:
    """Rare terms choose the records. A term with too many postings to read is looked up in the best of those."""
    most = min(max(round(COMMON_SHARE * holding[EVERY_RECORD]), FEWEST_POSTINGS), MOST_POSTINGS)
    common = sorted((term for term in weights if holding.get(term, 0) > most), key=holding.__getitem__)
    if not any(holding.get(term) for term in weights if term not in common):
        common = common[1:]
    arguments = _arguments({term: weights[term] for term in weights if term not in common}, most)
    best = f"SELECT record_id, s.id, sum(weight * strength) AS score {_POSTINGS} GROUP BY 1, 2 ORDER BY 3 DESC, 1 LIMIT"
    if looked_up := common[:MOST_COMMON_TERMS]:
        query = _WITH_COMMON_TERMS.format(best=f"{best} {MOST_LOOKUPS // len(looked_up)}")
        arguments |= {"common": looked_up, "common_weights": [weights[term] for term in looked_up]}
    else:
        query = f"{best} %(limit)s"
    with connection.cursor() as cursor:
        cursor.execute(query, arguments | {"limit": limit})
        return [record_id for record_id, *_ in cursor.fetchall()]


def by_vector(table: VectorTable, vector: Vectors, limit: int, records: int = 0) -> list[UUID]:
    breadth = min(max(math.isqrt(3 * records), LEAST_BREADTH), MOST_BREADTH)
    nearest = f"""
        SELECT record_id, embedding <#> %(vector)s::halfvec AS distance FROM {table.name}
        WHERE space_id = ANY(%(spaces)s::uuid[]) AND {{}} ORDER BY distance LIMIT %(rows)s
    """
    in_graph = f"in_graph AND {has_graph(table, 'ANY(%(spaces)s::uuid[])')}"
    both = " UNION ALL ".join(f"({nearest.format(rows)})" for rows in ("NOT in_graph", in_graph))
    with connection.cursor() as cursor:
        # Parallel workers take longer to start than a small space takes to search, and would start even for no rows.
        cursor.execute(
            "SET LOCAL max_parallel_workers_per_gather = 0; SET LOCAL hnsw.iterative_scan = relaxed_order;"
            f"SET LOCAL hnsw.ef_search = {min(breadth, ONE_PASS)}"
        )
        cursor.execute(
            f"SELECT record_id FROM ({both}) AS near GROUP BY record_id ORDER BY min(distance), 1 LIMIT %(limit)s",
            {
                "vector": literal(vector),
                "spaces": [*in_force().space_ids],
                "rows": breadth if breadth > ONE_PASS else ROWS_A_RECORD * limit,
                "limit": limit,
            },
        )
        return [record_id for (record_id,) in cursor.fetchall()]


def _arguments(weights: Mapping[str, float], most: int) -> dict[str, Any]:
    return {"spaces": [*in_force().space_ids], "terms": [*weights], "weights": [*weights.values()], "most": most}
