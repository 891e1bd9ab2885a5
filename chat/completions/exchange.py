"""A call's messages, each as the model reads it and as natmem would store it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from accounts.models import Space
from accounts.text import LONGEST_NAME
from chat.completions import histories, wrappings
from chat.completions.calls import Call, CallMessage
from chat.messages import Said
from inference.engines import Turn
from inference.turns import without_images

OPENING = "[The conversation begins.]"
GO_ON = "[Go on from where you stopped.]"


@dataclass(frozen=True)
class Line:
    turn: Turn
    # None for tool traffic, and for a turn that holds only what the client added.
    said: Said | None = None
    # A user's turn that is no tool's result, with or without words.
    asks: bool = False


@dataclass(frozen=True)
class Exchange:
    instructions: str
    lines: Sequence[Line]
    # What the system says after the last reply, for the model to go on with.
    nudge: str

    @property
    def newest(self) -> int:
        """Where the newest question stands. Only tool traffic and the start of a reply can follow it."""
        return max((at for at, line in enumerate(self.lines) if line.asks), default=-1)

    @property
    def question(self) -> Said | None:
        return self.lines[self.newest].said if self.newest >= 0 else None

    @property
    def earlier(self) -> list[Said]:
        return [line.said for line in self.lines[: max(self.newest, 0)] if line.said]

    @property
    def is_under_way(self) -> bool:
        """Whether the newest question has been put before."""
        return self.newest < len(self.lines) - 1

    @property
    def is_chore(self) -> bool:
        said = self.question
        return bool(said and wrappings.is_chore(self.instructions, self.lines[self.newest].turn.text, said.text))

    def without(self, forgotten: Sequence[Said]) -> "Exchange":
        """The tool calls that a message led to may repeat it, and go with it."""
        gone, kept, is_dropping = set(map(id, forgotten)), [], False
        for at, line in enumerate(self.lines):
            is_dropping = id(line.said) in gone if line.asks else is_dropping
            if id(line.said) not in gone and (line.said or not is_dropping):
                kept.append(line)
            elif at == self.newest:
                kept.append(Line(Turn("user", GO_ON), asks=True))
        return replace(self, lines=kept)

    def with_texts(self, texts: Mapping[int, str]) -> "Exchange":
        """By the identity of what each line said."""

        def rewritten(line: Line) -> Line:
            text = texts.get(id(line.said))
            return line if text is None else replace(line, turn=replace(line.turn, text=text))

        return replace(self, lines=list(map(rewritten, self.lines)))

    def turns(self, system: str, note: str = "") -> list[Turn]:
        """The note goes before the newest question. Templates want a user's turn first, and no reply last."""
        turns, newest = [line.turn for line in self.lines], self.newest
        if note:
            turns[newest] = replace(turns[newest], text=note + turns[newest].text)
        # Images take much of a window, so only the latest are shown.
        latest = max((at for at, turn in enumerate(turns) if turn.images), default=0)
        turns = [*without_images(turns[:latest]), *turns[latest:]]
        if not turns or turns[0].role != "user":
            turns.insert(0, Turn("user", OPENING))
        if turns[-1].role == "assistant":
            turns.append(Turn("user", self.nudge or GO_ON))
        return [Turn("system", f"{system}\n\n{self.instructions}".strip()), *turns]


def read(call: Call, space: Space) -> Exchange:
    messages = [each for each in call.messages if each.text.strip() or each.tool_calls or each.images or each.is_result]
    last = max((at for at, each in enumerate(messages) if not each.is_system), default=-1)
    end = last + 1 if messages[last:][:1] and messages[last].role == "assistant" else len(messages)
    lines: list[Line] = []
    for message in messages[:end]:
        if not message.is_system:
            lines.append(_line(message, space, follows_a_result=bool(lines) and lines[-1].turn.role == "tool"))
    instructions = "\n\n".join(each.text for each in messages[:end] if each.is_system)
    return Exchange(instructions, lines, "\n\n".join(each.text for each in messages[end:]))


def _line(message: CallMessage, space: Space, *, follows_a_result: bool) -> Line:
    def said(text: str) -> Said | None:
        mark = histories.fingerprint(space, message.role, text)
        return Said(message.role, text, speaker, fingerprint=mark) if text.strip() else None

    speaker = (message.name or "").strip()[:LONGEST_NAME]
    if message.is_result:
        return Line(Turn("tool", message.text, call_id=message.tool_call_id or ""))
    if message.role == "assistant":
        return Line(Turn("assistant", message.text, message.calls), None if message.calls else said(message.text))
    turn = Turn("user", f"{speaker}: {message.text}" if speaker else message.text, images=message.images)
    if follows_a_result and message.images:
        # A tool's turn cannot hold an image, so clients send it in a user's.
        return Line(turn)
    return Line(turn, said(wrappings.own_words(message.typed)), asks=True)
