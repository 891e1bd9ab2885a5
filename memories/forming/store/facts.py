"""Carries out what `decisions` decides. It adds rows and changes statuses, and deletes nothing."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from functools import cached_property
from uuid import UUID

from django.db import connection
from django.db.models import Q

from accounts import epochs
from accounts.models import Member, Space
from memories import ledger, tombstones
from memories.forming.attributes import attribute_key
from memories.forming.decisions import decide, may_overrule
from memories.forming.store import loading
from memories.forming.store.retiring import retract, supersede
from memories.forming.values import Claim, Fact, Opinion, Quote, Update
from memories.models import Edge, Record, Source, Tombstone

Status = Record.Status
UNDATED_PROMISE_LASTS = timedelta(days=30)


def lock(space: Space) -> None:
    """Until the transaction ends, nothing in the space is deleted, and nobody else forms a fact in it."""
    epochs.hold([space.id])
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(%s)", [space.id.int >> 65])


def _is_owed(claim: Claim, source: Source) -> bool:
    """An imported promise that was over before it arrived is history: nobody knows whether it was kept."""
    is_over = source.fingerprint and (claim.due or source.said_at + UNDATED_PROMISE_LASTS) < source.created_at
    return claim.category == Record.Category.PROMISE and not is_over


class FactWriter:
    """Good for one transaction, in the space's scope and under its lock. The caller indexes what was `added`."""

    def __init__(self, space: Space, sources: Sequence[Source], origin: Record.Origin, tally: Counter[str]) -> None:
        self.space, self.origin, self.tally = space, origin, tally
        self.sources = {source.id: source for source in sources}
        self.authors = Member.objects.in_bulk({source.author_id for source in sources})
        self.added: list[Record] = []

    def is_unwanted(self, claim: Claim) -> bool:
        author = self.authors.get(claim.quote.message.author_id)
        return author is not None and claim.category in author.never_learn

    def write(self, claim: Claim, opinion: Opinion | None = None) -> None:
        if self.is_unwanted(claim) or self._was_forgotten(claim):
            self.tally["facts.dropped.unwanted"] += 1
            return
        claim = replace(claim, review=self._review(claim))
        decision = decide(claim, opinion, self._bearing_on(claim, opinion))
        if decision.action == "repeat":
            self.tally["facts.repeated"] += 1
            if claim.review in ("", Record.Review.ASKED) or decision.facts[0].status == Status.QUARANTINED:
                self._cite(decision.facts[0].id, claim.quote)
            return
        record = self._record(claim)
        if decision.action == "supersede":
            supersede(decision.facts, record, claim.holds_from or record.said_at)
            self.tally["facts.superseded"] += len(decision.facts)
        elif decision.action == "precede":
            later = Record.objects.get(id=decision.facts[0].id)
            record.status, record.lineage, record.superseded_by = Status.SUPERSEDED, later.lineage, later.id
            record.holds_until = record.holds_until or decision.facts[0].last_said[0]
        elif decision.action == "flag":
            record.review, record.conflicts_with = Record.Review.CONFLICT, decision.facts[0].id
        record.save(force_insert=True)
        self._cite(record.id, claim.quote)
        self._attributes.add(record.attribute)
        self.added.append(record)
        self.tally["facts.quarantined" if claim.review else "facts.kept"] += 1

    def write_asked(self, claim: Claim, record: Record) -> None:
        """The member asked to have this remembered, and `record` has it. It replaces even what they wrote before."""
        author_id = claim.quote.message.author_id
        others = [fact for fact in self._bearing_on(claim, None) if fact.id != record.id]
        own = [replace(fact, by_person=fact.by_person and author_id not in fact.author_ids) for fact in others]
        decision = decide(claim, None, own)
        if decision.action == "supersede":
            supersede(decision.facts, record, record.said_at)
        elif decision.action == "flag":
            record.review, record.conflicts_with = Record.Review.CONFLICT, decision.facts[0].id
        if not record.attribute:
            record.attribute, record.value, record.category = claim.attribute, claim.value, claim.category
            record.subject = "" if claim.subject == claim.quote.message.speaker else claim.subject
        if claim.category == Record.Category.PROMISE:
            record.promise = Record.Promise.OPEN if _is_owed(claim, self.sources[claim.quote.message.id]) else ""
            record.due_at = claim.due
        record.save()
        self._attributes.add(record.attribute)

    def update(self, update: Update) -> None:
        fact = Record.objects.filter(id=update.fact.id, status=Status.ACTIVE)
        if self.origin == Record.Origin.STARTER or not fact.exists():
            self.tally["updates.dropped"] += 1
            return
        self.tally[f"updates.{update.change}"] += 1
        if update.change == "repeated":
            self._cite(update.fact.id, update.quote)
        elif update.change == "disputed" or not may_overrule(update.quote, update.fact):
            fact.filter(review="").update(review=Record.Review.DOUBTFUL)
        elif update.change == "denied":
            retract(update.fact, update.quote.message.said_at)
        else:
            fact.update(promise=update.change)
            ledger.flag_copies([update.fact.id])

    @cached_property
    def _attributes(self) -> set[str]:
        return set(Record.objects.filter(kind=Record.Kind.FACT).values_list("attribute", flat=True).distinct())

    def _review(self, claim: Claim) -> str:
        author = self.authors.get(claim.quote.message.author_id)
        if self.origin == Record.Origin.STARTER:
            return Record.Review.STARTER
        return claim.review or (Record.Review.ASKED if author and author.ask_first else "")

    def _was_forgotten(self, claim: Claim) -> bool:
        """Saying it again afterwards is a new thing to learn."""
        digest = tombstones.of_fact(self.space.id, claim.sentence)
        return Tombstone.objects.filter(digest=digest, created_at__gte=claim.quote.message.said_at).exists()

    def _bearing_on(self, claim: Claim, opinion: Opinion | None) -> list[Fact]:
        key = attribute_key(claim.attribute)
        cited = Edge.objects.filter(kind=Edge.Kind.MADE_FROM, parent_id=claim.quote.message.id)
        ids = [*cited.values_list("child_id", flat=True), *([opinion.fact.id] if opinion and opinion.fact else [])]
        same = Q(attribute__in=[name for name in self._attributes if attribute_key(name) == key])
        facts = Record.objects.filter(same | Q(id__in=ids) | Q(text__startswith=claim.sentence), kind=Record.Kind.FACT)
        if self.origin != Record.Origin.STARTER:
            facts = facts.exclude(Q(origin=Record.Origin.STARTER), status__in=[Status.QUARANTINED, Status.EXPIRED])
        return loading.facts(facts)

    def _cite(self, fact_id: UUID, quote: Quote) -> None:
        edge = Edge(kind=Edge.Kind.MADE_FROM, child_id=fact_id, child_space_id=self.space.id)
        edge.parent_id, edge.start, edge.end = quote.message.id, quote.start, quote.end
        Edge.objects.bulk_create([edge], ignore_conflicts=True)

    def _record(self, claim: Claim) -> Record:
        source = self.sources[claim.quote.message.id]
        as_claimed = (
            "attribute",
            "value",
            "category",
            "importance",
            "lasting",
            "self_view",
            "holds_from",
            "holds_until",
        )
        return Record(
            space=self.space,
            kind=Record.Kind.FACT,
            origin=self.origin,
            status=Status.QUARANTINED if claim.review else Status.ACTIVE,
            review=claim.review,
            text=claim.sentence,
            subject="" if claim.subject == claim.quote.message.speaker else claim.subject,
            tags=list(claim.tags),
            promise=Record.Promise.OPEN if _is_owed(claim, source) else "",
            due_at=claim.due,
            **{name: getattr(claim, name) for name in as_claimed},
            **{name: getattr(source, name) for name in ("said_at", "author_id", "role", "speaker", "conversation_id")},
        )
