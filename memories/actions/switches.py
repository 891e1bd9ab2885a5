"""What a member lets natmem learn from them."""

from collections.abc import Collection

from django.utils.translation import gettext as _

from accounts import audit, journal
from accounts.errors import Refused
from accounts.models import Member
from accounts.scope import scope
from memories.models import Record


def save(member: Member, *, paused: bool, ask_first: bool, never_learn: Collection[str]) -> None:
    if not set(never_learn) <= set(Record.Category.values):
        raise Refused(_("That category is not offered."))
    member.learning_paused, member.ask_first = paused, ask_first
    member.never_learn = [each for each in Record.Category.values if each in never_learn]
    with scope(member.workspace_id):
        member.save(update_fields=["learning_paused", "ask_first", "never_learn"])
        journal.note("member.learning", member.id, paused=paused, ask_first=ask_first, never=member.never_learn)
        audit.record("member.learning", member, member.id, paused=paused, ask_first=ask_first)
