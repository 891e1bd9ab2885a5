"""Times the dashboard's pages for a member with 50,000 records, against one with 500, and then two deletions."""

import random
import statistics
import time
from collections.abc import Callable
from datetime import timedelta
from functools import partial

from django.db import connections
from django.test import Client
from django.utils import timezone

from accounts import projects, spaces
from accounts.models import Member
from accounts.scope import member_scope
from benchmarks.household import new_member
from chat import conversations, messages
from memories import actions
from memories.language import Schedule
from memories.models import Record
from operations import database

SIZES = (500, 50_000)
RUNS = 7
# Far more facts than real talk yields, since their page is the one that must sort.
KINDS = {"utterance": 50, "fact": 45, "episode": 5}
WORDS = "garden invoice train sister piano budget clinic recipe holiday meeting 花生 北京 学校 会议 预算".split()  # noqa: SIM905
PAGES = {
    "Today": "/",
    "a month": "/agenda/",
    "facts": "/memory/",
    "facts, last page": "/memory/?page=9999",
    "timeline": "/memory/timeline/",
    "promises": "/memory/promises/",
    "said in chat": "/memory/said/",
    "everything": "/memory/all/",
    "search, two common words": "/memory/all/?q=garden+北京",
    "search, no match": "/memory/all/?q=zebra&where=any&status=any",
    "one month": f"/memory/all/?since={timezone.now() - timedelta(days=30):%Y-%m-%d}",
    "review": "/memory/review/",
}


def member_with(size: int) -> Member:
    member = new_member()
    space, chance, now = spaces.own_space(member, projects.get(member)), random.Random(size), timezone.now()

    def record(kind: str) -> Record:
        words = chance.choices(WORDS, k=8 if kind == "fact" else 40)
        made = Record(space=space, author=member, kind=kind, origin="model", text=" ".join(words))
        made.said_at = now - timedelta(days=chance.uniform(0, 1000))
        if kind == "fact":
            made.subject, made.attribute = chance.choice(["", f"Person {chance.randrange(200)}"]), words[0]
            made.category = chance.choice(Record.Category.values)
            made.review = "doubtful" if chance.random() < 0.02 else ""
            if made.category in ("event", "promise"):
                # Over by the 40th day before today: both members have the same weeks ahead.
                day = (made.said_at - timedelta(days=40)).date()
                vars(made).update(Schedule.of(day, day, None, None).fields)
        return made

    with member_scope(member):
        Record.objects.bulk_create(map(record, chance.choices(list(KINDS), list(KINDS.values()), k=size)), 2000)
    for days in range(20):
        actions.events.add(member, space, f"Visit number {days} on {now + timedelta(days=days):%Y-%m-%d} at 3pm")
    actions.events.add(member, space, "Swimming on Thursdays at 4.30")
    return member


def milliseconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - started)


def fetch(client: Client, path: str) -> None:
    assert client.get(path).status_code == 200


def deletion(member: Member, size: int) -> float:
    conversation = conversations.start(member, projects.get(member), distill=False)
    messages.add_finished(member, conversation, [messages.Said("user", f"Box {n} holds a vase") for n in range(size)])
    return milliseconds(partial(conversations.delete, member, conversation))


def main() -> None:
    people = [member_with(size) for size in SIZES]
    with connections["owner"].cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")
    clients = [Client(headers={"Host": "localhost"}) for _ in people]
    for client, member in zip(clients, people, strict=True):
        client.force_login(member, backend="django.contrib.auth.backends.ModelBackend")
    print(f"{'median ms':28}{SIZES[0]:>8,}{SIZES[1]:>8,}   ratio")
    for name, path in PAGES.items():
        runs = [[milliseconds(partial(fetch, client, path)) for client in clients] for _ in range(RUNS)]
        few, many = map(statistics.median, zip(*runs, strict=True))
        print(f"{name:28}{few:8.0f}{many:8.0f}{many / few:8.1f}")
    deletion(people[1], 1)
    for size in (100, 1000):
        print(f"deleting a conversation behind {size:,} records: {deletion(people[1], size):.0f} ms")


if __name__ == "__main__":
    with database.opened():
        main()
