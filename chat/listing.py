"""Lists of conversations. They need the member's scope."""

from uuid import UUID

from django.db.models import BooleanField, ExpressionWrapper, Q, QuerySet

from accounts.models import Member, Project
from chat import titles, unread
from chat.models import Conversation
from memories.models import Source

GROUPS_WATCHED = 100


def _lasting() -> QuerySet[Conversation]:
    return titles.with_titles(Conversation.objects.exclude(kind=Conversation.Kind.TEMPORARY))


def in_project(member: Member, project: Project, *, archived: bool = False) -> QuerySet[Conversation]:
    """Pinned ones first, then the latest."""
    is_archived = Q(archived_by__contains=[member.id])
    pinned = ExpressionWrapper(Q(pinned_by__contains=[member.id]), BooleanField())
    rows = _lasting().filter(is_archived if archived else ~is_archived, space__project=project)
    return rows.annotate(pinned=pinned).order_by("-pinned", "-updated_at", "id")


def projects_with_unread(member: Member) -> set[UUID]:
    groups = Conversation.objects.filter(kind=Conversation.Kind.GROUP).exclude(archived_by__contains=[member.id])
    latest = groups.select_related("space").order_by("-updated_at")[:GROUPS_WATCHED]
    return {each.space.project_id for each in latest if unread.first(member, each) is not None}


def search(words: str) -> QuerySet[Source]:
    """Live messages and titles that hold every word, in any of the member's projects, latest first."""
    found = Source.objects.filter(state=Source.State.LIVE, conversation_id__in=_lasting().values("id"))
    found = found.exclude(kind=Source.Kind.ATTACHMENT)
    for word in words.split()[:10]:
        found = found.filter(text__icontains=word)
    return found.order_by("-said_at", "id")
