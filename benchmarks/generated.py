"""Fills a space with any number of generated messages, with their postings and vectors, far faster than an import.

Half of a message's words come from all of English, and half from its conversation's topic: the words nearest in meaning
to one of them. Words and topics are both drawn by Zipf's law. Its vector is the sum of its words' real embeddings and
some noise, so that vectors cluster by topic and a real query's embedding lands among them.
"""

import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import UTC, datetime, timedelta

import numpy as np
from django.db import connections
from django.db.backends.utils import CursorWrapper
from django.db.models import Model

from accounts.models import Member
from benchmarks.household import reach_of
from benchmarks.models import starter_tokenizer
from inference.engines import Vectors
from inference.vectors import unit
from memories.index import vectors
from memories.index.engines import models
from memories.index.postings import postings
from memories.index.readings import read
from memories.language import search_terms
from memories.models import Edge, Posting, Record, Source, StoredReading
from operations.folders import cache_dir

TOPICS, TOPIC_WORDS = 2000, 200
CONVERSATION = 20
FEWEST_WORDS, MOST_WORDS = 8, 24
NOISE = 0.3
AT_ONCE = 20_000
TABLES = [model._meta.db_table for model in (Source, Record, Edge, Posting, StoredReading)]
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
        self.means_something = np.array([bool(search_terms.words(word)) for word in self.words])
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
    random, owner = np.random.default_rng(size), {"space_id": space_id, "author_id": member.id}
    with connections["owner"].cursor() as cursor:
        # Foreign keys then go unchecked.
        cursor.execute("SET session_replication_role = replica; SET max_parallel_maintenance_workers = 1")
        cursor.execute(
            "CREATE TEMPORARY TABLE said (id uuid, source uuid, talk uuid, turn int, at timestamptz, text text)"
        )
        with _without_indexes(cursor, [*TABLES, table.name]) if size > AT_ONCE else nullcontext():
            for first in range(0, size, AT_ONCE):
                texts, embedded = language.messages(min(AT_ONCE, size - first), random)
                ids, source_ids, talks = ([random.bytes(16).hex() for _ in texts] for _ in range(3))
                times = [FIRST_DAY + SPAN * ((first + row) / size) for row in range(len(texts))]
                with cursor.copy("COPY said FROM STDIN") as copy:
                    for row, text in enumerate(texts):
                        talk, turn = divmod(row, CONVERSATION)
                        copy.write_row((ids[row], source_ids[row], talks[talk], turn, times[row], text))
                readings = [read("", text) for text in texts]
                with cursor.copy("COPY memories_storedreading (space_id, record_id, packed) FROM STDIN") as copy:
                    for record_id, reading in zip(ids, readings, strict=True):
                        copy.write_row((space_id, record_id, reading.packed()))
                with cursor.copy("COPY memories_posting (space_id, record_id, term, strength) FROM STDIN") as copy:
                    for record_id, reading, text, time in zip(ids, readings, texts, times, strict=True):
                        start, held = f"{space_id.hex}\t{record_id}", postings(reading.terms, text, member.name, time)
                        copy.write("".join(f"{start}\t{term}\t{strength}\n" for term, strength in held.items()))
                with cursor.copy(f"COPY {table.name} FROM STDIN (FORMAT binary)") as copy:
                    copy.set_types(["bytea", "int2", "uuid", "bool", "bytea"])
                    for record_id, vector in zip(ids, embedded.astype(">f2"), strict=True):
                        halves = struct.pack(">hh", len(vector), 0) + vector.tobytes()
                        copy.write_row((bytes.fromhex(record_id), 0, space_id, size > vectors.MOST_EXACT, halves))
            said = {"text": "text", "said_at": "at", "conversation_id": "talk"}
            _insert(cursor, Source(**owner), id="source", position="turn", **said)
            record = Record(kind=Record.Kind.UTTERANCE, origin=Record.Origin.VERBATIM, **owner)
            _insert(cursor, record, id="id", lineage="id", source_id="source", **said)
            _insert(cursor, Edge(kind=Edge.Kind.MADE_FROM, child_space_id=space_id), child_id="id", parent_id="source")
        cursor.execute("DROP TABLE said")
        cursor.execute("VACUUM ANALYZE")


def _insert(cursor: CursorWrapper, usual: Model, **columns: str) -> None:
    """A row for each message, with these of its columns and the usual row's other values."""
    fields = [field for field in usual._meta.concrete_fields if not field.auto_created and field.attname not in columns]
    names = ", ".join(f'"{name}"' for name in [*columns, *(field.column for field in fields)])
    values = ", ".join([*columns.values(), *["%s"] * len(fields)])
    rest = [getattr(usual, field.attname) for field in fields]
    cursor.execute(f"INSERT INTO {usual._meta.db_table} ({names}) SELECT {values} FROM said", rest)


@contextmanager
def _without_indexes(cursor: CursorWrapper, tables: list[str]) -> Iterator[None]:
    """Building an index at the end is many times faster than adding each row to it. Those that keys point to stay."""
    cursor.execute(
        """SELECT coalesce('ALTER TABLE ' || on_table || ' DROP CONSTRAINT ' || conname, 'DROP INDEX ' || name),
        coalesce('ALTER TABLE ' || on_table || ' ADD ' || pg_get_constraintdef(c.oid), pg_get_indexdef(name))
        FROM (SELECT indexrelid::regclass AS name, indrelid::regclass AS on_table FROM pg_index) AS i
        LEFT JOIN pg_constraint c ON conindid = name WHERE on_table = ANY(%s::regclass[])
        AND name NOT IN (SELECT conindid FROM pg_constraint WHERE contype = 'f')""",
        [tables],
    )
    drops, builds = zip(*cursor.fetchall(), strict=True)
    cursor.execute(";".join(drops))
    yield
    cursor.execute("SET maintenance_work_mem = '3GB'")
    cursor.execute(";".join(builds))
