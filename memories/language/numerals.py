"""Numbers written as words."""

import re

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve "
    "thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ENGLISH = {word: n for n, word in enumerate(_SMALL.split())} | {
    word: 20 + 10 * n for n, word in enumerate(_TENS.split())
}
_DIGITS = dict(zip("零〇一二两三四五六七八九", (0, 0, 1, 2, 2, 3, 4, 5, 6, 7, 8, 9), strict=True))
_UNITS = {"十": 10, "百": 100, "千": 1000, "万": 10_000}

ENGLISH_NUMBER = (
    rf"(?:(?:{_TENS.replace(' ', '|')})(?:[- ](?:{'|'.join(_SMALL.split()[1:10])}))?|{_SMALL.replace(' ', '|')})\b"
)
CHINESE_NUMBER = "[零〇一二两三四五六七八九十][零〇一二两三四五六七八九十百千万]{0,19}"


def to_number(written: str) -> int:
    """The value of digits, or of a match of ENGLISH_NUMBER or CHINESE_NUMBER."""
    if written.isdecimal():
        return int(written)
    if written.isascii():
        return sum(_ENGLISH[word] for word in re.split("[- ]", written.lower()))
    if not _UNITS.keys() & set(written):
        return int("".join(str(_DIGITS[character]) for character in written))
    total = digit = 0
    unit = 10
    for character in written:
        if character == "万":
            total, digit, unit = (total + digit) * 10_000, 0, 10_000
        elif character in _UNITS:
            unit = _UNITS[character]
            total, digit = total + (digit or 1) * unit, 0
        elif not (digit := _DIGITS[character]):
            unit = 10
    # A last digit stands one place below the unit before it: 两千五 is 2500, and 两千零五 is 2005.
    return total + digit * unit // 10
