"""What a member is shown of others' dealings with their data: the openings and the notices, as one list."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.utils.translation import gettext as _

from accounts import notices
from accounts.models import Member, Notice
from privacy import openings, workspace
from privacy.models import Opening


@dataclass(frozen=True)
class Visit:
    sentence: str
    place: str
    reason: str
    time: datetime
    until: datetime | None = None
    record_id: UUID | None = None


def of(member: Member) -> list[Opening | Notice]:
    """Newest first."""
    rows: list[Opening | Notice] = [*openings.shown_to(member), *member.notices.all()]
    return sorted(rows, key=lambda row: row.created_at, reverse=True)


def described(rows: Iterable[Opening | Notice]) -> list[Visit]:
    names = workspace.names()
    return [_opening(row, names) if isinstance(row, Opening) else _notice(row, names) for row in rows]


def _opening(opening: Opening, names: dict[UUID | None, str]) -> Visit:
    sentence = _("%(name)s opened the memory.") % {"name": names[opening.admin_id]}
    reason = opening.reason or _("The reason was erased.")
    return Visit(sentence, str(opening.project or _("Private memory")), reason, opening.created_at, opening.ends_at)


def _notice(notice: Notice, names: dict[UUID | None, str]) -> Visit:
    people = {"name": names.get(notice.by_id) or _("Whoever runs natmem"), "member": names.get(notice.target_id)}
    place = names.get(notice.project_id, _("A deleted project")) if notice.project_id else _("Yours")
    record_id = notice.target_id if notice.action.startswith("memory.") else None
    return Visit(notices.SENTENCES[notice.action] % people, place, notice.reason, notice.created_at, None, record_id)
