"""Times a subject's page and a list for a member with 50,000 records, against one with 500."""

import random
import statistics
from functools import partial

from django.db import connections
from django.test import Client

from accounts.models import Member
from benchmarks.dashboard import KINDS, SIZES, WORDS, fetch, milliseconds
from benchmarks.household import new_member, reach_of
from memories import actions, index, ledger
from memories.models import Record
from operations import database

RUNS = 15
HER_FACTS = 30
# Of the messages. The index holds these under her name too.
NAMING_HER = 0.03
OTHERS = [f"{start}{end}" for start in "Bar Cal Dor Fen Gal Hal Jor Kel Lor Nor".split() for end in "abdeklnorstvxyz"]  # noqa: SIM905


def pages_of(member: Member, size: int) -> dict[str, str]:
    """Mia has as many facts whatever the size. Everything else grows."""
    reach, chance = reach_of(member), random.Random(size)

    def record(kind: str, subject: str) -> Record:
        words = chance.choices(WORDS, k=6)
        name = subject if kind == "fact" else "Mia" * (chance.random() < NAMING_HER)
        made = Record(space=reach.writes, author=member, kind=kind, origin="model", text=" ".join([name, *words]))
        if kind == "fact":
            made.subject, made.attribute, made.value = subject, words[0], words[1]
        return made

    kinds = chance.choices(list(KINDS), list(KINDS.values()), k=size - HER_FACTS)
    records = [record(kind, chance.choice(["", chance.choice(OTHERS)])) for kind in kinds]
    records += [record("fact", "Mia") for _ in range(HER_FACTS)]
    with reach.scope():
        index.add_records(reach.writes, Record.objects.bulk_create(records, 2000), member.id)
        actions.subjects.introduce(member, reach.writes, [("Mia", "daughter")], None)
        actions.lists.add(member, reach.writes, "shopping", ", ".join(WORDS))
        [mia] = ledger.subjects.around("Mia", member.name)[1]
    return {"a subject": f"/memory/subjects/{mia.id}/", "lists": "/memory/lists/", "who's who": "/memory/subjects/"}


def main() -> None:
    visits = []
    for size in SIZES:
        member, client = new_member(), Client(headers={"Host": "localhost"})
        client.force_login(member, backend="django.contrib.auth.backends.ModelBackend")
        visits.append((client, pages_of(member, size)))
    with connections["owner"].cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")
    print(f"{'median ms':28}{SIZES[0]:>8,}{SIZES[1]:>8,}   ratio")
    for name in visits[0][1]:
        runs = [[milliseconds(partial(fetch, client, pages[name])) for client, pages in visits] for _ in range(RUNS)]
        few, many = map(statistics.median, zip(*runs, strict=True))
        print(f"{name:28}{few:8.0f}{many:8.0f}{many / few:8.1f}")


if __name__ == "__main__":
    with database.opened():
        main()
