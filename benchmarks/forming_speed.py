"""Times the storing of one message with 200 plain facts, against one with 20."""

import time

from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts import projects
from benchmarks.household import new_member
from chat import conversations, messages
from operations import database

SIZES = (20, 200)
RUNS = 5


def cost(facts: int) -> tuple[float, int]:
    member = new_member()
    text = " ".join(f"My shelf {n} code is K-{4000 + n}." for n in range(facts))
    conversation, started = conversations.start(member, projects.get(member)), time.process_time()
    with CaptureQueriesContext(connection) as queries:
        messages.add_finished(member, conversation, [messages.Said("user", text)])
    return time.process_time() - started, len(queries)


def main() -> None:
    with database.opened():
        (few, few_queries), (many, many_queries) = (min(cost(size) for _ in range(RUNS)) for size in SIZES)
    print(f"{SIZES[0]} facts: {few:.2f} s of processor time, {few_queries} queries")
    print(f"{SIZES[1]} facts: {many:.2f} s, {many_queries} queries: {many / few:.1f} times as long")


if __name__ == "__main__":
    main()
