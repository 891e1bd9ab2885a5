"""Keeps out the replies that repeat a fact which has since been retracted."""

from collections.abc import Collection
from uuid import UUID

from django.db.models import Q

from memories.language.search_terms import terms
from memories.models import Edge, Record, Source


def echoes_among(records: Collection[Record]) -> set[UUID]:
    """A reply can have had the fact from its own conversation, or from a record that it was shown."""
    replies = [each for each in records if each.role == Source.Role.ASSISTANT and each.kind == Record.Kind.UTTERANCE]
    if not replies:
        return set()
    edges = Edge.objects.filter(kind=Edge.Kind.SHOWN, child_id__in=[reply.source_id for reply in replies])
    shown = dict(Record.objects.filter(id__in=edges.values("parent_id")).values_list("id", "conversation_id"))
    conversations = {*shown.values(), *(reply.conversation_id for reply in replies)}
    retracted = Record.objects.filter(kind=Record.Kind.FACT, status=Record.Status.RETRACTED)
    known = retracted.filter(Q(id__in=shown) | Q(conversation_id__in=conversations)).values_list("value", "text")
    claims = [set(terms(value or text)) for value, text in known]
    return {reply.id for reply in replies for claim in claims if claim and claim <= set(terms(reply.text))}
