"""New facts, in a person's own words."""

from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import events
from accounts.models import Member
from accounts.text import checked
from memories import index
from memories.language.attributes import attribute_key, rules_out
from memories.models import Record

LONGEST_FACT = 4000


def checked_fact(text: str) -> str:
    return checked(text, _("The memory"), LONGEST_FACT)


def write(member: Member, fact: Record) -> Record:
    """Save and index a fact that this member worded."""
    fact.kind, fact.origin, fact.importance = Record.Kind.FACT, Record.Origin.PERSON, max(fact.importance, 0.8)
    fact.editor_id = None if fact.author_id == member.id else member.id
    if fact.due_at or fact.promise or fact.category == Record.Category.PROMISE:
        fact.category, fact.promise = Record.Category.PROMISE, fact.promise or Record.Promise.OPEN
    if fact.expires_at and fact.expires_at <= timezone.now():
        fact.expires_at = None
    fact.save(force_insert=True)
    index.add_records(fact.space, [fact], member.id)
    events.memory_changed(fact.space_id)
    return fact


def note_conflict(fact: Record) -> None:
    if rival := rival_of(fact):
        fact.review, fact.conflicts_with = Record.Review.CONFLICT, rival.id
        fact.save(update_fields=["review", "conflicts_with"])


def rival_of(fact: Record) -> Record | None:
    """The latest current fact about the same subject that cannot hold beside this one."""
    if not (fact.attribute and fact.value and fact.lasting):
        return None
    others = Record.current_facts().exclude(id=fact.id)
    others = others.filter(space=fact.space, subject__iexact=fact.subject, lasting=True)
    if not fact.subject:
        others = others.filter(author_id=fact.author_id, speaker=fact.speaker)
    names = others.values_list("attribute", flat=True).distinct()
    same = [name for name in names if attribute_key(name) == attribute_key(fact.attribute)]
    in_slot = others.filter(attribute__in=same).select_related("space").order_by("-said_at")
    return next((each for each in in_slot if rules_out(fact.attribute, fact.value, each.value)), None)
