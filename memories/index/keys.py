"""Postings also say who spoke and when, so that one lookup serves keywords, speakers and dates."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta

from memories.language.script import HAN
from memories.language.search_terms import LONGEST_TERM

LONGEST_IN_DAYS = 16
MOST_MONTHS = 12
_NAME_PART = re.compile(rf"[{HAN}]+|[^\W_{HAN}]+")
_NOT_A_NAME = re.compile(r"\b(?:will|may|mark|bill|an|so|do|he|can)\b|^(?:Will|May|Do|Can) (?=I\b|we|you|my|the|it)")


def speaker_key(name: str) -> str:
    """A speaker is known by their first name, or by the whole of a Chinese one."""
    part = _NAME_PART.search(name.casefold())
    return f"@{part[0][:LONGEST_TERM]}" if part else ""


def possible_speaker_keys(text: str) -> set[str]:
    """No segmenter knows every Chinese name, so each short run of characters is tried."""
    keys: set[str] = set()
    for part in _NAME_PART.findall(_NOT_A_NAME.sub(" ", text).casefold()):
        if re.match(f"[{HAN}]", part):
            keys.update(part[start : start + size] for size in (2, 3, 4) for start in range(len(part) - size + 1))
        else:
            keys.add(part[:LONGEST_TERM])
    return {f"@{key}" for key in keys}


def day_keys(start: datetime, end: datetime) -> set[str]:
    """None for a long period."""
    return {f"~{day:%Y-%m-%d}" for day in _days(start, end)} if (end - start).days <= LONGEST_IN_DAYS else set()


def month_keys(start: datetime, end: datetime) -> set[str]:
    return {f"~{day:%Y-%m}" for day in _days(start, end)}


def _days(start: datetime, end: datetime) -> Iterable[datetime]:
    return (start + timedelta(days=day) for day in range(max(1, min((end - start).days, 31 * MOST_MONTHS))))
