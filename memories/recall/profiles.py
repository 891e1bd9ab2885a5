"""The facts that every turn needs, whatever it asks: what can do harm, and who is who."""

from datetime import datetime

from django.db.models import Q, QuerySet

from accounts.models import Member
from memories.language import kin
from memories.models import Record
from memories.recall import allergies
from memories.recall.items import items_of
from memories.recall.lines import Line, with_disputes
from memories.recall.values import Item

MOST_ALWAYS = 60
MOST_OF_HEALTH, MOST_OF_PEOPLE = 8, 8
BUDGET = 3000
# An allergy counts however a model has filed it.
_ALWAYS = (
    Q(pinned=True)
    | Q(category=Record.Category.PROHIBITION)
    | Q(text__iregex=allergies.WORDS.pattern, lasting=True, promise="")
    & ~Q(category__in=[Record.Category.EVENT, Record.Category.LIST])
)
_OF_HEALTH = Q(attribute__iregex=r"\m(health|condition|diagnos|medic(ation|ine)|diet|mobility)|健康|病|药|饮食")
# Not what they own, nor any code: things come and go, and recall brings them when they are asked about.
_OF_ONESELF = Q(
    attribute__iregex=r"^((nick|full )?name|pronouns|age|home|city|job( title)?|occupation|profession|employer"
    r"|名字|姓名|年龄|居住地|住处|工作|职业)$",
    subject="",
)
_OF_FAMILY = Q(category=Record.Category.RELATIONSHIP) & Q(
    attribute__iregex=rf"^({kin.ENGLISH_KIN}|{kin.CHINESE_KIN}|family|pets?|relation(ship)?|家人|宠物|关系)s?$"
)


def profile(member: Member, before: datetime) -> list[Item]:
    """Of the facts made by `before`, so that a prompt's stable part stays the same bytes until one of them changes."""
    made = _facts().filter(created_at__lt=before)
    corrections = _facts().filter(origin=Record.Origin.PERSON, conversation_id=None, lineage__in=made.values("lineage"))
    facts = (made | corrections).filter(status=Record.Status.ACTIVE)
    always = facts.filter(_ALWAYS).order_by("-pinned", "-created_at")[:MOST_ALWAYS]
    challenged = _facts().filter(review=Record.Review.CONFLICT).exclude(conflicts_with=None).values("conflicts_with")
    settled = facts.filter(author=member, speaker="", lasting=True, review="").exclude(_ALWAYS | Q(id__in=challenged))
    settled = settled.exclude(category=Record.Category.EVENT).order_by("-importance", "-created_at")
    chosen = [*always, *settled.filter(_OF_HEALTH)[:MOST_OF_HEALTH]]
    chosen += settled.filter(_OF_ONESELF | _OF_FAMILY)[:MOST_OF_PEOPLE]
    lines = [*with_disputes([Line(fact) for fact in chosen]), *allergies.told(before, unless_among=chosen)]
    return items_of(lines, len(lines), BUDGET)


def newer_prohibitions(since: datetime) -> list[Line]:
    """They cannot wait for the next conversation, and may not rewrite this one's profile, so they ride in each turn."""
    new = _facts().filter(_ALWAYS, status=Record.Status.ACTIVE, created_at__gte=since)
    return [Line(fact) for fact in new.order_by("-created_at")[:MOST_ALWAYS]]


def _facts() -> QuerySet[Record]:
    return Record.objects.filter(kind=Record.Kind.FACT).select_related("author")
