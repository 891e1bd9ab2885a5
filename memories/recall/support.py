"""After the reply: does it state something that memory did not give?"""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta

from memories.language.cues import is_question
from memories.language.dates import find_periods
from memories.language.names import names
from memories.language.numerals import to_number
from memories.language.phrases import ASKED, REPLIED
from memories.language.script import is_chinese, sentences
from memories.language.search_terms import terms, with_kinds
from memories.language.specifics import is_name, specifics, unsupported
from memories.recall.evidence import FRAMING, quoted
from memories.recall.values import Item, Recall

_OWNER = re.compile(r"(\w+)['’]s\b")
_CLOCK = re.compile(r"(?i)(?<![\d.:])(\d\d?)(?:[.:](\d\d)|(?= ?[ap]m|点))|([一二两三四五六七八九十]{1,3})点")
_BECAUSE = re.compile(r"\b(?:because|since|due to)\b|因为|由于")
_TURNS = re.compile(r"(?i),? but |，(?:但|不过)")
# Words that dress an answer, and are no part of it.
_DRESSING = frozenset(
    terms(
        "yes no according based record records memory mentioned told said noted currently now called named set sure"
        " scheduled located kept looks like seems still actually right correct use take get go need want"
        " 根据 记录 记忆 提到 说过 目前 现在 叫 名字 是的 对 之前 应该"
    )
)
COUNTABLE = 12


def not_from_memory(reply: str, recall: Recall, conversation: Sequence[str]) -> bool:
    """Whether an answer to a personal question states what nothing bearing on it holds.

    `conversation` is the prompt's turns, with the evidence in them or without.
    """
    if not recall.personal:
        return False
    evidence = tuple(quoted(item) for item in recall.items)
    lines = [line for turn in conversation for line in turn.splitlines() if not line.endswith(evidence)]
    items = _bearing(recall)
    told = "\n".join([*(FRAMING.sub("", line) for line in lines), *(each for item in items for each in _told(item))])
    told += "".join(f" {item.speaker}" for item in recall.items) + _other_clocks(told)
    when_said = "\n".join([*lines, *(day for item in items for day in _when_said(item))])
    asked = ASKED.marks(recall.asked)
    counts = " ".join(map(str, range(COUNTABLE))) * bool(asked["several"] and recall.verdict == "found")
    claims = [part for span in sentences(reply) for part in _TURNS.split(reply[slice(*span)])]
    admits = [each for each in claims if REPLIED.marks(each)["claims_nothing"]]
    claims = [each for each in claims if not is_question(each) and each not in admits]
    # Advice that follows an answer may name what it likes.
    claims[1:] = [each for each in claims[1:] if not REPLIED.marks(each)["advises"]]
    for claim in claims:
        # The day of a line is when it was said, which is no evidence of when anything is to happen.
        is_of_saying = asked["past"] or REPLIED.marks(claim)["dates_the_telling"]
        known = f"{told} {counts}\n{when_said + _other_clocks(when_said) if is_of_saying else ''}"
        if any(not _is_spelt_out(each, known) for each in unsupported(claim, known)):
            return True
    if admits or not claims:
        return False
    # Asked why, the answer is the reason, however much around it is true.
    answer = _BECAUSE.split(claims[0], maxsplit=1)[-1] if asked["why"] else claims[0]
    return _answers_in_strange_words(answer, recall, items, told)


def _answers_in_strange_words(claim: str, recall: Recall, items: Sequence[Item], told: str) -> bool:
    """ "It is blue" has no name or number. It is made up if what it adds to the question is all new."""
    has_number = not all(map(str.isalpha, specifics(claim)))
    if has_number or any(is_chinese(item.text) != is_chinese(claim) for item in items[:1]):
        return False
    added = {term for term in terms(claim) if len(term) > 1} - _DRESSING
    # A name that the evidence gives may be the whole answer, but only to a question that asks for one.
    added -= set(terms(" ".join([recall.asked, *(() if ASKED.marks(recall.asked)["name"] else names(claim))])))
    return bool(added) and not added & set(with_kinds(terms(" ".join(item.text for item in items) or told)))


def _told(item: Item) -> Iterator[str]:
    """Its words, and the days that they name, however a reply may write those."""
    yield from (item.text, item.note)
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
        minutes = match[2] or ("30" if text.startswith(("半", "点半"), match.end()) else "00")
        times += [f" {each}:{minutes} {each}" for each in (hour, (hour + 12) % 24)]
    return "".join(times)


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


def _bearing(recall: Recall) -> Sequence[Item]:
    """Asked what was never told, a weak model borrows a name or number from a line about something else."""
    asked = set(terms(recall.asked))
    named = set(terms(" ".join([*names(recall.asked), *_OWNER.findall(recall.asked)])))
    held = [set(with_kinds(terms(f"{item.speaker} {item.note} {item.text}"))) for item in recall.items]
    if recall.verdict == "found":
        # Where the best line has the question's words, a line with neither those nor its names is about something else.
        if not (held and asked & held[0]) or ASKED.marks(recall.asked)["several"]:
            return recall.items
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
