"""The sockets of the sidebar and of a conversation. docs/api.md lists the frames."""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any, TypeVar
from urllib.parse import urlsplit
from uuid import UUID

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncJsonWebsocketConsumer
from django.conf import settings
from django.contrib import auth
from django.db import InterfaceError, OperationalError
from django.http import Http404, HttpRequest
from django.http.request import split_domain_port, validate_host
from django.utils import translation
from django.utils.translation import gettext as _

from accounts import events, projects, second_factor, spaces
from accounts.errors import Refused
from accounts.failures import outage
from accounts.models import Member
from chat import conversations, temporary, turns
from chat.models import Conversation

T = TypeVar("T")
FORBIDDEN = 4403
UNAVAILABLE = 4503


class Outage(Exception):
    """The disk is full, or the database is away."""


class MemberSocket(AsyncJsonWebsocketConsumer):
    renewing: asyncio.Task[None] | None = None

    def listeners(self, member: Member) -> list[UUID]:
        """Besides the member's own. It raises Http404 if they may not listen."""
        raise NotImplementedError

    async def connect(self) -> None:
        events.deliver_on_this_loop()
        if not self._is_same_origin():
            await self.close(FORBIDDEN)
            return
        try:
            is_admitted = await self._join()
        except Outage as reason:
            await self.accept()
            await self._give_up(reason)
            return
        if is_admitted:
            await self.accept()
            self.renewing = asyncio.create_task(self._renew())
        else:
            await self.close(FORBIDDEN)

    async def disconnect(self, code: int) -> None:
        if self.renewing:
            self.renewing.cancel()

    async def access_changed(self, event: dict[str, str]) -> None:
        try:
            if not await self._join():
                await self.close(FORBIDDEN)
        except Outage as reason:
            await self._give_up(reason)

    async def _give_up(self, reason: Outage) -> None:
        """A member whose rights cannot be checked must hear no more."""
        await self.send_json({"type": "error", "error": str(reason)})
        await self.close(UNAVAILABLE)

    def _is_same_origin(self) -> bool:
        headers = {name: value.decode("latin-1") for name, value in self.scope["headers"]}
        host = headers.get(b"host", "")
        with suppress(ValueError):
            origin = urlsplit(headers.get(b"origin", "")).netloc
            return origin == host and validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)
        return False

    async def _join(self) -> bool:
        try:
            wanted = await self.as_member(lambda member: list(map(events.group, [member.id, *self.listeners(member)])))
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

    async def as_member(self, act: Callable[[Member], T]) -> T:
        """The sign-in is checked afresh each time."""

        def checked() -> T:
            request = HttpRequest()
            request.session = import_module(settings.SESSION_ENGINE).SessionStore(self.scope["session"].session_key)
            accepted = dict(self.scope["headers"]).get(b"accept-language", b"")
            request.META["HTTP_ACCEPT_LANGUAGE"] = accepted.decode("latin-1")
            with translation.override(translation.get_language_from_request(request)):
                try:
                    member = auth.get_user(request)
                    if not isinstance(member, Member) or second_factor.is_missing(member):
                        raise Http404
                    if member.language:
                        translation.activate(member.language)
                    return act(member)
                except (OperationalError, InterfaceError) as error:
                    raise Outage(outage(error)) from None

        # By default, every socket's work would queue on one thread.
        return await database_sync_to_async(checked, thread_sensitive=False)()


class SidebarSocket(MemberSocket):
    """Says only that the member's projects, or the groups in them, have changed."""

    def listeners(self, member: Member) -> list[UUID]:
        return [project.id for project in projects.of(member)]

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None, **kwargs: Any) -> None:
        return

    async def groups_changed(self, event: dict[str, str]) -> None:
        await self.send_json({"type": "changed"})

    async def access_changed(self, event: dict[str, str]) -> None:
        before = self.groups
        await super().access_changed(event)
        if self.groups and self.groups != before:
            await self.groups_changed(event)


class ConversationSocket(MemberSocket):
    def listeners(self, member: Member) -> list[UUID]:
        temporary.keep_open(conversation := self._conversation(member))
        return [conversation.id, *spaces.reach(member, conversation.space).reads]

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None, **kwargs: Any) -> None:
        try:
            if answer := await self.as_member(lambda member: _obey(member, self._conversation(member), text_data)):
                await self.send_json(answer)
        except (Refused, Outage) as refusal:
            await self.send_json({"type": "error", "error": str(refusal)})
        except Http404:
            await self.close(FORBIDDEN)

    async def reply_text(self, event: dict[str, str]) -> None:
        await self.send_json({"type": "text", "id": event["id"], "html": event["html"]})

    async def log_changed(self, event: dict[str, str]) -> None:
        await self.send_json({"type": "changed"})

    memory_changed = log_changed

    async def groups_changed(self, event: dict[str, str]) -> None:
        return

    def _conversation(self, member: Member) -> Conversation:
        return conversations.get(member, self.scope["url_route"]["kwargs"]["conversation_id"])


def _obey(member: Member, conversation: Conversation, data: str | None) -> dict[str, str] | None:
    try:
        frame = json.loads(data or "")
    except (ValueError, RecursionError):
        raise Refused(_("A frame must be JSON text.")) from None
    match frame:
        case {"type": "send", "text": str(text)}:
            return {"type": "stored", "id": str(turns.send(member, conversation, text).pk)}
        case {"type": "stop"}:
            turns.stop(member, conversation, anyones=frame.get("anyones") is True)
            return None
    raise Refused(_('A frame must be {"type": "send", "text": "..."} or {"type": "stop"}.'))
