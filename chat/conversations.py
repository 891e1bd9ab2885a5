"""Starting, arranging and deleting conversations."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from accounts import audit, epochs, events, journal, spaces
from accounts.errors import Refused
from accounts.models import Member, Project, Space
from accounts.scope import member_scope, space_scope
from chat import drafts
from chat.models import Conversation
from memories import actions
from memories.models import Source
from personas import roster
from personas.built_in import EVERYDAY
from personas.models import Persona


def get(member: Member, conversation_id: UUID) -> Conversation:
    with member_scope(member):
        return get_object_or_404(Conversation.objects.select_related("space__project"), id=conversation_id)


def start(
    member: Member, project: Project, kind: str = Conversation.Kind.PRIVATE, persona_id: UUID = EVERYDAY, **fields: Any
) -> Conversation:
    persona = roster.get(member, persona_id)
    is_group = kind == Conversation.Kind.GROUP
    if kind not in Conversation.Kind.values:
        raise Refused(_("A conversation is private, group or temporary."))
    if kind != Conversation.Kind.TEMPORARY and not fields.get("reads_memory", True):
        raise Refused(_("Only a temporary conversation can go without memory."))
    if is_group and not persona.is_shared:
        raise Refused(_("%(name)s is a private persona. Share it before using it in a group.") % {"name": persona.name})
    space = _space(member, project, is_group, persona.id if persona.own_memory else None)
    return start_in(member, space, kind=kind, persona_id=persona.id, **fields)


def start_in(member: Member, space: Space, **fields: Any) -> Conversation:
    with space_scope(space):
        conversation = Conversation.objects.create(space=space, starter=member, **fields)
        audit.record("conversation.start", member, conversation.id)
        announce(conversation)
    return conversation


def _space(member: Member, project: Project, is_group: bool, persona_id: UUID | None) -> Space:
    if is_group and project.kind == Project.Kind.PERSONAL:
        raise Refused(_("A group conversation needs a shared project."))
    return spaces.shared_space(project, persona_id) if is_group else spaces.own_space(member, project, persona_id)


def persona_of(member: Member, conversation: Conversation) -> Persona:
    """A conversation outlives its persona, which its owner may delete or stop sharing."""
    persona = roster.find(member, conversation.persona_id)
    if persona is None and conversation.space.persona_id:
        persona = roster.find(member, conversation.space.persona_id)
    is_usable = persona and (persona.is_shared or conversation.kind != Conversation.Kind.GROUP)
    return persona if persona and is_usable else roster.get(member, EVERYDAY)


def greeting_of(conversation: Conversation, persona: Persona) -> str:
    """What stands above its first message. A built-in persona's is only the heading of the home page."""
    return "" if persona.is_built_in or not conversation.starter else persona.greeting_for(conversation.starter)


def announce(conversation: Conversation) -> None:
    """A group is in the lists of its project's other members too."""
    if conversation.kind == Conversation.Kind.GROUP:
        events.send(conversation.space.project_id, "groups.changed")


def lock(conversation: Conversation) -> Conversation:
    """The conversation as it now is, safe from deletion and from other writers until the transaction ends."""
    epochs.hold([conversation.space_id])
    rows = Conversation.objects.select_for_update(no_key=True, of=["self"]).select_related("space")
    return get_object_or_404(rows, id=conversation.id)


def set_pinned(member: Member, conversation: Conversation, pinned: bool) -> None:
    _mark(member, conversation, "pinned_by", pinned)


def set_archived(member: Member, conversation: Conversation, archived: bool) -> None:
    _mark(member, conversation, "archived_by", archived)


def _mark(member: Member, conversation: Conversation, mark: str, on: bool) -> None:
    with space_scope(conversation.space):
        others = [each for each in getattr(lock(conversation), mark) if each != member.id]
        Conversation.objects.filter(id=conversation.id).update(**{mark: [*others, member.id] if on else others})
        audit.record(f"conversation.{mark}", member, conversation.id, on=on)


def set_always_answers(member: Member, conversation: Conversation, always: bool) -> None:
    with space_scope(conversation.space):
        Conversation.objects.filter(id=conversation.id).update(always_answers=always)
        audit.record("conversation.always_answers", member, conversation.id, on=always)


def move(member: Member, conversation: Conversation, project: Project) -> None:
    """A private conversation stays private, and what was learnt from it alone moves with it."""
    if conversation.kind != Conversation.Kind.PRIVATE:
        raise Refused(_("Only a private conversation can be moved: another project has other members."))
    old, new = conversation.space, spaces.own_space(member, project, conversation.space.persona_id)
    if old == new:
        return
    with member_scope(member):
        epochs.advance([old.id, new.id])
        actions.require_unheld(old.id, None)
        actions.moving.move_conversation(lock(conversation).id, old, new)
        Conversation.objects.filter(id=conversation.id).update(space=new)
        audit.record("conversation.move", member, conversation.id, project=project.id)
        events.access_changed(member.id)


def sources_of(conversation: Conversation) -> QuerySet[Source]:
    return Source.objects.filter(conversation_id=conversation.id)


def deletion(conversation: Conversation) -> actions.Target:
    sources = set(sources_of(conversation).values_list("id", flat=True))
    is_temporary = conversation.kind == Conversation.Kind.TEMPORARY
    return actions.Target(sources=sources, when_held="delete" if is_temporary else "refuse")


def may_delete(member: Member, conversation: Conversation) -> bool:
    return conversation.starter_id == member.id or member.is_admin


def delete(member: Member | None, conversation: Conversation, *, spared: Collection[UUID] = ()) -> None:
    if member and not may_delete(member, conversation):
        raise Refused(_("Only an admin, or the member who started it, can delete a group conversation."))
    with member_scope(member) if member else space_scope(conversation.space), journal.deleting(conversation.id):
        epochs.advance([conversation.space_id])
        actions.forget(target := replace(deletion(conversation), spared=spared), member)
        actions.remove_rows(Conversation.objects.filter(id=conversation.id), when_held=target.when_held)
        events.deleted(conversation.id)
        audit.record("conversation.delete", member, conversation.id)
        events.send(conversation.id, "access.changed")
        announce(conversation)
        transaction.on_commit(lambda: drafts.stop_all(conversation.id))
