"""Saving, trying out and deleting personas."""

from django.http import Http404
from django.utils.translation import gettext as _

from accounts import audit, events, projects, spaces
from accounts.errors import Refused
from accounts.models import Member
from accounts.scope import member_scope
from accounts.text import checked
from inference.engines import ModelUnavailable, Request, Turn
from memories import actions
from memories.index import models
from personas import parting
from personas.models import Persona
from personas.prompt import introduction

# The rest of the window is for settings, history, evidence and the reply.
SHARE_OF_WINDOW = 3
WINDOW_WITHOUT_MODEL = 8192
TRIAL_TOKENS = 200


def own(member: Member, persona: Persona) -> Persona:
    if persona.owner_id != member.id:
        raise Http404
    return persona


def size(persona: Persona) -> tuple[int, int]:
    """Its tokens, and the most that it may have."""
    text = introduction(persona)
    try:
        engine = models().chat()
    except ModelUnavailable:
        return len(text.encode()) // 3, WINDOW_WITHOUT_MODEL // SHARE_OF_WINDOW
    return engine.count_tokens(text), engine.context_tokens // SHARE_OF_WINDOW


def save(member: Member, persona: Persona, *, shared: bool) -> Persona:
    persona.owner = member
    _require_fit(persona)
    everyone = projects.everyone(member.workspace_id)
    persona.space = spaces.shared_space(everyone) if shared else spaces.own_space(member, projects.get(member))
    with member_scope(member):
        for moved in Persona.objects.filter(id=persona.id).exclude(space=persona.space):
            actions.require_unheld(moved.space_id, member.id)
            parting.leave_copies(Persona.objects.filter(id=moved.id), member)
        persona.save()
        audit.record("persona.save", member, persona.id, shared=shared)
        events.broadcast("drop_states")
    return persona


def delete(member: Member, persona: Persona) -> None:
    """Its owner's conversations and their memory stay, and go on with the everyday assistant."""
    with member_scope(member):
        actions.require_unheld(own(member, persona).space_id, member.id)
        audit.record("persona.delete", member, persona.id)
        events.deleted(persona.id)
        parting.leave_copies(Persona.objects.filter(id=persona.id), member)
        actions.remove_rows(Persona.objects.filter(id=persona.id))
        events.broadcast("drop_states")


def try_out(member: Member, persona: Persona, text: str) -> str:
    """One reply from a persona that need not be saved. It reads no memory, and leaves none."""
    _require_fit(persona)
    turns = [Turn("system", introduction(persona)), Turn("user", checked(text, _("The message"), 2000))]
    return "".join(models().chat().stream(Request(turns, TRIAL_TOKENS, member=str(member.id))))


def _require_fit(persona: Persona) -> None:
    tokens, most = size(persona)
    if tokens > most:
        raise Refused(
            _("This persona takes %(tokens)d tokens, and the model has room for %(most)d. Shorten it: it is never cut.")
            % {"tokens": tokens, "most": most}
        )
