"""Which words of a message are not its writer's own testimony.

What is quoted or pasted is *set apart*, which its form shows. What is supposed or played takes understanding, so those
patterns only make the rules, and a model that is not trusted, hold back. Together they are the *borrowed* words.
"""

import re
from collections.abc import Iterable

from memories.language.cues import is_first_person
from memories.language.script import Span, sentences

_FLAGS = re.IGNORECASE | re.ASCII
_SET_APART = re.compile(r"```.*?(?:```|\Z)|\"\"\".*?\"\"\"|(?:^|(?<=\n))[ \t]*>[^\n]*", re.DOTALL)
# A pasted chat: lines that open with who spoke, perhaps after a time.
_LABELLED = re.compile(
    r"^(?:\[?[\d/.:, -]{4,24}(?:[AP]M)?\]?[ -]*)?([^\W\d][\w .'’-]{0,24})[:：](?!//).*", re.MULTILINE
)
_OWN_LABEL = re.compile(
    r"note|update|correction|edit|ps|fyi|btw|also|remember|reminder|me|.*\b(?:my|our|i)\b.*"
    r"|.*[我记]\w{0,24}|更正|备注|注意|另外|对了",
    _FLAGS & ~re.ASCII,
)
_QUOTED = re.compile(
    r"\"[^\"]{1,2000}\"|“[^“”]{1,2000}”|「[^「」]{1,2000}」|`[^`\n]{1,300}`"
    r"|(?<![A-Za-z0-9])['‘](?:[^'‘’\n]|(?<=\w)['’](?=[a-z])){1,300}['’](?![A-Za-z0-9])"
)
_TASK = (
    # After these, the word is a noun or tells of the writer's own work.
    r"(?<!\bI )(?<!\bthe )(?<!\ba )(?<!\bin )(?!\w{1,20}(?:, which| is| was)\b)"
    r"(?:translat(?:e|ion)|proof-?read|re-?write|re-?phrase|paraphrase|summari[sz]e|spell-?check)"
    r"|how (?:do|would|can) (?:you|I) say|how to say|repeat after me|(?:say|put) (?:this|that|it) in"
    r"|(?:fix|check|correct) (?:the |my |this )?(?:grammar|spelling|sentence)"
)
_CHINESE_TASK = "(?<![是做当名个的])翻译|翻成|译成|润色|改写|校对|改病句|造句|怎么说(?!呢)|跟我[读念]"
_TEXT = (
    r"e-?mail|message|letter|text|note|post|review|article|essay|paragraph|sentence|story|poem|lyrics?|script|dialogue"
    r"|transcript|example|sample|line|quote|bio|cv|resume"
)
_INTRODUCES = (
    r"wrote|writes|said|says|sent|texted|reads|replied|posted|forwarded|pasted|following|below|edit|polish"
    r"|(?:reply|respond) to|(?:in|into|to) (?:French|German|Spanish|Chinese|English|Japanese|Italian)"
    rf"|(?:this|the|an?|his|her|their|\w+['’]s) (?:\w+ )?(?:{_TEXT})|(?:{_TEXT})(?= from|(?<!note):)"
)
# Whatever follows one of these was handed over, not said.
_HANDS_OVER = re.compile(
    rf"\b(?:{_TASK})\b|{_CHINESE_TASK}|\b(?:{_INTRODUCES})\b[^.:\n]{{0,60}}(?::(?!\d|//)|\n\n)"
    rf"|\b(?:here(?:'s|’s| is)|got|received|this is) (?:an?|the|this|his|her|their) (?:\w+ )?(?:{_TEXT})\b"
    r"|(?:(?<![跟和对]你)说|写道|发来|发的|转发|如下|下面|以下|这段|这句|这封|邮件|短信|原文|台词|例句|歌词|作文|总结)"
    r"[^。：:\n]{0,20}[：:\n](?!\d)"
    r"|(?:^|\n)(?:(?:From|Subject|发件人|主题) ?[:：]|-+ ?(?:Forwarded|Original)"
    r"|Dear [A-Z]|(?:Hi|Hello) \w+,\n|尊敬的|亲爱的)",
    _FLAGS,
)
_POINTS_BACK = re.compile(
    rf"\b(?:{_TASK})(?: (?:this|that|it|the above))?(?: (?:in|into|to) \w+| \w+)?(?:,? please)?\W*$"
    rf"|(?:{_CHINESE_TASK})[^：:，。]{{0,6}}[。？?！]?\s*$",
    _FLAGS,
)
_ANNOUNCES = re.compile(
    rf"(?:{_TASK}|{_CHINESE_TASK}).{{0,40}}(?:\bnext\b|\bfollowing\b|\bI (?:send|say|type)|下一|下面"
    rf"|接下来)[^:：]{{0,30}}$"
    rf"|(?:下一|下面|接下来).{{0,20}}(?:{_CHINESE_TASK})[^:：]{{0,10}}$|\bI(?:'ll|’ll| will"
    r"|'m going to) paste\b|[:：]\s*$",
    _FLAGS,
)
_LEADS_IN = re.compile(r"[:：] *\n")
_SUPPOSES = re.compile(
    r"\b(?:(?<!as )if (?:I|we|my)|what if|I wish|I dreamt|I dreamed|in my dream|for example|for instance)\b"
    r"|如果我|要是我|梦[见到]|比如说?我|例如我",
    _FLAGS,
)
_FICTION = "story|novel|game|campaign|script|poem|song|scene|monologue|dialogue"
_SETS_A_SCENE = re.compile(
    rf"\bin (?:my|the|this|our) (?:{_FICTION})(?=,| I\b| my\b)|\bwrite (?:me )?an? (?:\w+ )?(?:{_FICTION})(?=[.:])|"
    r"(?:小说|故事|游戏|剧本)[里中](?=[，我])|[写编]一?个故事(?=[。：])|"
    r"(?:^|[.,;!?] )(?:just |now |so |let['’]?s )?(?:suppose|imagine|assume|pretend)\b|\bhypothetical(?:ly)?"
    r"|\blet['’]?s say\b"
    r"|(?:^|[.!?] )say(?: that)? I\b|假如|假设|假装|想象一下",
    _FLAGS,
)
_JOKES = re.compile(r"\b(?:just kidding|only joking|just joking|jk)\b|开玩笑|骗你的|逗你", _FLAGS)
_PLAY_STARTS = re.compile(
    r"(?:^|\b(?:let['’]?s|we|to|a|some|please|you) (?:do )?)role[- ]?play\b(?! game)"
    r"|\blet['’]?s pretend\b|\b(?:stay|be|remain) in character\b|\bpretend (?:that )?(?:you|we)\b"
    r"|(?:^|[，。 ])(?:请你?|你来?|我们来?)扮演|[玩来做行始个]角色扮演|^角色扮演|假装你",
    _FLAGS,
)
_PLAY_ENDS = re.compile(
    r"\b(?:stop|end|quit|enough|done with|no more)(?: \w+){0,2} (?:role[- ]?play\w*|pretending|game|scene)\b"
    r"|\bout of character\b|\bback to (?:reality|real life|normal)\b|\bin real life\b|不演了|不玩了|(?:退出"
    r"|结束|停止).{0,4}(?:扮演|角色)"
    r"|扮演结束|回到现实|说正经的",
    _FLAGS,
)


def borrowed(text: str, earlier: Iterable[str] = ()) -> list[Span]:
    """Where the text is not its writer's testimony, in order. `earlier` is what they wrote before it, in order."""
    playing, previous = False, ""
    for previous in earlier:
        playing = still_playing(previous, playing)
    return borrowed_after(text, previous, playing)


def is_borrowed(text: str, span: Span) -> bool:
    """Whether a third of that stretch is."""
    start, end = span
    return 3 * sum(max(0, min(end, last) - max(start, first)) for first, last in borrowed(text)) >= end - start


def still_playing(text: str, playing: bool) -> bool:
    """Whether a role-play goes on after this message."""
    return not _PLAY_ENDS.search(text) and (playing or bool(_PLAY_STARTS.search(text)))


def set_apart(text: str, previous: str = "") -> list[Span]:
    """`previous` is the writer's message before it, which may have announced it."""
    if _POINTS_BACK.search(text) or _announces(previous):
        return [(0, len(text))]
    spans = [match.span() for match in _SET_APART.finditer(text)]
    spans += [match.span() for match in _QUOTED.finditer(text) if is_first_person(match[0])]
    spans += [
        (line.end(1), line.end())
        for line in _LABELLED.finditer(text)
        if len(line[1].split()) <= 3 and is_first_person(line[0]) and not _OWN_LABEL.fullmatch(line[1])
    ]
    spans += [(match.end(), len(text)) for match in [_HANDS_OVER.search(text)] if match]
    return _joined(spans)


def borrowed_after(text: str, previous: str, playing: bool) -> list[Span]:
    if still_playing(text, playing) or _JOKES.search(text):
        return [(0, len(text))]
    spans = set_apart(text, previous)
    spans += [(match.end(), len(text)) for cue in (_LEADS_IN, _SETS_A_SCENE) if (match := cue.search(text))]
    spans += [(match.start(), end) for start, end in sentences(text) if (match := _SUPPOSES.search(text, start, end))]
    return _joined(spans)


def _announces(text: str) -> bool:
    return bool(_ANNOUNCES.search(text[-200:]))


def _joined(spans: list[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        elif start < end:
            joined.append((start, end))
    return joined
