"""Plain statements in Chinese: who the clause is about, then what it says of them."""

import re
from collections.abc import Iterator
from dataclasses import replace

import rjieba

from memories.language.attributes import holds_one_value
from memories.language.kin import CHINESE_KIN as KIN
from memories.language.names import SURNAMES
from memories.language.rules.finding import Finding
from memories.language.script import HAN
from memories.language.specifics import specifics
from memories.language.statements import Category
from memories.language.tokens import tokens

OPENING = re.compile(
    r"(?:(?:对了|另外|还有|其实|不过|但是?|而且|顺便说一?下|顺便一提|你好|请?记住|记一下|更正一下|现在"
    r"(?=我))[，,：: ]?)*"
)

_NAME = rf"(?![了的你我他她它去来个不])(?:(?:(?![你我他她它了的去来])[{HAN}]){{2,4}}|[A-Z][A-Za-z]+)"
_THING = r"(?:(?![这那你我他她它的了着得吗就都也很太不是])[\w+#、]){1,16}"
_ADVERB = "(?:也|还|现在|目前|一直|已经|刚刚?|最近|其实|平时|真的|特别|非常|很|超|挺|比较|上个?[周月]|昨天|今年)*"
_TAIL = re.compile("[啊呀哦啦哈嘛]{1,20}$")

_PREDICATES: list[tuple[str, str, Category]] = [
    (rf"(?:对|吃)(?P<values>{_THING}?)(?:也|都|严重|有点|会)*过敏", "过敏", "prohibition"),
    (rf"叫(?P<name>{_NAME})", "名字", "identity"),
    (rf"家?住在(?P<place>{_THING})", "居住地", "identity"),
    (rf"家?搬家?[到去]了?(?P<place>{_THING}?)(?:住|[去来])?了?", "居住地", "identity"),
    (rf"出生[在于](?P<place>{_THING})", "出生地", "identity"),
    (rf"是(?P<place>{_THING})人|来自(?P<other>{_THING})", "老家", "identity"),
    (rf"在(?!家|加班|[^ ]*[里上边]面?(?:工作|上班))(?P<value>{_THING})(?:工作|上班)", "工作单位", "identity"),
    (
        r"是一?[名个位]?(?P<value>\w{0,4}(?:护士|医生|老师|教师|工程师|程序员|设计师|律师|会计|厨师|学生|研究生|司机))",
        "职业",
        "identity",
    ),
    (r"(?P<value>\d\d?|[一二三四五六七八九十两]{1,3})岁了?", "年龄", "identity"),
    (r"(?:是个?)?(?P<value>吃素|素食主义者|素食者|纯素)的?", "饮食", "preference"),
    (r"(?:有|患有)?(?P<value>糖尿病|高血压|哮喘|痛风|乳糖不耐受?)", "健康状况", "prohibition"),
    (r"是个?(?P<value>左撇子)", "惯用手", "identity"),
    (rf"(?:从来?不|不能|不)[吃喝](?!饭|饱|完)(?P<values>{_THING})", "忌口", "prohibition"),
    (r"会?[弹拉](?P<value>钢琴|吉他|小提琴|大提琴|二胡|古筝|琵琶)", "乐器", "preference"),
    (r"会?[打踢](?P<value>\w{1,3}球)", "运动", "preference"),
    (r"(?:在|使)?用的?是? ?(?P<value>[A-Z][\w+#.-]*(?<![^\x00-\x7f]))", "使用", "preference"),
]
_COMPILED = [(re.compile(_ADVERB + pattern), attribute, category) for pattern, attribute, category in _PREDICATES]
_OPINION = re.compile(
    rf"{_ADVERB}(?:(?P<likes>喜欢|爱(?=[吃喝看听]))|讨厌|不太?喜欢|不爱)[吃喝]?(?!第|上)(?P<values>{_THING})了?"
)
_ENDED = re.compile(rf"{_ADVERB}(?:不再(?P<a>.+?)了?|不(?P<b>.+)了)")
_WHO = re.compile(rf"我(?:们(?=家?[住搬]))?(?:(?:的|家的?)?(?P<kin>{KIN}))?(?P<said>.+)")
_NAMED = re.compile(f"({_NAME})(对.+过敏)")
_CALLED = re.compile(rf"的?(?:名字)?(?:叫做?|(?P<is>是))(?P<name>{_NAME})")
_ATTRIBUTE = re.compile(
    rf"(?P<of>的|家的?|们的)?新?(?P<attribute>最喜欢[吃喝看]?的{_THING}|{_THING}?)(?:现在|已经)?(?:是"
    rf"|[改换][成为]了?)[:： ]?(?P<value>[^?？]{{1,40}}?)了?"
)
_PROMISE = re.compile(r"我(?:已经)?(?:答应|保证|承诺)[了过]?(?P<value>.{4,60})")
_PASSING = re.compile(
    "(?:问题|意思|想法|答案|错|理解|感觉|心情|看法|建议|要求|需求|代码|结果|目的|计划|观点|疑问|输出|输入)$"
)
_NAMING = re.compile("^最喜欢|(?:名字|昵称|小名|专业|爱好|血型|星座|职业|颜色|老家|家乡)$")
_STREET = re.compile(r"[路街巷号栋楼室村]|小区|花园|公寓|^\w{2,3}区$")
_PERSON = re.compile("^[小老阿]|(?:老师|教授|医生|先生|女士|总)$|^[A-Z]")


def read(clause: str) -> list[Finding]:
    clause = _TAIL.sub("", clause)
    if (promise := _PROMISE.fullmatch(clause)) and len(list(tokens(promise["value"]))) > 2:
        return [Finding("承诺", promise["value"], "promise")]
    if not (who := _WHO.fullmatch(clause)):
        # Of someone who is only named, just their allergies: the rest may be news or trivia.
        named = _NAMED.fullmatch(clause)
        return [replace(r, name=named[1]) for r in _said(named[2])] if named and _is_person(named[1]) else []
    kin, said = who["kin"], who["said"]
    if not kin:
        return list(_said(said)) or list(_attribute(said))
    if (called := _CALLED.fullmatch(said)) and (not called["is"] or _is_person(called["name"])):
        return [Finding(kin, called["name"], "relationship")]
    for length in (0, 2, 3):
        name, rest = said[:length], said[length:]
        if not name or _is_person(name):
            findings = list(_said(rest)) or (list(_attribute(rest)) if rest.startswith("的") else [])
            if findings:
                return [replace(finding, name=name, relative=kin, self_view=False) for finding in findings]
    return []


def _said(predicate: str) -> Iterator[Finding]:
    if opinion := _OPINION.fullmatch(predicate):
        for thing in _listed(opinion["values"]):
            yield Finding(
                f"对{thing}的喜好",
                "喜欢" if opinion["likes"] else "不喜欢",
                "preference",
                among=opinion["values"],
                self_view=True,
            )
    elif ended := _ENDED.fullmatch(predicate):
        for finding in _said(ended["a"] or ended["b"]):
            yield replace(finding, value=f"不再{finding.value}", category="identity")
    for pattern, attribute, category in _COMPILED:
        if not (match := pattern.fullmatch(predicate)) or not match.lastgroup:
            continue
        kind, value = match.lastgroup, match[match.lastgroup]
        if kind in ("place", "other"):
            if attribute == "居住地" and _STREET.search(value) and len(value) > 2:
                yield Finding("地址", value, category)
            elif any(tag == "ns" for _, tag in rjieba.tag(value)):
                yield Finding(attribute, value, category)
        elif kind != "name" or _is_person(value):
            for item in _listed(value) if kind == "values" else [value]:
                yield Finding(attribute, item, category, among=value, self_view=attribute == "忌口")


def _attribute(said: str) -> Iterator[Finding]:
    if not (match := _ATTRIBUTE.fullmatch(said)):
        return
    attribute, value = match["attribute"], match["value"].strip()
    # Without 的, only a known attribute tells 我生日是五月 from 我觉得是五月.
    if _PASSING.search(attribute) or not (match["of"] or holds_one_value(attribute) or _NAMING.search(attribute)):
        return
    if re.search("[不没很太的]", value):
        return
    if specifics(value) or _is_person(value) or (_NAMING.search(attribute) and re.fullmatch(f"{_THING}|《.+》", value)):
        category: Category = "preference" if attribute.startswith("最喜欢") else "identity"
        yield Finding(attribute, value, category, one_value=True)


def _is_person(word: str) -> bool:
    tags = [tag for _, tag in rjieba.tag(word)]
    doubled = len(word) == 2 and word[0] == word[1]
    return (
        doubled
        or tags[0].startswith("nr")
        or (len(word) == 3 and word[0] in SURNAMES)
        or (bool(_PERSON.search(word)) and word not in ("老师", "医生", "教授"))
    )


def _listed(things: str) -> list[str]:
    return [thing for thing in re.split("、|(?<=.)(?:和|跟|还有|以及)(?=.)", things) if thing]
