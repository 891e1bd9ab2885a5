"""Where a member is signed in."""

from collections.abc import Collection
from contextlib import suppress
from datetime import timedelta

from django.contrib.auth import HASH_SESSION_KEY
from django.contrib.sessions.models import Session
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from accounts import audit, events
from accounts.models import Member
from accounts.scope import scope
from jobs.kinds import job
from jobs.models import Job, Lane
from natmem_site.middleware import Respond
from natmem_site.models import SignIn

SEEN = "seen_at"
SEEN_SECONDS = 600
# The first mark that matches decides, since browsers also name those that they descend from.
BROWSERS = {
    **{"MicroMessenger": "WeChat", "Edg": "Edge", "OPR/": "Opera", "SamsungBrowser": "Samsung Internet"},
    **{"Firefox": "Firefox", "FxiOS": "Firefox", "Chrome": "Chrome", "CriOS": "Chrome", "Safari": "Safari"},
}
SYSTEMS = {
    **{"iPhone": "iPhone", "iPad": "iPad", "Harmony": "HarmonyOS", "Android": "Android", "Windows": "Windows"},
    **{"CrOS": "ChromeOS", "Macintosh": "Mac", "Linux": "Linux"},
}


def noted(respond: Respond) -> Respond:
    """Middleware that notes a sign-in when it begins, and every ten minutes while it is in use."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response, session = respond(request), request.session
        if response.status_code < 500 and session.accessed and isinstance(request.user, Member):
            now = timezone.now().timestamp()
            if session.modified or now - session.get(SEEN, now) > SEEN_SECONDS:
                with suppress(DatabaseError):
                    _note(request, request.user)
                    session[SEEN] = now
        return response

    return middleware


def _note(request: HttpRequest, member: Member) -> None:
    if request.session.session_key is None:
        request.session.save()
    agent = request.headers.get("User-Agent", "")
    browser, system = (next((marks[each] for each in marks if each in agent), "") for marks in (BROWSERS, SYSTEMS))
    fields = {"member": member, "browser": browser, "system": system, "seen_at": timezone.now()}
    SignIn.objects.update_or_create(session_id=request.session.session_key, defaults=fields)


def of(member: Member) -> list[SignIn]:
    """A session from before a change of password is stored still, and opens nothing."""
    stored = SignIn.objects.filter(member=member, session__expire_date__gt=timezone.now()).select_related("session")
    current = member.get_session_auth_hash()
    return [each for each in stored.order_by("-seen_at") if each.session.get_decoded().get(HASH_SESSION_KEY) == current]


def end(member: Member, sign_ins: Collection[SignIn]) -> None:
    with scope(member.workspace_id):
        Session.objects.filter(pk__in=[each.session_id for each in sign_ins]).delete()
        audit.record("sign_in.end", member, member.id, sign_ins=len(sign_ins))
        events.access_changed(member.id)


@job("sign_ins.expire", Lane.UPKEEP, every=timedelta(days=1))
def expire(job: Job) -> None:
    Session.objects.filter(expire_date__lt=timezone.now()).delete()
