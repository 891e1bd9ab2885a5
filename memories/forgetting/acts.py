"""Both run inside the caller's scope, which decides what the target may name."""

from contextlib import ExitStack
from uuid import UUID

from django.db import transaction
from django.utils.translation import gettext as _

from accounts import audit, epochs, journal
from accounts.errors import Refused
from accounts.models import Member
from accounts.scope import in_force
from memories import ledger
from memories.forgetting.removal import remove
from memories.forgetting.trace import Trace
from memories.forgetting.values import Fallout, Target
from memories.ledger import tombstones
from memories.models import Record, Source


@transaction.atomic
def preview(target: Target, by: Member | None) -> Fallout:
    """What would go. It can hold other members' rows: count those, and never show them."""
    with ExitStack() as crossings:
        return _permitted(Trace(target, by, lambda spaces: _enter(crossings, spaces, "preview", by)).run(), by)


@transaction.atomic
def forget(target: Target, by: Member | None) -> Fallout:
    # Raised first: work in flight has then either committed, and is traced, or will find itself stale.
    raised = {
        *Source.objects.filter(id__in=target.sources).values_list("space_id", flat=True).distinct(),
        *Record.objects.filter(id__in=[*target.records, *target.rejected, *target.unlearned])
        .values_list("space_id", flat=True)
        .distinct(),
    }
    epochs.advance(raised)
    with ExitStack() as crossings:

        def enter(spaces: set[UUID]) -> None:
            _enter(crossings, spaces, "forget", by)
            if spaces - raised:
                epochs.advance(spaces - raised)
                raised.update(spaces)

        fallout = _permitted(Trace(target, by, enter).run(), by)
        remove(fallout, may_return=target.may_return, when_held="spare" if target.erasure else target.when_held)
    if target.records and not target.erasure:
        _note_forgotten([fallout.records[each] for each in fallout.forgotten & fallout.records.keys()])
    left = len(fallout.withdrawn) + len(fallout.cuts)
    counts = {"deleted": len(fallout.deleted), "withdrawn": left, "records": len(fallout.records)}
    audit.record("memory.forget", by, None, of=ledger.owners(_lost(fallout)), **counts)
    ledger.announce_change(fallout.space_ids)
    return fallout


def _permitted(fallout: Fallout, by: Member | None) -> Fallout:
    for source in fallout.blanked.values():
        if source.kind == Source.Kind.DOCUMENT and by and not (by.is_admin or source.author_id in (by.id, None)):
            raise Refused(_("Only an admin, or the member who added a document, can forget a part of it."))
    return fallout


def _note_forgotten(records: list[Record]) -> None:
    """What a restore spares may hold these words too, though no tombstone of today's rows reaches it."""
    words = [tombstones.of_fact(each.space_id, each.text) for each in records]
    journal.note("memory.forget", records=[each.id for each in records], words=words)


def _lost(fallout: Fallout) -> list[Record | Source]:
    """Without what is made again, or only withdrawn, because something else went."""
    gone = [each for key, each in fallout.records.items() if key in fallout.forgotten or each.kind == Record.Kind.FACT]
    return [*gone, *(each for each in fallout.deleted.values() if each.kind != Source.Kind.TITLE)]


def _enter(crossings: ExitStack, spaces: set[UUID], purpose: str, by: Member | None) -> None:
    if spaces - in_force().space_ids:
        crossings.enter_context(audit.crossing(spaces, purpose, by))
