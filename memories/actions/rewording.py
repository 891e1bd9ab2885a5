"""What a new wording keeps of the version that it replaces."""

from typing import Any

from django.utils import timezone

from accounts.models import Member
from memories.language import rules
from memories.language.dates import find_periods
from memories.language.schedules import facts
from memories.language.schedules.placing import without_stale_dates
from memories.language.timing import due_by
from memories.language.words import share_found
from memories.models import Record, Source

CARRIED_OVER = (
    "lineage",
    "category",
    "importance",
    "lasting",
    "self_view",
    "promise",
    "due_at",
    "pinned",
    "split_from",
    "split_to",
    "expires_at",
)


def reworded(member: Member, current: Record, text: str) -> Record:
    """It is not saved."""
    text = without_stale_dates(current.text, text, timezone.localtime(timezone=member.zone))
    fields = {name: getattr(current, name) for name in CARRIED_OVER}
    fields |= _about(current, text) | rules.describe(text) | _whose(member, current)
    fields |= _period(current) | _new_dates(member, current, text)
    version = Record(space=current.space, text=text, **fields)
    facts.reword(version, current, member.zone)
    return version


def _about(current: Record, text: str) -> dict[str, Any]:
    """A correction that drops the subject's name says that it was about someone else."""
    if share_found(current.subject, text) < share_found(current.subject, current.text):
        return {}
    return {"subject": current.subject, "called": current.called, "attribute": current.attribute, "tags": current.tags}


def _whose(member: Member, current: Record) -> dict[str, Any]:
    """Whoever corrects it, "I" stays the one who first said it."""
    if current.role == Source.Role.USER and current.kind != Record.Kind.PASSAGE and current.author_id:
        return {"author_id": current.author_id, "speaker": current.speaker}
    return {"author_id": current.space.member_id or member.id}


def _period(current: Record) -> dict[str, Any]:
    if current.kind != Record.Kind.FACT or current.status == Record.Status.SUPERSEDED:
        return {}
    has_run_out = current.status == Record.Status.EXPIRED
    return {"holds_from": current.holds_from, "holds_until": None if has_run_out else current.holds_until}


def _new_dates(member: Member, current: Record, text: str) -> dict[str, Any]:
    """A promise or an event moves to the date that the correction brings in."""
    now, ahead = timezone.localtime(timezone=member.zone), True if current.promise else None
    known = {current.text[slice(*period.span)].casefold() for period in find_periods(current.text, now, ahead=ahead)}
    new = [each for each in find_periods(text, now, ahead=ahead) if text[slice(*each.span)].casefold() not in known]
    if new and current.promise:
        return {"due_at": due_by(new)}
    if new and current.category == Record.Category.EVENT:
        return {"holds_from": min(each.start for each in new), "holds_until": max(each.end for each in new)}
    return {}
