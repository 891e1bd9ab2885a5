"""What a prompt was built on. A reply starts again only if some of that has gone or changed while it was written."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q
from django.db.models.functions import MD5
from django.http import Http404

from accounts import epochs, spaces
from accounts.epochs import Stale
from accounts.models import Member
from chat.prompt import Prompt
from memories.models import Edge, Record, Source


@dataclass(frozen=True)
class Grounds:
    prompt: Prompt
    # The rows as the prompt had them. None if something was deleted as it was assembled, so that they are not known.
    rows: set[tuple] | None

    def confirm(self, member: Member) -> None:
        """In the transaction that stores the reply."""
        stable = self.prompt.stable
        if epochs.hold(stable.epochs) == stable.epochs:
            return
        try:
            still_read = spaces.reach(member, stable.reach.writes).reads
        except Http404:
            raise Stale from None
        if self.rows is None or not stable.reach.reads <= still_read or self.rows != _rows({r[0] for r in self.rows}):
            raise Stale


def of(prompt: Prompt, asked: Source) -> Grounds:
    stable, items = prompt.stable, prompt.recalled.items
    said = [asked.id, *(each.pk for each in (*stable.history, *stable.off_record, *stable.files))]
    shown = [*stable.primed, *(each for item in items for each in (item.record_id, *item.also_shows))]
    with stable.reach.scope():
        if epochs.hold(stable.epochs) != stable.epochs:
            return Grounds(prompt, None)
        # A message's words have the status of the facts that they gave.
        behind = Q(kind=Edge.Kind.MADE_FROM, parent_id__in=[each for item in items for each in item.source_ids])
        governing = Record.objects.filter(kind=Record.Kind.FACT, id__in=Edge.objects.filter(behind).values("child_id"))
        return Grounds(prompt, _rows({*said, *shown, *governing.values_list("id", flat=True)}))


def _rows(ids: set[UUID]) -> set[tuple]:
    return {
        *Record.objects.filter(id__in=ids).values_list("id", "space_id", "status"),
        *Source.objects.filter(id__in=ids).values_list("id", "space_id", "state", MD5("text")),
    }
