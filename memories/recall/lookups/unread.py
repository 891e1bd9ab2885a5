"""What messages say of coming days, where no model has read them for facts. Nothing has applied their changes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import groupby
from uuid import UUID
from zoneinfo import ZoneInfo

from django.db.models import Q

from inference.engines import ModelError, Reranker
from memories.index import vectors
from memories.index.chunking import size, stretches
from memories.language.cues import is_question
from memories.language.dates import is_planned
from memories.language.schedules import Told, scheduled
from memories.language.schedules.mentions import mention_in, periods_in
from memories.language.schedules.questions import Asked
from memories.language.script import Span, sentences
from memories.language.voice import is_borrowed
from memories.language.words import content_words
from memories.models import Record, Source
from memories.recall import changes
from memories.recall.embedding import current_embedding, current_reranker
from memories.recall.follow_ups import THEN
from memories.recall.lines import SAID_EARLIER, Line, with_facts
from memories.recall.values import Question

MESSAGES_READ, LONGEST_SENTENCE = 200, 160
# For the whole list, and the logit from which a change is likely.
SECONDS, LIKELY = 1.0, 2.0


def latest(question: Question) -> list[Record]:
    said = Record.objects.filter(kind=Record.Kind.UTTERANCE, status=Record.Status.ACTIVE, role=Source.Role.USER)
    ids = said.order_by("-said_at").values("id")[:MESSAGES_READ]
    unread = Record.objects.filter(~Q(source__read_by=Source.Reader.MODEL), id__in=ids).select_related("author")
    return list(unread.exclude(source__in=question.in_prompt).order_by("-said_at"))


def of_days(unread: Sequence[Record], asked: Asked, question: Question) -> list[Line]:
    """A request for help often gives a date in passing, and may tell private things besides."""
    lines, zone = list[Line](), question.member.zone
    for record in unread:
        text, said_at = record.text, record.said_at.astimezone((record.author or question.member).zone)
        dated = [span for span in stretches(text) if _falls_on(text[slice(*span)], said_at, asked, zone)]
        lines += [Line(record, own) for span in dated for own in _that_say_when(text, span, said_at)]
    lines = [line for line in with_facts(lines) if line.record.source_id and not (line.fact and line.fact.starts_at)]
    return _joined(map(_to_the_point, lines))


def with_later_changes(lines: Sequence[Line], unread: Sequence[Record], question: Question) -> list[Line]:
    """An event that was probably moved or called off is marked, and followed by the words that did so."""
    if not (lines and unread and (reranker := current_reranker()) and reranker.of_changes):
        return list(lines)
    if not (most := int(min(changes.MOST, SECONDS * reranker.tokens_a_second / changes.TOKENS / len(lines)))):
        return list(lines)
    try:
        embedder = current_embedding().embedder
        told = [line.words_in(*line.focus or (0, len(line.record.text))) for line in lines]
        events, table = embedder.embed(told, queries=True), vectors.table_of(embedder)
        with question.reach.scope():
            embedded = vectors.load(table, [record.id for record in unread])
        found = []
        for line, words, event in zip(lines, told, events, strict=True):
            later = [each for each in unread if each.id in embedded and each.said_at > line.record.said_at]
            later.sort(key=lambda each: -(embedded[each.id] @ event).max())
            found.append(_change_to(words, later[:most], reranker.of_changes))
    except ModelError:
        return list(lines)
    with question.reach.scope():
        return _joined(_marked(lines, found))


def _change_to(event: str, later: Sequence[Record], reranker: Reranker) -> Line | None:
    asked = event + THEN + changes.STILL_ON
    if not later or (logits := reranker.score(asked, [each.text for each in later])).max() < LIKELY:
        return None
    record = later[int(logits.argmax())]
    text = record.text
    spans = [span for span in stretches(text) if not (is_question(text[slice(*span)]) or is_borrowed(text, span))]
    if not spans or (logits := reranker.score(asked, [text[slice(*span)] for span in spans])).max() < 0:
        return None
    return _to_the_point(Line(record, spans[int(logits.argmax())], link="what may have changed an event here"))


def _marked(lines: Sequence[Line], found: Sequence[Line | None]) -> Iterator[Line]:
    listed = {line.record.id for line in lines}
    for line, change in zip(lines, found, strict=True):
        # Its words may have been retracted since, or be listed as a fact.
        if change and (standing := [each for each in with_facts([change]) if each.record == change.record]):
            yield replace(line, dispute=SAID_EARLIER)
            yield from (each for each in standing if not (each.fact and each.fact.id in listed))
        else:
            yield line


def _falls_on(words: str, said_at: datetime, asked: Asked, zone: ZoneInfo) -> bool:
    """They may name two days, or one in passing in a question. A daily habit is no event."""
    parts = [part for part in re.split("[,，]", words) if not is_question(part)] if is_question(words) else [words]
    planned = [part for part in parts if is_planned(part, said_at)]
    named = [part[slice(*period.span)] for part in planned for period in periods_in(part, said_at)[1:]]
    schedules = (scheduled(Told(each, said_at, "event")) for each in [*parts, *named])
    return any(
        when and ("DAILY" not in when.rule or when.until) and any(when.between(asked.first, asked.last, zone))
        for when in schedules
    )


def _that_say_when(text: str, stretch: Span, said_at: datetime) -> list[Span]:
    """A short sentence shares its stretch with the next. It needs that only if it is a bare date: "Friday at 3."."""
    words, timed, says_what = text[slice(*stretch)], list[Span](), False
    for start, end in sentences(words):
        if when := mention_in(sentence := words[start:end], said_at).spans:
            timed.append((stretch[0] + start, stretch[0] + end))
            says_what = says_what or bool(content_words(f"{sentence[: when[0][0]]} {sentence[when[-1][1] :]}"))
    return timed if says_what else [stretch]


def _to_the_point(line: Line) -> Line:
    """A clause may not say what it is about. Only a long sentence is likely to tell of something else."""
    text, (start, end) = line.record.text, line.focus or (0, 0)
    short = [span for span in sentences(text) if size(text[slice(*span)]) <= LONGEST_SENTENCE]
    span = _around([(start, end), *((first, last) for first, last in short if first < end and start < last)])
    # Pasted words are shown with those that say whose they are.
    return replace(line, focus=span, focus_only=line.focus_only or not is_borrowed(text, span))


def _joined(lines: Iterable[Line]) -> list[Line]:
    """One for each record, where its first was."""
    joined: dict[UUID, Line] = {}
    for line in lines:
        if (first := joined.setdefault(line.record.id, line)).focus and line.focus:
            span, dispute = _around([first.focus, line.focus]), first.dispute or line.dispute
            joined[line.record.id] = replace(first, focus=span, outdated=_gaps(first, line), dispute=dispute)
    return list(joined.values())


def _gaps(one: Line, other: Line) -> list[Span]:
    """What neither shows of their message, such as something private between two events."""
    text, spans = one.record.text, [line.focus for line in (one, other) if line.focus]
    within, shown = range(*_around(spans)), set[int]()
    for line, span in zip((one, other), spans, strict=True):
        shown |= set(range(*span)).difference(*(range(*each) for each in line.outdated))
    hidden = [list(places) for is_shown, places in groupby(within, shown.__contains__) if not is_shown]
    between = [(places[0], places[-1] + 1) for places in hidden if text[places[0] : places[-1] + 1].strip()]
    return [*between, *(span for span in one.outdated if span[0] < within.start or span[1] > within.stop)]


def _around(spans: Sequence[Span]) -> Span:
    return min(start for start, _ in spans), max(end for _, end in spans)
