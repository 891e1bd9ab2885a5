"""Times of day. The text's dates have been blanked, so that "7 jan" is no hour."""

import re
from datetime import time, timedelta

from memories.language.numerals import ENGLISH_NUMBER, to_number
from memories.language.schedules.schedule import Clock
from memories.language.script import Span

# Stands for each character of a date.
BLANK = "\x00"

_MORNING = re.compile(r"(?i)\b(?:mornings?|breakfast|wake|flight|alarm)\b|早|上午|凌晨|起床")
_EVENING = re.compile(
    r"(?i)\b(?:afternoons?|evenings?|(?:to|2)?ni(?:ght|te)s?|dinner|supper|drinks|table|pub|concert|gig|bed)\b"
    r"|晚|夜|下午"
)

_HOUR_WORD = "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
_ONE = (
    r"(?:(?P<part_N>half(?: past)?|(?:a )?quarter (?:past|to)) )?"
    rf"(?P<hour_N>[012]?\d|(?:{_HOUR_WORD}|noon|midday|midnight)\b)(?:(?P<mark_N>[:.])(?P<minute_N>[0-5]\d))?"
    r"(?: ?(?P<half_N>[ap])\.?m\b|(?P<sharp_N> ?o['’]?clock|ish\b))?"
)
_ENGLISH = re.compile(
    r"(?P<lead>(?:\b(?:at|by|from|between|around|about|for|to)|@) ?)?(?<![\d$£€¥#/:.,-])(?:(?<=at)|(?<![a-z]))"
    + _ONE.replace("_N", "1")
    + r"(?:(?: ?[-–] ?| (?P<link>to|till?|until|and) )"
    + _ONE.replace("_N", "2")
    + r")?(?![\w%/]|[.,:]\d)",
    re.IGNORECASE | re.ASCII,
)
# After a bare number, anything else makes it a count or an address: "at 8 Larch Close".
_AFTER_AN_HOUR = re.compile(
    rf"\s*(?:$|[^\w\s]|{BLANK}|(?:on|in|at|to|for|with|from|and|so|but|or|every|each|this|next|instead|now|sharp|not"
    r"|about|that|please|pls|then|because|i|we|starting|until)\b)",
    re.IGNORECASE,
)

_NUMBER = r"(?:\d\d?|[零一二两三四五六七八九十]{1,3})"
_YI = (
    r"(?P<half_N>凌晨|清晨|早[上晨]?|上午|中午|下午|傍晚|晚上?|夜[里间])? ?"
    rf"(?P<hour_N>{_NUMBER}) ?(?:[点點]钟?|[:：](?=\d\d))(?:(?P<part_N>半|[一三]刻)|(?P<minute_N>{_NUMBER})分?)?"
)
_CHINESE = re.compile(rf"(?<![\d.第]){_YI.replace('_N', '1')}(?: ?[到至~～—–-] ?{_YI.replace('_N', '2')})?")

_IN = re.compile(
    rf"(?i)\bin (?:(?P<half>half an)|an?|(?P<count>\d{{1,4}}(?:\.\d)?|{ENGLISH_NUMBER})) ?"
    r"(?P<unit>sec(?:ond)?|min(?:ute)?|h(?:ou)?r|h)s?\b(?P<more> and a half)?"
)
_HOU = re.compile(
    rf"(?P<after>过)?(?:(?P<half>半)|(?P<count>\d{{1,4}}|{_NUMBER})) ?个?(?P<more>半)?(?P<unit>秒钟?|分钟|小时|钟头)"
    r"(?(after)|[以之]?后)"
)
_SECONDS = {"s": 1, "秒": 1, "m": 60, "分": 60, "h": 3600, "小": 3600, "钟": 3600}


def find_clocks(text: str, context: str, earliest: int) -> list[tuple[Clock, Span]]:
    """Where the context says neither morning nor evening, an hour before `earliest` is after noon."""
    if bool(_MORNING.search(context)) != bool(_EVENING.search(context)):
        earliest = 1 if _MORNING.search(context) else 12
    chinese = [match for match in _CHINESE.finditer(text) if _is_chinese_time(match)]
    english = [match for match in _ENGLISH.finditer(text) if _is_english_time(match)]
    found: list[tuple[Clock, Span]] = []
    for match in sorted(chinese + english, key=lambda match: match.start()):
        if not (found and match.start() < found[-1][1][1]) and (clock := _clock(match, earliest)):
            found.append((clock, match.span()))
    return found


def find_wait(text: str) -> tuple[timedelta, Span] | None:
    """As in "in 20 minutes"."""
    if not (match := _IN.search(text) or _HOU.search(text)):
        return None
    written = match["count"] or "1"
    count = 0.5 if match["half"] else float(written) if "." in written else to_number(written)
    return timedelta(seconds=(count + 0.5 * bool(match["more"])) * _SECONDS[match["unit"][0].lower()]), match.span()


def _is_chinese_time(match: re.Match[str]) -> bool:
    # 一点 is also "a little".
    return match[0].strip() not in ("一点", "早一点", "晚一点")


def _is_english_time(match: re.Match[str]) -> bool:
    lead, text = (match["lead"] or "").strip().lower(), match.string
    if text[: match.start()].lower().endswith(" in ") and not match["half1"]:
        return False
    if any(match[name] for name in ("half1", "half2", "sharp1", "sharp2")) or ":" in (match["mark1"], match["mark2"]):
        return True
    if match["hour1"].lower() in ("noon", "midday", "midnight"):
        return True
    if not _AFTER_AN_HOUR.match(text, match.end()):
        return False
    follows_a_day = text[: match.start()].rstrip(" ,").endswith(BLANK)
    is_round = match["minute1"] and int(match["minute1"]) % 5 == 0
    return bool(
        match["part1"]
        or lead in ("at", "@")
        or (match["hour2"] and (lead == "between" or follows_a_day))
        or (is_round and (follows_a_day or lead in ("by", "to", "from", "around")))
        or (follows_a_day and lead in ("", "around") and match["hour1"].isdigit() and not match["minute1"])
    )


def _clock(match: re.Match[str], earliest: int) -> Clock | None:
    parts = match.groupdict()
    starts, ends = _readings(parts, "1"), _readings(parts, "2") if parts["hour2"] else []
    if parts.get("link") == "and" and "between" not in (parts["lead"] or "").lower():
        ends = []
    if not starts:
        return None
    start = next((each for each in starts if each.hour >= earliest), starts[-1])
    if len(ends) == 1 and parts["half2"]:
        # "9-11pm" and "11-1pm".
        start = max((each for each in starts if each < ends[0]), default=start)
    return start, min((each for each in ends if each > start), default=ends[0]) if ends else None


def _readings(parts: dict[str, str], n: str) -> list[time]:
    """One, or the morning's and the evening's."""
    written, part, half = (parts[name + n] or "" for name in ("hour", "part", "half"))
    named = {"noon": 12, "midday": 12, "midnight": 24}.get(written.lower())
    hour, minute = named or to_number(written), to_number(parts["minute" + n] or "0")
    if hour > 24 or minute > 59:
        return []
    if part:
        minute = 30 if part[0] in "hH半" else 45 if part == "三刻" else -15 if part.lower().endswith("to") else 15
    if named or hour > 12 or (written.startswith("0") and not half):
        hours = [hour]
    elif half:
        is_night = half[0] in "晚夜" and (hour == 12 or hour < 4)
        is_late = half.lower() == "p" or half[0] in "下傍晚夜" or (half == "中午" and hour != 11)
        hours = [hour % 12 + 12 * (is_late and not is_night)]
    else:
        hours = [12] if hour == 12 else [hour, hour + 12]
    return [time(*divmod((each * 60 + minute) % 1440, 60)) for each in hours]
