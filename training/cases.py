"""Puts each labelled question to its world, and to variants of it that real use will bring."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from uuid import UUID

import numpy as np

from inference.engines import Embedder, Vectors
from memories.language.script import has_chinese
from memories.recall import candidates
from memories.recall.pool import Pool
from memories.recall.query import Embedding, read_query
from memories.recall.router.calibration import NEEDS, calibrate, probes
from training.crowding import also_unformed, asked_before, crowded
from training.index import ListIndex, index_of
from training.look_alikes import look_alike_worlds
from training.worlds import Example, World, written_worlds

FOLDS = 10
LOOK_ALIKE_WORLDS = 4


@dataclass(frozen=True, eq=False)
class Case:
    world: str
    member: str
    example: Example
    index: ListIndex
    labels: Mapping[UUID, frozenset[str]]
    embedding: Embedding
    # "whole" is the world as written, and "small" a few of its messages.
    variant: str = "whole"

    @cached_property
    def pool(self) -> Pool:
        query = read_query(self.example.text, self.example.time, self.member, self.index, self.embedding)
        pool = candidates.gather(query, self.index)
        assert pool, "A lookup by vector always finds something."
        return pool

    def among(self, labels: frozenset[str], pool: Pool | None = None) -> Vectors:
        return np.array([bool(self.labels[entry.id] & labels) for entry in (pool or self.pool).entries], np.float32)

    @cached_property
    def evidence(self) -> Vectors:
        return self.among(self.example.evidence)

    @cached_property
    def stale(self) -> Vectors:
        return self.among(self.example.stale)


def training_cases(embedding: Embedding) -> tuple[list[Case], list[Case]]:
    """The worlds' cases, and the probes'."""
    worlds = [*map(asked_before, also_unformed(crowded(written_worlds()))), *look_alike_worlds(LOOK_ALIKE_WORLDS)]
    cases = cases_of(worlds, embedding)
    return [*cases, *variants(cases)], list(probe_cases(cases, embedding.embedder))


def cases_of(worlds: Sequence[World], embedding: Embedding) -> list[Case]:
    cases = []
    for world in worlds:
        index, labels = index_of(world, embedding.embedder)
        cases += [Case(world.name, world.member, example, index, labels, embedding) for example in world.examples]
    return cases


def variants(cases: Sequence[Case]) -> Iterator[Case]:
    """A new member's memory holds a handful of records, and the router must serve them too."""
    chance = random.Random(0)
    for case in (each for each in cases if not each.example.reply):
        example, entries = case.example, case.index.entries
        told = [row for row, entry in enumerate(entries) if case.labels[entry.id] & (example.evidence | example.stale)]
        rest = [row for row, entry in enumerate(entries) if row not in told and entry.role == "user"]
        few = chance.sample(rest, min(len(rest), chance.choice([1, 2, 4, 10])))
        yield replace(case, index=case.index.only(sorted(told + few)), variant="small")


def probe_cases(cases: Sequence[Case], embedder: Embedder) -> Iterator[Case]:
    """Each request among the probes, put to a member's world, under a calibration that has not seen it."""
    chance, sections = random.Random(0), probes()
    requests = [
        (text, kind) for name, kind in zip(NEEDS, ("personal", "general"), strict=True) for text in sections[name]
    ]
    chance.shuffle(requests)
    for fold in (requests[start::FOLDS] for start in range(FOLDS)):
        embedding = Embedding(embedder, calibrate(embedder, without={text for text, _ in fold}))
        for text, kind in fold:
            sort = ("member-zh", "life-zh") if has_chinese(text) else ("member-en", "life-en")
            host = chance.choice([case for case in cases if case.world.startswith(sort)])
            yield replace(host, example=Example(text, kind, host.example.time), embedding=embedding)
