"""What legal holds keep from being deleted. Admins place them, in the privacy package."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q
from django.utils.translation import gettext as _

from accounts.errors import Refused
from accounts.wiring import Need
from memories.models import Record, Source

# In a shared space, these retell several members' words, and are no one member's.
NARRATIVES = (Record.Kind.EPISODE, Record.Kind.SUMMARY)


@dataclass(frozen=True)
class Held:
    """A hold on a member covers their own spaces, and what they wrote in shared ones."""

    space_ids: frozenset[UUID]
    member_ids: frozenset[UUID]

    @property
    def rows(self) -> Q:
        said = Q(author_id__in=self.member_ids) & ~Q(kind__in=NARRATIVES)
        corrected = Record.objects.filter(editor_id__in=self.member_ids, space__member=None)
        return Q(space_id__in=self.space_ids) | said | Q(id__in=corrected.values("id"))

    def covers(self, row: Source | Record) -> bool:
        said = row.author_id in self.member_ids and row.kind not in NARRATIVES
        corrected = isinstance(row, Record) and row.editor_id in self.member_ids and row.space.member_id is None
        return row.space_id in self.space_ids or said or corrected


@Need
def holds_in_force() -> Held:
    """In the workspace whose scope is open."""
    raise NotImplementedError


def require_unheld(space_id: UUID, author_id: UUID | None) -> None:
    """What was moved out from under a hold could then be deleted."""
    covered = holds_in_force()
    if space_id in covered.space_ids or author_id in covered.member_ids:
        raise Refused(
            _("This is under a legal hold, so it cannot be moved or deleted now. An admin can tell you more.")
        )
