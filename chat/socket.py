"""A conversation's socket. docs/api.md lists its frames."""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any, TypeVar
from urllib.parse import urlsplit

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncJsonWebsocketConsumer
from django.conf import settings
from django.contrib import auth
from django.http import Http404, HttpRequest
from django.http.request import split_domain_port, validate_host
from django.utils import translation
from django.utils.translation import gettext as _

from accounts import events, second_factor, spaces
from accounts.errors import Refused
from accounts.models import Member
from chat import conversations, drafts, temporary, turns
from chat.models import Conversation

T = TypeVar("T")
FORBIDDEN = 4403


class ConversationSocket(AsyncJsonWebsocketConsumer):
    renewing: asyncio.Task[None] | None = None

    async def connect(self) -> None:
        events.deliver_on_this_loop()
        if not (self._is_same_origin() and await self._join()):
            await self.close(FORBIDDEN)
            return
        await self.accept()
        self.renewing = asyncio.create_task(self._renew())

    async def disconnect(self, code: int) -> None:
        if self.renewing:
            self.renewing.cancel()

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None, **kwargs: Any) -> None:
        try:
            if answer := await self._as_member(lambda member, conversation: _obey(member, conversation, text_data)):
                await self.send_json(answer)
        except Refused as refusal:
            await self.send_json({"type": "error", "error": str(refusal)})
        except Http404:
            await self.close(FORBIDDEN)

    async def reply_text(self, event: dict[str, str]) -> None:
        await self.send_json({"type": "text", "id": event["id"], "html": event["html"]})

    async def log_changed(self, event: dict[str, str]) -> None:
        await self.send_json({"type": "changed"})

    memory_changed = log_changed

    async def access_changed(self, event: dict[str, str]) -> None:
        if not await self._join():
            await self.close(FORBIDDEN)

    def _is_same_origin(self) -> bool:
        headers = {name: value.decode("latin-1") for name, value in self.scope["headers"]}
        host = headers.get(b"host", "")
        with suppress(ValueError):
            origin = urlsplit(headers.get(b"origin", "")).netloc
            return origin == host and validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)
        return False

    async def _join(self) -> bool:
        def listeners(member: Member, conversation: Conversation) -> list[str]:
            temporary.keep_open(conversation)
            reach = spaces.reach(member, conversation.space)
            return [events.group(each) for each in (member.id, conversation.id, *reach.reads)]

        try:
            wanted = await self._as_member(listeners)
        except Http404:
            wanted = []
        for group in set(self.groups) - set(wanted):
            await self.channel_layer.group_discard(group, self.channel_name)
        for group in wanted:
            await self.channel_layer.group_add(group, self.channel_name)
        self.groups: list[str] = wanted
        return bool(wanted)

    async def _renew(self) -> None:
        """Also ends the socket of a member whose access was removed by a command, in another process."""
        while True:
            await asyncio.sleep(temporary.RENEW_SECONDS)
            await self.access_changed({})

    async def _as_member(self, act: Callable[[Member, Conversation], T]) -> T:
        """The sign-in and the membership are checked afresh each time."""

        def checked() -> T:
            request = HttpRequest()
            request.session = import_module(settings.SESSION_ENGINE).SessionStore(self.scope["session"].session_key)
            member = auth.get_user(request)
            if not isinstance(member, Member) or second_factor.is_missing(member):
                raise Http404
            request.META["HTTP_ACCEPT_LANGUAGE"] = (
                dict(self.scope["headers"]).get(b"accept-language", b"").decode("latin-1")
            )
            with translation.override(member.language or translation.get_language_from_request(request)):
                return act(member, conversations.get(member, self.scope["url_route"]["kwargs"]["conversation_id"]))

        # By default, every socket's work would queue on one thread.
        return await database_sync_to_async(checked, thread_sensitive=False)()


def _obey(member: Member, conversation: Conversation, data: str | None) -> dict[str, str] | None:
    try:
        frame = json.loads(data or "")
    except (ValueError, RecursionError):
        raise Refused(_("A frame must be JSON text.")) from None
    match frame:
        case {"type": "send", "text": str(text)}:
            return {"type": "stored", "id": str(turns.send(member, conversation, text).pk)}
        case {"type": "stop"}:
            drafts.stop_all(conversation.id)
            return None
    raise Refused(_('A frame must be {"type": "send", "text": "..."} or {"type": "stop"}.'))
