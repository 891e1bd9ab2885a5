"""Fills a space with any number of generated messages, with their postings and vectors, far faster than an import.

Half of a message's words come from all of English, and half from its conversation's topic: the words nearest in meaning
to one of them. Words and topics are both drawn by Zipf's law. Its vector is the sum of its words' real embeddings and
some noise, so that vectors cluster by topic and a real query's embedding lands among them.
"""

import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import UTC, datetime, timedelta

import numpy as np
from django.db import connections
from django.db.models import Model

from accounts.models import Member
from benchmarks.household import reach_of
from benchmarks.models import starter_tokenizer
from inference.engines import Vectors
from inference.vectors import unit
from memories.engines import models
from memories.index import terms, vectors
from memories.index.postings import postings
from memories.models import Edge, Posting, Record, Source
from natmem_site.folders import cache_dir

TOPICS, TOPIC_WORDS = 2000, 200
CONVERSATION = 20
FEWEST_WORDS, MOST_WORDS = 8, 24
NOISE = 0.3
AT_ONCE = 20_000
FIRST_DAY, SPAN = datetime(2016, 1, 1, tzinfo=UTC), timedelta(days=3650)


class Language:
    def __init__(self) -> None:
        # A tokenizer lists its words by how common they are.
        tokens = starter_tokenizer("tokens")
        self.words = np.array([token[1:] for token in tokens if re.fullmatch("Ġ[a-z]{2,}", token)])
        if not (kept := cache_dir() / "benchmarks" / "words.npy").exists():
            kept.parent.mkdir(parents=True, exist_ok=True)
            np.save(kept, models().embedder(wait=True).embed(self.words.tolist()))
        embedded = np.load(kept)
        self.means_something = np.array([bool(terms.words(word)) for word in self.words])
        self.vectors = unit(embedded - embedded.mean(0)) * self.means_something[:, None]
        seeds = np.random.default_rng(0).choice(np.flatnonzero(self.means_something), TOPICS, replace=False)
        self.topics = np.argsort(-self.vectors[seeds] @ self.vectors.T)[:, :TOPIC_WORDS]

    def messages(self, count: int, random: np.random.Generator) -> tuple[list[str], Vectors]:
        shape = (count, MOST_WORDS)
        topics = _zipf(random, TOPICS, count // CONVERSATION + 1).repeat(CONVERSATION)[:count]
        on_topic = self.topics[topics[:, None], _zipf(random, TOPIC_WORDS, shape)]
        chosen = np.where(random.random(shape) < 0.5, on_topic, _zipf(random, len(self.words), shape))
        rows = [
            row[:length] for row, length in zip(chosen, random.integers(FEWEST_WORDS, MOST_WORDS, count), strict=True)
        ]
        meanings = unit(np.stack([self.vectors[row].sum(0) for row in rows]))
        noise = unit(random.standard_normal(meanings.shape, np.float32))
        return [f"I {' '.join(self.words[row])}." for row in rows], unit(meanings + NOISE * noise)


def _zipf(random: np.random.Generator, ranks: int, shape: int | tuple[int, int]) -> np.ndarray:
    odds = 1 / (np.arange(ranks) + 2.7)
    return random.choice(ranks, shape, p=odds / odds.sum())


def fill(member: Member, size: int, language: Language) -> None:
    """The same size gives the same records, ids included."""
    table, space_id = vectors.table_of(models().embedder(wait=True)), reach_of(member).writes.id
    random = np.random.default_rng(size)
    with _without_indexes([Posting._meta.db_table, table.name]) if size > AT_ONCE else nullcontext():
        for first in range(0, size, AT_ONCE):
            texts, embedded = language.messages(min(AT_ONCE, size - first), random)
            ids, source_ids, talks = ([uuid.UUID(bytes=random.bytes(16)) for _ in texts] for _ in range(3))
            times = [FIRST_DAY + SPAN * (first + row) / size for row in range(len(texts))]
            owner = {"space_id": space_id, "author_id": member.id}
            said = {"text": texts, "said_at": times}
            said["conversation_id"] = [talks[row // CONVERSATION] for row in range(len(texts))]
            _copy(Source(**owner), id=source_ids, position=[row % CONVERSATION for row in range(len(texts))], **said)
            record = Record(kind=Record.Kind.UTTERANCE, origin=Record.Origin.VERBATIM, **owner)
            _copy(record, id=ids, lineage=ids, source_id=source_ids, **said)
            _copy(Edge(kind=Edge.Kind.MADE_FROM, child_space_id=space_id), child_id=ids, parent_id=source_ids)
            with _copying(Posting._meta.db_table, "space_id, record_id, term, strength") as copy:
                for record_id, text, time in zip(ids, texts, times, strict=True):
                    start = f"{space_id}\t{record_id}\t"
                    copy.write("".join(f"{start}{t}\t{s}\n" for t, s in postings(text, member.name, time).items()))
            with _copying(table.name, "space_id, record_id, part, in_graph, embedding") as copy:
                for record_id, vector in zip(ids, embedded, strict=True):
                    copy.write_row((space_id, record_id, 0, size > vectors.MOST_EXACT, vectors.literal(vector)))
    with connections["owner"].cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")


def _copy(usual: Model, **columns: list) -> None:
    fields = [field for field in usual._meta.concrete_fields if not field.auto_created and field.attname not in columns]
    rest = [getattr(usual, field.attname) for field in fields]
    names = ", ".join(f'"{name}"' for name in [*columns, *(field.column for field in fields)])
    with _copying(usual._meta.db_table, names) as copy:
        for row in zip(*columns.values(), strict=True):
            copy.write_row([*row, *rest])


@contextmanager
def _copying(table: str, columns: str) -> Iterator:
    with connections["owner"].cursor() as cursor:
        # Foreign keys then go unchecked.
        cursor.execute("SET session_replication_role = replica")
        with cursor.copy(f"COPY {table} ({columns}) FROM STDIN") as copy:
            yield copy


@contextmanager
def _without_indexes(tables: list[str]) -> Iterator[None]:
    """Building an index at the end is many times faster than adding each row to it."""
    with connections["owner"].cursor() as cursor:
        cursor.execute(
            """SELECT coalesce('ALTER TABLE ' || on_table || ' DROP CONSTRAINT ' || conname, 'DROP INDEX ' || name),
            coalesce('ALTER TABLE ' || on_table || ' ADD ' || pg_get_constraintdef(c.oid), pg_get_indexdef(name))
            FROM (SELECT indexrelid::regclass AS name, indrelid::regclass AS on_table FROM pg_index) AS i
            LEFT JOIN pg_constraint c ON conindid = name AND contype = 'p' WHERE on_table = ANY(%s::regclass[])""",
            [tables],
        )
        drops, builds = zip(*cursor.fetchall(), strict=True)
        cursor.execute(";".join(drops))
        yield
        cursor.execute("SET maintenance_work_mem = '3GB'; SET max_parallel_maintenance_workers = 1")
        cursor.execute(";".join(builds))
