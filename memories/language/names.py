"""Finding the names of people, places and things, by capitals in English and by rjieba's tags in Chinese."""

import re
from collections.abc import Iterable, Iterator

import rjieba

from memories.language.script import HAN, has_chinese

# Words that are capitalised for some other reason than being a name.
_ORDINARY = frozenset(
    """a about absolutely according actually after again ah all already also although always am an and another answer
    any anyone anything anyway are as assistant at based be because before both but by can certainly cheers
    congratulations cool correct could currently dear definitely did do does done dr each either enjoy even every
    everyone everything exactly fine first for from glad good got great had happy has have he hello her here hers hey
    hi him his hmm how however i if in indeed is it its just last later let like lol many maybe me member mine miss
    more most mr mrs ms much my neither never next nice no nobody none nope not note noted nothing now of oh ok okay on
    once one only or other others our ours people perfect perhaps please pm prof professor question really right
    she should since so some someone something sometimes sorry still such sure thank thanks that the their
    theirs them then there these they things this those though to today tomorrow tonight too tv ai understood
    unfortunately unknown us user usually very was we welcome well were what whatever when where which while who whose
    why with would wow yeah yep yes yesterday yet you your yours""".split()  # noqa: SIM905
)
_WORD = re.compile(rf"(?<![^\W{HAN}])[^\W\d_{HAN}]+(?![^\W{HAN}])")
_OPENS_SENTENCE = re.compile(r"""(?:^|[.!?:\n•*#>|"“(\[—–-]|\d\))[\s*_"“'‘]{0,20}$""")
_TITLE = re.compile(r"\b(?:Dr|Mr|Mrs|Ms|Prof|St)\. $")
# What follows a name that opens a sentence, and seldom follows another first word.
_ACTS = (
    r"(?:is|was|has|had|will|does|did|can|went|said|told|met|got|took|made"
    r"|likes|loves|hates|lives|works|plays|uses|prefers|wants|needs|owns|goes|eats|drinks|[a-z]{2,}[a-df-z]ed)\b"
)
_AFTER_NAME = re.compile(rf"['’]s\b|[.!]?[\"”]?\s*$| (?:[A-Z][a-z]|and [A-Z]|{_ACTS})")
SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕丁任沈姚卢姜崔钟谭陆汪范金石廖"
    "贾夏韦傅方白邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵万钱严覃武戴莫孔向汤欧岑柳俞章鲁葛倪温季"
)
_IS_PERSON = re.compile(f"[小老阿].|[{SURNAMES}]..?")
_TITLED = re.compile(f"[{SURNAMES}](?=老师|教授|医生|大夫|先生|女士|师傅|经理|阿姨|主任|律师|博士)")
_CALLED = re.compile(f"(?:叫做?|名字是|名为)[“「]?((?![什啥你我他她它了的醒做])[{HAN}]{{2,3}})(?![{HAN}])")
# rjieba's dictionary has these among its names.
_MISTAGGED = frozenset(
    """谢谢 东西 宝宝 明白 高兴 高峰 高效 金额 白天 周末 周到 许可 任务 温馨 温柔 小心 小姐 小朋友 老公 老婆 老板
    老师 阿姨 上下 太阳 中文 英文 英语 汉语 美食 安静 安慰 大方 长大 城市 高中 小孩 小时 小吃 小区 太多 哈哈
    向往 严重 余额 方法 高血压 青春 海边 山水 河边 深度 美的""".split()  # noqa: SIM905
)


def names(text: str) -> Iterator[str]:
    """Each name as written. A name of several English words comes a word at a time."""
    for word in _WORD.finditer(text):
        if _is_english_name(word):
            yield word[0]
    if has_chinese(text):
        yield from (word for word, tag in rjieba.tag(text) if _is_chinese_name(word, tag))
        yield from _TITLED.findall(text)
        yield from _CALLED.findall(text)


def people_in(text: str, known: Iterable[str]) -> list[str]:
    """The known names in it, however they are typed, and any other name that stands where a doer does."""
    found = [name for name in known if re.search(rf"(?<![a-z]){re.escape(name)}(?:s?(?![a-z]))", text, re.IGNORECASE)]
    doers = [name for name in names(text) if re.search(rf"\b{name} {_ACTS}", text)]
    doers += [name for name in names(text) if text.startswith(name) and _IS_PERSON.fullmatch(name)]
    return list(dict.fromkeys(found + doers))


def only_joins(name: str, text: str) -> bool:
    """Whether it is a name from the text with the next word or the last stuck to it. rjieba takes 罗晓岚开 for one."""
    told = [word for word, tag in rjieba.tag(text) if len(word) > 1 and tag.startswith(("nr", "ns"))]
    told += re.findall(f"(?<=[小老阿]){name[0]}", text)
    return any(
        all(each in text or _is_grammar(each) for each in name.replace(known, "", 1)) for known in told if known in name
    )


def is_description(value: str) -> bool:
    """A capital does not always make a name: "my boss is SO RUDE", "my wife is French"."""
    return bool(re.fullmatch(r"[A-Z ]{6,}|SO \w+|French|German|Italian|American|Indian|[A-Z]\w+(?:ish|ese)", value))


def is_chinese_person(word: str) -> bool:
    """By its form: a surname, 老张, 朵朵, or 郝大夫."""
    is_titled = _TITLED.match(word) and len(word) <= 4
    is_doubled = len(word) == 2 and word[0] == word[1]
    return word not in _MISTAGGED and bool(_IS_PERSON.fullmatch(word) or is_titled or is_doubled)


def _is_english_name(word: re.Match[str]) -> bool:
    if word[0].islower() or len(word[0]) < 2 or word[0].lower() in _ORDINARY:
        return False
    before, after = word.string[max(0, word.start() - 8) : word.start()], word.string[word.end() : word.end() + 24]
    if after[:2] in ("'t", "’t"):
        return False
    if not word[0].istitle() or _TITLE.search(before) or has_chinese(after[:2]):
        return True
    return not _OPENS_SENTENCE.search(before) or bool(_AFTER_NAME.match(after))


def _is_grammar(character: str) -> bool:
    """A verb, preposition, conjunction, adverb or measure, which is seldom part of a name."""
    return bool(rjieba.tag(character)[0][1][0] in "vpcdq")


def _is_chinese_name(word: str, tag: str) -> bool:
    if len(word) < 2 or word in _MISTAGGED:
        return False
    if tag == "nr":
        return word[0] in SURNAMES + "小老阿" or word[0] == word[1] or len(word) > 2
    return tag in ("ns", "nt", "nrt", "nrfg")
