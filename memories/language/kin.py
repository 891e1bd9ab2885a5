"""The words for the people and pets around a speaker. A change to `FORMS` or `KINDS` changes the index."""

import re
from dataclasses import dataclass
from typing import Literal

from memories.language.script import has_chinese

# The words for one person. The first is the name that the others are known by.
FORMS = """
    mother/mum/mom/mommy/mummy father/dad/daddy grandmother/grandma/granny grandfather/grandpa/grandad husband/hubby
    child/children/kid/kids neighbor/neighbour colleague/coworker/coworkers/workmate/workmates
    爸/爸爸/父亲/老爸/我爸/爹/老爹 妈/妈妈/母亲/老妈/我妈/娘/我娘 哥/哥哥/兄长/我哥 姐/姐姐/我姐
    弟/弟弟/我弟 妹/妹妹/我妹 老公/丈夫 老婆/妻子/太太/媳妇 女儿/闺女 孩子/小孩/娃/子女
    爷爷/祖父 奶奶/祖母 外公/姥爷/外祖父 外婆/姥姥/外祖母
"""
# A question may use the wider word for one of the household: "my sibling", for a sister.
KINDS = """
    sibling/sister/brother parent/mother/father grandparent/grandmother/grandfather child/son/daughter
    spouse/wife/husband partner/wife/husband/girlfriend/boyfriend pet/cat/dog/puppy/kitten/rabbit/hamster/parrot
    父母/爸/妈 孩子/儿子/女儿 爱人/老公/老婆 配偶/老公/老婆 宠物/猫/狗/兔/仓鼠/鹦鹉
"""
# A speaker has one of each, in either language.
_TRANSLATED = {"妈": "mother", "爸": "father", "老公": "husband", "老婆": "wife"}
# A line is a circle: what one person can be to another at once. Nobody's husband is also their brother.
# Spaces part meanings, "=" the words for a meaning, and "/" the forms of a word.
# A circle's first meaning covers the rest of it.
_FAMILY = """
    partner=spouse=fiance=fiancee=爱人=配偶=老伴=对象 husband=老公 wife/missus/wifey=老婆 \
        boyfriend/bf=男朋友/男友 girlfriend/gf=女朋友/女友
    parent=父母/爸妈 mother/mam/mama=妈 father/papa=爸
    child=baby=孩子 son=儿子 daughter=女儿
    sibling=兄弟姐妹 brother/bro=哥=弟 sister/sis=姐=妹
    grandparent grandmother/gran/nan/nana=奶奶=外婆 grandfather/granddad=爷爷=外公
    grandchild/grandchildren/grandkid=孙辈/孙子辈 grandson=孙子=外孙 granddaughter=孙女=外孙女
    aunt/auntie/aunty=姑姑/姑妈=姨妈=小姨=舅妈=婶婶
    uncle=叔叔=舅舅=伯伯=姑父=姨父
    cousin=表哥=表弟=表姐=表妹=堂哥=堂弟=堂姐=堂妹
    niece=侄女=外甥女
    nephew=侄子=外甥
    in-law mother-in-law=婆婆=岳母/丈母娘 father-in-law=公公=岳父 brother-in-law=姐夫=妹夫 sister-in-law=嫂子 \
        son-in-law=女婿 daughter-in-law=儿媳/儿媳妇
"""
_PETS = "pet=宠物 dog/puppy=狗/狗狗 cat/kitten=猫/猫咪"
_WORK = "colleague=teammate=同事 boss=manager=supervisor=老板=领导=上司=导师"
# A friend can be anything else as well.
_COMPANY = """
    friend=朋友=闺蜜
    classmate=同学
    flatmate=roommate=housemate=室友
"""
# No rule reads these as kin: "my dentist is on Tuesday".
_TRADES = """
    neighbor=邻居
    teacher=tutor=老师=班主任
    doctor=gp=医生/大夫
    dentist=牙医
    vet=兽医
    plumber=水管工
    electrician=电工
    builder=师傅
    mechanic
    cleaner=保洁
    babysitter=nanny=childminder=保姆
    coach=教练
    lawyer=solicitor=律师
    accountant=会计
    landlord=landlady=房东
    client=customer=客户
"""
_SPELLINGS = [
    *FORMS.split(),
    *re.split(r"[\s=]+", " ".join([_FAMILY, _PETS, _WORK, _COMPANY, "邻居"]).strip()),
]
# Each word, and the one that it is known by.
USUAL = {
    word: _TRANSLATED.get(group.split("/")[0], group.split("/")[0])
    for group in _SPELLINGS
    for word in group.split("/")
    if not word.startswith("我")
}
_WORDS = sorted(USUAL, key=len, reverse=True)
ENGLISH_KIN = (
    "(?:(?:little|big|older|younger|elder|eldest|youngest|best|new|other) )?"
    f"(?:{'|'.join(word for word in _WORDS if not has_chinese(word))})"
)
CHINESE_KIN = "|".join(filter(has_chinese, _WORDS))
# Its one group is the word itself.
MY_KIN = re.compile(rf"(?:\b(?:my|our) |我们?[的家]?)({ENGLISH_KIN}(?![a-z])|{CHINESE_KIN})", re.IGNORECASE)
_ANY = re.compile(rf"(?:(?<![a-zA-Z])|(?![a-zA-Z]))((?ai:{'|'.join(_WORDS)}))(?:(?<![a-zA-Z])|s?(?![a-zA-Z]))")


def named_in(text: str) -> set[str]:
    return {USUAL[word.lower()] for word in _ANY.findall(text)}


def with_synonyms(text: str) -> str:
    """The text, and the other words for each relative in it."""
    named = named_in(text)
    return " ".join([text, *(word for word, usual in USUAL.items() if usual in named)])


Sphere = Literal["family", "pets", "work", "company", "trades"]


@dataclass(frozen=True)
class Relation:
    """What a word says that someone is. 哥 and 弟 have one meaning, and are two words."""

    word: str
    meaning: str
    circle: str
    sphere: Sphere

    def covers(self, other: "Relation") -> bool:
        """Whether somebody who is the other is this too: a son is a child, and a 哥 is a brother but no 弟."""
        if self.meaning == self.circle:
            return self.circle == other.circle
        are_two_words = has_chinese(self.word) and has_chinese(other.word) and self.word != other.word
        return self.meaning == other.meaning and not are_two_words

    def rules_out(self, other: "Relation") -> bool:
        return self.circle != other.circle and "company" not in (self.sphere, other.sphere)


def _first(words: str) -> str:
    return re.split("[=/]", words)[0]


_SPHERES: dict[Sphere, str] = {"family": _FAMILY, "pets": _PETS, "work": _WORK, "company": _COMPANY, "trades": _TRADES}
_CIRCLES = [(sphere, line.split()) for sphere, table in _SPHERES.items() for line in table.strip().splitlines()]
_RELATIONS = {
    form: Relation(_first(word), _first(meaning), _first(meanings[0]), sphere)
    for sphere, meanings in _CIRCLES
    for meaning in meanings
    for word in meaning.split("=")
    for form in word.split("/")
}
_RELATIONS |= {
    form: _RELATIONS[word.split("/")[0]] for word in FORMS.split() for form in word.split("/") if form[0] != "我"
}
_ROLES = "|".join(sorted(_RELATIONS, key=len, reverse=True))
_AGE = "(?:(?:little|big|older|younger|elder|eldest|oldest|youngest|best|new|other|old) |[大小二](?=[儿女孙外哥姐]))?"
# Any word for a relation, a trade too. It has no group.
ROLE = rf"(?:(?<![a-zA-Z-])|(?![a-zA-Z]))(?ai:{_AGE}(?:{_ROLES}))(?:(?<![a-zA-Z])|s?(?![a-zA-Z-]))"
_ROLE = re.compile(ROLE)
ANY_ROLE_IN_SQL = rf"\m(?:{'|'.join(filter(str.isascii, _RELATIONS))})s?\M|{'|'.join(filter(has_chinese, _RELATIONS))}"
_IN_LAW = re.compile(r"(?i)\b(\w+?)s?[ -]in[ -]laws?\b")


def relation(words: str) -> Relation | None:
    """If they are one word for a relation, and nothing else."""
    words = _hyphenated(words.strip().lower())
    if not _ROLE.fullmatch(words):
        return None
    bare = re.sub(f"^{_AGE}", "", words)
    return _RELATIONS.get(bare) or _RELATIONS[bare.removesuffix("s")]


def relations_in(text: str) -> set[Relation]:
    return {each for word in _ROLE.findall(_hyphenated(text)) if (each := relation(word))}


def words_for(wanted: Relation) -> list[str]:
    """Every word for it, or for one of its kind, in both languages."""
    return [word for word, each in _RELATIONS.items() if wanted.covers(each)]


def unsaid(claim: str, evidence: str, spheres: tuple[Sphere, ...] = ("family",)) -> bool:
    """Whether the claim names a relation that the evidence does not. "The kid" is a child, and not yet a son."""
    named = [each for each in relations_in(claim) if each.sphere in spheres]
    said = relations_in(evidence) if named else set()
    return not all(any(each.covers(other) for other in said) for each in named)


def _hyphenated(text: str) -> str:
    return _IN_LAW.sub(lambda m: f"{USUAL.get(m[1].lower(), m[1])}-in-law" if m[1].lower() in USUAL else m[0], text)
