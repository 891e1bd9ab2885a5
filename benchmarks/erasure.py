"""Times retention, an erasure and a scrub for a member with 10,000 messages, against one with 1,000."""

import random
import time
from collections.abc import Callable
from datetime import timedelta

from django.db import connection
from django.utils import timezone

from accounts import projects
from accounts.models import Member
from benchmarks.household import new_member
from chat import conversations, messages
from operations import database
from privacy import scrub
from privacy.requests import erasure
from privacy.retention import enforcing, periods

SIZES = (1000, 10_000)
CONVERSATION = 100


def member_with(size: int) -> Member:
    """Half of the conversations are over a year old. No job runs, so there are postings but no vectors."""
    member = new_member()
    chance = random.Random(size)
    words = ["".join(chance.choices("abcdefghijklmnop", k=6)) for _ in range(5000)]
    for number in range(size // CONVERSATION):
        when = timezone.now() - timedelta(days=400 * (number % 2))
        talk = [
            messages.Said(("user", "assistant")[turn % 2], " ".join(chance.choices(words, k=20)), time=when)
            for turn in range(CONVERSATION)
        ]
        messages.add_finished(member, conversations.start(member, projects.get(member), distill=False), talk)
    return member


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def measure(size: int) -> dict[str, float]:
    member = member_with(size)
    periods.save(member, None, {"chat_logs": 365})
    scrubbing = seconds(scrub.run)
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_database_size(current_database()) / 1e6")
        megabytes = float(cursor.fetchone()[0])
    return {
        "database, MB": megabytes,
        "scrub, s": scrubbing,
        "expiring half, s": seconds(lambda: enforcing.enforce(member.workspace_id)),
        "erasing all, s": seconds(lambda: erasure.erase_at_once(member)),
    }


if __name__ == "__main__":
    with database.opened():
        small, large = map(measure, SIZES)
    print(f"{'messages':20}{SIZES[0]:>10,}{SIZES[1]:>10,}{'ratio':>10}")
    for name in small:
        print(f"{name:20}{small[name]:10.1f}{large[name]:10.1f}{large[name] / small[name]:10.1f}")
