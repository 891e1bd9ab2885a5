"""Replies that are being written. Their words are stored only at the end, once the epochs are confirmed."""

import threading
import time
from dataclasses import dataclass, field
from uuid import UUID

from accounts import events
from accounts.markdown import to_html
from chat import presence

PUSH_SECONDS = 0.05


@dataclass
class Draft:
    message_id: UUID
    conversation_id: UUID
    text: str = ""
    # How many requests are ahead of it at the model.
    ahead: int = 0
    stop: threading.Event = field(default_factory=threading.Event)
    _next_push: float = 0

    def restart(self) -> None:
        self.text = ""
        self.push()

    def add(self, piece: str) -> None:
        self.text += piece.replace("\x00", "")
        self.ahead = 0
        if time.monotonic() >= self._next_push:
            self.push()

    def wait_behind(self, ahead: int) -> None:
        self.ahead = ahead
        presence.announce(self.conversation_id, self.message_id, ahead)
        events.send(self.conversation_id, "log.changed")

    def push(self) -> None:
        """Each push holds the whole reply so far, so a tab that joins late or misses one needs nothing else."""
        started = time.monotonic()
        events.send(self.conversation_id, "reply.text", id=str(self.message_id), html=str(to_html(self.text)))
        # Rendering grows with the reply, and must not take the model's time.
        self._next_push = started + max(PUSH_SECONDS, 50 * (time.monotonic() - started))


class _StopElsewhere(threading.Event):
    """The stop of a draft that another process is writing."""

    def __init__(self, message_id: UUID) -> None:
        super().__init__()
        self.message_id = message_id

    def set(self) -> None:
        events.broadcast("stop_draft", str(self.message_id))


_open: dict[UUID, Draft] = {}


def begin(message_id: UUID, conversation_id: UUID) -> Draft:
    _open[message_id] = Draft(message_id, conversation_id)
    presence.announce(conversation_id, message_id)
    return _open[message_id]


def end(draft: Draft) -> None:
    _open.pop(draft.message_id, None)
    presence.withdraw(draft.conversation_id, draft.message_id)


def in_conversation(conversation_id: UUID) -> dict[UUID, Draft]:
    """A message that is still being written and has no draft was interrupted by a restart.

    Another process's draft comes without its text, which the next push brings.
    """
    elsewhere = {
        message_id: Draft(message_id, conversation_id, ahead=ahead, stop=_StopElsewhere(message_id))
        for message_id, ahead in presence.in_conversation(conversation_id).items()
    }
    here = {draft.message_id: draft for draft in list(_open.values()) if draft.conversation_id == conversation_id}
    return elsewhere | here


def stop_all(conversation_id: UUID) -> None:
    for draft in in_conversation(conversation_id).values():
        draft.stop.set()


def _stop(message_id: str) -> None:
    if draft := _open.get(UUID(message_id)):
        draft.stop.set()


events.handlers["stop_draft"] = _stop
