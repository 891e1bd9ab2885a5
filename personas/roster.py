"""The personas that a member can talk to."""

from uuid import UUID

from django.db.models.functions import Lower
from django.http import Http404
from django.utils.translation import gettext as _

from accounts.errors import Refused
from accounts.models import Member
from accounts.scope import member_scope
from personas.built_in import EVERYDAY, all_built_in
from personas.models import Persona


def of(member: Member) -> list[Persona]:
    with member_scope(member, every_project=True):
        return [*all_built_in(), *Persona.objects.select_related("space").order_by(Lower("name"))]


def find(member: Member, persona_id: UUID) -> Persona | None:
    if built_in := next((each for each in all_built_in() if each.id == persona_id), None):
        return built_in
    with member_scope(member, every_project=True):
        return Persona.objects.select_related("space").filter(id=persona_id).first()


def get(member: Member, persona_id: UUID) -> Persona:
    if persona := find(member, persona_id):
        return persona
    raise Http404


def named(member: Member, name: str) -> Persona:
    if persona := next((each for each in of(member) if each.name.casefold() == name.casefold()), None):
        return persona
    raise Refused(_("%(name)s has no such persona.") % {"name": member.name})


def require_for_token(member: Member, persona_id: UUID) -> None:
    if get(member, persona_id).id == EVERYDAY:
        raise Refused(_("The everyday assistant has no memory of its own. Choose another persona, or none."))
