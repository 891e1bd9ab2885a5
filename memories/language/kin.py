"""The words for the people and pets around a speaker. A change to `FORMS` or `KINDS` changes the index."""

import re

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
_OTHERS = """
    wife sister brother son daughter partner grandson granddaughter aunt uncle cousin niece nephew friend girlfriend
    boyfriend boss manager supervisor flatmate roommate dog cat
    儿子 爱人 婆婆 公公 孙子 孙女 男朋友 女朋友 朋友 同事 同学 室友 老板 导师 邻居 狗/狗狗 猫/猫咪
"""
# Each word, and the one that it is known by.
USUAL = {
    word: _TRANSLATED.get(group.split("/")[0], group.split("/")[0])
    for group in (FORMS + _OTHERS).split()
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
