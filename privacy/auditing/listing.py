"""The audit log as people read it. Names are looked up as it is shown, so an erased member's is nowhere in it."""

import csv
import io
import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import IO
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from ninja import Schema

from accounts import audit
from accounts.models import AuditEntry, Member
from accounts.scope import in_force
from privacy import workspace
from privacy.auditing.wording import describe

COLUMNS = ["number", "time", "actor", "actor_id", "action", "target", "target_id", "details", "digest"]


class AuditFilter(Schema):
    actor_id: UUID | None = None
    target_id: UUID | None = None
    # A whole action, or its start, such as "member.".
    action: str = ""
    since: date | None = None
    until: date | None = None

    def entries(self) -> QuerySet[AuditEntry]:
        conditions = {
            "actor_id": self.actor_id,
            "target_id": self.target_id,
            "action__startswith": self.action.replace("\x00", " "),
            "created_at__date__gte": self.since,
            "created_at__date__lte": self.until,
        }
        wanted = {name: value for name, value in conditions.items() if value}
        return AuditEntry.objects.filter(**wanted).exclude(number=None).order_by("-number")


@dataclass(frozen=True)
class Line:
    entry: AuditEntry
    actor: str
    target: str
    what: str
    details: dict[str, object]


def lines(entries: Iterable[AuditEntry]) -> list[Line]:
    names = _names()

    def shown(value: object) -> object:
        return (
            len(value) if isinstance(value, list) else names.get(str(value), str(value)[:8] if _is_id(value) else value)
        )

    return [
        Line(
            entry,
            names.get(str(entry.actor_id), "natmem"),
            names.get(str(entry.target_id), ""),
            describe(entry.action),
            {name: shown(value) for name, value in entry.details.items() if value is not None},
        )
        for entry in entries
    ]


def write_csv(admin: Member, wanted: AuditFilter, file: IO[bytes]) -> None:
    audit.record("audit.export", admin)
    # The byte order mark tells Excel that Chinese names are UTF-8.
    text = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")
    writer, names = csv.writer(text), _names()
    writer.writerow(COLUMNS)
    for entry in wanted.entries().iterator():
        actor, target = (_not_a_formula(names.get(str(each), "")) for each in (entry.actor_id, entry.target_id))
        who = [actor, entry.actor_id, entry.action, target, entry.target_id]
        writer.writerow([entry.number, entry.created_at.isoformat(), *who, json.dumps(entry.details), entry.digest])
    text.detach()


def _is_id(value: object) -> bool:
    return isinstance(value, str) and len(value) >= 32


def _not_a_formula(cell: str) -> str:
    return f"'{cell}" if cell.startswith(tuple("=+-@\t\r＝＋－＠")) else cell


def _names() -> dict[str, str]:
    ever = Member.objects.filter(workspace_id=in_force().workspace_id).values_list("id", flat=True)
    return (
        {str(each): _("An erased member") for each in ever}
        | {str(member.id): member.name for member in workspace.members()}
        | {str(project.id): str(project) for project in workspace.projects()}
    )
