"""Requests that code answers, with no model: "Remember that ..." and "Forget my ..."."""

import re

_PLEASE = r"(?:(?:ok(?:ay)?|oh|and|also|hey|btw|please|pls)[,!\s]+)*(?:(?:can|could|will) you (?:please )?)?"
_QING = r"(?:对了[，,]|另外[，,]|还有[，,])?(?:请你?|麻烦你?|你要?)?(?:帮我|给我)?"
_ASKS = r"(?!(?:when|how|what|who|where|why|if|whether|me|the time)\b)"

_REMEMBER = [
    re.compile(rf"(?is)\s*{_PLEASE}(?:remember|don[’']?t forget|keep in mind)(?: that\s+|(?: this)?\s*[:,]\s*)(.+)"),
    re.compile(rf"(?is)\s*{_PLEASE}remember {_ASKS}((?:i|my|we|our|to)\b.+)"),
    re.compile(rf"(?s)\s*{_QING}(?:记住|記住|记一下|记下来?|别忘了)(?![了吗没的单词])(?:这个|一下)?[\s:：,，]*(.+)"),
]
# One short clause, since "Forget the budget, just plan the trip" asks for something else.
_CLAUSE = r"([^,;，；。\n]{1,200}?)(?:,? please|吧)?[.!?。！\s]*$"
_FORGET = [
    re.compile(
        rf"(?i)\s*{_PLEASE}forget (?:(?:what|everything|all)(?: i said| you know)? about |about |that ){_CLAUSE}"
    ),
    re.compile(rf"(?i)\s*{_PLEASE}forget (?=my |our |where |\w+[’']s ){_CLAUSE}"),
    re.compile(rf"\s*{_QING}(?:忘掉|(?:忘记|忘了)(?=我|关于))(?!.*(?:怎么|吗|[?？])){_CLAUSE}"),
    re.compile(rf"\s*{_QING}把([^,;，；。\n]{{1,200}}?)给?(?:忘掉|忘了吧|忘记)[吧。！!\s]*$"),
]
_NOTHING = re.compile(r"(?i)(?:it|that|this|about it|吧|它|这个|那个)?吧?[\s.!。！]*")


def to_remember(text: str) -> tuple[int, int] | None:
    """Where the words to remember stand in a message, if it asks for that."""
    # "Remember that trip to Rome?" reminisces.
    if text.rstrip().endswith(("?", "？", "吗")) and not re.match(r"(?i)\s*(?:can|could|will) you", text):
        return None
    return _subject(_REMEMBER, text)


def to_forget(text: str) -> str:
    span = _subject(_FORGET, text)
    return text[span[0] : span[1]] if span else ""


def _subject(patterns: list[re.Pattern[str]], text: str) -> tuple[int, int] | None:
    for pattern in patterns:
        if (match := pattern.match(text)) and not _NOTHING.fullmatch(match[1]):
            return match.start(1), match.start(1) + len(match[1].rstrip(" \n\t?"))
    return None
