"""Finds the replies and titles that could see lost words, and have one of their marks."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from uuid import UUID

from django.db.models import Q

from memories.forgetting import marks, translations
from memories.forgetting.statements import Other
from memories.forgetting.values import Fallout
from memories.language import commands
from memories.language.script import Span
from memories.models import Edge, Record, Source

Marks = Mapping[UUID, set[str]]
_QUOTE = re.compile("“([^“”]{1,2000})”")


@dataclass
class Echo:
    source: Source
    marks: set[str]
    # It can have had them from nowhere else in its conversation.
    is_likely: bool = True
    # What members had said there before it, and that stays.
    beside: Sequence[Other] = ()
    # Its clauses that say the same in the other language.
    translated: Sequence[Span] = ()


@dataclass
class Sight:
    """What one reply's prompt held of the lost records."""

    marks: set[str] = field(default_factory=set)
    # All the marks of each record that was its evidence. Having them all, "Yes, you are vegan" is an echo.
    statements: list[set[str]] = field(default_factory=list)
    # Those that are lost in all that they say.
    whole: list[Record] = field(default_factory=list)

    def is_quoted_in(self, reply: str) -> bool:
        """Even in part, and even if the question had the same words."""
        stretches = {letters(each) for quote in _QUOTE.findall(reply) for each in quote.split("…")} - {""}
        texts = [letters(record.text) for record in self.whole] if stretches else []
        return any(stretch in text for stretch in stretches for text in texts)


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def find(fallout: Fallout, lost: Marks, conversation_ids: set[UUID | None], seen: Sequence[Edge]) -> Iterator[Echo]:
    """In these conversations, and those where a lost record was `seen`."""
    sights = _sights(fallout, lost, seen)
    around = Q(conversation_id__in=conversation_ids - {None})
    around |= Q(conversation_id__in=Source.objects.filter(id__in=sights).values("conversation_id"))
    rows = Source.objects.filter(around).order_by("conversation_id", "kind", "position")
    said = _by_source(fallout, lost)
    replies = []
    for _, group in groupby(rows, key=lambda source: source.conversation_id):
        log = list(group)
        yield from _in_log(log, lost, sights, fallout)
        before: list[Record] = []
        for source in log:
            if source.role == Source.Role.ASSISTANT and source.id not in lost:
                replies.append((source, [*before, *sights.get(source.id, Sight()).whole]))
            before += said[source.id]
    for reply, spans in translations.echoes(replies):
        yield Echo(reply, marks.of_text("\n".join(reply.text[slice(*span)] for span in spans)), translated=spans)


def _by_source(fallout: Fallout, lost: Marks) -> dict[UUID, list[Record]]:
    """The records that are lost whole, under the messages that said them."""
    whole = {key: each for key, each in fallout.records.items() if _is_lost_whole(each, fallout, lost)}
    said = defaultdict(list)
    edges = Edge.objects.filter(kind=Edge.Kind.MADE_FROM, child_id__in=whole)
    for record_id, source_id in edges.values_list("child_id", "parent_id"):
        said[source_id].append(whole[record_id])
    return said


def _sights(fallout: Fallout, lost: Marks, seen: Sequence[Edge]) -> dict[UUID, Sight]:
    sights: dict[UUID, Sight] = defaultdict(Sight)
    records = {edge.parent_id: fallout.records[edge.parent_id] for edge in seen if edge.parent_id in fallout.records}
    statements = {record.id: marks.of_text(record.text) for record in records.values()}
    whole = {record.id for record in records.values() if _is_lost_whole(record, fallout, lost)}
    for edge in (edge for edge in seen if lost[edge.parent_id]):
        sight = sights[edge.child_id]
        sight.marks |= lost[edge.parent_id]
        if edge.kind == Edge.Kind.SHOWN and edge.parent_id in records:
            sight.statements.append(statements[edge.parent_id])
        if edge.parent_id in whole:
            sight.whole.append(records[edge.parent_id])
    return sights


def _is_lost_whole(record: Record, fallout: Fallout, lost: Marks) -> bool:
    """An episode, or a message that loses one fact, also says much that is no secret."""
    was_deleted = record.source_id in fallout.deleted and record.source_id not in fallout.echoes
    return bool(lost[record.id]) and (was_deleted or record.kind == Record.Kind.FACT or record.id in fallout.forgotten)


def _in_log(log: Sequence[Source], lost: Marks, sights: Mapping[UUID, Sight], fallout: Fallout) -> Iterator[Echo]:
    """`log` has one conversation's messages in order, then its title.

    A reply sees the records that it was shown, and the messages before it. Words that a member still has on record
    in the conversation are no secret there.
    """
    visible: set[str] = set()
    still_said: set[str] = set()
    beside: list[Other] = []
    for source, following in zip(log, [*log[1:], None], strict=True):
        is_reply = source.role == Source.Role.ASSISTANT or source.kind == Source.Kind.TITLE
        if source.id not in fallout.deleted and (is_reply or _asks_to_forget(source)):
            # A request to forget often spells out what the offer under it then lists.
            sight = sights.get((source if is_reply else following or source).id) or Sight()
            found = marks.found_in(source.text) if visible or sight.marks else set()
            repeated = found & visible | found & sight.marks
            has_all = any(statement <= found for statement in sight.statements)
            restates = bool(repeated) and (has_all or sight.is_quoted_in(source.text))
            is_likely = bool(repeated - still_said) or restates or _opens_with_lost_words(source, log, fallout)
            if repeated or is_likely:
                visible |= repeated if is_likely else set()
                yield Echo(source, repeated, is_likely, tuple(beside))
        elif not is_reply and source.id not in fallout.sources and source.state == Source.State.LIVE:
            beside.append(Other.of(fallout.cuts[source.id].rest if source.id in fallout.cuts else source.text))
            still_said |= beside[-1].found
        visible |= lost.get(source.id, set())


def _asks_to_forget(source: Source) -> bool:
    return source.off_record and bool(commands.to_forget(source.text))


def _opens_with_lost_words(title: Source, log: Sequence[Source], fallout: Fallout) -> bool:
    """A first title is a message's first words, however plain they are."""
    if title.kind != Source.Kind.TITLE or not (opening := title.text.rstrip("…")):
        return False

    def opens(text: str) -> bool:
        return " ".join(text[:2000].split()).startswith(opening)

    gone, cuts = fallout.sources, fallout.cuts
    return any(
        opens(each.text) and (each.id in gone or not opens(cuts[each.id].rest))
        for each in log[:-1]
        if each.id in gone or each.id in cuts
    )
