"""The frame around every change to an existing memory."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from accounts import audit, epochs, events
from accounts.errors import Refused
from accounts.models import Member
from accounts.scope import space_scope
from memories.ledger.changes import announce_change, owners
from memories.ledger.copies import spaces_with_copies
from memories.models import Record


@contextmanager
def changing(member: Member, record: Record, *, rewrites: bool = True) -> Iterator[Record]:
    """The record as it now is, with its shared copies in reach, and no other change to it under way.

    `rewrites` says that a prompt built before the change may hold something that is now wrong.
    """
    with space_scope(record.space):
        space_ids = {record.space_id, *spaces_with_copies(record)}
        with audit.crossing(space_ids, "share", member):
            (epochs.advance if rewrites else epochs.hold)(space_ids)
            rows = Record.objects.select_for_update(no_key=True, of=["self"]).select_related("space")
            record = get_object_or_404(rows, id=record.id)
            if Record.objects.filter(lineage=record.lineage, status=Record.Status.RESTRICTED).exists():
                raise Refused(_("This memory is restricted by a privacy request, and cannot be changed."))
            with audit.concerning(owners([record])):
                yield record
        if rewrites:
            announce_change(space_ids)
        else:
            events.memory_changed(record.space_id)
