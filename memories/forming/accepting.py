"""What follows when a person accepts a fact from the review queue."""

from accounts.scope import space_scope
from memories.forming.attributes import attribute_key, rules_out, subject_key
from memories.forming.store import loading
from memories.forming.store.facts import lock, supersede
from memories.models import Record


def take_place(record: Record) -> None:
    """While it waited it replaced nothing. Now, of it and the values that it rules out, the last said is current."""
    if record.kind != Record.Kind.FACT or not (record.lasting and record.attribute and record.value):
        return
    with space_scope(record.space):
        lock(record.space)
        active = Record.objects.filter(kind=Record.Kind.FACT, status=Record.Status.ACTIVE, lasting=True)
        names = active.values_list("attribute", flat=True).distinct()
        same = [name for name in names if attribute_key(name) == attribute_key(record.attribute)]
        [accepted] = loading.facts([record])
        rivals = [
            fact
            for fact in loading.facts(active.filter(attribute__in=same).exclude(id=record.id))
            if subject_key(fact.subject) == subject_key(accepted.subject)
            and rules_out(accepted.attribute, accepted.value, fact.value)
        ]
        if rivals:
            *earlier, latest = sorted([accepted, *rivals], key=lambda fact: fact.last_said)
            current = Record.objects.get(id=latest.id)
            supersede(earlier, current, latest.last_said[0])
            current.save(update_fields=["lineage", "pinned"])
