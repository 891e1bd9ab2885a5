"""A record's vectors: one of its whole text, then one of each clause if there are several."""

import re
from collections.abc import Sequence

import numpy as np

from inference.engines import Embedder, Vectors
from inference.vectors import join_parts
from memories.index.chunking import clauses
from memories.language.script import has_chinese

_ATTRIBUTE = re.compile(
    r"(?i)\b(?:my|our|\w+['’]s) (?:[\w-]+ ){1,4}?(?:is|are)\b|我[们家]?的?[^，。；！？是我不但可就也还都]{1,10}[是叫]"
)


def embed_records(embedder: Embedder, records: Sequence[tuple[str, str]]) -> list[Vectors]:
    """For each pair of a label and a text."""
    each = [_parts(label, text) for label, text in records]
    parts = [part for record in each for part in record]
    owners = [owner for owner, part in enumerate(parts) for _ in part]
    vectors = join_parts(embedder.embed([wording for part in parts for wording in part]), owners, len(parts))
    return np.split(vectors, np.cumsum([len(record) for record in each])[:-1])


def _parts(label: str, text: str) -> list[list[str]]:
    """Each part is the mean of its wordings."""
    whole, spans = f"{label}: {text}" if label else text, clauses(text)
    if len(spans) == 1:
        return [_wordings(whole)]
    return [[whole], *(_wordings(text[start:end]) for start, end in spans)]


def _wordings(clause: str) -> list[str]:
    """In "my locker is K-471" the value drowns the attribute, which is all that a question has to go by."""
    if match := _ATTRIBUTE.search(clause):
        return [clause, match[0] + ("。" if has_chinese(match[0]) else " .")]
    return [clause]
