"""A restriction keeps a person's data, and keeps it out of every search, prompt and job until it is lifted."""

from collections.abc import Collection
from datetime import datetime
from uuid import UUID

from django.db.models import OuterRef, Subquery
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit, epochs, journal
from accounts.errors import Refused
from accounts.models import Member
from memories import ledger
from memories.actions import SUPPORT
from memories.models import Edge, Record, Source
from privacy import openings, workspace
from privacy.models import PrivacyRequest, Restricted
from privacy.requests import filing, mentions
from privacy.requests.own_rows import Belongings

Status = PrivacyRequest.Status


def impose(admin: Member, request: PrivacyRequest, chosen: Collection[UUID] = ()) -> None:
    with openings.reviewing(admin):
        request = filing.locked(request, Status.OPEN, PrivacyRequest.Kind.RESTRICTION)
        chosen = mentions.checked_choice(request, chosen)
        if not (request.member or chosen):
            raise Refused(_("Choose at least one of the mentions."))
        request.handled_by = admin
        with audit.crossing(workspace.space_ids(), "restriction", admin):
            # The words behind a chosen fact say the same.
            facts = Record.objects.filter(id__in=chosen, kind=Record.Kind.FACT).values("id")
            behind = Edge.objects.filter(kind=Edge.Kind.MADE_FROM, child_id__in=facts)
            row_ids = [*chosen, *behind.values_list("parent_id", flat=True)]
            count = put_in_force(request, row_ids, timezone.now())
            owners = ledger.owners([*Source.objects.filter(id__in=row_ids), *Record.objects.filter(id__in=row_ids)])
        who = {"workspace": request.workspace_id, "member": request.member_id, "by": admin.id}
        journal.note("request.restrict", request.id, chosen=row_ids, **who)
        audit.record(
            "request.restrict", admin, request.id, items=count, of=[*owners, *filter(None, [request.member_id])]
        )


def put_in_force(request: PrivacyRequest, chosen: Collection[UUID], since: datetime) -> int:
    """It needs all the workspace's spaces in force. Returns how many rows were set aside."""
    epochs.advance(workspace.space_ids())
    own = Belongings(request.member)
    Member.objects.filter(id__in=[request.member_id]).update(learning_paused=True)
    request.status, request.closed_at = Status.IN_FORCE, since
    request.save()
    theirs = [each for rows in (own.sources(), own.records()) for each in rows.values_list("id", flat=True)]
    return set_aside(request, {*chosen, *theirs})


def lift(admin: Member, request: PrivacyRequest) -> None:
    """The member's learning stays paused until they switch it on again."""
    with openings.reviewing(admin), audit.crossing(workspace.space_ids(), "restriction", admin):
        request = filing.locked(request, Status.IN_FORCE)
        epochs.advance(workspace.space_ids())
        put_back(request)
        request.status = Status.DONE
        request.save()
        audit.record("request.lift", admin, request.id)


def set_aside(request: PrivacyRequest, row_ids: Collection[UUID]) -> int:
    """Sources and records, with all that was made from them."""
    ids, level = set(row_ids), set(row_ids)
    while (
        level := set(Edge.objects.filter(kind__in=SUPPORT, parent_id__in=level).values_list("child_id", flat=True))
        - ids
    ):
        ids |= level
    sources = Source.objects.filter(id__in=ids, state=Source.State.LIVE)
    records = Record.objects.filter(id__in=ids).exclude(status=Record.Status.RESTRICTED)
    was = dict(Restricted.objects.filter(row_id__in=ids).values_list("row_id", "was"))
    was |= dict(sources.values_list("id", "state")) | dict(records.values_list("id", "status"))
    request.restricted.filter(row_id__in=was).delete()
    Restricted.objects.bulk_create(
        [
            Restricted(workspace_id=request.workspace_id, request=request, row_id=key, was=old)
            for key, old in was.items()
        ],
        batch_size=5000,
    )
    sources.update(state=Source.State.WITHDRAWN)
    records.update(status=Record.Status.RESTRICTED)
    ledger.announce_change(workspace.space_ids())
    return len(was)


def put_back(request: PrivacyRequest) -> None:
    """All but what another restriction covers, and what was forgotten meanwhile."""
    rows = request.restricted.exclude(row_id__in=Restricted.objects.exclude(request=request).values("row_id"))
    withdrawn = Source.objects.filter(id__in=rows.values("row_id"), state=Source.State.WITHDRAWN)
    digests = {ledger.tombstones.of_withdrawn(each): each for each in withdrawn.values_list("id", flat=True)}
    withdrawn.exclude(id__in=[digests[each] for each in ledger.tombstones.among(digests)]).update(
        state=Source.State.LIVE
    )
    records = Record.objects.filter(id__in=rows.values("row_id"), status=Record.Status.RESTRICTED)
    records.update(status=Subquery(request.restricted.filter(row_id=OuterRef("id")).values("was")[:1]))
    request.restricted.all().delete()
    ledger.announce_change(workspace.space_ids())
