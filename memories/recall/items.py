"""Fits lines into the budget, once each, and says whose words they are."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from uuid import UUID

from memories.index.chunking import clauses
from memories.language.blanks import collapsed
from memories.language.cues import is_request
from memories.language.phrases import may_ask
from memories.language.script import HAN, Span, is_chinese
from memories.language.search_terms import terms
from memories.language.specifics import specifics
from memories.language.words import content_words, is_small_talk, wording
from memories.models import Edge, Record, Source
from memories.recall.lines import Line, is_a_state
from memories.recall.notes import is_in_doubt, note_of, when_of
from memories.recall.values import Item

# A line's date, speaker and quotation marks, and the words that introduce the evidence.
LINE_TOKENS, HEADING_TOKENS = 22, 45
LEAST_EXCERPT, LONGEST = 12, 250
CHUNKS_A_MESSAGE, FEWEST_WORDS = 2, 2
# An episode retells much besides what was asked.
MOST_OF_AN_EPISODE = 50
ANOTHER_OCCASION = timedelta(minutes=5)
_GAPS = re.compile(r"…(?:[\s,.，。]{0,3}…)+")
_ONE_TOKEN = re.compile(rf"[{HAN}]|[^A-Za-z\s]")


def tokens(text: str) -> int:
    """An estimate that errs high, for recall must not wait for the chat model's tokenizer."""
    singles = len(_ONE_TOKEN.findall(text))
    return singles + math.ceil((len(text) - singles) / 4)


def items_of(lines: Sequence[Line], limit: int, budget: int, in_prompt: Collection[UUID] = ()) -> list[Item]:
    telling = [line for line in lines if line.record.source_id not in in_prompt and _says_more(line)]
    wanted = list(_once_each(telling))[:limit]
    items, room = [], budget - HEADING_TOKENS
    for place, line in enumerate(wanted):
        # The best lines may take more than an even share, as long as the rest keep something.
        share = max(room // (len(wanted) - place), room // 4 if place < 3 else 0, min(room, 80 if place < 2 else 60))
        note = note_of(line)
        allowance = share - LINE_TOKENS - tokens(note)
        if line.record.kind == Record.Kind.EPISODE and place:
            allowance = min(allowance, MOST_OF_AN_EPISODE)
        if allowance < min(LEAST_EXCERPT, tokens(line.record.text)):
            break
        items.append(_item(line, _excerpt(line, allowance), note))
        room -= LINE_TOKENS + tokens(items[-1].text + note)
    return _with_sources(items)


def further_items(lines: Sequence[Line], given: Sequence[Item], depth: int) -> list[Item]:
    """Those that come next, to make `depth` in all. A second stretch of one message waits for the other messages."""
    if depth <= len(given):
        return []
    taken = {each for item in given for each in (item.record_id, *item.also_shows)}
    sources = {source for item in given for source in item.source_ids}
    first, second = list[Line](), list[Line]()
    for line in _once_each(sorted(filter(_says_more, lines), key=lambda line: line.record.id not in taken)):
        if line.record.id not in taken:
            is_again = line.record.kind == Record.Kind.UTTERANCE and line.record.source_id in sources
            (second if is_again else first).append(line)
            sources.add(line.record.source_id or line.record.id)
    rest = [*first, *second][: depth - len(given)]
    return _with_sources([replace(_item(each, _excerpt(each, LONGEST), note_of(each)), shown=False) for each in rest])


def without_scraps(lines: Iterable[Line], asked: Collection[str]) -> Iterator[Line]:
    """Once its facts are cut from a message, what is left may only be a request, or a few words that joined them."""

    def tells(piece: str) -> bool:
        is_scrap = len(content_words(piece)) < FEWEST_WORDS or may_ask(piece) or is_request(piece)
        return not is_scrap or bool(specifics(piece)) or any(len(term) > 1 and term in asked for term in terms(piece))

    for line in lines:
        is_spent = line.outdated and not any(tells(piece.strip(" ,.，。")) for piece in _left_of(line).split("…"))
        yield replace(line, shown=False) if is_spent else line


def _says_more(line: Line) -> bool:
    """Than its outdated values, or than "Noted."."""
    if line.record.role == Source.Role.ASSISTANT and is_small_talk(line.record.text):
        return False
    return not (line.outdated and is_small_talk(_left_of(line)))


def _left_of(line: Line) -> str:
    """The most of its words that can be shown."""
    return line.words_in(*(line.focus if line.focus_only and line.focus else (0, len(line.record.text))))


def _once_each(lines: Sequence[Line]) -> Iterator[Line]:
    seen: set[object] = set()
    chunks: Counter[UUID | None] = Counter()
    times: dict[tuple[str, str], list[datetime]] = defaultdict(list)
    for line in lines:
        record, fact = line.record, line.fact
        # A message that says no more than its fact is shown as the fact.
        is_quoted = fact is not None and fact.status != Record.Status.EXPIRED and fact.text.rstrip(".。") in record.text
        is_its_own = fact is not None and (is_a_state(fact) or fact.said_at == record.said_at)
        if fact and is_quoted and is_its_own and len(fact.text) > 0.6 * len(record.text):
            line, record = Line(fact, is_earlier=line.is_earlier, link=line.link), fact
        words = (_speaker(record), wording(record.text))
        marks = {record.id, *([fact.id] if fact and is_quoted and is_its_own else [])}
        if marks & seen:
            continue
        is_repeated = any(
            is_a_state(fact or record) or abs(record.said_at - time) < ANOTHER_OCCASION for time in times[words]
        )
        times[words].append(record.said_at)
        chunks[record.source_id] += 1
        is_within = record.kind != Record.Kind.UTTERANCE or chunks[record.source_id] <= CHUNKS_A_MESSAGE
        if is_within and not is_repeated:
            seen |= marks
            yield line


def _excerpt(line: Line, allowance: int) -> Span:
    """The matching clause, and as many of those around it as fit."""
    text = line.record.text
    if tokens(text) <= allowance and not line.focus_only:
        return 0, len(text)
    spans = clauses(text)
    start, end = line.focus or spans[0]
    while tokens(text[start:end]) > allowance:
        end = start + (end - start) * 9 // 10
    for first, last in [] if line.focus_only else sorted(spans, key=lambda span: abs(span[0] - start - 1)):
        if tokens(text[min(start, first) : max(end, last)]) <= allowance:
            start, end = min(start, first), max(end, last)
    return start, end


def _item(line: Line, span: Span, note: str) -> Item:
    record, (start, end) = line.record, span
    is_whole = span == (0, len(record.text))
    text = "…" * (start > 0) + line.words_in(start, end)
    text = text.rstrip(".,。，") + "…" if end < len(record.text) else text
    text = _GAPS.sub("…", collapsed(text))
    if line.is_earlier:
        text = f"（以前的情况，现已改变）{text}" if is_chinese(text) else f"(earlier, no longer current) {text}"
    sources, behind = [record.source_id] if record.source_id else [], [line.fact.id] if line.fact else []
    return Item(
        record.id,
        record.kind,
        text,
        record.said_at,
        _speaker(record),
        sources,
        None if is_whole else span,
        behind,
        note,
        when=when_of(line).removeprefix("on "),
        is_in_doubt=is_in_doubt(line),
        offset=offset if (offset := record.text.find(text.strip("…"))) >= 0 else None,
    )


def _speaker(record: Record) -> str:
    if record.role == Source.Role.ASSISTANT:
        return "the assistant"
    return record.speaker or (record.author.name if record.author else "a former member")


def _with_sources(items: Sequence[Item]) -> list[Item]:
    """The messages behind each fact and episode."""
    derived = [item.record_id for item in items if not item.source_ids]
    if not derived:
        return list(items)
    edges = Edge.objects.filter(kind=Edge.Kind.MADE_FROM, child_id__in=derived)
    pairs = list(edges.order_by("id").values_list("child_id", "parent_id"))
    live = set(
        Source.objects.filter(id__in=[parent for _, parent in pairs], state=Source.State.LIVE).values_list(
            "id", flat=True
        )
    )
    sources = defaultdict(list)
    for child, parent in pairs:
        if parent in live:
            sources[child].append(parent)
    return [replace(item, source_ids=item.source_ids or sources[item.record_id]) for item in items]
