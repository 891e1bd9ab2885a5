"""A member's language, time zone and theme."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from zoneinfo import available_timezones

from django.conf import settings
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from accounts import audit
from accounts.errors import Refused
from accounts.models import Member
from accounts.scope import scope


@cache
def time_zones() -> list[str]:
    return sorted(available_timezones())


def set_locale(member: Member, language: str, time_zone: str) -> None:
    if time_zone not in time_zones():
        raise Refused(_("That time zone is not known. Give one such as Europe/London or Asia/Shanghai."))
    if language and language not in dict(settings.LANGUAGES):
        raise Refused(_("That language is not offered."))
    member.language, member.time_zone = language, time_zone
    with scope(member.workspace_id):
        member.save(update_fields=["language", "time_zone"])
        audit.record("member.locale", member, member.id)


def set_theme(member: Member, theme: str) -> None:
    if theme not in ("", "light", "dark"):
        raise Refused(_("That theme is not offered."))
    member.theme = theme
    member.save(update_fields=["theme"])


@contextmanager
def in_locale_of(member: Member) -> Iterator[None]:
    with timezone.override(member.zone), translation.override(member.language or translation.get_language()):
        yield
