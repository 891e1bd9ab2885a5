"""Sends reminders through Apprise. An admin lists the services, and a member gives only their own address on one."""

import re
from datetime import timedelta
from typing import Any
from urllib.parse import quote
from uuid import UUID

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit, events, projects, spaces
from accounts.errors import Refused
from accounts.models import Member, Space, Workspace
from accounts.preferences import in_locale_of
from accounts.scope import member_scope, scope
from accounts.text import checked, checked_name
from agenda import reminders
from agenda.models import NoticeAddress, NoticeService
from jobs.kinds import job
from jobs.models import Job, Lane
from memories.models import Record

PLACE = "{to}"
LONGEST_URL = 2000
# After this, a notice would only puzzle. The reminder is still in the page.
TRIED_FOR = timedelta(hours=6)
# One topic, mailbox, number or key. Nothing in it can add a recipient, a path or an option to the admin's URL.
_ADDRESS = re.compile(r"\+?\w[\w.+-]{0,99}(?:@[\w.-]{1,100})?", re.ASCII)
# What the address is tried with, when a service is added.
_SAMPLES = ("natmem", "name@example.org", "15551234567", "0123abcd-0123-0123-0123-0123456789ab", "a" * 30)


def services() -> QuerySet[NoticeService]:
    """Of the workspace in force."""
    return NoticeService.objects.order_by("name")


def allow(admin: Member, name: str, url: str) -> None:
    url = checked(url, _("The address"), LONGEST_URL).strip()
    if PLACE not in url:
        raise Refused(_("Put {to} where each member's own topic, e-mail address or key goes."))
    if not any(_load(url, each) for each in _SAMPLES):
        raise Refused(_("Apprise does not understand this address. Compare it with the examples."))
    if re.match(r"(?i)(?:json|xml|form|apprise|gotify|https?)s?://(?:[^/?]*@)?[^/?@]*\{to\}[^/?@]*(?:[/?]|$)", url):
        raise Refused(_("Name the server yourself: {to} cannot stand for it."))
    with scope(admin.workspace_id):
        service = NoticeService.objects.create(workspace_id=admin.workspace_id, name=checked_name(name), url=url)
        audit.record("notices.allow", admin, service.id)


def withdraw(admin: Member, service_id: UUID) -> None:
    with scope(admin.workspace_id):
        service = get_object_or_404(services(), id=service_id)
        audit.record("notices.withdraw", admin, service.id)
        events.deleted(service.id)
        # Members' addresses on it go with it.
        with audit.crossing(Space.objects.values_list("id", flat=True), "notices", admin):
            service.delete()


def destination(service: NoticeService) -> str:
    """Its kind and its server, without any password or key."""
    scheme, _mark, rest = service.url.partition("://")
    host = re.split("[/?]", rest)[0].rpartition("@")[2]
    return f"{scheme}://{host}" if "." in host and PLACE not in host else f"{scheme}://"


def address_of(member: Member) -> NoticeAddress | None:
    return NoticeAddress.objects.filter(space__member=member).select_related("service").first()


def choose(member: Member, service_id: UUID | None, to: str, *, with_words: bool) -> None:
    """A trial notice must get through first, or a slip of the finger would lose every reminder."""
    with scope(member.workspace_id):
        service = get_object_or_404(services(), id=service_id)
    if not _ADDRESS.fullmatch(to := to.strip()):
        raise Refused(_("Give one topic, e-mail address, number or key, without spaces or slashes."))
    if not _send(service, to, _("Your reminders will arrive here.")):
        raise Refused(_("The trial notice could not be sent. Check what you typed, or ask an admin."))
    space = spaces.own_space(member, projects.get(member))
    with member_scope(member):
        _drop(member)
        address = NoticeAddress.objects.create(space=space, service=service, to=to, with_words=with_words)
        audit.record("notices.choose", member, address.id)


def stop(member: Member) -> None:
    with member_scope(member):
        _drop(member)
        audit.record("notices.stop", member, member.id)


def _drop(member: Member) -> None:
    for address in NoticeAddress.objects.filter(space__member=member):
        events.deleted(address.id)
        address.delete()


@job("agenda.send_notices", Lane.UPKEEP, every=timedelta(minutes=1))
def send_due(job: Job) -> None:
    for workspace in Workspace.objects.all():
        with scope(workspace.id):
            is_allowed = services().exists()
        for member in workspace.members.filter(is_active=True) if is_allowed else ():
            with in_locale_of(member):
                while _send_next(member):
                    pass


def _send_next(member: Member) -> bool:
    """It is marked first, so that a crash cannot send it twice. No scope is open while it is sent."""
    now = timezone.now()
    with member_scope(member):
        if not (address := address_of(member)):
            return False
        due = ((each, reminders.last_due(each, now)) for each in reminders.until(member, now))
        unsent = (pair for pair in due if pair[0].noticed_for != pair[1] and pair[1] > now - TRIED_FOR)
        reminder, moment = next(unsent, (None, None))
        if not reminder or not Record.objects.filter(id=reminder.id).exclude(noticed_for=moment).update(
            noticed_for=moment
        ):
            return False
    is_sent = _send(address.service, address.to, reminder.text if address.with_words else _("A reminder is due."))
    with member_scope(member):
        NoticeAddress.objects.filter(id=address.id).update(failed_at=None if is_sent else now)
        if not is_sent:
            Record.objects.filter(id=reminder.id).update(noticed_for=reminder.noticed_for)
    return is_sent


def _send(service: NoticeService, to: str, text: str) -> bool:
    sender = _load(service.url, to)
    return bool(sender and sender.notify(text, "natmem", body_format="text", interpret_escapes=False))


def _load(url: str, to: str) -> Any:
    # It takes a moment to import, and is off by default.
    from apprise import Apprise, AppriseAsset

    # No icon, which the service would fetch from Apprise's site, and no redirect to a server that nobody listed.
    asset = AppriseAsset(
        app_id="natmem",
        image_url_mask="",
        image_url_logo="",
        http_redirects=False,
        async_mode=False,
        interpret_emojis=False,
    )
    plugin = Apprise.instantiate(url.replace(PLACE, quote(to, safe="")), asset=asset)
    return plugin and Apprise(plugin, asset=asset)
