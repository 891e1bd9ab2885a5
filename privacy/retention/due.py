"""What has outlived its period. The preview counts the very queries that enforcement deletes from."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from accounts import audit
from accounts.models import Member, Project, Space
from accounts.scope import scope
from memories.models import Edge, Record, Source
from privacy import holds, workspace
from privacy.auditing import chain
from privacy.models import Hold, Period, Restricted
from privacy.retention import periods

Kind = Period.Kind
Status = Record.Status
HISTORY = (Status.SUPERSEDED, Status.RETRACTED, Status.EXPIRED)


@dataclass(frozen=True)
class Effect:
    kind: Kind
    removed: int
    held: int


def preview(admin: Member, project: Project | None, policy: periods.Policy) -> list[Effect]:
    """What the next run would remove, in the project or in the whole workspace, were this policy saved."""
    with scope(admin.workspace_id):
        policies = periods.stored() | {project.id if project else None: periods.checked(project, policy)}
        with audit.crossing(workspace.space_ids(**{"project": project} if project else {}), "count", admin):
            held, effects = holds.held().rows, []
            for kind in periods.kinds(project):
                if kind == Kind.AUDIT_LOG:
                    days = policy.get(kind)
                    count = chain.older_than(days_ago(days)).count() if days else 0
                    kept = count if Hold.objects.exists() else 0
                else:
                    going = rows(kind, policies)
                    if kind == Kind.SUPERSEDED:
                        going = _with_history_of(rows(Kind.FACTS, policies), going, held)
                    count, kept = going.count(), going.filter(held).count()
                effects.append(Effect(kind, count - kept, kept))
            return effects


def _with_history_of(facts: QuerySet, versions: QuerySet, held: Q) -> QuerySet:
    along = history_of(facts.exclude(held).values_list("id", flat=True))
    kept_along = Q(id__in=history_of(facts.filter(held).values_list("id", flat=True))) & held
    return Record.objects.filter(Q(id__in=versions.values("id")) | Q(id__in=along) | kept_along)


def days_ago(days: int) -> datetime:
    return timezone.now() - timedelta(days=days)


def rows(kind: Kind, policies: periods.Policies) -> QuerySet:
    spaces_by_days = defaultdict(list)
    for space_id, project_id in Space.objects.values_list("id", "project_id"):
        if days := {**policies[None], **policies.get(project_id, {})}.get(kind):
            spaces_by_days[days].append(space_id)
    due = Q(pk__in=[])
    for days, space_ids in spaces_by_days.items():
        due |= Q(space_id__in=space_ids) & _older(kind, days_ago(days))
    # A restriction promises that its data is kept.
    return _candidates(kind).filter(due).exclude(Exists(Restricted.objects.filter(row_id=OuterRef("id"))))


def history_of(fact_ids: Iterable[UUID]) -> set[UUID]:
    """The earlier versions that go with these facts, or an old value would come back when its successor expired."""
    history, ids = Record.objects.filter(status__in=HISTORY), set(fact_ids)
    lineages = Record.objects.filter(id__in=ids).values("lineage")
    found = set(history.filter(lineage__in=lineages).values_list("id", flat=True))
    while earlier := set(history.filter(superseded_by__in=ids | found).values_list("id", flat=True)) - found:
        found |= earlier
    return found


def _candidates(kind: Kind) -> QuerySet:
    if kind == Kind.CHAT_LOGS:
        return Source.objects.filter(kind=Source.Kind.MESSAGE).exclude(state=Source.State.EXPIRED)
    if kind == Kind.DOCUMENTS:
        return Source.objects.filter(kind=Source.Kind.DOCUMENT)
    learnt = Record.objects.filter(kind__in=[Record.Kind.FACT, Record.Kind.EPISODE])
    current = learnt.filter(status=Status.ACTIVE, pinned=False).exclude(promise=Record.Promise.OPEN)
    return {
        Kind.EPISODES: current.filter(kind=Record.Kind.EPISODE),
        Kind.FACTS: current.filter(kind=Record.Kind.FACT),
        Kind.SUPERSEDED: learnt.filter(status__in=HISTORY),
        Kind.QUARANTINE: learnt.filter(status=Status.QUARANTINED),
    }[kind].alias(since=Coalesce("status_changed_at", "created_at"))


def _older(kind: Kind, moment: datetime) -> Q:
    if kind in (Kind.SUPERSEDED, Kind.QUARANTINE):
        return Q(since__lt=moment)
    if kind == Kind.DOCUMENTS:
        return Q(created_at__lt=moment)
    if kind == Kind.FACTS:
        recent = Source.objects.filter(id=OuterRef("parent_id"), said_at__gte=moment)
        said_again = Edge.objects.filter(Exists(recent), kind=Edge.Kind.MADE_FROM, child_id=OuterRef("id"))
        return Q(said_at__lt=moment) & ~Q(Exists(said_again))
    return Q(said_at__lt=moment)
