"""What holds a member's words or name outside memory. Each function needs all the workspace's spaces in force."""

from collections import Counter

from django.contrib.auth.hashers import make_password
from django.db.models import Exists, OuterRef, Q, QuerySet

from accounts import events, journal, roles, second_factor
from accounts.models import Member, Membership, Notice, Project, Space
from chat.models import Conversation
from imports import erasing
from imports.models import Import
from jobs.models import Job
from memories import actions, ledger
from memories.models import Record, Source
from personas import parting
from personas.models import Persona
from privacy import holds, teams
from privacy.models import Invitation, Opening, PrivacyRequest
from privacy.requests import mentions
from privacy.requests.own_rows import Belongings, counted_as

SETTINGS = ("time_zone", "language", "theme", "never_learn", "last_login", "is_admin")


def stop_imports(own: Belongings) -> None:
    """First, or one under way would go on adding."""
    if own.member and not _is_held(own.member):
        erasing.erase(own.in_time(Import.objects.filter(member=own.member)))


def erase(request: PrivacyRequest, own: Belongings) -> Counter[str]:
    removed: Counter[str] = Counter()
    member = request.member
    if member is None or _is_held(member):
        return removed
    held_spaces = holds.held().space_ids
    has_words = Exists(Source.objects.filter(conversation_id=OuterRef("id")))
    emptied_groups = own.in_time(Conversation.objects.filter(starter=member, kind=Conversation.Kind.GROUP))
    parting.leave_copies(own.personas().exclude(space_id__in=held_spaces), request.handled_by, with_words=False)
    for rows in (own.personas(), *own.others(), emptied_groups):
        rows = rows.exclude(space_id__in=held_spaces)
        removed[counted_as(rows)] += _delete(rows.exclude(has_words) if rows.model is Conversation else rows)
    for project in _only_theirs(own).exclude(spaces__in=held_spaces):
        with journal.deleting(None):
            teams.delete(request.handled_by, project)
        removed["projects"] += 1
    tokens = own.in_time(member.tokens.all())
    ledger.tombstones.leave(ledger.tombstones.of_deleted(token.id) for token in tokens)
    tokens.delete()
    if not request.keeps_account:
        _close_account(member)
        removed["account"] = int(not request.receipt.get("removed", {}).get("account"))
    return +removed


def held(own: Belongings) -> Counter[str]:
    counts: Counter[str] = Counter()
    if own.member:
        for rows in (own.personas(), *own.others()):
            if not _is_held(own.member):
                rows = rows.filter(space_id__in=holds.held().space_ids)
            counts[counted_as(rows)] += rows.count()
        counts["account"] = int(_is_held(own.member))
    return +counts


def erase_notes(request: PrivacyRequest, own: Belongings) -> None:
    """Reasons and notes that the person wrote, that are about them, or that name them. The request's own go too."""
    member = request.member
    if member and _is_held(member):
        return
    requests, openings, notices = own.in_time(PrivacyRequest.objects.all()), Q(pk__in=[]), Q(pk__in=[])
    if member:
        own.in_time(member.notices.all()).delete()
        notices |= Q(by=member)
        openings |= Q(member=member) | Q(admin=member)
        requests.filter(filed_by=member).update(note="")
        requests.filter(handled_by=member).update(answer="")
    if request.names:
        naming = mentions.pattern(request.names)
        requests.filter(answer__iregex=naming).update(answer="")
        # An open request is not left without its subject or its point.
        requests.filter(note__iregex=naming).exclude(closed_at=None).update(note="")
        openings |= Q(reason__iregex=naming)
        notices |= Q(reason__iregex=naming)
    own.in_time(Notice.objects.filter(notices)).update(reason="")
    own.in_time(Opening.objects.filter(openings)).update(reason="")
    same_person = Q(member=member) if member else Q(member=None, names__contained_by=request.names)
    others = requests.filter(same_person).exclude(id=request.id)
    if not request.keeps_account:
        others.filter(status=PrivacyRequest.Status.OPEN).update(
            status=PrivacyRequest.Status.WITHDRAWN, closed_at=request.started_at
        )
    (others | PrivacyRequest.objects.filter(id=request.id)).update(names=[], note="", answer="")


def _is_held(member: Member) -> bool:
    return member.id in holds.held().member_ids


def _delete(rows: QuerySet) -> int:
    ids = list(rows.values_list("pk", flat=True))
    # A row whose key is the member's own id leaves no tombstone: that one says that the account was closed.
    if not rows.model._meta.pk.is_relation:
        ledger.tombstones.leave(map(ledger.tombstones.of_deleted, ids))
    actions.remove_rows(rows.model.objects.filter(pk__in=ids), when_held="spare")
    for each in ids if rows.model is Conversation else ():
        events.send(each, "access.changed")
    return len(ids)


def _only_theirs(own: Belongings) -> QuerySet[Project]:
    """Nobody else is in them, or ever was, and a member who stays has not used them since."""
    others = Space.objects.filter(project=OuterRef("id")).exclude(member=None).exclude(member=own.member)
    theirs = Space.objects.filter(project=OuterRef("id"), member=own.member)
    projects = own.in_time(Project.objects.filter(Exists(theirs), ~Exists(others), kind=Project.Kind.NAMED))
    for model in (Source, Record, Persona) if own.until else ():
        projects = projects.exclude(
            Exists(model.objects.filter(space__project=OuterRef("id"), created_at__gt=own.until))
        )
    return projects


def _close_account(member: Member) -> None:
    """The row stays, with no name, because the audit log and the receipt point to its id."""
    roles.end_access(member)
    second_factor.put(member, None, ())
    member.notices.all().delete()
    Invitation.objects.filter(Q(member=member) | Q(made_by=member)).delete()
    Membership.objects.filter(member=member).delete()
    Job.objects.filter(space_id__in=Space.objects.filter(member=member).values("id")).delete()
    blank = {name: Member._meta.get_field(name).get_default() for name in SETTINGS}  # type: ignore[union-attr]
    nameless = {"name": f"#{member.id.hex}", "password": make_password(None), "is_active": False}
    Member.objects.filter(id=member.id).update(**blank, **nameless)
    ledger.tombstones.leave([ledger.tombstones.of_deleted(member.id)])
