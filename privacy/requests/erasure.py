"""An erasure, from the admin's decision to the receipt. A job carries it out, and resumes it after a kill."""

from collections import Counter
from collections.abc import Collection, Iterator
from datetime import timedelta
from itertools import count
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit, journal, projects, roles, spaces
from accounts.errors import Refused
from accounts.models import Member
from accounts.scope import in_force, scope
from jobs import queue
from jobs.kinds import NotYet, job
from jobs.models import Job, Lane
from memories import ledger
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
            handover.check_heir(request.member, heir, handed_over)
            request.receipt["handed_over"] = handover.hand_over(admin, request.member, heir, handed_over)
            request.receipt["removed"] = +Counter(tokens=request.member.tokens.count())
            # Those of its rows would not do: a hold can keep them all, and settings leave none.
            ledger.tombstones.leave(list(_numbered(request.member))[-1:])
            if not request.keeps_account:
                roles.deactivate(request.member, admin)
                ledger.tombstones.leave([_closing(request.member)])
        elif not chosen:
            raise Refused(_("Choose at least one of the mentions."))
        request.status, request.handled_by, request.started_at = Status.ERASING, admin, timezone.now()
        request.save()
        who = {"workspace": request.workspace_id, "member": request.member_id, "by": admin.id, "heir": heir and heir.id}
        what = {"chosen": request.chosen, "handed_over": list(handed_over), "keeps_account": request.keeps_account}
        journal.note("erasure.begin", request.id, **who, **what)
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
    with scope(admin.workspace_id):
        holds.release(admin, hold_id)
        take_up_held()


def take_up_held() -> None:
    """After a release, each erasure of the workspace in force that had to keep something is carried out again."""
    for request in PrivacyRequest.objects.filter(kind=PrivacyRequest.Kind.ERASURE).exclude(started_at=None):
        if request.is_running or request.receipt.get("kept"):
            _enqueue(request)


def repeat(member: Member, later: Collection[str]) -> bool:
    """For a restore, given the tombstones that came after its backup. Says whether the member was erased since."""
    closes_account = _closing(member) in later or ledger.tombstones.of_deleted(member.id) in later
    if was_erased := closes_account or any(each in later for each in _numbered(member)):
        erase_at_once(member, keeps_account=not closes_account)
    return was_erased


def _numbered(member: Member) -> Iterator[str]:
    """A tombstone for each erasure that the member has had, and then the one for the next."""
    for number in count():
        yield (digest := ledger.tombstones.digest("erasure", member.id, number))
        if not ledger.tombstones.among([digest]):
            return


def _closing(member: Member) -> str:
    return ledger.tombstones.digest("closing", member.id)


def erase_at_once(member: Member, *, keeps_account: bool = False) -> None:
    """With no admin, and without waiting for the job."""
    fields = {"filed_by": member, "keeps_account": keeps_account, "started_at": timezone.now(), "names": [member.name]}
    with scope(member.workspace_id):
        request = PrivacyRequest.objects.update_or_create(
            workspace_id=member.workspace_id,
            kind=PrivacyRequest.Kind.ERASURE,
            member=member,
            closed_at=None,
            defaults=fields,
        )[0]
    run_at_once(request)


def run_at_once(request: PrivacyRequest) -> None:
    if not request.keeps_account:
        # Under a hold the account stays, but nobody may sign in to it.
        Member.objects.filter(id__in=[request.member_id]).update(is_active=False)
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
        journal.note("erasure.run", request.id, workspace=request.workspace_id, member=request.member_id)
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
