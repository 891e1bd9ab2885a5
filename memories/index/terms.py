"""Search terms, in English and Chinese. PostgreSQL does not segment Chinese, so this is done here.

Postings hold what this file makes: after a change here, the index must be built again.
"""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import cache

import rjieba
import Stemmer

from memories.language.script import HAN, has_chinese

LONGEST_TERM = 64
_RUN = re.compile(rf"([{HAN}]+)|([^\W_{HAN}]+)")
_CONTRACTION = re.compile(r"\b(?:can|won|don|ain)['’]t\b|n['’]t\b|['’](?:s|m|d|ll|re|ve)\b")
_STOP = frozenset(
    """a about again all also am an and any are as at be been being both but by can could did do does doing for from
    had has have having he her here hers him his how i if im in into is it its just me mine my myself no not of on or
    our ours please s she should so some such than that the their theirs them then there these they this those to too
    u us very was we were what whats when where which while who whom whose why will with would you your yours
    的 地 得 了 着 过 吗 呢 吧 啊 呀 嘛 哦 啦 么 我 你 您 他 她 它 咱
    们 我们 你们 他们 她们 咱们 是 在 有 和 跟 与 及 或 把 被 给 对 从 就 都 也
    还 又 很 太 这 那 个 些 这个 那个 这些 那些 一个 一下 什么 啥 哪 哪个 哪些 哪里 哪儿 哪家
    哪位 哪种 谁 几 多少 怎么 怎样 怎么样 如何 为什么 是不是 有没有 来着 请 不 没 一 什 怎 要 会 能
    可以 还是""".split()  # noqa: SIM905
)
# A stemmer cannot tell that these are one word, or name one person.
_FORMS = """
    become/became begin/began/begun break/broke/broken bring/brought build/built buy/bought catch/caught
    child/children/kid/kids choose/chose/chosen come/came draw/drew/drawn drink/drank/drunk drive/drove/driven
    eat/ate/eaten fall/fell/fallen feed/fed feel/felt find/found fly/flew/flown foot/feet
    forget/forgot/forgotten get/got/gotten give/gave/given go/went/gone/goes grow/grew/grown hear/heard
    hold/held keep/kept know/knew/known learn/learnt lend/lent lose/lost make/made man/men meet/met pay/paid
    ride/rode/ridden run/ran say/said see/saw/seen sell/sold send/sent shoot/shot sing/sang/sung sit/sat
    sleep/slept speak/spoke/spoken spend/spent steal/stole/stolen swim/swam take/took/taken teach/taught
    tell/told think/thought throw/threw/thrown tooth/teeth wake/woke wear/wore/worn win/won woman/women
    write/wrote/written mother/mum/mom/mommy/mummy father/dad/daddy grandmother/grandma/granny
    grandfather/grandpa/grandad favorite/favourite/fave/fav color/colour neighbor/neighbour allergy/allergic
    photo/pic/pics/picture/pictures movie/film/films colleague/coworker/coworkers/workmate/workmates husband/hubby
    爸/爸爸/父亲/老爸/我爸/爹/老爹 妈/妈妈/母亲/老妈/我妈/娘/我娘 哥/哥哥/兄长/我哥 姐/姐姐/我姐
    弟/弟弟/我弟 妹/妹妹/我妹 老公/丈夫 老婆/妻子/太太/媳妇 女儿/闺女 孩子/小孩/娃/子女
    爷爷/祖父 奶奶/祖母 外公/姥爷/外祖父 外婆/姥姥/外祖母 医生/大夫
"""
# A question may use the wider word for one of the household: "my sibling", for a sister.
_KINDS = """
    sibling/sister/brother parent/mother/father grandparent/grandmother/grandfather child/son/daughter
    spouse/wife/husband partner/wife/husband/girlfriend/boyfriend pet/cat/dog/puppy/kitten/rabbit/hamster/parrot
    父母/爸/妈 孩子/儿子/女儿 爱人/老公/老婆 配偶/老公/老婆 宠物/猫/狗/兔/仓鼠/鹦鹉
"""
_IRREGULAR = {form: forms.split("/")[0] for forms in _FORMS.split() for form in forms.split("/")}
_local = threading.local()


def words(text: str) -> list[str]:
    """The words that carry meaning, in lower case and in order."""
    return [word for word in _words(text) if word not in _STOP]


def terms(text: str) -> list[str]:
    if text.isascii():
        return [stem[:LONGEST_TERM] for stem in _stemmer().stemWords([_IRREGULAR.get(w, w) for w in words(text)])]
    return [term for word in words(text) for term in terms_of(word)]


def terms_of(word: str) -> tuple[str, ...]:
    """The word's own term first. Chinese adds its characters, since a segmenter cuts a word in several ways."""
    word = _IRREGULAR.get(word, word)
    if len(word) > 1 and has_chinese(word):
        return (word[:LONGEST_TERM], *(character for character in word if character not in _STOP))
    return (_stemmer().stemWord(word)[:LONGEST_TERM],)


def with_kinds(found: list[str]) -> list[str]:
    """The terms, and then those of the wider words that cover them."""
    return found + [kind for kind, members in _kinds().items() if not members.isdisjoint(found) and kind not in found]


@cache
def _kinds() -> dict[str, set[str]]:
    groups = ([terms_of(word)[0] for word in group.split("/")] for group in _KINDS.split())
    return {kind: set(members) for kind, *members in groups}


def _words(text: str) -> Iterator[str]:
    for chinese, other in _RUN.findall(_CONTRACTION.sub("", unicodedata.normalize("NFKC", text).casefold())):
        yield from rjieba.cut(chinese) if chinese else [other]


def _stemmer() -> Stemmer.Stemmer:
    """One for each thread, as PyStemmer requires. Its cache is off, so that no deleted word lingers there."""
    if not hasattr(_local, "stemmer"):
        _local.stemmer = Stemmer.Stemmer("english", 0)
    return _local.stemmer
