"""Members for a benchmark: what they have said, and their conversations' sockets."""

import json
import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from uuid import UUID

import psutil
from django.conf import settings
from django.db import connection
from django.test import Client
from websockets.sync.client import ClientConnection, connect

from accounts import members, projects, spaces
from accounts.models import Member
from accounts.scope import member_scope
from accounts.spaces import Reach
from chat import conversations, messages
from chat.models import Conversation, Message
from jobs import worker
from jobs.models import Lane
from memories.index.engines import models
from memories.language.script import has_chinese
from operations.evaluation.exams import World
from tests.support.server import Server
from training.worlds import written_worlds

# Everyday English, as members and an assistant write it.
TALK = [
    each.text
    for world in written_worlds()
    for each in world.messages
    if not (has_chinese(each.text) or each.fact_label)
]


def new_member() -> Member:
    return members.add_to_named_workspace(None, f"Ada {Member.objects.count() + 1}", secrets.token_hex(), is_admin=True)


def reach_of(member: Member) -> Reach:
    return spaces.reach(member, spaces.own_space(member, projects.get(member)))


def conversation_of(member: Member, talk: Sequence[messages.Said] = ()) -> Conversation:
    conversation = conversations.start(member, projects.get(member), distill=False)
    messages.add_finished(member, conversation, talk)
    return conversation


def member_of(world: World) -> Member:
    """Someone whose memory holds the world's messages, embedded."""
    member = new_member()
    for _, session in groupby(world.messages, lambda message: message.session):
        conversation_of(member, [messages.Said(each.role, each.text, each.name or "", each.time) for each in session])
    embed_all()
    return member


def embed_all() -> None:
    models().embedder(wait=True)
    models().reranker(wait=True)
    while worker.run_next(Lane.INDEXING):
        pass


@contextmanager
def socket_of(server: Server, member: Member, conversation_id: UUID) -> Iterator[ClientConnection]:
    browser = Client()
    browser.force_login(member, backend="django.contrib.auth.backends.ModelBackend")
    cookie = {"Cookie": f"{settings.SESSION_COOKIE_NAME}={browser.cookies[settings.SESSION_COOKIE_NAME].value}"}
    address = f"ws://127.0.0.1:{server.port}/chat/{conversation_id}/socket/"
    # Frames may lie unread for minutes, while a rival is timed.
    options = {"proxy": None, "open_timeout": 60, "max_queue": None}
    with connect(address, origin=server.url, additional_headers=cookie, **options) as socket:
        yield socket


def send(socket: ClientConnection, text: str, patience: float = 3600) -> Iterator[dict[str, str]]:
    """The frames that follow the message's receipt."""
    socket.send(json.dumps({"type": "send", "text": text}))
    is_stored = False
    while frame := json.loads(socket.recv(patience)):
        if frame["type"] == "error":
            raise RuntimeError(frame["error"])
        if is_stored:
            yield frame
        is_stored = is_stored or frame["type"] == "stored"


def is_writing(member: Member, conversation_id: UUID) -> bool:
    with member_scope(member):
        found = Message.objects.filter(conversation_id=conversation_id, state=Message.State.WRITING).exists()
    connection.close()
    return found


def await_rest(process: psutil.Process) -> None:
    """Until the process has used next to no processor time for a second."""
    time.sleep(0.2)
    while process.cpu_percent(1) > 15:
        pass
