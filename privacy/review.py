"""Finds memories for an admin. Each function runs inside `openings.reviewing`."""

from uuid import UUID

from django.db.models import QuerySet
from django.http import Http404
from django.utils.translation import gettext as _
from ninja import Schema

from accounts.models import Member, Project
from accounts.scope import scope
from accounts.text import checked
from memories import actions
from memories.models import Record
from privacy import openings

LONGEST_SEARCH = 1000


class MemoryFilter(Schema):
    search: str = ""
    # Without one, facts and episodes.
    kind: Record.Kind | None = None
    status: Record.Status | None = None
    in_review: bool = False

    def records(self, owner: Member | Project) -> QuerySet[Record]:
        rows = actions.review.waiting() if self.in_review else Record.objects.select_related("space__project", "author")
        rows = rows.filter(
            space_id__in=openings.spaces_of(owner),
            kind__in=[self.kind] if self.kind else [Record.Kind.FACT, Record.Kind.EPISODE],
            text__icontains=checked(self.search, _("The search"), LONGEST_SEARCH, may_be_empty=True).strip(),
        )
        return (rows.filter(status=self.status) if self.status else rows).order_by("-said_at", "id")


def get(admin: Member, record_id: UUID) -> Record:
    if record := Record.objects.select_related("space__project").filter(id=record_id).first():
        return record
    for owner in openings.lapsed(admin):
        # Only to tell a time that has run out from a memory that is gone. It reads no words.
        with scope(admin.workspace_id, openings.spaces_of(owner)):
            if Record.objects.filter(id=record_id).exists():
                raise openings.Lapsed(owner)
    raise Http404
