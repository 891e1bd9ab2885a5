"""Questions about what is on: "What's on next week?", "anything on thursday?", 下周有什么安排."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from datetime import datetime, time, timedelta

from memories.language.cues import is_first_person
from memories.language.phrases import may_ask
from memories.language.schedules import is_called_off
from memories.language.schedules.mentions import mention_in
from memories.language.schedules.questions import Asked, asked_days
from memories.ledger import agenda
from memories.models import Record
from memories.recall.items import LINE_TOKENS, items_of, tokens
from memories.recall.lines import SAID_EARLIER, Line
from memories.recall.lookups import unread
from memories.recall.values import Question, Recall

DAYS_NAMED = 4
MOST_BESIDE = 6
LONGEST_STRETCH = timedelta(days=366)


def listed(question: Question) -> list[Line] | None:
    now = question.time.astimezone(question.member.zone)
    asked = asked_days(question.text, now)
    if not asked or len(asked.rest) > 2 or asked.last - asked.first > LONGEST_STRETCH:
        return None
    before = (asked_days(turn, now) for turn in question.earlier_turns[-4::2])
    if not (asked.says_so or any(each and each.says_so and not each.rest for each in before)):
        return None
    with question.reach.scope():
        # "What has Mia got on?" gets the whole agenda, since "the kids' dentist" is hers too.
        if not all(Record.current_facts().filter(subject__iexact=word).exists() for word in asked.rest):
            return None
        entries = agenda.between(question.member, asked.first, asked.last)
        said = unread.latest(question)
        lines = [*_lines(entries), *_vague(asked, now), *unread.of_days(said, asked, question)]
    return unread.with_later_changes(lines, said, question)


def with_days_named(question: Question, found: Recall) -> Recall:
    """For a reply to any other message about coming days, which may clash with what is on."""
    now = question.time.astimezone(question.member.zone)
    asked = asked_days(question.text, now) if question.room else None
    if not (question.room and asked and asked.last - asked.first <= timedelta(days=7)):
        return found
    asks_of_own_day = may_ask(question.text) and is_first_person(question.text)
    if not (found.personal or asks_of_own_day or mention_in(question.text, now).clock):
        return found
    shown = {each for item in found.items for each in (item.record_id, *item.also_shows)}
    room = question.room - sum(LINE_TOKENS + tokens(item.text + item.note) for item in found.items)
    with question.reach.scope():
        entries = agenda.between(question.member, asked.first, asked.last)
        more = items_of([line for line in _lines(entries) if line.record.id not in shown], MOST_BESIDE, room)
    verdict = "unsure" if more and found.personal and found.verdict == "none" else found.verdict
    leading = [*found.leading, *more] if found.leading or verdict != found.verdict else []
    is_idle = found.is_beside_the_point and not more
    return replace(found, verdict=verdict, items=[*found.items, *more], leading=leading, is_beside_the_point=is_idle)


def _lines(entries: Sequence[agenda.Entry]) -> Iterator[Line]:
    """One for each fact, however often it recurs."""
    by_fact = defaultdict(list)
    for entry in entries:
        by_fact[entry.fact].append(entry)
    for fact, (entry, *others) in by_fact.items():
        days = [str(each.when) for each in (entry, *others)]
        days = days if len(days) <= DAYS_NAMED else [days[0], f"and {len(others)} more times until {days[-1]}"]
        dispute = SAID_EARLIER * (entry.is_unsure and not fact.review)
        # The note has the date, so the words need not spell it out again.
        shown = copy(fact)
        shown.text = entry.title
        yield Line(shown, when=f"on {', '.join(days)}", dispute=dispute)


def _vague(asked: Asked, now: datetime) -> list[Line]:
    """An event "in June" has no day on the agenda, and still answers "What's on in June?"."""
    if asked.last - asked.first < timedelta(days=7):
        return []
    start, end = (datetime.combine(day, time(), now.tzinfo) for day in (asked.first, asked.last))
    events = Record.current_facts().filter(category=Record.Category.EVENT, starts_at=None).select_related("author")
    events = events.filter(holds_from__lte=end, holds_until__gt=start).order_by("holds_from")
    return [Line(event) for event in events if not is_called_off(event.text, event.value)]
