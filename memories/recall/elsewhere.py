"""Whether a question that found no answer has one in another of the member's own projects."""

from dataclasses import replace
from uuid import UUID

from accounts.models import Space
from accounts.scope import in_force, member_scope
from memories.models import Record
from memories.recall.pipeline import recall
from memories.recall.values import Question


def project_that_knows(question: Question) -> UUID | None:
    """Only the project's id comes back, so none of its words can reach this conversation."""
    with member_scope(question.member):
        unread = Space.objects.filter(id__in=in_force().space_ids - question.reach.reads, persona_id=None)
        others = dict(unread.values_list("id", "project_id"))
        if not Record.objects.filter(space_id__in=others).exists():
            return None
    reach = replace(question.reach, reads=frozenset(others))
    found = recall(replace(question, reach=reach, profile_time=None))
    if found.verdict != "found" or not found.items:
        return None
    with reach.scope():
        best = Record.objects.filter(id=found.items[0].record_id).first()
    return others[best.space_id] if best else None
