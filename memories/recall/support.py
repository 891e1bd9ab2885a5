"""After the reply: does it state something that memory did not give?"""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta

from memories.language.dates import find_periods
from memories.language.names import names
from memories.language.numerals import to_number
from memories.language.phrases import ASKED, SAID
from memories.language.script import has_chinese
from memories.language.search_terms import terms, with_kinds
from memories.language.specifics import is_name, specifics, unsupported
from memories.recall.evidence import FRAMING, quoted
from memories.recall.inventions import Addition, additions
from memories.recall.values import Item, Recall

_OWNER = re.compile(r"\b(\w+)['’]s\b")
_CLOCK = re.compile(r"(?i)(?<![\d.:])(\d\d?)(?:[.:h](\d\d)|(?= ?[ap]m|点))|([一二两三四五六七八九十]{1,3})点")
_MINUTES = re.compile("点?(?:(半)|([二三四五]?十[一二三四五六七八九]?))")
_SCALED = re.compile(r"(?i)(?<![\d.])(\d{1,9}(?:\.\d{1,3})?) ?(k\b|万)")
_DATES_THE_TELLING = re.compile(
    r"(?i)\b(?:said|told|mentioned|noted|recorded|as of|today|tonight|tomorrow|now)\b"
    r"|说[过的]|提[到过]|告诉|记录|今[天晚]|明天|现在"
)
COUNTABLE = 12


def not_from_memory(reply: str, recall: Recall, conversation: Sequence[str]) -> bool:
    """Whether an answer to a personal question states what nothing bearing on it holds.

    `conversation` is the prompt's turns, with the evidence in them or without.
    """
    return recall.personal and any(each.is_invented for each in added_by(reply, recall, conversation))


def added_by(reply: str, recall: Recall, conversation: Sequence[str]) -> Iterator[Addition]:
    evidence = tuple(quoted(item) for item in recall.items)
    lines = [line for turn in conversation for line in turn.splitlines() if not line.endswith(evidence)]
    items = _bearing(recall) + _retold(reply, recall)
    told = "\n".join([*(FRAMING.sub("", line) for line in lines), *(f"{item.text}\n{item.note}" for item in items)])
    told += "".join(f" {item.speaker}" for item in recall.items) + _other_clocks(told) + _other_scales(told)
    days_named = "\n".join(day for item in items for day in _days_named(item))
    when_said = "\n".join([*lines, *(day for item in items for day in _when_said(item))])
    asked = ASKED.marks(recall.asked)
    # A reply may count the lines, unless there is one, with a number of its own.
    counts_lines = (
        asked["several"] and recall.verdict == "found" and (len(items) != 1 or not SAID.marks(items[0].text)["number"])
    )
    counts = " ".join(map(str, range(COUNTABLE))) * bool(counts_lines)

    def untold_in(claim: str) -> set[str]:
        known = f"{told} {counts}"
        # The 7th is no evidence of 7 anything else.
        if asked["when"] or SAID.marks(claim)["dated"] or "May" in claim:
            known += f"\n{days_named}"
            # The day of a line is when it was said, which is no evidence of when anything is to happen.
            if asked["past"] or _DATES_THE_TELLING.search(claim):
                known += f"\n{when_said}{_other_clocks(when_said)}"
        return {each for each in unsupported(claim, known) if not _is_spelt_out(each, known)}

    return additions(reply, " ".join([told, days_named, *evidence]), untold_in)


def _days_named(item: Item) -> Iterator[str]:
    """However a reply may write them."""
    for ahead in (False, True):
        for period in find_periods(f"{item.text} {item.note}", item.time, ahead=ahead):
            is_a_day = period.end - period.start <= timedelta(days=1)
            yield f"{period.start:%A %Y-%m-%d}" if is_a_day else str(period)


def _when_said(item: Item) -> set[str]:
    """The member's zone may put it on the day before or after."""
    return {f"{item.time + timedelta(hours=hours):%A %Y-%m-%d}" for hours in (-12, 0, 14)}


def _other_clocks(text: str) -> str:
    """Each time of day on the other clock, of 12 hours or of 24."""
    times = []
    for match in _CLOCK.finditer(text):
        hour = to_number(match[1] or match[3])
        past = _MINUTES.match(text, match.end())
        minutes = match[2] or (to_number(past[2] or "30") if past else "00")
        times += [f" {each}:{minutes} {each}" for each in (hour, (hour + 12) % 24)]
    return "".join(times)


def _other_scales(text: str) -> str:
    """4.5k is 4500, 一万二 is 1.2万, 7 is 7.0, and 78 may be a year."""
    whole = [int(each) for each in specifics(text) if each.isdecimal() and len(each) < 10]
    others = [f"{float(number) * (10_000 if unit == '万' else 1000):.0f}" for number, unit in _SCALED.findall(text)]
    others += [f"{each / 1000:g}k" for each in whole if each >= 1000]
    others += [f"{each / 10_000:g}" for each in whole if each >= 10_000 and has_chinese(text)]
    others += [f"{each}.0" for each in whole] + [f"19{each}" for each in whole if 50 <= each < 100]
    return "".join(f" {each}" for each in others)


def _is_spelt_out(specific: str, known: str) -> bool:
    """A reply writes "Road" for "rd", and "Avenue" for "ave", and 韩老师 for 老师姓韩."""
    if not specific.isascii():
        return len(specific) > 2 and f"姓{specific[0]}" in known and specific[1:] in known
    short = {word for word in re.findall("[a-z]{2,}", known.lower()) if word[0] == specific[0] and terms(word)}
    return is_name(specific) and any(
        (len(word) > 2 and (specific.startswith(word) or word == specific[:2] + specific[-1]))
        or (len(word) == 2 and word[1] in (specific[-1], specific[1]))
        for word in short
    )


def _retold(reply: str, recall: Recall) -> list[Item]:
    """A line whose own words the reply gives is being told, and not robbed of a value."""
    said = {term for term in terms(reply) if term.isalpha() and len(term) > 1} - set(terms(recall.asked))
    said -= set(terms(" ".join(names(reply))))
    return [item for item in recall.items if len(said.intersection(terms(item.text))) > 1]


def _bearing(recall: Recall) -> list[Item]:
    """Asked what was never told, a weak model borrows a name or number from a line about something else."""
    asked = set(terms(recall.asked))
    named = set(terms(" ".join([*names(recall.asked), *_OWNER.findall(recall.asked)])))
    held = [set(with_kinds(terms(f"{item.speaker} {item.note} {item.text}"))) for item in recall.items]
    if recall.verdict == "found":
        # Where the best line has the question's words, a line with neither those nor its names is about something else.
        if not (held and asked & held[0]) or ASKED.marks(recall.asked)["several"]:
            return list(recall.items)
        near = asked | set(terms(" ".join(names(recall.items[0].text))))
        return [item for item, words in zip(recall.items, held, strict=True) if near & words or item.kind == "fact"]
    about = [item for item, words in zip(recall.items, held, strict=True) if named <= words]
    # A name in the best line about them may lead to the answer: "Mei's teacher is Ms Roy", "Ms Roy charges 20".
    bridges = set(terms(" ".join(names(about[0].text)))) if about else set()
    return [
        item
        for item, words in zip(recall.items, held, strict=True)
        if (item is recall.items[0] or (asked | bridges) & words)
        and (named <= words or bridges & words)
        and (2 * len(asked & words) >= len(asked) or not recall.is_beside_the_point)
    ]
