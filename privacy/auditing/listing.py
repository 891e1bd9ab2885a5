"""The audit log as people read it. Names are looked up as it is shown, so an erased member's is nowhere in it."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from typing import IO
from uuid import UUID

from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _
from ninja import Schema

from accounts import audit
from accounts.models import AuditEntry, Member, Project, Space
from privacy import workspace
from privacy.auditing import wording
from privacy.models import PrivacyRequest

COLUMNS = ["number", "time", "actor", "actor_id", "action", "target", "target_id", "details", "digest", "whose", "what"]
# The sentence, or the line of owners, shows these by name.
UNLISTED = ("of", "spaces", "member", "project")


class AuditFilter(Schema):
    actor_id: UUID | None = None
    target_id: UUID | None = None
    # A member or a project whose data was touched.
    owner_id: UUID | None = None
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
        found = AuditEntry.objects.filter(**wanted).exclude(number=None).order_by("-number")
        return found.filter(_touching(self.owner_id)) if self.owner_id else found


def _touching(owner_id: UUID) -> Q:
    space_ids = workspace.space_ids(member=owner_id) | workspace.space_ids(project=owner_id, member=None)
    request_ids = PrivacyRequest.objects.filter(member=owner_id).values_list("id", flat=True)
    return (
        Q(target_id__in=[owner_id, *space_ids, *request_ids])
        | Q(details__contains={"of": [str(owner_id)]})
        | Q(details__contains={"member": str(owner_id)})
        | Q(*[("details__contains", {"spaces": [str(each)]}) for each in space_ids], _connector=Q.OR)
    )


@dataclass(frozen=True)
class Line:
    entry: AuditEntry
    actor: str
    target: str
    sentence: str
    # The members and projects whose data it touched.
    whose: list[str]
    details: str


class Reader:
    """Turns the ids in entries into names."""

    def __init__(self) -> None:
        self.names = {str(key): name for key, name in workspace.names().items()}
        in_use = Space.objects.exclude(member=None, project__kind=Project.Kind.PERSONAL)
        spaces = in_use.values_list("id", Coalesce("member_id", "project_id"))
        requests = PrivacyRequest.objects.exclude(member=None).values_list("id", "member_id")
        self.owners = {str(key): str(owner) for key, owner in (*spaces, *requests)}

    def line(self, entry: AuditEntry) -> Line:
        actor, target = self.names.get(str(entry.actor_id), "natmem"), self.names.get(str(entry.target_id), "")
        gone = _("a deleted project")
        names = {name: self.names.get(entry.details.get(name), gone) for name in ("member", "project")}
        names |= {"actor": actor, "target": target or (gone if entry.target_id else _("the whole workspace"))}
        counts = [f"{name}={self._shown(value)}" for name, value in entry.details.items() if name not in UNLISTED]
        return Line(entry, actor, target, wording.sentence(entry) % names, self._whose(entry), " ".join(counts))

    def _whose(self, entry: AuditEntry) -> list[str]:
        owned = [str(entry.target_id), *_listed(entry, "spaces")]
        owners = {*_listed(entry, "of"), *(self.owners[each] for each in owned if each in self.owners)}
        if entry.action == "request.copy" and str(entry.target_id) in self.names:
            owners.add(str(entry.target_id))
        return sorted(self.names.get(each, _("A deleted project")) for each in owners)

    def _shown(self, value: object) -> object:
        is_id = isinstance(value, str) and len(value) >= 32
        return len(value) if isinstance(value, list) else str(value)[:8] if is_id else value


def _listed(entry: AuditEntry, detail: str) -> list[str]:
    return value if isinstance(value := entry.details.get(detail), list) else []


def lines(entries: Iterable[AuditEntry]) -> Iterator[Line]:
    return map(Reader().line, entries)


def write_csv(admin: Member, wanted: AuditFilter, file: IO[bytes]) -> None:
    audit.record("audit.export", admin)
    # The byte order mark tells Excel that Chinese names are UTF-8.
    text = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")
    # A spreadsheet may split an unquoted cell at a semicolon or a tab, and take what follows for a formula.
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(COLUMNS)
    for line in lines(wanted.entries().iterator()):
        entry = line.entry
        who = [line.actor if entry.actor_id else "", entry.actor_id, entry.action, line.target, entry.target_id]
        rest = [json.dumps(entry.details), entry.digest, ", ".join(line.whose), line.sentence]
        writer.writerow(map(_not_a_formula, [entry.number, entry.created_at.isoformat(), *who, *rest]))
    text.detach()


def _not_a_formula(cell: object) -> object:
    return f"'{cell}" if str(cell).startswith(tuple("=+-@\t\r＝＋－＠")) else cell
