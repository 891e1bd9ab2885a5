"""When a claim holds, read by code from its words and the time of its message."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from memories.language.cues import is_change, is_one_off, is_standing
from memories.language.dates import Period, certain_periods, find_periods, is_planned, with_dates
from memories.language.statements import Claim

ONE_TASK_LASTS = timedelta(days=7)
_YEARLY = ("birth", "anniversary", "生日", "纪念日")


def dated(claim: Claim, *, only_certain: bool = False) -> Claim:
    said_at, sentence = claim.quote.message.said_at, claim.quote.sentence
    happens_once = (claim.category in ("event", "promise") or not claim.lasting) and not only_certain
    ahead = claim.category == "promise" or is_planned(claim.sentence, said_at)
    periods: list[Period] = []
    # A birthday comes round every year, and so is not the 5th of May that is nearest.
    if not any(word in claim.attribute.lower() for word in _YEARLY):
        for words in (claim.time_words, claim.sentence, claim.quote.text):
            if not periods and (happens_once or not is_standing(words)):
                periods = find_periods(words, said_at, ahead=ahead) if happens_once else certain_periods(words, said_at)
    if periods:
        claim = replace(claim, sentence=with_dates(claim.sentence, said_at, ahead=ahead, only_certain=not happens_once))
    if claim.category == "promise":
        return replace(claim, lasting=True, due=due_by(periods))
    if claim.category == "event":
        first, last = min((p.start for p in periods), default=None), max((p.end for p in periods), default=None)
        return replace(claim, lasting=True, holds_from=first, holds_until=last)
    if is_one_off(sentence if claim.by_rule else claim.quote.text) or not claim.lasting:
        ends = [period.end for period in find_periods(sentence, said_at, ahead=True) if period.end > said_at]
        return replace(
            claim, lasting=False, holds_from=said_at, holds_until=max(ends, default=said_at + ONE_TASK_LASTS)
        )
    return replace(claim, holds_from=periods[0].start if periods and is_change(claim.quote.text) else None)


def due_by(periods: Sequence[Period]) -> datetime | None:
    return periods[-1].end - timedelta(seconds=1) if periods else None
