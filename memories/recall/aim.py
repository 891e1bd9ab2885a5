"""Whose attribute a question is after, and which, by its grammar alone. There is no list of attributes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from memories.language.script import has_chinese
from memories.language.search_terms import terms, words

_ENGLISH = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"\b(?P<owner>\w++)(?<!what)(?<!who)(?<!where)(?<!when)(?<!how)['’]s (?P<attribute>.+)",
        r"\b(?:what|which|how many|how) (?:(?:kind|sort|type) of )?(?P<attribute>.{1,120}?)"
        r" (?:is|are|was|were|do|does|did|am|has|have|can)\b(?P<owner>.*)",
        r"\b(?:is|are|['’]s) the (?P<attribute>.{1,120}?) (?:of|for|in|at) (?P<owner>.+)",
        r"\b(?:does|did|do) (?:my |our |the )?(?P<owner>\w+) (?P<attribute>.+)",
    )
]
_CHINESE = [
    re.compile(pattern)
    for pattern in (
        r"(?m)^(?P<owner>.*)(?:什么|哪[个家所种些]?|几[个]?|多少)(?P<attribute>[^里儿？?]{1,8})",
        r"(?m)^(?P<owner>.+)的(?P<attribute>[^？?]+)",
    )
]
_OWNS = re.compile(r"(?i)\b(?!(?:it|that|what|there|here|he|she|who|let)\b)(\w+)['’]s(?= (\w+(?: \w+)?))")
_DEFINES = re.compile(
    r"(?i)(?:^|(?<=[,:] )|(?<=\bthat ))((?:(?!that )[\w'’-]+ ){1,5}?)(?:is|are)\b"
    r"|(?:^|(?<=[，：]))([^，：]{2,14}?)[是叫]"
)


@dataclass(frozen=True)
class Aim:
    """Words of the question. With no owner, the attribute is the asker's own."""

    owner: Sequence[str]
    attribute: Sequence[str]


def aim_of(text: str, content: Sequence[str]) -> Aim:
    for pattern in _CHINESE if has_chinese(text) else _ENGLISH:
        if (match := pattern.search(text)) and (attribute := [w for w in content if w in words(match["attribute"])]):
            return Aim([word for word in content if word in words(match["owner"])], attribute)
    return Aim([], content)


def belongs_to_another(text: str, asked: str, asker: str) -> bool:
    """Whether "my shoe size" is asked, and the text gives "Wilf's shoe size"."""
    mine = set(terms(" ".join(re.findall(r"(?i)\bmy (\w+)(?![\w'’])", asked))))
    known = set(terms(f"{asked} {asker}"))
    return any(mine & set(terms(owned)) and set(terms(owner)) - known for owner, owned in _OWNS.findall(text))


def defined_by(clause: str) -> set[str]:
    """The terms of what a clause gives a value for: "mei" and "locker" in "Mei's locker is K-471"."""
    match = _DEFINES.search(clause)
    return set(terms(match[1] or match[2])) if match else set()
