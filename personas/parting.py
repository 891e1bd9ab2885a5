"""A persona's own memory can be reached only through it. So whoever has used a shared one keeps a copy when it goes."""

from collections import defaultdict
from copy import copy
from uuid import uuid5

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from accounts import audit, notices, projects, spaces
from accounts.models import Member, Space
from personas.models import Persona


def others_with_memory(persona: Persona) -> dict[Member, list[Space]]:
    used = Space.objects.filter(persona_id=persona.id, member__password__regex="^[^!]").exclude(member=persona.owner_id)
    by_member = defaultdict(list)
    for space in used.select_related("member").order_by("id"):
        assert space.member
        by_member[space.member].append(space)
    return by_member


def leave_copies(personas: QuerySet[Persona], by: Member | None, *, with_words: bool = True) -> None:
    """Of those that are about to be deleted, or made private. An erasure leaves none of their owner's words."""
    for persona in personas.filter(space__member=None):
        for member, used in others_with_memory(persona).items():
            kept = copy(persona) if with_words else Persona(name=_("A former member's persona"), own_memory=True)
            # A restore makes the same copy again.
            kept.id, kept.owner = uuid5(persona.id, str(used[0].id)), member
            kept.space = spaces.own_space(member, projects.get(member))
            with audit.crossing([kept.space_id], "share", by):
                kept.save(force_insert=True)
            Space.objects.filter(id__in=[each.id for each in used]).update(persona_id=kept.id)
            member.tokens.filter(persona_id=persona.id).update(persona_id=kept.id)
            notices.tell([member], "persona.withdraw", by)
