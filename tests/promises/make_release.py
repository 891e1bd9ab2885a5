"""Makes the folder of a release: an invented household's backup and export, and the names that programs rely on.

Run `scripts/test tests/promises/make_release.py` on the commit to be released. The folder is named after its version,
and is never made again.
"""

import json
import shutil
from datetime import UTC, datetime, timedelta
from importlib.metadata import version
from pathlib import Path

import pytest
from django.conf import settings
from django.utils import timezone

from accounts import preferences, projects
from imports import export
from jobs import worker
from jobs.models import Lane
from memories.documents import library
from memories.models import Record
from operations.backups import archive, taking
from tests.forming.talk import StagedModel, proposal
from tests.imports import exports
from tests.promises import names
from tests.support.people import settle

FOLDER = Path(__file__).with_name(version("natmem"))
BEGINS = datetime(2025, 3, 3, 9, tzinfo=UTC)

SAID = {
    "swimming": "quick dinner ideas pls, Mia has swimming on Tuesdays at 5pm",
    "unapplied change": "ugh swimming's moved to thursdays 4.30",
    "undone model fact": "need a gift idea, my neighbour Priya keeps bees",
    "undone rule fact": "My favourite colour is teal",
    "forgotten fact": "My dentist is Dr Okonkwo",
    "piano": "帮我想个午饭，朵朵每周六上午学钢琴",
    "unapplied Chinese change": "钢琴改到周日下午了",
    "pending": "btw the boiler man is called Stefan",
}
PROPOSALS = [
    proposal(
        "Mia has swimming on Tuesdays at 5pm",
        "swimming lesson",
        "Tuesdays at 5pm",
        "Mia has swimming on Tuesdays at 5pm.",
        "Mia",
    ),
    proposal(
        "swimming's moved to thursdays 4.30",
        "swimming lesson",
        "thursdays 4.30",
        "Mia has swimming on Thursdays at 4.30.",
        "Mia",
    ),
    proposal("my neighbour Priya keeps bees", "hobby", "keeps bees", "Ada's neighbour Priya keeps bees.", "Priya"),
    proposal("朵朵每周六上午学钢琴", "钢琴课", "每周六上午", "朵朵每周六上午学钢琴。", "朵朵"),
    proposal("钢琴改到周日下午了", "钢琴课", "周日下午", "朵朵的钢琴课改到周日下午。", "朵朵"),
]
STORIES = {
    "quick dinner": {"cue": "Dinner ideas", "narrative": "Ada asked for quick dinner ideas, as Mia has swimming."},
    "想个午饭": {"cue": "午饭", "narrative": "Ben想个午饭，因为朵朵每周六上午学钢琴。"},
}


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """The household lives in the past, wherever and whenever its backup is opened."""

    class Clock(datetime):
        behind = datetime.now(UTC) - BEGINS

        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) - cls.behind

    monkeypatch.setattr(timezone, "datetime", Clock)
    return Clock


@pytest.fixture(autouse=True)
def faithful_model(model):
    def narrate(prompt):
        return next((story for words, story in STORIES.items() if words in prompt), {"cue": "", "narrative": ""})

    staged = StagedModel(
        distil=lambda prompt: {"facts": [each for each in PROPOSALS if each["quote"] in prompt.split("Messages:")[-1]]},
        narrate=narrate,
        summarise={"goal": "Plan the trip to Porto", "decisions": ["Go by train"], "open": []},
    )
    model.answer = lambda request: "".join(staged.stream(request))


def test_make_the_folder(ada, ben, cyd, garden, clock, tmp_path):
    assert not FOLDER.exists(), "This version has been released. Raise the version in pyproject.toml."
    ids, made = live(ada, ben, cyd, garden, clock), tmp_path / "made"
    made.mkdir()
    people = {each.name: {"token": each.token, "answers": answers(each)} for each in (ada, ben, cyd)}
    write(made / "household.json", {"time": timezone.now().isoformat(), "ids": ids, "people": people})
    (made / "ada.jsonl").write_bytes(b"".join(export.lines(ada.member)))
    shutil.copyfile(taking.take("daily"), made / "household.backup")
    # What natmem keeps beside its backups, for a restore to obey.
    for file in settings.BACKUP_DIR.iterdir():
        if not archive.is_backup(file):
            shutil.copyfile(file, made / file.name)
    write(made / "openapi.json", ada.call("GET", "/openapi.json"))
    lines = ",\n".join(json.dumps(name) for name in sorted(names.outside_schema(cyd)))
    (made / "names.json").write_text(f"[\n{lines}\n]\n")
    shutil.move(made, FOLDER)


def live(ada, ben, cyd, garden, clock):
    """Returns the ids of some messages and facts, by what they stand for."""
    ids = {}

    def say(person, text, **fields):
        """On a new day, and formed before the next."""
        clock.behind -= timedelta(days=1)
        conversation = person.say(SAID.get(text, text), **fields)["conversation"]
        if text in SAID:
            ids[f"message: {text}"] = person.log(conversation)[0]["id"]
        settle(Lane.INDEXING, Lane.DISTILLING)
        return conversation

    def fact(person, words):
        [found] = person.memories(kind="fact", query=words)
        return found["id"]

    def mark(record_id, **marks):
        return ada.call("PATCH", f"/memories/{record_id}", marks)["id"]

    preferences.set_locale(ben.member, "zh-hans", "Asia/Shanghai")
    ada.call("PATCH", "/settings", {"call_me": "Dr Ada", "standing_instructions": "Be brief."})
    for text in ("I live in Leeds", "I live in York", "I'm allergic to walnuts", "My locker code is K-4719"):
        say(ada, text)
    for text in ("I play tennis", "I promised to return the drill by Friday", "swimming", "unapplied change"):
        say(ada, text)
    for text in ("我住在北京", "我对花生过敏", "piano", "unapplied Chinese change"):
        say(ben, text)
    say(cyd, "My gate code is G-5831")
    ids["fact: swimming"], ids["fact: piano"] = fact(ada, "Tuesdays"), fact(ben, "周六")

    for text, words in (("undone model fact", "bees"), ("undone rule fact", "teal")):
        say(ada, text)
        assert ada.htmx(f"/memory/{fact(ada, words)}/undo/").status_code < 300
    say(ada, "forgotten fact")
    ada.call("DELETE", f"/memories/{fact(ada, 'Okonkwo')}")

    mark(fact(ada, "tennis"), status="retracted")
    mark(fact(ada, "walnuts"), pinned=True)
    mark(ada.remember("My parking permit is P-220"), expires_at=BEGINS.isoformat())
    ids["fact: corrected"] = mark(ada.remember("My bike is red"), text="My bike is blue")
    ids["fact: shared"] = ada.remember("The spare key is under the green pot")
    ada.call("POST", f"/memories/{ids['fact: shared']}/share", {})
    ada.remember("My gym locker is L-12")
    say(ada, "My gym locker is L-40")
    ada.call("PATCH", "/learning", {"ask_first": True})
    say(ada, "My shoe size is 39")
    ada.call("PATCH", "/learning", {"ask_first": False})
    theo = ada.remember("Theo takes insulin")
    request = ada.call("POST", "/admin/requests", {"kind": "restriction", "names": ["Theo"]})
    ada.call("POST", f"/admin/requests/{request['id']}/restrict", {"mention_ids": [theo]})
    ids["request: restriction"] = request["id"]

    trip = say(ada, "Help me plan the trip to Porto")
    for text in ("Let's go by train", "What is there to see?", "And to eat?", "Is it hilly?", "Thanks"):
        ada.say(text, trip)
    manual = b"# Boiler\n\n## Reset\n\nHold the red button for five seconds."
    library.add(ada.member, projects.get(ada.member), "boiler.md", manual)
    library.add(ben.member, garden, "菜园.md", "# 菜园\n\n番茄每三天浇一次水。".encode(), shared=True)
    mira = ada.call("POST", "/personas", {"name": "Mira", "identity": "A dry-witted librarian.", "own_memory": True})
    say(ada, "My library card is B-7731", persona_id=mira["id"])
    say(ada, "The shed code is 2468", project_id=str(garden.id), kind="group")
    ada.call("POST", "/admin/holds", {"owner_id": str(garden.id), "reason": "A dispute about the fence"})
    ada.call("PUT", "/admin/retention", {"days": {"audit_log": 36500}})
    say(ada, "What is my locker code?")
    ids["import: done"] = exports.bring(
        ben, [exports.chatgpt("a", "Any good kayak routes near Guilin?", "Try the Li.")]
    )["id"]
    ids["import: ready"] = exports.preview(ben, [exports.chatgpt("b", "How do I tune a ukulele?", "G, C, E, A.")])["id"]
    settle(Lane.INDEXING, Lane.DISTILLING)

    ids["message: pending"] = ada.converse(SAID["pending"], distill=True)["message_ids"][0]
    for lane in Lane:
        worker.schedule_periodic(lane)
    assert {each["kind"] for each in ada.memories(limit=1000)} == set(Record.Kind)
    assert {each["status"] for each in ada.memories(kind="fact", limit=1000)} == set(Record.Status)
    return ids


def answers(person):
    """All that the API tells this member, by path."""
    found = {}

    def get(path):
        found[path] = person.call("GET", path)
        return found[path]

    for path in ("/settings", "/learning", "/members", "/memories/review", "/imports"):
        get(path)
    for path in ("/admin/holds", "/admin/requests", "/admin/retention") if person.member.is_admin else ():
        get(path)
    found["/personas"] = [each for each in get("/personas") if not each["built_in"]]
    for project in get("/projects"):
        inside = f"?project_id={project['id']}&limit=1000"
        get(f"/documents{inside}")
        for conversation in get(f"/conversations{inside}")["items"]:
            get(f"/conversations/{conversation['id']}/messages")
        for memory in get(f"/memories{inside}")["items"]:
            if memory["kind"] != "utterance":
                story = get(f"/memories/{memory['id']}/story")
                story["copies"] = [{"id": each["id"]} for each in story["copies"]]
                # Which facts count as versions of one another may change. `superseded_by` says what replaced what.
                del story["versions"]
    return found


def write(path, value):
    path.write_text(json.dumps(value, ensure_ascii=False, separators=(",", ":")) + "\n", encoding="utf-8")
