"""A short answer says nothing without its question, nor a question without it: "who can do bins?", "I'll do it"."""

from collections.abc import Iterator, Sequence
from uuid import UUID

from memories.index.chunking import size
from memories.language.cues import is_assent, is_question
from memories.models import Record, Source

LONGEST_SHORT_ANSWER = 30
TURNS_APART = 3


def partners(record: Record) -> list[tuple[Record, bool]]:
    """The short answers to a message, or what it is a short answer to; each with whether it is the answer."""
    if record.kind != Record.Kind.UTTERANCE or not record.source:
        return []
    place = record.source.position
    near = Record.objects.filter(
        kind=Record.Kind.UTTERANCE,
        status=Record.Status.ACTIVE,
        source__in=Source.objects.filter(
            conversation_id=record.conversation_id,
            kind=Source.Kind.MESSAGE,
            position__range=(place - TURNS_APART, place + TURNS_APART),
        ),
    )
    turns = list(near.select_related("author").order_by("source__position", "start"))
    if record not in turns:
        return []
    before, after = turns[: turns.index(record)], turns[turns.index(record) + 1 :]
    opening = next((each for each in reversed(before) if not _is_short(each) or is_question(each.text)), None)
    if opening and record in _answers(opening, turns[turns.index(opening) + 1 :]):
        return [(opening, False)]
    return [(each, True) for each in _answers(record, after)]


def _answers(opening: Record, after: Sequence[Record]) -> Iterator[Record]:
    """What members say first to a question, and each assent to a person."""
    for place, record in enumerate(after):
        if not _is_short(record) or is_question(record.text) or record.role != Source.Role.USER:
            return
        is_answer = is_question(opening.text) and not place
        if _voice(record) != _voice(opening) and (
            is_answer or (opening.role == record.role and is_assent(record.text))
        ):
            yield record


def _is_short(record: Record) -> bool:
    return size(record.text) <= LONGEST_SHORT_ANSWER


def _voice(record: Record) -> tuple[str, str, UUID | None]:
    return record.role, record.speaker, record.author_id
