"""Takes the entries of a JSON or JSON Lines file one at a time, so that its size does not matter.

Only the outer list, or an object that wraps one, is walked here. The standard decoder reads each entry: unlike
streaming parsers, it accepts the halves of emoji and the NaNs that real exports hold.
"""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any

from django.utils.translation import gettext as _

from imports.readers.context import Unreadable
from imports.readers.talk import MESSAGES_A_PART

CHUNK = 1 << 20
LARGEST_ENTRY = 32_000_000
WRAPPERS = {"conversations", "chats", "results", "memories", "data", "items"}
_TELEGRAM_CHAT = re.compile("_(?:chat|group|supergroup|channel|messages)$")
_DECODER = json.JSONDecoder(strict=False)
# A file joined from several has a byte-order mark at each seam. DOS ends one with 0x1A, and Markdown with ```.
_SPACE = re.compile(r"[\s\ufeff\x1a`]*")


class Malformed(Unreadable):
    pass


class _Turns(list[Any]):
    """A list that turned out to hold messages, not entries."""


def is_turn(value: object) -> bool:
    """Whether this is one message, or SillyTavern's header, and so only part of an entry."""
    if not isinstance(value, dict):
        return False
    return "role" in value or "mes" in value or "chat_metadata" in value or "user_name" in value or "from" in value


def entries(text: IO[str], lines_above: int = 0) -> Iterator[Any]:
    """A run of messages comes as one list. A damaged line of JSON Lines comes as an error, and the rest follow."""
    buffer, turns, size = _Buffer(text, lines_above), [], 0
    while buffer.peek():
        start, is_line = buffer.consumed, buffer.holds_one_to_a_line()
        try:
            for value in buffer.line() if is_line else _outer(buffer):
                if is_turn(value):
                    turns.append(value)
                    size = _within_limit(size + buffer.consumed - start)
                    continue
                if turns:
                    yield turns
                    turns, size = [], 0
                yield value
        except Malformed as error:
            if not is_line:
                raise
            yield error
    if turns:
        yield turns


def _outer(buffer: "_Buffer") -> Iterator[Any]:
    if buffer.peek() == "[":
        yield from _elements(buffer)
        return
    buffer.expect("{")
    fields, is_wrapper, start = dict[str, Any](), False, buffer.consumed
    for _member in buffer.members("}"):
        key = str(buffer.value())
        buffer.expect(":")
        if (parts := _telegram(key, fields, buffer)) is not None:
            is_wrapper = True
            yield from parts
            continue
        if key not in WRAPPERS or buffer.peek() != "[":
            fields[key] = buffer.value()
            _within_limit(0 if is_wrapper else buffer.consumed - start)
            continue
        fields[key] = []
        for element in _elements(buffer):
            # In ShareGPT, "conversations" holds the messages of one.
            if isinstance(element, _Turns):
                fields[key] = element
            else:
                is_wrapper = True
                yield element
    if not is_wrapper:
        yield fields


def _telegram(key: str, fields: dict[str, Any], buffer: "_Buffer") -> Iterator[Any] | None:
    """Telegram keeps its chats a level deeper, and a group of many years in one list, which comes a part at a time."""
    if key in ("chats", "left_chats") and buffer.peek() == "{":
        return _outer(buffer)
    if key == "list" and buffer.peek() == "[":
        buffer.expect("[")
        return (part for _member in buffer.members("]") for part in _outer(buffer))
    if key == "messages" and _TELEGRAM_CHAT.search(str(fields.get("type"))) and buffer.peek() == "[":
        return _parts(fields, buffer)
    return None


def _parts(chat: dict[str, Any], buffer: "_Buffer") -> Iterator[Any]:
    buffer.expect("[")
    messages = (buffer.value() for _member in buffer.members("]"))
    yield chat | {"messages": list(islice(messages, MESSAGES_A_PART))}
    while part := list(islice(messages, MESSAGES_A_PART)):
        yield chat | {"messages": part}


def _elements(buffer: "_Buffer") -> Iterator[Any]:
    buffer.expect("[")
    turns, start = _Turns(), buffer.consumed
    for number, _member in enumerate(buffer.members("]")):
        value = buffer.value()
        if turns or (number == 0 and is_turn(value)):
            turns.append(value)
            _within_limit(buffer.consumed - start)
        else:
            yield value
    if turns:
        yield turns


def _within_limit(size: int) -> int:
    if size > LARGEST_ENTRY:
        raise Unreadable(_("One entry is over the limit of %(limit)s characters.") % {"limit": f"{LARGEST_ENTRY:,}"})
    return size


class _Buffer:
    def __init__(self, source: IO[str], lines_above: int) -> None:
        self.source, self.text, self.at = source, "", 0
        self.dropped, self.dropped_lines = 0, lines_above
        self.is_lines: bool | None = None

    @property
    def consumed(self) -> int:
        return self.dropped + self.at

    def more(self) -> bool:
        """Read as much again as is held, so that a long entry is decoded only a few times over."""
        held = _within_limit(len(self.text) - self.at)
        added = self.source.read(min(max(CHUNK, held), LARGEST_ENTRY + 1 - held))
        if added:
            self.dropped += self.at
            self.dropped_lines += self.text.count("\n", 0, self.at)
            self.text, self.at = self.text[self.at :] + added, 0
        return bool(added)

    def peek(self) -> str:
        while True:
            self.at = _SPACE.match(self.text, self.at).end()  # type: ignore[union-attr]
            if self.at < len(self.text) or not self.more():
                return self.text[self.at : self.at + 1]

    def expect(self, mark: str) -> None:
        if self.peek() != mark:
            raise self.malformed(self.at)
        self.at += 1

    def members(self, closer: str) -> Iterator[None]:
        while self.peek() != closer:
            yield
            if self.peek() != closer:
                self.expect(",")
        self.at += 1

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self.text, self.at)
            except json.JSONDecodeError as error:
                ran_out = error.msg.startswith("Unterminated") or error.pos > len(self.text) - 16
                position = len(self.text) if error.msg.startswith("Unterminated") else error.pos
            except (RecursionError, ValueError):
                raise self.too_deep() from None
            else:
                # A number at the edge of the buffer may go on.
                if end < len(self.text) - 2 or not isinstance(value, int | float) or not self.more():
                    self.at = end
                    return value
                continue
            if not (ran_out and self.more()):
                raise self.malformed(position)

    def holds_one_to_a_line(self) -> bool:
        """Whether the file is JSON Lines: its first two lines each start a value, and one of them is whole."""
        if self.is_lines is None:
            lines = [line for line in self.text[self.at :].split("\n", 50) if line.strip()][:2]
            starts = len(lines) == 2 and len(lines[0].strip()) > 1 and lines[0][0] == lines[1][0] in "{["
            self.is_lines = starts and any(_is_whole(line) for line in lines)
        return self.is_lines

    def line(self) -> Iterator[Any]:
        while (end := self.text.find("\n", self.at)) < 0 and self.more():
            pass
        start, self.at = self.at, len(self.text) if end < 0 else end
        try:
            yield _DECODER.decode(self.text[start : self.at].rstrip(" \t,\x1a"))
        except (RecursionError, ValueError):
            raise Malformed(_("Line %(line)d is not valid JSON.") % {"line": self.line_at(start)}) from None

    def line_at(self, position: int) -> int:
        return self.dropped_lines + self.text.count("\n", 0, position) + 1

    def too_deep(self) -> Malformed:
        message = _("On line %(line)d, the JSON is nested hundreds of levels deep, or has a number of endless digits.")
        return Malformed(message % {"line": self.line_at(self.at)})

    def malformed(self, position: int) -> Malformed:
        if not re.search(r"[\]},\n]", self.text[position:].rstrip()):
            return Malformed(_("The file ends in the middle of its JSON. Download or copy it again."))
        return Malformed(_("Line %(line)d is not valid JSON.") % {"line": self.line_at(position)})


def _is_whole(line: str) -> bool:
    try:
        _DECODER.decode(line.strip())
    except (RecursionError, ValueError):
        return False
    return True
