"""Named lists. An item is a fact: current while it is open, and an earlier one once it is ticked off."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from accounts.models import Space
from memories.language import lists
from memories.models import Edge, Record

Status = Record.Status
# So that a slip of the thumb can be put right.
TICKED_SHOWN_FOR = timedelta(hours=12)


@dataclass(frozen=True)
class List:
    title: str
    space: Space
    # The latest to be added, open or not. It stands for the list in addresses.
    latest: Record
    open: Sequence[Record]
    just_ticked: Sequence[Record]

    @property
    def key(self) -> str:
        return lists.key(self.title)

    @property
    def is_shared(self) -> bool:
        return self.space.member_id is None

    @property
    def rows(self) -> list[tuple[Record, str]]:
        return [(item, words_of(item)) for item in (*self.open, *self.just_ticked)]


def items() -> QuerySet[Record]:
    """Open or ticked, in the spaces in force. A wording that was corrected is neither."""
    listed = Record.objects.filter(category=Record.Category.LIST, status__in=[Status.ACTIVE, Status.SUPERSEDED])
    return listed.filter(superseded_by=None).exclude(attribute="").select_related("space__project", "author")


def every(space_ids: Collection[UUID]) -> list[List]:
    """The last one used comes first. An item that is shared stands only on the shared list."""
    here = items().filter(space_id__in=space_ids)
    shared = Record.objects.filter(category=Record.Category.LIST, space_id__in=space_ids, space__member=None)
    copies = Edge.objects.filter(kind=Edge.Kind.COPY_OF, child_id__in=shared.values("id"))
    here = here.exclude(id__in=copies.values("parent_id"))
    shown = Q(status=Status.ACTIVE) | Q(status_changed_at__gte=timezone.now() - TICKED_SHOWN_FOR)
    latest = here.order_by("space_id", "attribute", "-created_at").distinct("space_id", "attribute")
    grouped = defaultdict(list)
    for item in sorted({*here.filter(shown), *latest}, key=lambda each: each.created_at):
        grouped[item.space, lists.key(item.attribute)].append(item)
    found = [_list(space, its) for (space, _key), its in grouped.items()]
    return sorted(found, key=lambda each: each.latest.created_at, reverse=True)


def named(name: str, space_ids: Collection[UUID]) -> list[List]:
    return among(every(space_ids), name)


def among(known: Sequence[List], name: str) -> list[List]:
    """Without a name, the one in use."""
    wanted = lists.key(name) or next((each.key for each in sorted(known, key=lambda each: not each.open)), "")
    return [each for each in known if each.key == wanted]


def begun_by(chosen: List) -> UUID | None:
    return _ever_on(chosen).earliest("created_at").author_id


def all_on(chosen: List) -> list[UUID]:
    """With the private items that shared ones were copied from, as far as they are in force."""
    ids = list(_ever_on(chosen).values_list("id", flat=True))
    originals = Edge.objects.filter(kind=Edge.Kind.COPY_OF, child_id__in=ids).values("parent_id")
    return [*ids, *Record.objects.filter(id__in=originals).values_list("id", flat=True)]


def words_of(item: Record) -> str:
    """A correction leaves it no value, and may leave out the list's name."""
    return item.value or item.text.removeprefix(lists.sentence("", item.attribute))


def _list(space: Space, its: Sequence[Record]) -> List:
    since = timezone.now() - TICKED_SHOWN_FOR
    ticked = [each for each in its if each.status != Status.ACTIVE and (each.status_changed_at or since) > since]
    return List(its[-1].attribute, space, its[-1], [each for each in its if each.status == Status.ACTIVE], ticked)


def _ever_on(chosen: List) -> QuerySet[Record]:
    listed = Record.objects.filter(category=Record.Category.LIST, space=chosen.space)
    titles = listed.values_list("attribute", flat=True).distinct()
    return listed.filter(attribute__in=[each for each in titles if lists.key(each) == chosen.key])
