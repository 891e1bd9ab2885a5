"""Reads the worlds: histories with labelled questions. The format is in README.md."""

import re
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from memories.recall.follow_ups import joined

FOLDER = Path(__file__).parent / "worlds"
# These tune the reranker, and no head learns from them.
FOR_TUNING = FOLDER.with_name("tuning_worlds")
# Five in six of these teach the reranker what changes an answer, and the rest teach one head how far to trust it.
CHANGING = FOLDER.with_name("changing_worlds")
_LABEL = re.compile(r" ([#~])([a-z]\w*)")


@dataclass(frozen=True)
class Message:
    text: str
    role: str
    speaker: str
    conversation: str
    time: datetime
    labels: frozenset[str] = frozenset()
    # Set for a fact that was formed from the message before it: its subject and attribute.
    fact_label: str = ""


@dataclass(frozen=True)
class Example:
    text: str
    kind: str
    time: datetime
    evidence: frozenset[str] = frozenset()
    stale: frozenset[str] = frozenset()
    # An assistant's answer with its invented words in ⟦ ⟧, and what it rests on besides the evidence.
    reply: str = ""
    grounds: frozenset[str] = frozenset()


@dataclass
class World:
    name: str
    member: str = ""
    messages: list[Message] = field(default_factory=list)
    examples: list[Example] = field(default_factory=list)


def written_worlds(folder: Path = FOLDER) -> list[World]:
    return [parse(path.stem, path.read_text(encoding="utf-8")) for path in sorted(folder.glob("*.txt"))]


def tunes_the_reranker(name: str) -> bool:
    """The other worlds are new to it, so the heads learn from them how far to trust it."""
    return name.startswith(("member", "life", "year", "hurried", "replies", "friends"))


def changing_worlds(*, for_tuning: bool) -> list[World]:
    return [world for number, world in enumerate(written_worlds(CHANGING)) if bool(number % 6) == for_tuning]


def parse(name: str, script: str) -> World:
    world, conversation, time = World(name), "", datetime.fromtimestamp(0, UTC)
    for line in script.splitlines():
        labels, stale = (frozenset(label for mark, label in _LABEL.findall(line) if mark == wanted) for wanted in "#~")
        line = _LABEL.sub("", line).replace("\\n", "\n")
        if line.startswith("= "):
            conversation, time = f"{name} {line}", datetime.fromisoformat(line[2:]).replace(hour=12, tzinfo=UTC)
        elif line.startswith("@ "):
            world.member = line[2:]
        elif line.startswith("F: "):
            label, text = line[3:].split(" | ")
            world.messages.append(Message(text, "user", "", conversation, time, labels, label))
        elif line.startswith(("?", "+")):
            kind, text = line[1:].split(" ", 1)
            text = joined(world.examples[-1].text, _last_answer(world), text) if line[0] == "+" else text
            world.examples.append(Example(text, kind, time + timedelta(days=3), labels, stale))
        elif line.startswith("> "):
            world.examples[-1] = replace(world.examples[-1], reply=line[2:], grounds=labels)
        else:
            who, text = line.split(": ", 1)
            time += timedelta(minutes=1)
            role, speaker = "assistant" if who == "A" else "user", "" if who in ("U", "A") else who
            world.messages.append(Message(text, role, speaker, conversation, time, labels))
    known = {label for message in world.messages for label in message.labels}
    if missing := {label for example in world.examples for label in example.evidence | example.stale} - known:
        raise ValueError(f"{name}: no message has the labels {sorted(missing)}")
    return world


def _last_answer(world: World) -> str:
    """Every other time, since a weak model's reply may name nobody."""
    facts = (m.text for m in world.messages if m.fact_label and m.labels & world.examples[-1].evidence)
    return next(facts, "").replace(world.member, "") * (len(world.examples) % 2)
