"""API tokens. Only a hash is stored, so a token is shown once."""

import hashlib
import secrets
import time
from collections.abc import Callable
from datetime import timedelta
from uuid import UUID

from django.core.cache import cache
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit, events
from accounts.errors import Refused
from accounts.models import Member, Project, Token
from accounts.scope import scope
from accounts.text import checked_name

PREFIX = "natmem_"
CALLS_A_MINUTE = 12_000

# Set by the app that keeps personas. It raises unless the member may tie a token to this one.
require_persona: Callable[[Member, UUID], None] = lambda member, persona_id: None  # noqa: E731


class NotAdmitted(Exception):
    def __init__(self, status: int, reason: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(reason)
        self.status, self.headers = status, headers or {}


def add(
    member: Member,
    label: str,
    *,
    project: Project | None = None,
    read_only: bool = False,
    ask_first: bool = False,
    persona_id: UUID | None = None,
    by_operator: bool = False,
) -> str:
    if persona_id:
        require_persona(member, persona_id)
    secret = PREFIX + secrets.token_urlsafe(32)
    with scope(member.workspace_id):
        token = Token.objects.create(
            member=member,
            label=checked_name(label),
            digest=_digest(secret),
            project=project,
            read_only=read_only,
            ask_first=ask_first,
            persona_id=persona_id,
        )
        audit.record("token.add", None if by_operator else member, token.id, of=[member.id])
    return secret


def revoke(member: Member, token_id: UUID | str, *, by_operator: bool = False) -> None:
    token = next((each for each in member.tokens.all() if str(each.id) == str(token_id)), None)
    if token is None:
        raise Refused(_("%(name)s has no such token.") % {"name": member.name})
    with scope(member.workspace_id):
        audit.record("token.revoke", None if by_operator else member, token.id, of=[member.id])
        events.deleted(token.id)
        token.delete()


def revoke_all(member: Member, *, by_operator: bool = False) -> None:
    for token in member.tokens.all():
        revoke(member, token.id, by_operator=by_operator)


def admit(request: HttpRequest) -> Token:
    """The request's token. Its member is confined to the token's project, if it has one."""
    scheme, _space, secret = request.headers.get("Authorization", "").partition(" ")
    found = Token.objects.select_related("member").filter(digest=_digest(secret.strip()), member__is_active=True)
    if scheme.lower() != "bearer" or (token := found.first()) is None:
        raise NotAdmitted(401, "Send a valid token as `Authorization: Bearer TOKEN`.", {"WWW-Authenticate": "Bearer"})
    _count_call(token.member)
    now = timezone.now()
    if token.used_at is None or now - token.used_at > timedelta(minutes=10):
        Token.objects.filter(id=token.id).update(used_at=now)
    token.member.confined_to = token.project_id
    token.member.client, token.member.client_asks_first = token.label, token.ask_first
    return token


def _count_call(member: Member) -> None:
    minute, second = divmod(int(time.time()), 60)
    key = f"calls:{member.id}:{minute}"
    cache.add(key, 0, timeout=120)
    if cache.incr(key) > CALLS_A_MINUTE:
        raise NotAdmitted(429, f"The limit is {CALLS_A_MINUTE:,} calls a minute.", {"Retry-After": str(60 - second)})


def _digest(secret: str) -> str:
    # 256 random bits need no slow hash.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
