"""What the readers of logs and transcripts share: whose a turn is, and how a long log is divided."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from imports import fingerprints
from imports.items import Conversation, Item, LeftOut, Message
from imports.readers import talk
from imports.readers.context import Context
from imports.readers.moments import moment

MEMBER = {"user", "human", "me", "you", "我", "用户", "用戶"}
ASSISTANT = {"assistant", "ai", "bot", "chatgpt", "gpt", "claude", "gemini", "qwen", "natmem", "助手", "助理", "机器人"}
ASSISTANT |= {"deepseek", "copilot", "meta ai", "機器人"}
# In a group, these are people.
ALSO_NAMES = {"ai", "claude", "gemini", "助理"}
UNSEEN = {"system", "tool", "系统", "系統"}
_INVISIBLE = re.compile("[\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
_PERSONAL = re.compile(r"\b(?:I|[Mm]y|me|[Ww]e|[Oo]ur)\b|^i\b|我")


@dataclass
class Turn:
    line: int
    name: str
    time: str
    text: list[str]


def plain_name(written: str) -> str:
    return " ".join(_INVISIBLE.sub("", written).split())


def is_first_person(text: str) -> bool:
    return bool(_PERSONAL.search(text))


def message(turn: Turn, names: Collection[str], context: Context) -> Message | talk.Omitted:
    """`names` are all who speak in the file."""
    name = turn.name.casefold()
    is_assistant = name in ASSISTANT and not (name in ALSO_NAMES and len(names) > 3 - bool(turn.time))
    role = "assistant" if is_assistant else "system" if name in UNSEEN else "user"
    sender = turn.name if role == "user" else ""
    speaker = "" if name in MEMBER or name == context.member_name.casefold() else sender
    return talk.message(role, "\n".join(turn.text), moment(turn.time, context), speaker=speaker, sender=sender)


def in_parts(messages: Iterable[Message | talk.Omitted], title: str) -> Iterator[Item | LeftOut]:
    """A long log becomes several conversations. Its messages keep the marks that they would have in one."""
    messages, number, label = iter(messages), 1, ""
    while part := list(islice(messages, talk.MESSAGES_A_PART)):
        for item in talk.conversation(part, title if number == 1 else f"{title} ({number})", label=label):
            if isinstance(item, Conversation):
                label = fingerprints.marks(item)[-1]
            yield item
        number += 1


def lines_of(text: str) -> Iterator[tuple[int, str]]:
    """Each with its number. A list of them all would take many times the text's memory."""
    return enumerate((found[0] for found in re.finditer(r"(?m)^.*", text.rstrip("\x1a"))), 1)
