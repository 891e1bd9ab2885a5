"""Random writes, corrections and deletions, against what forgetting promises."""

from collections import Counter
from contextlib import suppress
from itertools import count

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from accounts import projects
from accounts.errors import Refused
from accounts.models import Space
from chat import conversations, messages
from memories import actions, forgetting
from memories.actions import review
from memories.models import Edge, Record, Source
from tests.memories.records import formed
from tests.support.fixtures import add_person

SAYINGS = st.builds(
    str.format,
    st.sampled_from(
        ["My locker code is {}", "Remember that my locker code is {}", "My bike code is {}. I play tennis."]
    ),
    st.sampled_from(["K-4719", "Q-8250", "Z-3306"]),
)
ANY = st.integers(0, 30)
_workspaces = count()


class Household(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        name = f"House {next(_workspaces)}"
        self.ada = add_person(f"Ada of {name}", name)
        self.member = self.ada.member
        self.homes = [projects.get(self.member), projects.create(self.member, "Work")]
        self.talks = [conversations.start(self.member, self.homes[0]) for _ in range(2)]
        # Each record that has had sources, and those that it last had. Edges alone would not do: they are deleted too.
        self.rested_on = {}
        for talk, code in enumerate(["K-4719", "Q-8250"]):
            self.say(talk, f"My locker code is {code}")

    def pick(self, rows, number):
        with self.ada.scope():
            rows = list(rows.order_by("created_at", "text"))
        return rows[number % len(rows)] if rows else None

    def record(self, number):
        return self.pick(Record.objects.select_related("space").exclude(kind="episode"), number)

    def talk(self, number):
        return conversations.get(self.member, self.talks[number % 2].id)

    @rule(talk=ANY, text=SAYINGS)
    def say(self, talk, text):
        messages.post(self.member, self.talk(talk), text)

    @rule(text=SAYINGS)
    def write(self, text):
        actions.add(self.member, self.ada.space, text)

    @rule(numbers=st.tuples(ANY, ANY))
    def narrate(self, numbers):
        live = Source.objects.filter(space=self.ada.space, kind="message", state="live")
        if sources := {self.pick(live, number) for number in numbers} - {None}:
            formed(self.ada, " ".join(sorted(s.text for s in sources)), [s.id for s in sources], kind="episode")

    @rule(number=ANY, text=SAYINGS, action=st.sampled_from(["correct", "share", "retract", "restore"]))
    def change(self, number, text, action):
        everyone = projects.everyone(self.member.workspace_id)
        arguments = {"correct": [text], "share": [everyone, text if number % 2 else None]}.get(action, [])
        if record := self.record(number):
            with suppress(Refused):
                getattr(actions, action)(self.member, record, *arguments)

    @rule(number=ANY, choice=st.sampled_from(["keep", "replace", "drop"]))
    def decide(self, number, choice):
        if record := self.pick(review.waiting(), number):
            review.decide(self.member, record, choice)

    @rule(number=ANY, with_messages=st.booleans())
    def forget(self, number, with_messages):
        if record := self.record(number):
            with self.ada.scope():
                forgetting.forget(forgetting.Target(records=[record.id], with_messages=with_messages), self.member)
                assert not Record.objects.filter(lineage=record.lineage).exists()

    @rule(number=ANY)
    def delete_message(self, number):
        if source := self.pick(Source.objects.filter(kind="message"), number):
            messages.delete(self.member, messages.get(self.member, source.id))

    @rule(talk=ANY)
    def delete_conversation(self, talk):
        conversations.delete(self.member, self.talk(talk))
        self.talks[talk % 2] = conversations.start(self.member, self.homes[0])

    @rule(talk=ANY, home=ANY)
    def move(self, talk, home):
        conversations.move(self.member, self.talk(talk), self.homes[home % 2])

    @invariant()
    def the_ledger_is_sound(self):
        with self.ada.scope():
            records, sources = Record.objects.in_bulk(), Source.objects.in_bulk()
            edges = list(Edge.objects.filter(child_space_id__in=Space.objects.values("id")))
        rows = records | sources
        for edge in edges:
            assert rows[edge.child_id].space_id == edge.child_space_id
            assert edge.parent_id in rows
            assert edge.kind != "made_from" or rows[edge.parent_id].space_id == edge.child_space_id
        for record in records.values():
            self.check_support(record, [edge for edge in edges if edge.child_id == record.id], rows)
            for other in filter(None, (record.superseded_by, record.conflicts_with)):
                assert records[other].space_id == record.space_id
            assert record.status != "quarantined" or record.review
        assert max(Counter(r.lineage for r in records.values() if r.status == "active").values(), default=1) == 1

    def check_support(self, record, edges, rows):
        originals = {edge.parent_id for edge in edges if edge.kind == "copy_of"}
        needs = originals if record.is_handwritten else {edge.parent_id for edge in edges}
        assert needs or (record.is_handwritten and record.id not in self.rested_on), "all its sources are gone"
        if record.kind != "fact":
            assert all(rows[each].state == "live" for each in needs)
            assert needs == self.rested_on.get(record.id, needs)
        if needs:
            self.rested_on[record.id] = needs


def test_no_record_outlives_all_its_sources(db):
    run_state_machine_as_test(Household, settings=settings(max_examples=8, stateful_step_count=20))
