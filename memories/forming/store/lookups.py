"""What the pipeline may know of a space. Each lookup has a short transaction of its own."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import chain, zip_longest
from uuid import UUID

import numpy as np
from django.db.models import Q

from accounts.models import Space
from accounts.scope import space_scope
from inference.engines import Vectors
from memories.forming.decisions import same_slot, same_subject
from memories.forming.scene import Cast
from memories.forming.stages import integrate
from memories.forming.stages.consolidate import NEAREST, Near
from memories.forming.store import loading
from memories.forming.values import Episode, Fact
from memories.index import vectors
from memories.index.chunking import clauses
from memories.index.engines import models
from memories.index.labels import label_of
from memories.language import naming
from memories.language.search_terms import terms
from memories.language.secrets import mask
from memories.language.statements import Message, Quote, Statement
from memories.ledger.subjects import Directory
from memories.models import Edge, Record, Source

MOST_FACTS = 20_000
MOST_EMBEDDED_AT_ONCE = 200
KNOWN_SHOWN, PROMISES_SHOWN, EARLIER_SHOWN = 10, 3, 4
# Of a score, which is a cosine and what words, subject and attribute add to it.
FAINT, CLOSE = 0.4, 0.6


@dataclass
class SpaceMemory:
    """Good until the next commit."""

    space: Space
    messages: Sequence[Message]
    # Episodes written since are of this window, which the model has only just split.
    window_begun: datetime
    # The starter model's episodes await review, and may be joined only to each other.
    provisional: bool = False

    def refresh(self) -> None:
        for name in ("cast", "_records", "_facts", "_vectors", "_holders"):
            vars(self).pop(name, None)

    @cached_property
    def cast(self) -> Cast:
        """The most often named first."""
        roles: dict[str, list[str]] = {name: [] for name, _ in Counter(f.subject for f in self._facts).most_common()}
        telling = (each for each in self._records if each.called or each.category == "relationship" or not each.value)
        rules = (each for each in self._records if each.origin != Record.Origin.MODEL and each.subject)
        for subject in Directory({*telling, *rules}).subjects.values():
            speakers = {each.speaker for each in subject.readings if each.fact.called}
            nicknames = [
                naming.owned(speaker, each) for speaker in sorted(speakers) for each in subject.nicknames.values()
            ]
            names = [each for each in subject.names.values() if each != subject.name]
            roles[subject.name] = list(dict.fromkeys([*subject.roles, *names, *nicknames]))[:4]
        return Cast(roles)

    def knows(self, name: str) -> bool:
        return bool(found := terms(name)) and all(term in self._holders for term in found)

    def said_before(self, message: Message) -> Sequence[Message]:
        with space_scope(self.space):
            log = loading.log_of(Source.objects.filter(id=message.id).values_list("conversation_id", flat=True).first())
            before = log.filter(position__lt=message.position).exclude(forming=Source.Forming.NEVER)
            return loading.messages(list(before.reverse()[:EARLIER_SHOWN])[::-1])

    def episodes_near(self, episode: Episode) -> Sequence[Episode]:
        status = Record.Status.QUARANTINED if self.provisional else Record.Status.ACTIVE
        origin = Record.Origin.STARTER if self.provisional else Record.Origin.MODEL
        episodes = Record.objects.filter(kind=Record.Kind.EPISODE, status=status, origin=origin)
        around = episode.began - integrate.LONGEST_GAP, episode.ended + integrate.LONGEST_GAP
        with space_scope(self.space):
            recent = list(
                episodes.filter(created_at__lt=self.window_begun, said_at__range=around).order_by("-said_at")[
                    :MOST_EMBEDDED_AT_ONCE
                ]
            )
        cosines = self._vectors_of(recent) @ _embed([episode.narrative])[0] if recent else np.zeros(0)
        nearest = [recent[row] for row in np.argsort(-cosines)[: integrate.NEAREST]]
        return [
            Episode(each.cue, each.text, each.holds_from or each.said_at, each.said_at, each.id) for each in nearest
        ]

    def facts_related_to(self, parts: Sequence[Quote], least: float = FAINT) -> Sequence[Fact]:
        """The nearest to each clause in turn, and the latest open promises, which talk can settle in any words."""
        texts = [part.text[slice(*span)] for part in parts if part.message.by_member for span in clauses(part.text)]
        scores = (
            [self._scores(text, vector) for text, vector in zip(texts, _embed(texts), strict=True)]
            if self._facts
            else []
        )
        tops = sorted(([(each[row], row) for row in np.argsort(-each)[:KNOWN_SHOWN]] for each in scores), reverse=True)
        rows = dict.fromkeys(pair[1] for pair in chain(*zip_longest(*tops)) if pair and pair[0] >= least)
        near = [self._records[row] for row in list(rows)[:KNOWN_SHOWN]]
        promises = [each for each in self._records if each.promise == Record.Promise.OPEN and least <= FAINT]
        with space_scope(self.space):
            return loading.facts(dict.fromkeys([*near, *promises[:PROMISES_SHOWN]]))

    def facts_near(self, statement: Statement, message: Message, others: Sequence[Statement]) -> Sequence[Near]:
        """By meaning, words and subject. `others` are not in the ledger yet. What this message gave is left out."""
        if not (self._facts or others):
            return []
        vector, *more = _embed([_labelled(each, message.speaker) for each in (statement, *others)])
        scores = self._scores(statement.sentence, vector, besides=statement.subject)
        found = {
            fact: (scores[row], self._vectors[row] @ vector)
            for row, fact in enumerate(self._facts)
            if fact.id not in self._made[message.id] and (scores[row] >= FAINT / 2 or same_slot(statement, fact))
        }
        found |= {each: (theirs @ vector + 0.1, theirs @ vector) for each, theirs in zip(others, more, strict=True)}
        ranked = [
            (score + 0.15 * same_subject(statement, fact) + 0.3 * same_slot(statement, fact), Near(fact, cosine))
            for fact, (score, cosine) in found.items()
        ]
        return [near for score, near in sorted(ranked, key=lambda pair: -pair[0])[:NEAREST] if score >= FAINT]

    def _scores(self, text: str, vector: Vectors, besides: str = "") -> Vectors:
        """A word counts the more, the fewer facts have it."""
        scores, count = self._vectors @ vector, len(self._facts)
        shared = np.zeros_like(scores)
        for rows in filter(None, map(self._holders.get, set(terms(text)) - set(terms(besides)))):
            shared[rows] += math.log(1 + count / len(rows)) / math.log(1 + count)
        return scores + 0.5 * np.tanh(shared / 2)

    @cached_property
    def _made(self) -> dict[UUID, set[UUID]]:
        made = defaultdict(set)
        with space_scope(self.space):
            for edge in Edge.objects.filter(
                kind=Edge.Kind.MADE_FROM, parent_id__in=[each.id for each in self.messages]
            ):
                made[edge.parent_id].add(edge.child_id)
        return made

    @cached_property
    def _records(self) -> list[Record]:
        """Current facts, the newest first, and those that a rule has just replaced, which the model may overrule."""
        by_rule = Record.objects.filter(id__in=set(chain(*self._made.values())), origin=Record.Origin.RULE).values("id")
        wanted = Q(status=Record.Status.ACTIVE) | Q(status=Record.Status.SUPERSEDED, superseded_by__in=by_rule)
        with space_scope(self.space):
            facts = Record.objects.filter(wanted, kind=Record.Kind.FACT).prefetch_related("author")
            # Only a member's own commands change a list.
            facts = facts.exclude(category=Record.Category.LIST)
            return list(facts.order_by("-said_at", "-created_at")[:MOST_FACTS])

    @cached_property
    def _facts(self) -> list[Statement]:
        return [
            Statement(
                id=each.id,
                subject=loading.subject_of(each, each.author),
                attribute=each.attribute,
                value=each.value,
                sentence=mask(each.text),
                category=each.category,
                by_rule=each.origin == Record.Origin.RULE,
            )
            for each in self._records
        ]

    @cached_property
    def _holders(self) -> dict[str, list[int]]:
        holders = defaultdict(list)
        for row, fact in enumerate(self._facts):
            for term in set(terms(f"{fact.subject} {fact.attribute} {fact.sentence}")):
                holders[term].append(row)
        return dict(holders)

    @cached_property
    def _vectors(self) -> Vectors:
        return self._vectors_of(self._records)

    def _vectors_of(self, records: Sequence[Record]) -> Vectors:
        """The newest of those that the index has not reached are embedded here. The rest go by their words."""
        embedder = models().embedder()
        with space_scope(self.space):
            stored = vectors.load(vectors.table_of(embedder), [each.id for each in records])
        late = [each for each in records if each.id not in stored][:MOST_EMBEDDED_AT_ONCE]
        whole = {each: parts[0] for each, parts in stored.items()}
        whole |= zip(
            (each.id for each in late), _embed([f"{label_of(each)}: {each.text}" for each in late]), strict=True
        )
        nothing = np.zeros(embedder.dimensions, np.float32)
        return np.array([whole.get(each.id, nothing) for each in records], np.float32).reshape(-1, embedder.dimensions)


def _labelled(statement: Statement, speaker: str) -> str:
    """As the index embeds a fact."""
    label = f"{'' if statement.subject == speaker else statement.subject} {statement.attribute}".strip()
    return f"{label}: {statement.sentence}" if label else statement.sentence


def _embed(texts: Sequence[str]) -> Vectors:
    return models().embedder().embed(texts) if texts else np.zeros((0, 0), np.float32)
