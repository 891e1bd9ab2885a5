"""Turns of phrase that the router weighs. None decides anything alone, and none names a topic.

The index holds what SAID finds: after a change to it, the index must be built again.
"""

import re
from collections.abc import Callable, Sequence

import numpy as np

from inference.engines import Vectors
from memories.language.cues import is_change, is_ending, is_one_off, is_question, is_standing
from memories.language.script import simplified

_MONTHS = "january|february|march|april|june|july|august|september|october|november|december"
_DAYS = "(?:mon|tues|wednes|thurs|fri|satur|sun)days?"
_NUMBERS = (
    "two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|fifteen|twenty|thirty|forty|fifty|hundred|thousand"
)


class Cues:
    def __init__(self, **cues: tuple[str, str] | Callable[[str], object]) -> None:
        """Each cue is one that forming uses too, or else a pattern of whole English words and one of anything else."""
        self._patterns = {
            name: cue if callable(cue) else re.compile(rf"\b(?:{cue[0] or '(?!)'})\b|{cue[1] or '(?!)'}").search
            for name, cue in cues.items()
        }

    def found_in(self, text: str) -> list[str]:
        text = simplified(text).casefold().replace("’", "'").strip()
        return [name for name, is_in in self._patterns.items() if is_in(text)]

    def marks(self, text: str) -> dict[str, float]:
        return dict.fromkeys(self._patterns, 0.0) | dict.fromkeys(self.found_in(text), 1.0)

    def columns(self, found: Sequence[Sequence[str]]) -> dict[str, Vectors]:
        """For each cue, 1 for each text that has it."""
        rows = {name: [0.0] * len(found) for name in self._patterns}
        for place, names in enumerate(found):
            for name in names:
                rows[name][place] = 1.0
        return dict(zip(rows, np.array([*rows.values()], np.float32), strict=True))


SAID = Cues(
    ends_asking=("", r"(?:[?？]|[吗呢])[^\w?？]{0,40}(?:\[[^\]]{0,1000}\])?$"),
    dated=(
        rf"yesterday|today|tonight|tomorrow|ago|recently|since|(?:last|next|this) (?:\w+ )?(?:week|weekend|month|year"
        rf"|night|summer|winter|spring|fall|autumn)|the other day|{_DAYS}|{_MONTHS}|in may|(?:19|20)\d\d|years?|months?"
        r"|\d+(?:st|nd|rd|th|am|pm|:\d\d)|o'clock|half past",
        r"[昨今明前后][天晚年]|去年|[上下这本]个?(?:周|月|星期|礼拜)|(?:周|星期|礼拜)[一二三四五六日天末]|最近"
        r"|[\d一二三四五六七八九十两][月号日点年]|月底",
    ),
    number=(_NUMBERS, r"\d|[二两三四五六七八九十百千万]"),
    news=(
        r"(?:i|we)(?:'ve| have)? (?:just |recently |finally |also |even )?(?:\w{2,}ed|went|got|took|made|had|bought"
        r"|began|met|saw|won|lost|found|did|been)|guess what",
        "[去买做拿到看学报]了|刚",
    ),
    change=lambda text: is_change(text) or is_ending(text),
    standing=is_standing,
    one_off=is_one_off,
    promise=(
        r"promis\w+|(?:said|told [\w ]{1,24}) (?:i|we)(?:'?d| would|'?ll| will)|my word|agreed to|owe|committed|swore"
        r"|volunteered|offered to|i'll|remind me",
        "答应|承诺|保证|说好|说定|约好|应承|许诺|欠|提醒我",
    ),
    limit=(
        r"allerg\w+|intoleran\w+|can't|cannot|don't (?:eat|drink|like|do)|hate|avoid|terrified|afraid|scared|sick"
        r"|mustn't|not allowed|no use",
        "过敏|不能|不了|不吃|不喝|忌|怕|讨厌|受不|晕|不耐",
    ),
    reason=(r"because|since|so that|inspir\w+|reminds?|made me|makes me|wanted", "因为|所以|为了"),
    supposed=(r"if i|translate|pretend|imagine|suppose|role-?play|maybe", "假如|如果|要是|翻译|假装|扮演"),
    reacting=(
        r"^(?:wow|that's|that sounds|sounds|congrat\w+|great|nice|awesome|cool|glad|sorry|oh|good luck|bye|take care)",
        "^(?:哇|恭喜|真|太|好的|哈哈)",
    ),
)

ASKED = Cues(
    mine=("my|our|mine", "我的|我们|我家|咱"),
    me=("i|im|me|we|us", "我"),
    about_me=(
        r"(?:am|was|did|have|had|are|were) (?:i|we)|(?<!how )do (?:i|we)|(?:i|we) (?:was|had|said|told)|remind me",
        "(?<![帮给替教诉])我(?!想知道)",
    ),
    you_said=(
        r"you(?:'d| had)? (?:said|told|gave|wrote|made|\w{3,}ed)|did you"
        r"|(?:our|the) (?:last|previous|earlier) (?:chat|conversation)"
        r"|we (?:discussed|talked)|your (?:suggestion|recommendation|advice|list|answer)s?",
        "你(?:上次|上回|之前|以前|刚才|那天)|你[^，。]{0,6}(?:说|推荐|提到|建议|写|给|列)[的过了]",
    ),
    unpunctuated=(
        r"^(?:wh(?:at|en|ere|o|ich|y)\w*|how\w*|any\w*|tell me|describe|summari[sz]e|is|are|does|has|can|will"
        r"|(?:have|was) (?:i|we)|(?:did|do) (?:the|our|he|she|they))",
        r"^(?:说[说下]|讲讲|介绍|概括)|(?<!没有)啥(?![都也])|(?<![好十这那前过没])几(?!乎)|干嘛|多[久大高重远长]"
        r"|(?:[谁哪]|还是)\w{0,8}$|[不没]$",
    ),
    recalls=("again|earlier|last time|remember", "上次|上回|来着|记得"),
    when=(
        r"whens?|(?:what|which) (?:time|day|date|month|year|evening|night)|how long",
        "(?:什么|啥)时候|哪天|哪年|几点|几号|几月|星期几|周几|多久|何时",
    ),
    amount=(
        r"how (?:much|many|old|tall|big|heavy|often)|number|code|pin|password|size",
        "多少|几[岁个次楼]|多[大高重]|号码?是|密码",
    ),
    name=(r"whos?|whose|whom|name[sd]?|called|wheres?|which", "谁|[叫姓](?:什么|啥)|名字|哪[里儿家个所]|在哪"),
    why=(r"why|how (?:did|does)|inspir\w+|motivat\w+", "为什么|为何|为啥"),
    several=(
        r"list|all|both|each|every\w*|summar\w+|how many|so far|about"
        r"|(?:what|which|who)(?: \w+){0,2} (?:are|were|have|has)"
        r"|(?:what|which) (?:\w+ )?\w+[^s\W]s (?:do|does|did)",
        "哪些|哪几|都有|都[^，。]*(?:啥|什么)|几[个次回]|所有|全部|列|说说|总结",
    ),
    history=("how many times|history|over time", "几[次回]|多少次"),
    earlier=(r"used? to|before|previous\w*|former\w*|old|originally|first", "以前|之前|原来|原先|最初|曾经"),
    past=(r"did|was|were|happened|has|had", r"[了过]|是(?:在?哪|什么时候|怎么|几|何时).{0,200}的\W{0,40}$"),
    promise=(
        r"promis\w+|(?:say|said|tell|told) (?:\w+ ){0,3}(?:i|we)(?:'?d| would)|agreed?|owe|commit\w*|supposed to"
        r"|undert\w+|offer\w*",
        "答应|承诺|保证|说好|约好|许诺|欠",
    ),
    advice=(
        r"should|shall|suggest\w*|recommend|ideas?|plan|pick|choose|order|book|find me|help me|for (?:me|us|my|our)"
        r"|can (?:i|we)|tonight|tomorrow|weekend",
        "推荐|建议|安排|帮我|给我|[点买吃送带做]点?(?:什么|啥)|好不好|行不行|合适|要不要|怎么样|今[晚天]|明天|周末|注意",
    ),
    wants_ideas=(
        r"should|shall|suggest|recommend|ideas?|(?:can|could) (?:i|we)|how (?:do|can) (?:i|we)|help me"
        r"|good|best|tips?|would",
        "推荐[^的过]|建议|应该|怎么[办做写]|帮我|好不好|行不行|合适|要不要|怎么样|好[呢吗？?]|注意",
    ),
    knowledge=(
        r"explain|define|mean|difference|translate|convert|how (?:do|to|does|is|are) |what(?: is|'s| are) an?"
        r"|why (?:is|do|are)|poem|haiku|joke|story|summari[sz]e",
        "什么是|是什么意思|区别|解释|翻译|原理|为什么会|怎么做|等于|介绍|一首|笑话|如何",
    ),
)


def may_ask(text: str) -> bool:
    """It errs towards yes, where `is_question` errs towards no."""
    return is_question(text) or "unpunctuated" in ASKED.found_in(text)
