"""The coming dates in a letter, a notice or a timetable."""

import re
from collections.abc import Iterator
from datetime import datetime

from memories.language.schedules.mentions import mention_in
from memories.language.schedules.placing import Told, is_called_off, scheduled
from memories.language.schedules.schedule import Schedule
from memories.language.script import Span, sentences
from memories.language.words import content_words

MOST_CHARACTERS = 30_000
LONGEST_SENTENCE = 300
_LABELS = content_words("date when time day on from until 日期 时间")


def dates_in(text: str, now: datetime) -> Iterator[tuple[str, Span, Schedule]]:
    """Each with its words. "Tomorrow" and a bare "Friday" are left out, since the text may be old."""
    heading = ""
    for start, end in sentences(text[:MOST_CHARACTERS]):
        words = " ".join(text[start:end].strip("-*•#| \n").split())
        said = mention_in(words[:LONGEST_SENTENCE], now)
        rest = "".join(c for at, c in enumerate(words) if not any(first <= at < last for first, last in said.spans))
        if not said.spans and len(words) <= 80:
            heading = words.rstrip(":：.。")
        is_fixed = said.rule or (re.search(r"\d|[号日]$", said.named) and not said.is_vague)
        if not is_fixed or len(words) > LONGEST_SENTENCE or is_called_off(words):
            continue
        if not content_words(rest) - _LABELS:
            # A line that holds only a date belongs to the one above it, or else dates the letter.
            if not heading:
                continue
            words = f"{heading}: {words}"
        schedule = scheduled(Told(words, now, "event"))
        if schedule and next(schedule.onwards(now), None):
            yield words, (start, end), schedule
