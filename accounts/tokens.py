"""API tokens. Only a hash is stored, so a token is shown once."""

import hashlib
import secrets
from datetime import timedelta
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit
from accounts.errors import Refused
from accounts.models import Member, Token
from accounts.scope import scope
from accounts.text import checked_name

PREFIX = "natmem_"


def add(member: Member, label: str) -> str:
    secret = PREFIX + secrets.token_urlsafe(32)
    with scope(member.workspace_id):
        token = Token.objects.create(member=member, label=checked_name(label), digest=_digest(secret))
        audit.record("token.add", member, token.id)
    return secret


def revoke(member: Member, token_id: UUID | str) -> None:
    token = next((each for each in member.tokens.all() if str(each.id) == str(token_id)), None)
    if token is None:
        raise Refused(_("%(name)s has no such token.") % {"name": member.name})
    with scope(member.workspace_id):
        audit.record("token.revoke", member, token.id)
        token.delete()


def find(secret: str) -> Token | None:
    token = Token.objects.select_related("member").filter(digest=_digest(secret), member__is_active=True).first()
    now = timezone.now()
    if token and (token.used_at is None or now - token.used_at > timedelta(minutes=10)):
        Token.objects.filter(id=token.id).update(used_at=now)
    return token


def _digest(secret: str) -> str:
    # 256 random bits need no slow hash.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
