"""The names, numbers and codes in a text: what a model gets wrong most harmfully, and code can check."""

import re
import unicodedata
from collections.abc import Iterator

from memories.language.dates.english import MONTHS, WEEKDAYS
from memories.language.names import names, only_joins
from memories.language.numerals import CHINESE_NUMBER, ENGLISH_NUMBER, to_number
from memories.language.script import HAN, has_chinese

_SHORT_FORMS = {name[:length]: name for name in MONTHS + WEEKDAYS for length in (3, 4, 5)} | {"weds": "wednesday"}
_LIST_MARKER = re.compile(r"^[ \t]*\d{1,2}(?:[.)] |、)", re.MULTILINE)
_ISO_DATE = re.compile(r"(?<![\d-])((?:19|20)\d\d)-(0[1-9]|1[0-2])(?:-([0-3]\d))?(?![\d-])T?")
_CHINESE_MONTH = re.compile(r"(?<![\d一二三四五六七八九十])(1[0-2]|0?[1-9]|十[一二]?|[一二三四五六七八九]) ?月")
_CHINESE_WEEKDAY = re.compile("(?:周|星期|礼拜)([一二三四五六日天])(?![次起直])")
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+", re.ASCII)
_TOKEN = re.compile(r"[a-z0-9]+(?:(?:[-_]|(?<=\d)[.:](?=\d))[a-z0-9]+)*")
_QUANTITY = re.compile(
    r"(\d+(?:[.:]\d+)?)-?(?:st|nd|rd|th|s|am|pm|h|hrs?|mins?|[kmc]?[gm]|ml|lbs?|[gmt]b|[a-z]{4,}|day)(?:-[a-z]+)*"
)
_ENGLISH_NUMBER = re.compile(rf"\b{ENGLISH_NUMBER}")
_CHINESE_NUMBER = re.compile(CHINESE_NUMBER)
# One numeral alone counts only before a measure: 三岁 is a number, and 十分 and 四处 are not.
_MEASURE = re.compile(
    "[岁号点楼层元块个只天年周次口位人片粒斤米本台辆间颗条张件瓶盒双套份杯袋包支根节针晚顿箱罐勺滴碗]"
    "|公[里斤]|毫[升克]|小时|分钟"
)
_PIECE = re.compile(rf"\d+|[^\W\d_{HAN}]+")
_LONGEST_CODE = 8


def specifics(text: str) -> set[str]:
    """Names in lower case, numbers as digits, codes without their dashes, months and weekdays in English."""
    text = _plain(text)
    found = {address.lower() for address in _ADDRESS.findall(text)}
    text = _ADDRESS.sub(" ", text)
    found.update(_numbers(text.lower()))
    # The letters of a code are not also a name.
    text = re.sub(_TOKEN.pattern, lambda m: "0" if re.search(r"\d", m[0]) else m[0], text, flags=re.IGNORECASE)
    return found | {_SHORT_FORMS.get(name, name) for name in (each.lower().removeprefix("叫") for each in names(text))}


def unsupported(claim: str, evidence: str) -> set[str]:
    """The claim's specifics that the evidence does not hold, in any of the ways they may be written."""
    wanted = specifics(claim)
    if not wanted:
        return wanted
    evidence = _plain(evidence).lower()
    pieces = _PIECE.findall(evidence)
    known = {*_numbers(evidence), *_ADDRESS.findall(evidence), *pieces, *map(_without_zero, pieces)}
    known.update([_SHORT_FORMS.get(piece, piece) for piece in pieces], [piece.removesuffix("s") for piece in pieces])
    # Half past four is typed 4.30 as often as 4:30.
    known.update([re.sub(r"^(\d\d?)([.:])(\d\d)$", _other_clock, number) for number in known])
    known.update(str(to_number(number)) for number in _CHINESE_NUMBER.findall(evidence))

    def is_there(item: str) -> bool:
        if has_chinese(item):
            return item in evidence or only_joins(item, evidence)
        return item.removesuffix("s") in known or _spells(pieces, item)

    return {item for item in wanted - known if not is_there(item)}


def is_name(specific: str) -> bool:
    return specific.isalpha() and specific not in MONTHS + WEEKDAYS


def _other_clock(time: re.Match[str]) -> str:
    return time[1] + {".": ":", ":": "."}[time[2]] + time[3]


def _plain(text: str) -> str:
    text = _LIST_MARKER.sub("- ", unicodedata.normalize("NFKC", text))
    return re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", text)


def _numbers(text: str) -> Iterator[str]:
    text = _ISO_DATE.sub(lambda m: f" {m[1]} {m[2]}月 {m[3] or ''} ", text)
    yield from (MONTHS[to_number(month) - 1] for month in _CHINESE_MONTH.findall(text))
    yield from (WEEKDAYS[min("一二三四五六日天".index(day), 6)] for day in _CHINESE_WEEKDAY.findall(text))
    text = _CHINESE_WEEKDAY.sub(" ", _CHINESE_MONTH.sub(" ", text))
    for token in _TOKEN.findall(text):
        if re.search(r"\d", token):
            number = (quantity[1] if (quantity := _QUANTITY.fullmatch(token)) else token).removesuffix(":00")
            yield _without_zero(re.sub("[-_]", "", number.removesuffix(".00")))
    yield from (str(to_number(word)) for word in _ENGLISH_NUMBER.findall(text) if word != "one")
    for number in _CHINESE_NUMBER.finditer(text):
        if number[0].strip("一") and (len(number[0]) > 1 or _MEASURE.match(text, number.end())):
            yield str(to_number(number[0]))


def _without_zero(number: str) -> str:
    """05 is 5 and 07:30 is 7:30, but 0471 is a code."""
    return re.sub(r"^0(?=\d(?:$|:))", "", number)


def _spells(pieces: list[str], code: str) -> bool:
    """Whether neighbouring pieces make up the code, as 555 0147 does 555-0147."""
    code = code.replace(":", "")
    for start, piece in enumerate(pieces):
        if code.startswith(piece) and any(
            "".join(pieces[start : start + count]) == code for count in range(2, _LONGEST_CODE + 1)
        ):
            return True
    return False
