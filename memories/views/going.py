"""A preview's rows: all of the member's own that a deletion would take."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.utils.text import Truncator
from django.utils.translation import gettext as _

from accounts.models import Space
from accounts.scope import in_force
from memories.forgetting import Fallout, Target
from memories.language.script import Span
from memories.models import Record, Source

LONGEST_ROW = 140
AROUND_A_CUT = 40
# A form has at most 1,000 fields. Further rows are listed without a box.
MOST_BOXES = 900


@dataclass
class Row:
    id: UUID
    # Its words, and whether each stretch is lost where the rest stays.
    pieces: Sequence[tuple[str, bool]]
    badges: Sequence[str]
    goes: bool
    may_stay: bool = False


def rows(fallout: Fallout, target: Target, unticked: set[UUID]) -> dict[str, list[Row]]:
    visible, shared = in_force().space_ids, set(Space.objects.filter(member=None).values_list("id", flat=True))

    def row(each: Source | Record, spans: Sequence[Span] = ()) -> Row:
        badges = [_("Shared")] * (each.space_id in shared) + [_("Title")] * (each.kind == "title")
        if isinstance(each, Record) and each.status != Record.Status.ACTIVE:
            badges.append(each.get_status_display())
        pieces = list(_around(each.text, spans)) or [(Truncator(each.text[:1000]).chars(LONGEST_ROW), False)]
        return Row(each.id, pieces, badges, each.id not in unticked)

    def listed(sources: dict[UUID, Source]) -> list[Row]:
        own = (each for each in sources.values() if each.space_id in visible and not each.is_made_title)
        return [
            row(each, fallout.cuts[each.id].spans if each.id in fallout.cuts else ())
            for each in sorted(own, key=lambda each: each.said_at)
        ]

    named = set(target.sources)
    records = [each for each in fallout.records.values() if each.space_id in visible and is_listed(each, fallout)]
    out_of_use = {each.id: each for each in fallout.messages_left if each.id not in fallout.blanked}
    lists = {
        "records": [row(each) for each in sorted(records, key=lambda each: each.status != Record.Status.ACTIVE)],
        "blanked": listed(fallout.blanked),
        "deleted": listed({key: each for key, each in fallout.deleted.items() if key not in named}),
        "withdrawn": listed(out_of_use),
    }
    for each in [each for listing in lists.values() for each in listing][:MOST_BOXES]:
        each.may_stay = True
    return lists


def is_listed(record: Record, fallout: Fallout) -> bool:
    """Utterances and passages show as their source's words. An episode whose messages all stay is told again."""
    if record.kind == Record.Kind.EPISODE:
        return record.id in fallout.forgotten or bool(fallout.sources)
    return record.kind == Record.Kind.FACT


def _around(text: str, spans: Sequence[Span]) -> Iterator[tuple[str, bool]]:
    done = 0
    for start, end in spans:
        if start - done > AROUND_A_CUT:
            yield "…" + text[start - AROUND_A_CUT : start], False
        else:
            yield text[done:start], False
        yield Truncator(text[start:end]).chars(LONGEST_ROW), True
        done = end
    if spans:
        yield Truncator(text[done : done + 2 * AROUND_A_CUT]).chars(AROUND_A_CUT), False
