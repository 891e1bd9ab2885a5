"""Facts as forming leaves them, and what the tests read back."""

from datetime import timedelta

from django.utils import timezone

from memories import index
from memories.models import Record

# Subject, attribute, value, sentence, and perhaps what the speaker called them. An empty subject is the speaker.
FAMILY = [
    ("", "children", "Mia and Leo", "Ada has two children, Mia and Leo."),
    ("", "husband", "Tom", "Ada's husband is Tom."),
    ("Mia", "allergy", "peanuts", "Mia cannot have peanuts."),
    ("Mia", "best friend", "Ava", "Mia's best friend is Ava."),
    ("Mia", "grandmother's health", "diabetes", "Mia's grandmother has diabetes."),
    ("Leo", "school", "St Anne's", "Leo goes to St Anne's, the same school as Mia."),
    ("Tom", "hobby", "cycling", "Tom likes cycling.", "hubby"),
    ("Ada's husband", "shoe size", "44", "My husband takes size 44."),
]


def fact(subject, attribute, value, text, called="", **more):
    fields = {"subject": subject, "attribute": attribute, "value": value, "called": called, "text": text}
    return Record(**{"kind": "fact", "origin": "model"} | fields | more)


def know(person, *rows):
    began = timezone.now() - timedelta(hours=1)
    facts = [
        fact(*row, space=person.space, author=person.member, said_at=began + timedelta(seconds=n))
        for n, row in enumerate(rows)
    ]
    with person.scope():
        index.add_records(person.space, Record.objects.bulk_create(facts), person.id)
    return facts


def subjects(person, **query):
    return {each["name"]: each for each in person.call("GET", "/subjects", query)["items"]}


def facts_of(person, name):
    return {each["text"] for each in person.call("GET", f"/subjects/{subjects(person)[name]['id']}")["facts"]}


def page_of(person, name, action=""):
    return f"/memory/subjects/{subjects(person)[name]['id']}/{action}"
