"""An erasure, from the admin's decision to the receipt. A job carries it out, and resumes it after a kill."""

from collections import Counter
from collections.abc import Collection
from datetime import timedelta
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit, projects, roles, spaces
from accounts.errors import Refused
from accounts.models import Member
from accounts.scope import in_force, scope
from jobs import queue
from jobs.kinds import NotYet, job
from jobs.models import Job, Lane
from privacy import holds, openings, scrub
from privacy.models import PrivacyRequest
from privacy.requests import filing, handover, mentions, receipt
from privacy.requests.eraser import Eraser

Status = PrivacyRequest.Status
PATIENCE = timedelta(seconds=30)


def begin(
    admin: Member,
    request: PrivacyRequest,
    *,
    chosen: Collection[UUID] = (),
    handed_over: Collection[UUID] = (),
    heir: Member | None = None,
    keeps_account: bool | None = None,
) -> None:
    """`chosen` are the mentions in others' words that go too."""
    with openings.reviewing(admin):
        request = filing.locked(request, Status.OPEN, PrivacyRequest.Kind.ERASURE)
        request.chosen, request.searched = mentions.checked_choice(request, chosen), list(in_force().space_ids)
        request.keeps_account = request.keeps_account if keeps_account is None else keeps_account
        request.receipt["unsearched"] = any(each != request.member for each in openings.closed(admin))
        if request.member:
            request.receipt["handed_over"] = handover.hand_over(admin, request.member, heir, handed_over)
            request.receipt["removed"] = +Counter(tokens=request.member.tokens.count())
            if not request.keeps_account:
                roles.deactivate(request.member, admin)
        elif not chosen:
            raise Refused(_("Choose at least one of the mentions."))
        request.status, request.handled_by, request.started_at = Status.ERASING, admin, timezone.now()
        request.save()
        audit.record("request.erase", admin, request.id, member=request.member_id, mentions=len(request.chosen))
        _enqueue(request)


def resume(admin: Member, request: PrivacyRequest) -> None:
    with scope(admin.workspace_id):
        if not failure(request).delete()[0]:
            raise Refused(_("This erasure has not failed."))
        audit.record("request.resume", admin, request.id)
        _enqueue(request)


def failure(request: PrivacyRequest) -> QuerySet[Job]:
    return Job.objects.filter(kind=carry_out.name, target_id=request.id, state=Job.State.FAILED)


def release_hold(admin: Member, hold_id: UUID) -> None:
    """Each erasure that had to keep something is then carried out again."""
    with scope(admin.workspace_id):
        holds.release(admin, hold_id)
        for request in PrivacyRequest.objects.filter(kind=PrivacyRequest.Kind.ERASURE).exclude(started_at=None):
            if request.is_running or request.receipt.get("kept"):
                _enqueue(request)


def erase_at_once(member: Member) -> None:
    """For a restore, which learns from a tombstone that the member was erased after the backup was made."""
    with scope(member.workspace_id):
        request = PrivacyRequest.objects.update_or_create(
            workspace_id=member.workspace_id,
            kind=PrivacyRequest.Kind.ERASURE,
            member=member,
            closed_at=None,
            defaults={"filed_by": member, "keeps_account": False, "started_at": timezone.now(), "names": [member.name]},
        )[0]
    Eraser(request).run()
    # The job writes the receipt, once natmem runs again.
    _update(request, status=Status.SCRUBBING)
    _enqueue(request)


def _enqueue(request: PrivacyRequest) -> None:
    queue.enqueue(carry_out, spaces.shared_space(projects.everyone(request.workspace_id)), request.id, None)


@job("privacy.erase", Lane.UPKEEP)
def carry_out(job: Job) -> None:
    assert job.workspace_id and job.target_id
    with scope(job.workspace_id):
        request = PrivacyRequest.objects.select_related("member", "handled_by").get(id=job.target_id)
    passages: list[str] = []
    if request.status == Status.ERASING or request.receipt.get("kept"):
        passages = Eraser(request).run()
        _update(request, status=Status.SCRUBBING)
    if request.status == Status.SCRUBBING:
        try:
            limits = scrub.run(PATIENCE)
        except Refused as refusal:
            _update(request, problem=str(refusal))
            raise NotYet(PATIENCE) from None
        receipt.complete(request, limits, passages)


def _update(request: PrivacyRequest, **fields: str) -> None:
    with scope(request.workspace_id):
        PrivacyRequest.objects.filter(id=request.id).update(**fields)
        request.refresh_from_db(fields=list(fields))
