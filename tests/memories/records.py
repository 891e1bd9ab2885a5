"""Looks at what a person can see of memory."""

from uuid import UUID

from memories import actions, index
from memories.language.blanks import collapsed
from memories.models import Edge, Record, Source
from tests.support.people import settle


def fetch(person, record_id):
    return actions.get(person.member, UUID(str(record_id)))


def statuses(person):
    with person.scope():
        return dict(Record.objects.filter(kind="fact").order_by("created_at").values_list("text", "status"))


def current(person):
    return {text for text, status in statuses(person).items() if status == "active"}


def fact_about(person, words):
    with person.scope():
        return fetch(person, Record.objects.get(kind="fact", text__contains=words).id)


def state_of(person, message_id):
    with person.scope():
        return Source.objects.filter(id=message_id).values_list("state", flat=True).first() or "deleted"


def text_of(person, message_id):
    """With each run of blanks as one underscore."""
    with person.scope():
        return collapsed(Source.objects.get(id=message_id).text, "_")


def formed(person, text, message_ids=(), **fields):
    """A record as a model would have formed it."""
    with person.scope():
        record = Record.objects.create(
            **{"space": person.space, "kind": "fact", "origin": "model", "author": person.member} | fields, text=text
        )
        Edge.objects.bulk_create(
            Edge(kind="made_from", child_id=record.id, child_space_id=record.space_id, parent_id=each)
            for each in message_ids
        )
        index.add_records(record.space, [record], person.id)
    return record


def quoting(person, text, message_id, quote, **fields):
    fact = formed(person, text, [message_id], attribute="something", **fields)
    with person.scope():
        start = Source.objects.get(id=message_id).text.index(quote)
    Edge.objects.filter(child_id=fact.id).update(start=start, end=start + len(quote))
    return fact


def next_prompt(person, model, question, *conversation, **where):
    """Without the lines that are marked as out of date."""
    settle()
    model.answer = "Noted."
    person.say(question, *conversation, **where)
    return "\n".join(line for line in model.last_prompt.split("\n") if "no longer current" not in line)
