"""The words that carry a text's meaning, for asking whether one text says what another does."""

import re

from memories.language.script import has_chinese, simplified
from memories.language.tokens import stems, tokens

_FUNCTION_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been
    before being both but by can cannot could d did
    do does doing don for from had has have having he her hers him his how i if in into is it its just ll m me mine
    more most my no not now of on or our ours re really s she should so some t than that the their them then there
    these they this those to too us ve very was we were what when where which who why will with would you your
    的 了 是 在 我 你 他 她 它 我们 你们 他们 我家 和 与 也 都 就 还 很 有 不 没 没有 对 把 被 给 个 一个
    这 那 这个 那个 吗 呢 吧 啊 呀 着 过 地 得 要 会 现在 已经 自己 一下 什么 怎么 为 并 但 但是""".split()  # noqa: SIM905
)
_SMALL_TALK = re.compile(
    r"hi|hello|hey|ok|okay|k|yes|yeah|yep|nope|sure|thanks?|thx|ty|cheers|lol|lmao|(?:ha)+h?|h?m+|oh|ah|wow|cool|nice"
    r"|great|good|fine|perfect|right|got|bye|morning|night|please|sorry|noted|much|lot|see|sounds"
    r"|[嗯哦噢哈呵嘿好行对啊的吧呀啦了呢]+|谢+|多谢|感谢|谢了|你好|您好|再见|拜拜|收到|记下|记住|明白|知道|可以|早上好|晚安|没事|不错"
)
_STOP_OR_SPACE = re.compile(r"""[\s;!?'"‘’“”。，、；！？…()（）*_–—]|[.,:：](?!\d)|-(?=[a-z])|(?<=\s)-(?=\s)""")


def wording(text: str) -> str:
    """Whatever its case, spacing and stops. Other signs count: 1.5 is not 15, nor A+ A-."""
    return _STOP_OR_SPACE.sub("", text.casefold())


def content_words(text: str) -> set[str]:
    """English words are stemmed."""
    return set(stems(_words(text)))


def share_found(text: str, evidence: str, *, besides: str = "") -> float:
    """How many of the text's content words the evidence has, from 0 to 1. Words in `besides` are not counted."""
    wanted = content_words(text) - content_words(besides)
    if not wanted:
        return 1.0
    # Chinese is cut differently in different sentences, so its words are sought anywhere in the evidence.
    held, evidence = content_words(evidence), simplified(evidence)
    return sum(word in held or (has_chinese(word) and word in evidence) for word in wanted) / len(wanted)


def share_retold(text: str, evidence: str, *, besides: str = "") -> float:
    """The same, for a retelling: a Chinese word counts for the share of its characters, as 摔倒 does for 摔跤."""
    wanted, held = content_words(text) - content_words(besides), content_words(evidence)
    evidence = simplified(evidence)
    shares = [sum(c in evidence for c in word) / len(word) if has_chinese(word) else word in held for word in wanted]
    return sum(shares) / len(shares) if shares else 1.0


def is_small_talk(text: str) -> bool:
    return all(_SMALL_TALK.fullmatch(word) for word in _words(text))


def _words(text: str) -> list[str]:
    return [word for word in tokens(text) if word not in _FUNCTION_WORDS]
