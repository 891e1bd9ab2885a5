"""A member's settings for replies. They outrank memory."""

from django.utils.translation import gettext as _

from accounts import audit, events, projects, spaces
from accounts.models import Member
from accounts.scope import member_scope
from accounts.text import LONGEST_NAME, checked
from chat.models import Instructions

LONGEST_STANDING = 4000


def of(member: Member) -> Instructions:
    with member_scope(member, every_project=True):
        return Instructions.objects.filter(member=member).first() or Instructions(member=member)


def save(member: Member, call_me: str, reply_language: str, standing: str) -> None:
    fields = {
        "space": spaces.own_space(member, projects.get(member)),
        "call_me": checked(call_me, _("The name"), LONGEST_NAME, may_be_empty=True).strip(),
        "reply_language": checked(reply_language, _("The language"), LONGEST_NAME, may_be_empty=True).strip(),
        "standing": checked(standing, _("The instruction"), LONGEST_STANDING, may_be_empty=True).strip(),
    }
    with member_scope(member):
        Instructions.objects.update_or_create(member=member, defaults=fields)
        audit.record("member.instructions", member, member.id)
        events.broadcast("drop_states")
