"""Takes back all that an import added. It is no forgetting: the same file can be imported again."""

from uuid import UUID

from django.utils import translation

from accounts import journal
from accounts.errors import Refused
from accounts.models import Member
from chat import conversations
from chat.models import Conversation
from imports.models import Addition, Import
from imports.running import locked
from memories import actions
from memories.models import Source
from personas.models import Persona

UNDONE_AT_ONCE = 25
State = Import.State


def undo_slice(member: Member, import_id: UUID) -> None:
    """What the member has since said in an imported conversation stays, and so does that conversation."""
    try:
        with locked(member, import_id, State.UNDOING) as run, translation.override(run.language):
            additions = list(Addition.objects.filter(run=run).order_by("-id")[:UNDONE_AT_ONCE])
            _take_back(member, additions)
            run.done_work += len(additions)
            if len(additions) < UNDONE_AT_ONCE:
                run.state, run.preview, run.report = State.UNDONE, {}, {}
    except Refused as refusal:
        with locked(member, import_id, State.UNDOING) as run:
            run.state, run.error = State.DONE, str(refusal)
            journal.note("import.undo_refused", run.id)


def _take_back(member: Member, additions: list[Addition]) -> None:
    sources = {each for addition in additions for each in addition.source_ids}
    records = {each for addition in additions for each in addition.record_ids}
    actions.forget(
        actions.Target(sources=sources, unlearned=records, with_echoes=bool(records), may_return=True), member
    )
    touched = {addition.conversation_id for addition in additions} - {None}
    in_use = Source.objects.filter(conversation_id__in=touched, kind=Source.Kind.MESSAGE).values("conversation_id")
    for conversation in Conversation.objects.filter(id__in=touched).exclude(id__in=in_use).select_related("space"):
        conversations.delete(member, conversation)
    personas = Persona.objects.filter(id__in={addition.persona_id for addition in additions} - {None})
    # One that was shared or talked to since would leave its own memory out of reach.
    unused = personas.filter(space__member=member).exclude(id__in=Conversation.objects.values("persona_id"))
    actions.remove_rows(unused)
    Addition.objects.filter(id__in=[addition.id for addition in additions]).delete()
