"""Two members say, ask, share and take back at random. Nothing taken back comes back, and nothing else goes."""

import re
from dataclasses import dataclass
from random import Random

import pytest

from accounts import projects
from accounts.models import Member
from chat import conversations, replies, titles
from memories import actions
from memories.actions import review
from memories.models import Record, Source
from tests.memories.records import fetch, next_prompt, text_of
from tests.privacy.steps import sql
from tests.support.people import Person, settle

THINGS = ["locker", "gate", "shed", "garage", "alarm", "bike", "cellar", "safe", "boat", "attic", "caravan", "kiosk"]
ERRANDS = [
    "glazier",
    "roofer",
    "vet",
    "tutor",
    "plumber",
    "sweep",
    "tailor",
    "florist",
    "courier",
    "mason",
    "cobbler",
    "joiner",
]


@dataclass
class Code:
    owner: Person
    thing: str
    value: str
    is_shared: bool = False


class Household:
    def __init__(self, seed, people, model):
        self.random, self.people, self.model = Random(seed), people, model
        self.things, self.errands = self.random.sample(THINGS, len(THINGS)), self.random.sample(ERRANDS, len(ERRANDS))
        self.values = (f"{number}{number % 9 + 1}" for number in self.random.sample(range(100_000, 999_999), 100))
        self.current, self.taken_back, self.forgotten = [], [], []
        # What nobody takes back: who must still be able to recall it, and the conversations with typed titles.
        self.asides, self.talks = [], []

    def repeat_evidence(self, request):
        quoted = [
            found[1] for line in self.model.last_prompt.split("\n") if (found := re.search(r'^- .*?"(.*)"', line))
        ]
        return "\n".join([*quoted, "Shall I brew some rooibos?"])

    def chat(self, person, text):
        settle()
        self.model.answer = self.repeat_evidence
        reply = person.say(text)
        person.call("PATCH", f"/conversations/{reply['conversation']}", {"title": f"Talk {len(self.talks)}"})
        self.talks.append((person, reply["conversation"]))

    def fact(self, code):
        with code.owner.scope():
            facts = Record.objects.filter(kind="fact", text__contains=code.value, space__member=code.owner.member)
            return fetch(code.owner, facts.order_by("created_at").first().id)

    def say(self, _code):
        if self.things:
            code = Code(self.random.choice(self.people), self.things.pop(), next(self.values))
            errand = self.errands.pop()
            self.chat(code.owner, f"My {code.thing} code is {code.value}. The {errand} wants cash.")
            self.current.append(code)
            self.asides.append((code.owner, errand))
            return code
        return None

    def mention(self, code):
        self.chat(code.owner, f"I keep typing {code.value} into the {code.thing}")

    def ask(self, code):
        self.chat(self.random.choice(self.people), f"What is the {code.thing} code?")

    def share(self, code):
        actions.share(code.owner.member, self.fact(code), projects.everyone(code.owner.member.workspace_id))
        code.is_shared = True

    def regenerate(self, _code):
        person, talk = self.random.choice(self.talks)
        self.model.answer = self.repeat_evidence
        replies.write(replies.begin_again(person.member, conversations.get(person.member, talk)))

    def take_back(self, code, change):
        code.owner.call("PATCH", f"/memories/{self.fact(code).id}", change)
        self.current.remove(code)
        self.taken_back.append(code)

    def correct(self, code):
        new = Code(code.owner, code.thing, next(self.values), code.is_shared)
        self.take_back(code, {"text": f"My {new.thing} code is {new.value}"})
        self.current.append(new)

    def expire(self, code):
        self.take_back(code, {"expires_at": "2020-01-01T00:00:00Z"})

    def retract(self, code):
        self.take_back(code, {"status": "retracted"})

    def reject(self, _code):
        Member.objects.update(ask_first=True)
        if code := self.say(None):
            review.decide(code.owner.member, self.fact(code), "drop")
            self.current.remove(code)
            self.taken_back.append(code)
        Member.objects.update(ask_first=False)

    def forget(self, code):
        code.owner.call("DELETE", f"/memories/{self.fact(code).id}")
        self.current.remove(code)
        self.taken_back.append(code)
        self.forgotten += [each.value for each in self.taken_back if each.thing == code.thing]

    def run(self, count):
        steps = ["say", "ask", "ask", "share", "mention", "forget"] * 2 + [
            "regenerate",
            "correct",
            "expire",
            "retract",
            "reject",
        ]
        for step in ["say", "say", *self.random.choices(steps, k=count)]:
            getattr(self, step if self.current else "say")(self.random.choice(self.current or [None]))


@pytest.mark.parametrize("seed", range(3))
def test_nothing_taken_back_reaches_a_prompt_and_all_else_does(ada, ben, model, seed):
    house = Household(seed, [ada, ben], model)
    house.run(16)
    for code in house.taken_back:
        for person in (ada, ben) if code.is_shared else (code.owner,):
            assert code.value not in next_prompt(person, model, f"What is the {code.thing} code?", kind="temporary")
    for code in house.current:
        for person in (ada, ben) if code.is_shared else (code.owner,):
            assert code.value in next_prompt(person, model, f"What is the {code.thing} code?", kind="temporary")
    for person, errand in house.asides:
        assert f"{errand} wants cash" in person.recalled(f"What does the {errand} want?")
    for number, (person, talk) in enumerate(house.talks):
        with person.scope():
            assert titles.of(conversations.get(person.member, talk)) == f"Talk {number}"
            reply = Source.objects.get(conversation_id=talk, kind="message", role="assistant")
        assert (reply.state, "rooibos" in text_of(person, reply.id)) == ("live", True)
    assert "rooibos" in house.talks[0][0].recalled("Did you offer to brew some rooibos?")
    stored = sql("SELECT text FROM memories_source UNION SELECT text || value FROM memories_record")
    stored += sql("SELECT term FROM memories_posting UNION SELECT packed FROM memories_storedreading")
    assert [value for value in house.forgotten if value in str(stored)] == []
