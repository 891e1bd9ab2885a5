"""Which words of a client's request a member typed. Clients put files and chores of their own in the user's turn."""

import re
from bisect import bisect
from collections.abc import Sequence

# As in "[Tue 2026-12-29 14:28 GMT+8] ". A line of a pasted chat log has neither a weekday nor a zone.
_DAY_AND_TIME = r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(?::\d\d(?:\.\d+)?)?"
_ZONE = r" ?(?:Z|[A-Z]{3,5}|[+-]\d\d:?\d\d)(?:[+-]\d\d?(?::\d\d)?)?"
_TIME_PREFIX = re.compile(rf"\s*\[(?:\w+,? ){{1,4}}{_DAY_AND_TIME}(?:{_ZONE})?\]\s*|\s*\[{_DAY_AND_TIME}{_ZONE}\]\s*")

_OPENING = re.compile(r"^[ \t]*<([A-Za-z][\w-]{0,40})(?: [^<>\n]{0,1000})?>", re.MULTILINE)
_CLOSING = re.compile(r"</([A-Za-z][\w-]{0,40})>")
_HOLDS_SPEECH = re.compile(r"(?i)task|feedback|(?:user[_-]?)?(?:query|question)|user[_-]?(?:message|input|request)")
# Not just any tag, since members paste HTML and XML too.
_HOLDS_CONTEXT = re.compile(
    r"(?i)context|document|file|attach|^sources?$|reminder|environment|memor|knowledge|result|reference|workspace"
    r"|user_info|additional_data"
)
_LABEL = re.compile(r"(?i)\A(?:#+ )?(?:user |my )?(?:query|question|问题)[:：]\s*")
_HEADED = re.compile(
    r"(?ims)^#+ (?:my question is|我的问题是)[:：]?$(.*?)(?:^#+ (?:reference materials|参考资料)[:：]?$|\Z)"
)
_METADATA = re.compile(r"(?m)^[\w ]{1,40} \(untrusted[^\n)]{0,40}\):\n```json\n(?:[^`]|`(?!``))*```")
_DOCUMENTS = re.compile(r"(?s)\A\s*Attached document\(s\):\s*```.*```")
_FILE_NAME = re.compile(r"\s*(?:[Ff]ile: ?)?[^\n/]{1,120}\.(?:txt|md|pdf|docx?|xlsx?|pptx?|csv|json|html?|py|js)\n")

# Narrow, since "What was the name of the hotel in our last chat?" is just what memory is for.
_MAKE = r"\b(?:generate|create|provide|write|give|suggest|propose|produce|come up with)\b"
_TALK = r"(?:this|the|our)(?: following| above| entire)? (?:conversation|chat)\b(?! (?:app|bot|room|group|with|I)\b)"
_LABELS = r"(?:title|tags|a (?:\w+ )?name|follow-up questions)\b"
_CHORE = re.compile(
    r"(?i)\A\s*(?:### Task:|Your task is to reflect|You have been provided with a set of responses)"
    rf"|{_MAKE}(?: (?!the\b)[\w,()-]+){{0,8}} {_LABELS}[^.?\n]{{0,30}} (?:for|of|to|on|summari[sz]ing) {_TALK}"
    rf"|{_MAKE} {_TALK} (?:a )?(?:\w+ )?(?:title|name)\b"
    rf"|\bbased on {_TALK}[^?\n]{{0,20}}{_MAKE}[^?\n]{{0,40}} {_LABELS}"
    r"|\byou are an? (?:\w+ )?title generator\b|\bgenerat\w+ (?:\w+,? ){0,4}(?:chat|conversation) titles?\b"
    r"|(?:对话|会话|聊天记录)[，,]?(?:生成|起|取|拟|总结为)[^。？?\n]{0,30}(?:标题|标签)|这句话的简要主题"
)
_HISTORY = re.compile(r"(?m)^<chat_history>")
_TRANSCRIPT = re.compile(r"(?im)^(?:(user|human)|assistant|ai): ")
_ROLE_PLAY = re.compile(
    r"(?i)(?P<denial>\b(?:not|never|no|refuse|avoid)\b[^.\n]{0,20}|n['’]t [^.\n]{0,20}|(?:不要|禁止|拒绝)[^。\n]{0,6})?"
    r"(?:\brole[- ]?play|\bin[- ]character\b|\bfictional (?:chat|conversation|scen|stor|world|character)|\{\{char\}\}"
    r"|\b(?:game|dungeon) ?master\b|\btext adventure\b|\binteractive (?:fiction|story)\b"
    r"|角色扮演|角色设定|虚构的?(?:聊天|对话|故事|世界)|保持(?:角色|人设)|不要出戏|跑团)"
    r"|(?P<breaking>\bbreak(?:ing)? character\b)"
)


def without_time_prefix(text: str) -> str:
    return text[prefix.end() :] if (prefix := _TIME_PREFIX.match(text)) else text


def own_words(parts: Sequence[str]) -> str:
    """Of a user's turn, in the parts that it was sent in."""
    typed = [part for number, part in enumerate(parts) if not (number and _FILE_NAME.match(part))]
    text = "\n".join(typed)
    if headed := _HEADED.search(text):
        text = headed[1]
    words = without_time_prefix(_outside_tags(_METADATA.sub("", _DOCUMENTS.sub("", text))))
    return words if words == "\n".join(parts) else words.strip()


def is_chore(instructions: str, sent: str, words: str) -> bool:
    """Whether the client itself asks, for a title, tags, follow-ups or the like. `words` are what `sent` wraps."""
    quotes_a_chat = len({bool(line[1]) for line in _TRANSCRIPT.finditer(words)}) == 2
    # A long system message that mentions titles is an agent's, and members talk to agents.
    brief = instructions if len(instructions) < 600 else ""
    is_marked = _HISTORY.search(sent) or instructions.startswith("Available Tools:")
    return bool(_CHORE.search(words) or _CHORE.search(brief) or is_marked or (quotes_a_chat and brief))


def sets_up_role_play(instructions: str) -> bool:
    return any(not cue["denial"] for cue in _ROLE_PLAY.finditer(instructions))


def _outside_tags(text: str) -> str:
    kept, position = "", 0
    for name, start, inside, end in _blocks(text):
        if _HOLDS_SPEECH.fullmatch(name):
            return inside
        # What comes before a context tells the model how to use it.
        is_template = name == "context" and (text[end:].strip() or text.lstrip().startswith("### Task"))
        kept, position = "" if is_template else kept + text[position:start], end
    return _LABEL.sub("", (kept + text[position:]).strip()) if position else text


def _blocks(text: str) -> list[tuple[str, int, str, int]]:
    """A file may hold its wrapper's closing tag, so a block runs to the last one before the next such block."""
    ends: dict[str, list[re.Match[str]]] = {}
    starts: dict[str, list[int]] = {}
    for closing in _CLOSING.finditer(text):
        ends.setdefault(closing[1], []).append(closing)
    openings = [each for each in _OPENING.finditer(text) if each[1] in ends]
    for opening in openings:
        starts.setdefault(opening[1], []).append(opening.start())
    blocks: list[tuple[str, int, str, int]] = []
    for opening in openings:
        name = opening[1]
        if (blocks and opening.start() < blocks[-1][3]) or ends[name][-1].start() < opening.end():
            continue
        if _HOLDS_SPEECH.fullmatch(name) or _HOLDS_CONTEXT.search(name):
            first = ends[name][bisect(ends[name], opening.start(), key=re.Match.start)]
            later = starts[name][bisect(starts[name], first.start()) :][:1] if name != "context" else []
            last = ends[name][bisect(ends[name], later[0], key=re.Match.start) - 1 if later else -1]
            blocks.append((name, opening.start(), text[opening.end() : last.start()], last.end()))
    return blocks
