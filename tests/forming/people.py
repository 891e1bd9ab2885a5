"""What the tests do to a member's memory, and read back from it."""

from jobs.models import Lane
from memories.models import Edge, Record
from tests.forming.talk import proposal
from tests.support.people import settle


def tell(person, *texts, on="2023-05-07", **fields):
    """A finished conversation. A text that starts with "A: " is the assistant's."""
    messages = [
        {
            "role": "assistant" if text.startswith("A: ") else "user",
            "text": text.removeprefix("A: "),
            "time": f"{on}T12:00:00Z",
        }
        for text in texts
    ]
    return person.converse(*messages, distill=True, **fields)


def form():
    settle(Lane.DISTILLING)


def proposes(staged, quote, attribute, value, sentence, subject="Ada", **more):
    staged.answers["distil"] = {"facts": [proposal(quote, attribute, value, sentence, subject, **more)]}


def judges(staged, relation):
    staged.answers["consolidate"] = {"verdicts": [{"relation": relation, "known": 1}]}


def records(person, kind="fact", **filters):
    with person.scope():
        return list(Record.objects.filter(kind=kind, **filters).order_by("said_at", "created_at"))


def ledger(person, kind="fact"):
    return {record.text: record.status for record in records(person, kind)}


def quotes(record):
    return list(Edge.objects.filter(kind="made_from", child_id=record.id))
