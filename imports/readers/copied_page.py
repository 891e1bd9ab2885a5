"""Text copied from ChatGPT's page, where "You said:" and "ChatGPT said:" stand above the messages."""

import re
from collections import Counter
from collections.abc import Iterator

from django.utils.translation import gettext_noop

from imports.items import Item, LeftOut, Message
from imports.readers import people, talk
from imports.readers.context import Context

NAME = gettext_noop("Copied chat page")
YOU = {"you", "你", "您"}
_LABEL = re.compile(r"(?m)^(?:#{1,6} )?([^\n:：]{1,40}?)(?: said:?| ?[说說][:：])[ \t]*$")
_AROUND = re.compile(
    r"(?:Thought|Reasoned) for [\w ]{1,30}|已思考 ?[\w ]{1,20}"
    r"|\w+ (?:can make mistakes|也?可能会犯错|可能會出錯).{0,90}"
    r"|No file chosen(?:No file chosen)?|未选择任何文件|Updated saved memory|Memory updated"
)


def recognises(entry: str, context: Context) -> bool:
    names = {name.casefold() for name in _LABEL.findall(entry)}
    return bool(names & people.ASSISTANT or (names & YOU and len(names) > 1))


def read(entry: str, context: Context) -> Iterator[Item | LeftOut]:
    yield from people.in_parts(_messages(entry), context.title)


def _messages(text: str) -> Iterator[Message | talk.Omitted]:
    names = [name.casefold() for name in _LABEL.findall(text)]
    # A custom GPT has a name of its own. Any other "Mei said:" is part of a message.
    answering = Counter(name for name in reversed(names) if name not in YOU)
    assistants = people.ASSISTANT & set(names) or {name for name, _count in answering.most_common(1)}
    labels = [found for found in _LABEL.finditer(text) if found[1].casefold() in YOU | assistants]
    yield from (talk.Omitted.OUTSIDE for line in text[: labels[0].start()].split("\n") if line.strip())
    for label, end in zip(labels, [*(each.start() for each in labels[1:]), len(text)], strict=True):
        lines = text[label.end() : end].split("\n")
        said = [line for line in lines if not _AROUND.fullmatch(line.strip())]
        yield talk.message("user" if label[1].casefold() in YOU else "assistant", "\n".join(said))
        yield from [talk.Omitted.OUTSIDE] * (len(lines) - len(said))
