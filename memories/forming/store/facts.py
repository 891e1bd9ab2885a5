"""Carries out what `decisions` decides. It adds and retires, and deletes nothing."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, timedelta
from uuid import UUID

from django.db.models import Q

from accounts import epochs, locks
from accounts.models import Member, Space
from memories.forgetting import withholding
from memories.forming.decisions import decide, is_settled, may_overrule, read_before, repeated, same_subject
from memories.forming.store.sheet import Claims, Sheet, edge_to
from memories.forming.values import Fact, Opinion, Update
from memories.language.schedules import facts as schedules
from memories.language.statements import Claim
from memories.ledger import tombstones, versions
from memories.models import Edge, Record, Source, Tombstone

Status, Review = Record.Status, Record.Review
Origin = Record.Origin
UNDATED_PROMISE_LASTS = timedelta(days=30)
IMPORTANCE = {"prohibition": 0.9, "identity": 0.7, "relationship": 0.7, "promise": 0.7}
_AS_CLAIMED = "id review called attribute value time_words category lasting self_view holds_from holds_until"


def lock(space: Space) -> None:
    """Until the transaction ends, nothing in the space is deleted, and nobody else forms a fact in it."""
    epochs.hold([space.id])
    locks.forming_in(space.id)


class FactWriter:
    """Good for one transaction, in the space's scope and under its lock."""

    def __init__(
        self, space: Space, sources: Sequence[Source], origin: Origin, tally: Counter[str], *, is_trusted: bool
    ) -> None:
        self.space, self.origin, self.tally, self.is_trusted = space, origin, tally, is_trusted
        self.sources = {source.id: source for source in sources}
        self.authors = Member.objects.in_bulk({source.author_id for source in sources})

    def is_unwanted(self, claim: Claim) -> bool:
        author = self.authors.get(claim.quote.message.author_id)
        return author is not None and claim.category in author.never_learn

    def write(self, claims: Claims, may_add: Callable[[Claim], bool] = bool) -> None:
        sheet, barred = Sheet(self.space, claims), _barred(self.space, [claim for claim, _ in claims])
        # A claim that turned out to be a known fact, which a later one may have been said to replace.
        became: dict[UUID | None, UUID] = {}
        for claim, opinion in claims:
            if self.is_unwanted(claim) or claim.id in barred:
                self.tally["facts.dropped.unwanted"] += 1
                continue
            about = opinion and replace(opinion, fact_id=became.get(opinion.fact_id, opinion.fact_id))
            became[claim.id] = self._write(sheet, replace(claim, review=self._review(claim)), about, may_add)
        sheet.save()
        for quote in {claim.quote for claim, _ in claims if self.is_unwanted(claim)}:
            withholding.withhold(quote.message.id, [(quote.start, quote.end)])

    def update(self, update: Update) -> None:
        """A fact that this message has replaced can still turn out never to have been true."""
        change, message = update.change, update.quote.message
        made = Edge.objects.filter(kind=Edge.Kind.MADE_FROM, parent_id=message.id).values("child_id")
        replaced = Q(status=Status.SUPERSEDED, superseded_by__in=made) if change == "denied" else Q()
        fact = Record.objects.filter(Q(status=Status.ACTIVE) | replaced, id=update.fact.id).first()
        kind = Edge.Kind.MADE_FROM if change == "repeated" else Edge.Kind.CHANGED_BY
        is_known = Edge.objects.filter(kind=kind, child_id=update.fact.id, parent_id=message.id).exists()
        if not fact or is_known or (change in Record.Promise.values and fact.promise != Record.Promise.OPEN):
            self.tally["updates.dropped"] += 1
            return
        self.tally[f"updates.{change}"] += 1
        edge_to(update.quote, kind, fact).save()
        is_sure = update.is_sure and not self.sources[message.id].ask_first
        if change != "repeated" and is_sure and may_overrule(update.quote, update.fact):
            versions.apply_change(fact, change)
            # What was said before the denial, and is read after it, must not bring the fact back.
            Record.objects.filter(id=fact.id, status=Status.RETRACTED).update(status_changed_at=message.said_at)
        elif change != "repeated":
            Record.objects.filter(id=fact.id, review="", status=Status.ACTIVE).update(review=change)

    def _write(self, sheet: Sheet, claim: Claim, opinion: Opinion | None, may_add: Callable[[Claim], bool]) -> UUID:
        own = read_before(claim, sheet.made_from(claim))
        if own and own.by_rule and not (claim.by_rule or claim.review or own.touched_at) and self.is_trusted:
            own = self._overrule(sheet, claim, opinion, own)
        if same := own or repeated(claim, opinion, sheet.bearing_on(claim, opinion)):
            self.tally["facts.repeated"] += 1
            if claim.review in ("", Review.ASKED) or same.status == Status.QUARANTINED:
                sheet.cite(same, claim.quote)
            if own and own.by_person and own.open_promise and claim.due and not sheet.records[own.id].starts_at:
                sheet.change(own, due_at=claim.due, promise=self._promise(claim))
            if own and own.status == Status.ACTIVE and not (claim.review or own.touched_at):
                self._relate(sheet, claim, opinion, own)
            return same.id
        if may_add(claim):
            self._relate(sheet, claim, opinion, sheet.add(self._record(claim), claim))
            self.tally["facts.quarantined" if claim.review else "facts.kept"] += 1
        return claim.id

    def _overrule(self, sheet: Sheet, claim: Claim, opinion: Opinion | None, own: Fact) -> Fact | None:
        """Where the model reads the same words otherwise, a rule's replacement is undone, or its fact set aside."""
        is_misfiled = own.status == Status.ACTIVE and own.category != "prohibition" and not same_subject(claim, own)
        for earlier in sheet.replaced_by(own):
            if is_misfiled or (opinion and opinion.fact_id != earlier.id):
                sheet.change(earlier, status=Status.ACTIVE, superseded_by=None, holds_until=None)
        if is_misfiled:
            sheet.change(own, status=Status.EXPIRED)
        return None if is_misfiled else own

    def _relate(self, sheet: Sheet, claim: Claim, opinion: Opinion | None, fact: Fact) -> None:
        others = [each for each in sheet.bearing_on(claim, opinion) if each.id != fact.id]
        if fact.id != claim.id:
            # Since these words were first read, a person may have said that both are true.
            others = [each for each in others if not is_settled(each, claim.quote)]
        if not (decision := decide(claim, opinion, others, is_trusted=self.is_trusted)):
            return
        record, zone = sheet.records[fact.id], claim.quote.message.said_at.tzinfo or UTC
        if schedules.is_one_occasion(record, series := sheet.records[decision.facts[0].id], zone):
            # "Judo is at 6 this week" leaves the other weeks as they are.
            schedules.follow(record, series, zone)
            sheet.change(fact)
            return
        if decision.action == "precede" and (fact.by_person or fact.pinned):
            return
        if decision.action == "ask":
            sheet.change(fact, review=claim.review or Review.CONFLICT, conflicts_with=decision.facts[0].id)
            return
        for rival in decision.facts:
            earlier, later = (rival, fact) if decision.action == "supersede" else (fact, rival)
            ended = None if earlier.category == "event" else (later is fact and claim.holds_from) or later.last_said[0]
            sheet.change(
                earlier,
                status=Status.SUPERSEDED,
                superseded_by=later.id,
                holds_until=sheet.records[earlier.id].holds_until or ended,
            )
            schedules.follow(sheet.records[later.id], sheet.records[earlier.id], zone)
            sheet.change(later)
            self.tally["facts.superseded"] += 1

    def _review(self, claim: Claim) -> str:
        if self._origin(claim) == Origin.STARTER:
            return Review.STARTER
        author = self.authors.get(claim.quote.message.author_id)
        asks_first = self.sources[claim.quote.message.id].ask_first or (author and author.ask_first)
        return claim.review or (Review.ASKED if asks_first else "")

    def _origin(self, claim: Claim) -> Origin:
        return Origin.RULE if claim.by_rule else self.origin if claim.value else Origin.VERBATIM

    def _promise(self, claim: Claim) -> str:
        """An imported promise that was over before it arrived is history: nobody knows whether it was kept."""
        source = self.sources[claim.quote.message.id]
        is_over = source.fingerprint and (claim.due or source.said_at + UNDATED_PROMISE_LASTS) < source.created_at
        return Record.Promise.OPEN if claim.category == "promise" and not is_over else ""

    def _record(self, claim: Claim) -> Record:
        source = self.sources[claim.quote.message.id]
        record = Record(
            space=self.space,
            kind=Record.Kind.FACT,
            origin=self._origin(claim),
            status=Status.QUARANTINED if claim.review else Status.ACTIVE,
            text=claim.sentence,
            subject="" if claim.subject == claim.quote.message.speaker else claim.subject,
            importance=IMPORTANCE.get(claim.category, 0.5),
            promise=self._promise(claim),
            due_at=claim.due,
            client=source.client,
            **{name: getattr(claim, name) for name in _AS_CLAIMED.split()},
            **{name: getattr(source, name) for name in ("said_at", "author_id", "role", "speaker", "conversation_id")},
        )
        schedules.date(record, claim.quote.message.said_at.tzinfo or UTC, claim.quote.text)
        return record


def _barred(space: Space, claims: Sequence[Claim]) -> set[UUID]:
    """Those that were undone or forgotten. Saying it again afterwards is a new thing to learn."""
    digests = {
        claim: [
            tombstones.of_fact(space.id, claim.sentence),
            *tombstones.of_quote(claim.quote.message.id, claim.quote.start, claim.quote.end),
        ]
        for claim in claims
    }
    stones = Tombstone.objects.in_bulk([digest for each in digests.values() for digest in each])
    return {
        claim.id
        for claim, (of_words, *of_place) in digests.items()
        if stones.keys() & of_place
        or (of_words in stones and stones[of_words].created_at >= claim.quote.message.said_at)
    }
