"""Whom a fact is about, and what it says that someone is to someone else."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import rjieba

from memories.language import kin
from memories.language.attributes import has_ended
from memories.language.cues import is_first_person
from memories.language.dates.english import WEEKDAYS
from memories.language.names import SURNAMES, is_chinese_person, is_description, names
from memories.language.numerals import CHINESE_NUMBER, ENGLISH_NUMBER
from memories.language.script import HAN, has_chinese
from memories.language.tokens import plain

TITLE = r"(?:Dr|Mr|Mrs|Ms|Miss|Prof)\.? "
_LETTER = rf"[^\W\d_{HAN}]"
_WORD = rf"[A-ZÀ-Þ]{_LETTER}{{1,30}}+(?:[-'’](?!s\b){_LETTER}{{1,30}}+){{0,2}}"
_NAME = rf"(?:{TITLE})?{_WORD}(?: {_WORD}){{0,2}}"
_OF = "(?:['’]s |的)"
_MINE = r"(?i:\b(?:my|our) )|我们?[家的]?"
_VERB = r" (?:[a-z]+(?:s|ed)|are|were|had|can\w*|will|must|[a-z]+n['’]?t|went|said|told|met|got|took|made)\b"
_DETERMINER = re.compile(rf"^(?:{_MINE}|(?i:the) )")
_OWNED = re.compile(rf"(.{{1,100}}){_OF}(.{{1,100}})")
_PROJECT = re.compile(r"^(?:the )?(?:project )?|(?: project|(?<=..)项目)$")
_OWNED_ROLE = re.compile(rf"(?:{_MINE}|(?P<owner>{_NAME}|[{HAN}]{{2,4}}?){_OF})(?P<role>{kin.ROLE})")
_OPENING_NAME = re.compile(
    rf"(?:The |Project )?({_NAME})(?=['’]s? |{_VERB}| and )|((?:(?![我你他她这那的是在有个])[{HAN}]){{2,4}}项目)"
)
_BEFORE_NAME = re.compile(
    rf"(?:(?P<mine>{_MINE})|(?P<owner>{_NAME}|[{HAN}]{{2,4}}){_OF}|(?P<anyone>(?i:\b(?:his|her|their) )|[他她]的?))?"
    rf"(?P<role>{kin.ROLE})(?:['’]s name|的名字)?(?P<link>,? \(?| is (?:called |named )?| called | named |叫做?|是|)$"
)
_AFTER_NAME = re.compile(
    rf"(?: is |,? \(?|是)(?:(?P<mine>{_MINE})|(?P<owner>{_NAME}|[{HAN}]{{2,4}}){_OF})(?P<role>{kin.ROLE})(?!{_OF})"
)
_THEIR_ROLE = re.compile(rf"(?:['’]?s |的)?({kin.ROLE})")
_ALSO_WORDS = frozenset(
    "will may june april mark bill rose grace hope joy max pat sue rob jack ivy lily dawn faith summer art".split()  # noqa: SIM905
)
_NOT_A_NAME = re.compile(rf"(?i)\d|^(?:{ENGLISH_NUMBER})\b|^(?:{CHINESE_NUMBER})[个位只]|^(?:yes|no|none|an?)\b")


@dataclass(frozen=True)
class Tie:
    """Tom is Sarah's husband: a name, an owner and a role."""

    name: str
    owner: str
    role: str

    @property
    def relation(self) -> kin.Relation | None:
        return kin.relation(self.role)


def key(name: str) -> str:
    """The same for "the Abernathys" and "Abernathys", and for 星河 and 星河项目."""
    name = " ".join(plain(name).replace("’", "'").replace("(", " (").replace(". ", " ").split())
    return _PROJECT.sub("", name) or name


def bare(called: str) -> str:
    return _DETERMINER.sub("", called)


def qualified(name: str, role: str) -> str:
    return f"{name}（{role}）" if has_chinese(name + role) else f"{name} ({role})"


def unqualified(name: str) -> str:
    return re.sub(r" ?[(（].*", "", name) or name


def owned(owner: str, role: str) -> str:
    return f"{owner}的{role}" if has_chinese(role) else f"{owner}'s {role}"


def as_role(subject: str) -> tuple[str, str] | None:
    """The owner and the role in "Sarah's husband"."""
    return (match[1], match[2]) if (match := _OWNED.fullmatch(subject)) else None


def short_forms(name: str) -> list[str]:
    """Janet Pryce is also Janet, and Dr Shah is Shah."""
    if not re.fullmatch(_NAME, name) or " " not in name or name.startswith(("The ", "New ", "St ")):
        return []
    return [name.split()[-1 if re.match(TITLE, name) else 0]]


def resembles(nickname: str, name: str) -> bool:
    """As Tommy does Tom, and 老张 does 张伟."""
    if has_chinese(name):
        return bool(set(nickname) & set(name) - set("小老阿"))
    return nickname[:2].lower() == name[:2].lower()


def roles_in(text: str, speaker: str) -> list[tuple[str, str]]:
    """Each owner and role: "my kids", "Mia's teacher"."""
    return [(match["owner"] or speaker, match["role"].lower()) for match in _OWNED_ROLE.finditer(text)]


def is_plural(role: str) -> bool:
    return role.endswith(("children", "父母", "爸妈", "辈")) or (role.endswith("s") and role not in kin.USUAL)


def subject_of(text: str, speaker: str) -> str:
    """For a fact that has only its words: whom it opens with, or nobody."""
    if relative := relative_in(text, speaker):
        return relative
    if speaker and text.startswith(speaker) and occurs(speaker, text[: len(speaker) + 1]):
        return speaker
    if (opening := _OPENING_NAME.match(text)) and (name := opening[1] or opening[2]):
        is_name = has_chinese(name) or (next(names(text[:80]), "") in name.split() and not name.isupper())
        if is_name and not (kin.relation(name) or is_first_person(name) or _is_a_date(name)):
            return name
    if has_chinese(text[:1]) and not is_first_person(text[:1]):
        word, tag = rjieba.tag(text[:12])[0]
        if len(word) <= 2 and re.match(f"[小老阿][{SURNAMES}]", text):
            return text[:2]
        if is_chinese_person(word) and not kin.relation(word) and tag[0] in "nqx" and tag not in ("n", "ns"):
            return word
    return speaker if is_first_person(text) else ""


def relative_in(text: str, speaker: str) -> str:
    """The relative that it opens with. "Mia's gran is diabetic" is about her gran, and not about Mia."""
    match = _OWNED_ROLE.match(text)
    relation = match and kin.relation(match["role"])
    if not match or not relation or relation.sphere == "trades":
        return ""
    rest = text[match.end() :]
    named = re.match(rf",? \(?({_NAME})", rest)
    if name := named[1] if named else next((each for each in _chinese_names(rest) if rest.startswith(each)), ""):
        return name
    # "My dog walker" is no dog.
    is_whole = has_chinese(rest[:1]) or re.match(rf"['’]s |,|{_VERB}", rest)
    return owned(match["owner"] or speaker, match["role"].lower()) if is_whole else ""


def ties(
    text: str, speaker: str, subject: str, called: str, attribute: str, value: str, *, is_relationship: bool
) -> list[Tie]:
    """From its fields, and from its words, which are often more exact: a child is a daughter."""
    if has_ended(value):
        return []
    is_role = bool(kin.relation(attribute))
    valued = list(_names_in(value, text, is_role)) if is_role or is_relationship else []
    found = [Tie(name, subject, attribute) for name in valued]
    if subject != speaker and kin.relation(bare(called)) and not as_role(subject):
        found.append(Tie(subject, speaker, bare(called).lower()))
    if kin.relations_in(text):
        others = [*re.findall(_NAME, text), *_chinese_names(text)]
        for name in dict.fromkeys([*valued, subject, *others]):
            owner = subject if name in valued else speaker
            found += _worded(name, text, speaker, owner, is_sure=name in (*valued, subject))
    return [each for each in dict.fromkeys(found) if each.name and each.owner and key(each.name) != key(each.owner)]


def occurs(name: str, text: str) -> bool:
    """However it is typed, but not where it only says whose relative someone else is: "Mia's gran"."""
    wanted, words = key(unqualified(name)), plain(text).replace(". ", " ")
    if wanted not in words:
        return False
    # Will, May and Rose are words too.
    is_a_word = wanted in _ALSO_WORDS and not re.search(rf"\b{wanted.title()}\b(?! (?:I|you|we|\d))", text)
    whole = rf"(?<![a-z0-9]){re.escape(wanted)}(?=s?(?![a-z0-9]))" if wanted.isascii() else re.escape(wanted)
    return not is_a_word and any(not _opens_with_kin(words[found.end() :]) for found in re.finditer(whole, words))


def _chinese_names(text: str) -> list[str]:
    """A child's name is often one character twice, which rjieba takes for something else."""
    if not has_chinese(text):
        return []
    doubled = [word for word, tag in rjieba.tag(text) if word == word[0] * 2 and tag[0] in "nqx"]
    found = [each.removeprefix("叫") for each in (*names(text), *doubled) if has_chinese(each)]
    return [each for each in found if len(each) > 1 and not kin.relation(each)]


def _opens_with_kin(rest: str) -> bool:
    relation = (match := _THEIR_ROLE.match(rest)) and kin.relation(match[1])
    return bool(relation and relation.sphere == "family")


def _names_in(value: str, text: str, is_role: bool) -> Iterator[str]:
    """In "Mia and Leo", or "Janet Pryce at Holt & Co". A name has its capitals in the sentence, or its form."""
    for piece in re.split(r",? and |, |、|(?<=..)和(?=..)", re.split(r" (?:at|from|of|on|in) |[(（]", value)[0]):
        piece = re.sub(rf"^(?:(?i:the) |{kin.ROLE} ?(?=..))", "", piece.strip())
        if not piece or _NOT_A_NAME.search(piece) or kin.relation(piece):
            continue
        if has_chinese(piece):
            if 2 <= len(piece) <= 4 and (is_role or is_chinese_person(piece) or f"叫{piece}" in text):
                yield piece
        elif (written := re.search(re.escape(piece), text, re.IGNORECASE)) and re.fullmatch(_NAME, written[0]):
            yield from [written[0]] if not (written[0].isupper() or _is_a_date(piece)) else []
        elif is_role and re.fullmatch(rf"(?i:{TITLE})?[^\W\d_]+", piece):
            yield piece.title()


def _worded(name: str, text: str, speaker: str, owner: str, *, is_sure: bool) -> Iterator[Tie]:
    """As in "my daughter Mia", "Mia's friend is Ava" or "Tom is my husband"."""
    at = text.find(name) if name else -1
    rest = text[at + len(name) :]
    if at < 0 or kin.relation(name) or _is_a_date(name):
        return
    if before := _BEFORE_NAME.search(text[max(0, at - 60) : at]):
        is_owned = before["mine"] or before["owner"]
        only_describes = before["link"] in (" is ", "是") and (is_description(name) or re.match(_OF, rest))
        if not before["anyone"] and (is_sure or is_owned) and not only_describes:
            yield Tie(
                name, speaker if before["mine"] else _owner(before["owner"], owner, speaker), before["role"].lower()
            )
    elif after := _AFTER_NAME.match(rest):
        yield Tie(name, speaker if after["mine"] else _owner(after["owner"], owner, speaker), after["role"].lower())


def _owner(written: str | None, likely: str, speaker: str) -> str:
    """Nothing marks where a Chinese name begins."""
    return next(
        (each for each in (likely, speaker) if not written or each.endswith(written) or written.endswith(each)),
        written or "",
    )


def _is_a_date(name: str) -> bool:
    return name.lower().removesuffix("s") in (*WEEKDAYS, "christma", "easter")
