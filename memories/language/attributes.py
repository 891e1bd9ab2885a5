"""When two attributes or two values are the same, and which attributes hold one value at a time."""

import re
from functools import lru_cache
from unicodedata import normalize

from memories.language import kin
from memories.language.words import content_words

# The first of each is the name that the others are known by, so that a change made in Chinese meets an English fact.
_SYNONYMS = [
    "home|home city|city|residence|city of residence|place of residence|lives in|location|居住地|住处"
    "|居住城市|所在城市",
    "address|home address|地址|住址|家庭住址",
    "birthplace|birth city|place of birth|born in|出生地",
    "hometown|home town|老家|家乡",
    "name|名字|姓名",
    "birthday|date of birth|birth date|生日|出生日期",
    "age|年龄",
    "employer|workplace|company|works at|工作单位|单位|公司",
    "job|occupation|profession|job title|职业|工作",
    "phone number|phone no|mobile number|cell number|cell phone number|手机号|手机号码|电话|电话号码",
    "email|email address|e-mail|邮箱|电子邮箱",
    "diet|饮食",
    "allergy|allergic to|过敏|过敏原",
]
_ONE_VALUE = re.compile(
    r"^(?:opinion of|favou?rite|preferred|default|main|current) |^最喜欢|^对.+的喜好$"
    r"|(?:\b(?:home|hometown|birthplace|address|name|birthday|age|employer|job|number|code|id|date|time|deadline|budget"
    r"|size|height|weight|salary|rent|price|dose|plate|zone|blood type|manager|boss|supervisor|wife|husband|mother"
    r"|father|diet|email|status|office|room)|[号码]|地址|时间|日期|预算|身高|体重|工资|房租|价格|剂量|血型|导师|办公室)$"
)
_MANY_VALUES = re.compile(
    r"(?:\b(?:allergy|hobby|interest|sport|instrument|skill|speaks|plays|uses|owns|avoids|likes|dislikes|habit|promise"
    r"|teacher|student|client|pet|project|goal|medication|condition)"
    r"|爱好|老师|客户|宠物|项目|目标|习惯|承诺|使用|忌口|运动|乐器)$"
)
_OPINION = re.compile("opinion of (.+)|对(.+)的喜好", re.IGNORECASE)
_FIGURE = re.compile(r"(?:(?<!\d)\d++|(?<![\w.])(?=\.))(?:[-/.,:]\d+)+")
_GROUPED_CODE = re.compile(r"(?=(?:-?\d){6})\d\d++(?:-\d\d++)+")
_DASH = re.compile(r"(?<=\d) ?[-–—~] ?(?=\d)")
_ENDED = re.compile("^(?:no longer |不再)")


@lru_cache(maxsize=4096)
def attribute_key(attribute: str) -> frozenset[str]:
    name = _usual_name(attribute)
    return frozenset(content_words(name.replace("favorite", "favourite")) or {name})


def subject_key(subject: str) -> tuple[str, ...]:
    """The same for "Ana's mum" and "Ana的母亲"."""
    owner, *relatives = re.split("['’]s |的", subject.casefold())
    return owner, *map(_usual_name, relatives)


def holds_one_value(attribute: str) -> bool | None:
    """None if code cannot tell from the name."""
    name = _usual_name(attribute)
    if name.startswith(("opinion of ", "favourite ", "favorite ", "最喜欢")):
        return True
    if _MANY_VALUES.search(name):
        return False
    if _ONE_VALUE.search(name):
        return True
    is_kin = re.search(rf"(?:\b{kin.ENGLISH_KIN}|{kin.CHINESE_KIN})$", name)
    return False if is_kin and not re.search("(?:best |girl|boy)friend|partner|[男女]朋友", name) else None


def rules_out(attribute: str, value: str, other: str, *, one_value: bool = False) -> bool:
    """Whether two values of an attribute cannot both hold. `one_value` counts where the name does not tell."""
    if has_ended(value) or has_ended(other):
        return _value_key(value) == _value_key(other) and not same_value(value, other)
    by_name = holds_one_value(attribute)
    return not same_value(value, other) and (one_value if by_name is None else by_name)


def same_value(one: str, other: str) -> bool:
    return has_ended(one) == has_ended(other) and _value_key(one) == _value_key(other)


def has_ended(value: str) -> bool:
    return bool(_ENDED.match(value))


def topic(attribute: str, value: str) -> str:
    """What a fact's own words must name: its value, or the thing that an opinion is of."""
    if value.lower() in ("yes", "no", "none", "true", "false", "是", "否", "有", "无", "没有"):
        return attribute
    opinion = _OPINION.fullmatch(attribute)
    return opinion[1] or opinion[2] if opinion else _ENDED.sub("", value)


def _usual_name(attribute: str) -> str:
    name = " ".join(attribute.lower().replace("_", " ").split())
    return next((names.partition("|")[0] for names in _SYNONYMS if name in names.split("|")), kin.USUAL.get(name, name))


def _value_key(value: str) -> str:
    """Order and signs count: 12-34 is not 34-12, and A+ is not A-."""
    plain = _DASH.sub("-", normalize("NFKC", _ENDED.sub("", value)).casefold())
    words = re.findall(r"[^\W_]+|[+#]|-$|(?<![^\s(])-(?=\d)", _FIGURE.sub(_spelt, plain))
    return "".join(
        re.sub(r"(?<=[a-z]{3})s$", "", word) for word in words if len(words) == 1 or word not in ("a", "an", "the")
    )


def _spelt(figure: re.Match[str]) -> str:
    """2.5, 2-5 and 25 are three amounts. But 1,200 is 1200, and a long code is the same however it is grouped."""
    digits = re.sub(r",(?=\d{3})", "", figure[0])
    if _GROUPED_CODE.fullmatch(digits):
        return digits
    return re.sub(r"\D", lambda sign: {"-": "to", "/": "over"}.get(sign[0], "point"), digits.removeprefix("0"))
