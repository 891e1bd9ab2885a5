"""A running natmem in which Ada has a long conversation and some hundreds of memories, and Ben has a short one."""

import itertools
import json
import random
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil
from django.utils import timezone
from websockets.sync.client import ClientConnection

from accounts.models import Member
from benchmarks.household import TALK, await_rest, conversation_of, embed_all, new_member, send, socket_of
from chat import conversations, prompt
from chat.messages import Said
from chat.models import Conversation
from inference.engines import Turn
from inference.local.chat import LocalChat
from memories.language.script import has_chinese
from memories.models import Source
from tests.site.services import Natmem
from tests.support.server import eventually
from training.worlds import written_worlds

STABLE_TOKENS, NEW_TOKENS = 2500, 400
MEMORIES = 600


@dataclass
class Talker:
    member: Member
    conversation: Conversation
    socket: ClientConnection
    server: psutil.Process

    def prompt(self, text: str, engine: LocalChat) -> list[Turn]:
        """What the server will give the model for this message."""
        position = conversations.get(self.member, self.conversation.id).next_position
        stable = prompt.stable_part(self.member, self.conversation, engine, position)
        return list(prompt.assemble(self.member, stable, Source(text=text), engine, timezone.now()).turns)

    def first_token_seconds(self, text: str) -> float:
        """From sending the message to receiving words. The reply is then stopped."""
        started = time.perf_counter()
        next(frame for frame in send(self.socket, text) if frame.get("html"))
        seconds = time.perf_counter() - started
        self.socket.send(json.dumps({"type": "stop"}))
        return seconds

    def rest(self) -> None:
        """As while a member reads."""
        await_rest(self.server)

    def questions(self, engine: LocalChat) -> Iterator[str]:
        """Each is padded, until it comes with its evidence to the new tokens wanted or up to a tenth more."""
        padding = itertools.cycle(" ".join(TALK).split())
        for text in (each.text for world in written_worlds() for each in world.examples if not has_chinese(each.text)):
            while (tokens := engine.count_tokens(self.prompt(text, engine)[-1].text)) < NEW_TOKENS:
                text = " ".join([*itertools.islice(padding, 1 + (NEW_TOKENS - tokens) // 2), text])
            if tokens <= 1.1 * NEW_TOKENS:
                yield text


@contextmanager
def serving(path: Path, threads: int, **variables: object) -> Iterator[Natmem]:
    # Trusted, so that the first words are the model's own, as a rival's are.
    variables = {"NATMEM_TRUST_CHAT_MODEL": 1} | variables
    with Natmem("serve", NATMEM_CHAT_MODEL=path, NATMEM_THREADS=threads, **variables) as server:
        eventually(lambda: server.answers("/healthz"), seconds=600)
        yield server


@contextmanager
def talker(server: Natmem, member: Member, conversation: Conversation) -> Iterator[Talker]:
    with socket_of(server, member, conversation.id) as socket:
        yield Talker(member, conversation, socket, server.child)


@contextmanager
def ada_and_ben(path: Path, threads: int, engine: LocalChat) -> Iterator[tuple[Natmem, Talker, Talker]]:
    ada, ben, lines = new_member(), new_member(), itertools.cycle(random.Random(0).sample(TALK, len(TALK)))
    conversation_of(ada, [Said("user", text) for text in TALK[-MEMORIES:]])
    system = prompt.stable_part(ada, conversation_of(ada), engine, 0).turns
    history = [Turn(role, "") for role in ("user", "assistant") * 2]
    for place in itertools.cycle(range(len(history))):
        if len(engine.prompts.prefix([*system, *history])) >= STABLE_TOKENS:
            break
        history[place] = Turn(history[place].role, f"{history[place].text} {next(lines)}")
    long = conversation_of(ada, [Said(each.role, each.text) for each in history])
    embed_all()
    with ExitStack() as stack:
        server = stack.enter_context(serving(path, threads))
        talkers = [talker(server, ada, long), talker(server, ben, conversation_of(ben))]
        yield server, *map(stack.enter_context, talkers)
