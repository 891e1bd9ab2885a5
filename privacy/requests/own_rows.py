"""What is a member's own: all that lies in their private spaces, and what they wrote in shared ones."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Count, Q, QuerySet

from accounts.models import AuditEntry, Member
from chat.models import Instructions
from memories.models import Edge, Record, Source
from personas.models import Persona
from privacy.content import content_models, hangs_on


@dataclass(frozen=True)
class Belongings:
    """Each query needs all the workspace's spaces in force. Without a member, nothing belongs."""

    member: Member | None
    # A member who keeps their account goes on talking, and what they say later is not to be erased.
    until: datetime | None = None

    def sources(self) -> QuerySet[Source]:
        return self._of(Source, Q(author=self.member))

    def echoes(self) -> QuerySet[Source]:
        """Replies, perhaps to others, that were withdrawn for repeating words that the member deleted."""
        edges = Edge.objects.filter(kind=Edge.Kind.ECHO_OF, parent_id__in=self._ids)
        return self._of(Source, Q(id__in=edges.values("child_id")))

    def records(self) -> QuerySet[Record]:
        """A shared fact's version belongs to whoever worded it, though its author is who first said the fact."""
        worded = Q(author=self.member, editor_id=None) | Q(editor_id__in=self._ids, space__member=None)
        return self._of(Record, worded)

    def corrected_by_others(self) -> QuerySet[Record]:
        """Teammates' versions of the member's shared facts. In them, "I" is still the member."""
        return Record.objects.filter(author_id__in=self._ids, space__member=None).exclude(editor_id=None)

    def personas(self) -> QuerySet[Persona]:
        return self._of(Persona, Q(owner=self.member))

    def others(self) -> list[QuerySet]:
        """Found from the models, so that a table added later is not missed. What hangs on a row goes with it."""
        models = [model for model in content_models() if not hangs_on(model) and model not in (Source, Record, Persona)]
        return [self._of(model) for model in models]

    def tally(self) -> Counter[str]:
        counts = tally(self.sources() | self.echoes()) + tally(self.records())
        for rows in (self.personas(), *self.others()):
            counts[counted_as(rows)] += rows.count()
        return +counts

    def in_time(self, rows: QuerySet) -> QuerySet:
        """Without what came after `until`."""
        if self.until is None:
            return rows
        if rows.model is Instructions:
            # They are rewritten in place, so only the audit log knows their age.
            saves = AuditEntry.objects.filter(action="member.instructions", created_at__gt=self.until)
            return rows.exclude(member_id__in=saves.values("target_id"))
        return rows.filter(created_at__lte=self.until) if hasattr(rows.model, "created_at") else rows

    @property
    def _ids(self) -> list[UUID]:
        return [self.member.id] if self.member else []

    def _of(self, model: Any, elsewhere: Q | None = None) -> QuerySet:
        if self.member is None:
            return model.objects.none()
        return self.in_time(model.objects.filter(Q(space__member=self.member) | (elsewhere or Q(pk__in=[]))))


# Utterances and passages are their sources' own words again, and are not counted twice.
COUNTED_AS = {
    **{"message": "messages", "document": "documents", "attachment": "documents", "title": "other"},
    **{"fact": "facts", "episode": "episodes", "summary": "episodes"},
}


def tally(rows: QuerySet) -> Counter[str]:
    """Of sources or records."""
    counts: Counter[str] = Counter()
    for kind, count in rows.filter(kind__in=COUNTED_AS).order_by().values_list("kind").annotate(Count("id")):
        counts[COUNTED_AS[kind]] += count
    return counts


def counted_as(rows: QuerySet) -> str:
    """Of any other table."""
    return {"conversation": "conversations", "persona": "personas"}.get(rows.model._meta.model_name, "other")
