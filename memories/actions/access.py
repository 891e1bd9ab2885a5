from collections.abc import Collection
from uuid import UUID

from django.http import Http404
from django.utils.translation import gettext as _

from accounts.errors import Refused
from accounts.models import Member
from accounts.scope import member_scope
from memories.models import Record

MOST_AT_ONCE = 1000


def get(member: Member, record_id: UUID) -> Record:
    return get_all(member, [record_id])[0]


def get_all(member: Member, record_ids: Collection[UUID]) -> list[Record]:
    if not record_ids:
        raise Refused(_("Choose at least one memory."))
    if len(record_ids) > MOST_AT_ONCE:
        raise Refused(_("Choose at most %(most)s memories at once.") % {"most": f"{MOST_AT_ONCE:,}"})
    with member_scope(member):
        found = Record.objects.select_related("space__project", "author").in_bulk(record_ids)
    if len(found) < len(set(record_ids)):
        raise Http404
    return [found[each] for each in dict.fromkeys(record_ids)]
