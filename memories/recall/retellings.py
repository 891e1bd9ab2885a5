"""Finds where an episode or a reply retells a value that has changed, or been taken back, since."""

from collections import defaultdict
from collections.abc import Sequence
from uuid import UUID

from django.db.models import Q

from memories.language.attributes import topic
from memories.language.script import Span, sentences
from memories.language.specifics import specifics, unsupported
from memories.language.words import content_words, share_found
from memories.models import Edge, Record, Source


def outdated_in(records: Sequence[Record]) -> dict[UUID, list[Span]]:
    """By record, its sentences that do. It can have had a fact from its own conversation, or been shown it."""
    retellings = [each for each in records if _retells(each)]
    if not retellings:
        return {}
    # An episode can join several conversations.
    edges = Edge.objects.filter(child_id__in=[each.source_id or each.id for each in retellings])
    behind = defaultdict(set)
    for child_id, parent_id in edges.values_list("child_id", "parent_id"):
        behind[child_id].add(parent_id)
    parents = set().union(*behind.values())
    talk = dict(Source.objects.filter(id__in=parents).values_list("id", "conversation_id"))
    talk |= dict(Record.objects.filter(id__in=parents).values_list("id", "conversation_id"))
    is_past = (
        Q(status__in=[Record.Status.SUPERSEDED, Record.Status.RETRACTED])
        | Q(status=Record.Status.EXPIRED, expires_at__isnull=False)
        | Q(status=Record.Status.QUARANTINED, review__in=[Record.Review.ASKED, Record.Review.REVIVED])
        | Q(promise__in=[Record.Promise.KEPT, Record.Promise.DROPPED])
    )
    within = {*talk.values(), *(each.conversation_id for each in retellings)}
    past = list(
        Record.objects.filter(is_past, Q(id__in=parents) | Q(conversation_id__in=within), kind=Record.Kind.FACT)
    )
    found = {}
    for record in retellings:
        seen = behind[record.source_id or record.id]
        within = {record.conversation_id, *(talk.get(each) for each in seen)} - {None}
        facts = [fact for fact in past if fact.id in seen or fact.conversation_id in within]
        found[record.id] = [
            span for span in sentences(record.text) if any(_tells(record.text[slice(*span)], fact) for fact in facts)
        ]
    return found


def _retells(record: Record) -> bool:
    is_reply = record.kind == Record.Kind.UTTERANCE and record.role == Source.Role.ASSISTANT
    return is_reply or record.kind == Record.Kind.EPISODE


def _tells(sentence: str, fact: Record) -> bool:
    if not (value := topic(fact.attribute, fact.value)):
        # Nothing says which of its words matter, and a reply leaves some out.
        repeated = content_words(sentence) & content_words(fact.text)
        return bool(specifics(fact.text) & specifics(sentence)) or 2 * len(repeated) > len(content_words(sentence))
    if specifics(f"it is {value}") and not unsupported(f"it is {value}", sentence):
        # A bare number is many things, and needs a word of the fact's beside it.
        return not value.isdigit() or share_found(fact.text, sentence, besides=value) > 0
    return share_found(value, sentence) >= 0.75
