"""Search terms, in English and Chinese. PostgreSQL does not segment Chinese, so this is done here.

Postings hold what this file makes: after a change here, the index must be built again.
"""

from functools import cache

from memories.language import kin
from memories.language.script import has_chinese
from memories.language.tokens import stems, tokens

LONGEST_TERM = 64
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
# A stemmer cannot tell that these are one word.
_FORMS = """
    become/became begin/began/begun break/broke/broken bring/brought build/built buy/bought catch/caught
    choose/chose/chosen come/came draw/drew/drawn drink/drank/drunk drive/drove/driven
    eat/ate/eaten fall/fell/fallen feed/fed feel/felt find/found fly/flew/flown foot/feet
    forget/forgot/forgotten get/got/gotten give/gave/given go/went/gone/goes grow/grew/grown hear/heard
    hold/held keep/kept know/knew/known learn/learnt lend/lent lose/lost make/made man/men meet/met pay/paid
    ride/rode/ridden run/ran say/said see/saw/seen sell/sold send/sent shoot/shot sing/sang/sung sit/sat
    sleep/slept speak/spoke/spoken spend/spent steal/stole/stolen swim/swam take/took/taken teach/taught
    tell/told think/thought throw/threw/thrown tooth/teeth wake/woke wear/wore/worn win/won woman/women
    write/wrote/written favorite/favourite/fave/fav color/colour allergy/allergic photo/pic/pics/picture/pictures
    movie/film/films 医生/大夫
"""
_IRREGULAR = {form: forms.split("/")[0] for forms in (_FORMS + kin.FORMS).split() for form in forms.split("/")}


def words(text: str) -> list[str]:
    """The words that carry meaning, in lower case and in order."""
    return [word for word in tokens(text) if word not in _STOP]


def terms(text: str) -> list[str]:
    if text.isascii():
        return [stem[:LONGEST_TERM] for stem in stems([_IRREGULAR.get(w, w) for w in words(text)])]
    return [term for word in words(text) for term in terms_of(word)]


def terms_of(word: str) -> tuple[str, ...]:
    """The word's own term first. Chinese adds its characters, since a segmenter cuts a word in several ways."""
    word = _IRREGULAR.get(word, word)
    if len(word) > 1 and has_chinese(word):
        return (word[:LONGEST_TERM], *(character for character in word if character not in _STOP))
    return (stems([word])[0][:LONGEST_TERM],)


def with_kinds(found: list[str]) -> list[str]:
    """The terms, and then those of the wider words that cover them."""
    return found + [kind for kind, members in _kinds().items() if not members.isdisjoint(found) and kind not in found]


@cache
def _kinds() -> dict[str, set[str]]:
    groups = ([terms_of(word)[0] for word in group.split("/")] for group in kin.KINDS.split())
    return {kind: set(members) for kind, *members in groups}
